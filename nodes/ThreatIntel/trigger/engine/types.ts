import type { Source } from '../../api/datasets';
import type { PagedList } from '../../api/paging';
import type { Fault } from '../../core/fault';
import type { JsonRecord } from '../../core/json';
import type { KindName } from '../../core/kinds';
import type { Steps } from '../../core/steps';
import type { Assessment, Priority } from '../../findings/priority';
import type { ParsedRecord } from '../../records/record';
import type { IdentityName } from '../../records/identity';
import type { Status } from '../../findings/status';
import type { State } from '../state/schema';

/** One event for one domain, BIN or email address. */
export interface Target {
	key: string;
	kind: KindName;
	source: Source;
	name: string;
	/** False for a domain ID whose name the service does not give. */
	isNamed: boolean;
	/** Typed into the node, and not looked up on a watchlist. */
	isTyped: boolean;
	/** What narrows its list, as text. */
	query: string;
	list: PagedList;
	parse(record: JsonRecord): ParsedRecord;
	/** The key that a record has where identity goes by row IDs. */
	rowKeyOf(record: JsonRecord): string;
}

export interface Policy {
	identity: IdentityName;
	/** Whether it remembers what `relisted`, `resolved` and `reopened` need. */
	hasStatuses: boolean;
	statuses: readonly Status[];
	firstRun: 'skipExisting' | 'emitExisting' | { since: number };
	emitsExistingForNewTargets: boolean;
	maxPerPoll: number;
	fullScanMs: number;
	resolveAfterMs: number;
	concurrency: number;
	/** These three are off at Infinity. */
	requestsPerHour: number;
	floodLimit: number;
	heartbeatMs: number;
}

export interface Failure {
	/** What failed. It stays the same from poll to poll. */
	key: string;
	fault: Fault;
	/** The user's own input is at fault, so it may stop the publishing. */
	isTyped?: boolean;
}

/** A record to emit. */
export interface Find {
	record: ParsedRecord;
	status: Status;
	target: Target;
	/** How many findings of its group are open. Null if unknown, and undefined where they are not counted. */
	open?: number | null;
}

/** All that one poll is given from outside. */
export interface Plan {
	policy: Policy;
	baseUrl: string;
	/** It changes with anything that decides how a record is read or filtered. */
	signature: string;
	/** By kind, the overridden fields that identity uses. */
	idFields: Record<string, string>;
	targets: Target[];
	/** The lists that the events call for, and whether all targets of each are known. */
	datasets: Array<{ kind: KindName; source: Source; isWhole: boolean }>;
	/** What went wrong while the targets were looked up, and what that cost. */
	failures: Failure[];
	lookUpRequests: number;
	/** Doubts about the set-up, which are logged when the trigger is published or n8n starts. */
	warnings: string[];
	isGrouped: boolean;
	/** A hash with a key that is not in the state. */
	keyedHash(text: string): Buffer;
	assess(record: ParsedRecord, isRelisted: boolean): Assessment;
	isWanted(record: ParsedRecord, assessment: Assessment): boolean;
	/** Asks the service, since the targets may come from a cache. */
	isStillWatched(target: Target): Promise<boolean>;
	present(finds: Find[]): Promise<JsonRecord[]>;
	/** Runs long work without holding up the process. */
	inTurns<Result>(steps: Steps<Result>): Promise<Result>;
}

/** A record that waits to be emitted, with all that is to be remembered once it is. */
export interface Candidate {
	targetKey: string;
	record: ParsedRecord;
	status: Status;
	priority: Priority;
	groupId: string;
	digest: bigint;
	rank: number;
	claims: bigint[];
	/** Its claims that records ahead of it will make known. It is old news if they are emitted, so it stays behind. */
	awaits?: bigint[];
	/** Of exposure, in an inventory. */
	entry?: string;
	/** It counts towards the flood limit. */
	mayBeOld: boolean;
}

/** By entry, the row that listed it in the full scan under way. */
export type Census = Map<string, string>;

/** What goes with a state but is never stored: it holds secrets, or is too large. Losing it costs only requests. */
export interface Carried {
	signature: string;
	waiting: Candidate[];
	/** By target key: the records that the flood brake holds back, each as its digest plus its rank. */
	held: Map<string, ReadonlySet<bigint>>;
	censuses: Map<string, Census>;
}

export interface Snapshot {
	state: State;
	carried: Carried;
}
