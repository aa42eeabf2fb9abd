import type { Source } from '../../api/datasets';
import type { Fault } from '../../core/fault';
import type { JsonRecord } from '../../core/json';
import type { PagedList } from '../../api/paging';
import type { Status } from '../../findings/finding';
import type { KindName } from '../../core/kinds';
import type { ParsedRecord } from '../../findings/record';

/** One event for one domain, BIN or email address. */
export interface Target {
	key: string;
	kind: KindName;
	source: Source;
	name: string;
	/** Typed into the node, and not looked up on a watchlist. */
	isTyped: boolean;
	list: PagedList;
	read(record: JsonRecord): ParsedRecord;
}

export interface Policy {
	firstRun: 'skipExisting' | 'emitExisting' | { since: number };
	emitsExistingForNewTargets: boolean;
	maxPerPoll: number;
	fullScanMs: number;
	concurrency: number;
}

export interface Failure {
	/** What failed. It stays the same from poll to poll. */
	key: string;
	fault: Fault;
	/** The user's own input is at fault, so it may stop the publishing. */
	isTyped?: boolean;
}

export const failureOf = ({ key, kind, name, isTyped }: Target, fault: Fault): Failure => ({
	key,
	isTyped,
	fault: fault.about(`Reading ${kind} records for ${name}`),
});

/** A record to emit. */
export interface Find {
	reading: ParsedRecord;
	status: Status;
	target: Target;
}

/** All that one poll is given from outside. */
export interface Plan {
	policy: Policy;
	baseUrl: string;
	/** By kind, the fields that the user named as its ID. */
	idFields: Record<string, string[]>;
	targets: Target[];
	/** What went wrong while the targets were looked up. */
	failures: Failure[];
	unknownSources: Source[];
	isWanted(reading: ParsedRecord): boolean;
	present(find: Find): JsonRecord;
}

/** A walk through a whole list, which may take many polls. */
export type Scan = {
	nextPage: number;
	/** Only in a search for records that the total tells of. The search ends when they are found. */
	missing?: number;
	/** The number and a digest of the last page read, which tell the next poll if the service repeats it. */
	lastRead?: string;
};

/** As `scannedAt`, it makes a full scan due as soon as none is under way. */
export const SCAN_AGAIN = 0;

/** How far a target has been read. It is stored, so docs/trigger.md describes it too. */
export type Progress = {
	/** Present until the baseline is complete. Meanwhile records dated from this time on are emitted. */
	baselineFrom?: number;
	/** When the last full scan began. */
	scannedAt: number;
	scan?: Scan;
	/** How many records of the list are accounted for. */
	total?: number;
	/** Where the next look at the list's end begins. */
	lastPage?: number;
	/** Where a burst at the list's front was left unfinished. */
	frontPage?: number;
};

/** A baseline that lets through only what is dated after this moment. */
export const silentBaseline = (now: number): Progress => ({ scannedAt: SCAN_AGAIN, baselineFrom: now + 1 });
