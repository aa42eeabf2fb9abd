import type { INodeParameters } from 'n8n-workflow';
import type { SandboxCore } from '../sandbox';
import type { PollResult, VirtualTrigger } from '../virtual';

export const PAGE_SIZE = 100;
export const LATENCY_MS = 50;
export const CONCURRENCY = 8;
export const SMALL = 10_000;
export const LARGE = 100_000;
export const SERVICE = { empty: true, pageSize: PAGE_SIZE, latencyMs: LATENCY_MS };

const DOMAIN = 'example.com';
const BIN = '411111';
/** The sandbox's ID for the first domain. */
const DOMAIN_ID = '101';

/** A list, and how our node and n8n's HTTP Request node ask for it. */
export interface List {
	kind: 'credential' | 'card' | 'vulnerability';
	plural: string;
	target: string;
	parameters: INodeParameters;
	route: string;
	listKey: string;
	isLastPage: string;
}

const NO_MORE = '!$response.body.paging.hasMore';

export const CREDENTIALS: List = {
	kind: 'credential',
	plural: 'credentials',
	target: DOMAIN,
	parameters: { resource: 'dataLeak', operation: 'getCredentials', domain: DOMAIN, returnAll: true },
	route: `dataleaks/credentials?domain=${DOMAIN}`,
	listKey: 'data',
	isLastPage: NO_MORE,
};

export const CARDS: List = {
	kind: 'card',
	plural: 'cards',
	target: BIN,
	parameters: { resource: 'dataLeak', operation: 'getCards', bin: BIN, returnAll: true },
	route: `dataleaks/paymentcards/bins?bin=${BIN}`,
	listKey: 'data',
	isLastPage: NO_MORE,
};

export const VULNERABILITIES: List = {
	kind: 'vulnerability',
	plural: 'vulnerabilities',
	target: DOMAIN,
	parameters: {
		resource: 'exposure',
		operation: 'getVulnerabilities',
		domainId: { __rl: true, mode: 'id', value: DOMAIN_ID },
		returnAll: true,
	},
	route: `exposure/vulnerabilities?domainId=${DOMAIN_ID}`,
	listKey: 'vulnerabilities',
	isLastPage: '$response.body.pagination.currentPage >= $response.body.pagination.totalPages',
};

/** Dated in the past, so that a baseline takes none of them for news. */
export function addHistory({ records }: SandboxCore, kind: List['kind'], target: string, size: number): void {
	records.addMany(kind, target, size, kind === 'vulnerability' ? {} : { created_at: '2025-01-01T00:00:00Z' });
}

export function fill(sandbox: SandboxCore, { kind, target }: List, size: number): void {
	sandbox.watchlists.watch(kind === 'card' ? 'bin' : 'domain', target);
	addHistory(sandbox, kind, target, size);
}

export const isPage = ({ path }: { path: string }): boolean => !path.includes('/watchlists');

/** Throws a poll's error. */
export function itemsOf(polls: PollResult[]) {
	const { error } = polls.find((poll) => poll.error) ?? {};
	if (error) throw error;
	return polls.flatMap(({ items }) => items ?? []);
}

/** Polls until one has nothing to save, and gives the number that had. */
export async function takeBaseline(poll: () => ReturnType<VirtualTrigger['poll']>): Promise<number> {
	for (let polls = 0; polls < 200; polls++) {
		const result = await poll();
		if (itemsOf([result]).length > 0) throw new Error('A baseline emitted old records');
		if (!result.items) return polls;
	}
	throw new Error('A baseline never ended');
}
