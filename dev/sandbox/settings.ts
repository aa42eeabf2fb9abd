import type { ApiRequest } from './http';
import type { CredentialShape } from './shapes';

export type Order = 'newestFirst' | 'oldestFirst' | 'shuffled' | 'unstable';
export type Envelope = 'data' | 'bare' | 'named' | 'wrapped';
export type PagingShape = 'hasMore' | 'totals' | 'none';

/** Read on every request, so a change takes effect at once. */
export interface Settings {
	acceptedKey: string;
	/** Of leak and exposure records, by when they were added. `shuffled` holds still; `unstable` differs with each request. */
	order: Order;
	pageSize: number;
	/** The fields in which credentials are served. They are stored, added and altered as flat ones. */
	credentialShape: CredentialShape;
	latencyMs: number;
	/** How long a request is on its way before the service counts it. */
	transitMs: (() => number) | undefined;
	quotas: { domain: number; keyword: number; bin: number };
	billingDenied: boolean;
	/** Requests beyond this many in any second get a 429. */
	requestsPerSecond: number;
	/** The same for any minute. */
	requestsPerMinute: number;
	/** A `fixed` window starts afresh on the clock's second or minute. */
	rateWindow: 'sliding' | 'fixed';
	/** Whether a 429 says how long to wait. */
	sendsRetryAfter: boolean;
	/** A page that starts past this many records gets a 400, as from a search index. */
	deepestRecord: number;
	/** Totals never say more than this, though the pages go on. */
	clampTotalAt: number;
	/** The answer to a page past the end of a list. */
	pastEnd: 'empty' | 'lastPage' | 400 | 404;
	/** Row IDs of records added from now on start at 1 for each kind and target. */
	idsRestartPerTarget: boolean;
	/** Replaces each list's own envelope. A bare array has no room for paging details. */
	envelope: Envelope | undefined;
	/** Replaces each list's own paging shape. With `none` a list still has pages, but doesn't say so. */
	paging: PagingShape | undefined;
	/** Serves the first page whichever is asked for. */
	ignorePage: boolean;
	honourDateFilters: boolean;
	/** Such as `/gateway`: the routes then answer only below it. */
	pathPrefix: string;
	/** Runs before a request is answered, to change the data between two pages. */
	beforeAnswer: ((request: ApiRequest) => void) | undefined;
}

export function defaultSettings(): Settings {
	return {
		acceptedKey: 'sandbox-key-4f9c2e7a1b6d',
		order: 'newestFirst',
		pageSize: 100,
		credentialShape: 'flat',
		latencyMs: 0,
		transitMs: undefined,
		quotas: { domain: 50, keyword: 50, bin: 50 },
		billingDenied: false,
		requestsPerSecond: Infinity,
		requestsPerMinute: Infinity,
		rateWindow: 'sliding',
		sendsRetryAfter: false,
		deepestRecord: Infinity,
		clampTotalAt: Infinity,
		pastEnd: 'empty',
		idsRestartPerTarget: false,
		envelope: undefined,
		paging: undefined,
		ignorePage: false,
		honourDateFilters: false,
		pathPrefix: '',
		beforeAnswer: undefined,
	};
}
