import type { IPollFunctions } from 'n8n-workflow';
import { createGate } from '../core/gate';
import type { JsonRecord } from '../core/json';
import { KIND_NAMES } from '../core/kinds';
import { LIMITS } from '../core/limits';
import type { Steps } from '../core/steps';
import type { Status } from '../findings/status';
import { HOUR_MS, MINUTE_MS } from '../core/time';
import { compact } from '../records/read/names';
import { assess, type Assessment } from '../findings/priority';
import { identifyingPathsIn } from '../records/ids';
import type { ParsedRecord } from '../records/record';
import { withConnection, type Connection } from '../n8n/connection';
import { OPTIONS, readConcurrency, readPresenter } from '../n8n/output';
import { Parameters } from '../n8n/reader';
import { openScope, type Scope, type Target as ScopeTarget } from '../n8n/scope';
import { readFilters, type Filter } from '../n8n/scope/filters';
import type { LookUpCache } from '../n8n/scope/lookUps';
import { Workspace } from '../n8n/scope/workspace';
import { inTurns } from '../n8n/turns';
import { readPolicy, type Policy } from './settings';

/**
 * The share of n8n's time for a poll that may go to requests. The rest is left for packing the state and building the
 * items.
 */
const SHARE_OF_BUDGET = 0.8;
const SHARE_FOR_LOOK_UPS = 1 / 2;
/** A look-up is kept for a minute for each of its pages, within these bounds. */
const LOOK_UP_AGE_MS = { least: 5 * MINUTE_MS, most: 30 * MINUTE_MS };
/** Each watchlist route that is looked up may take this much of the allowance. */
const LOOK_UP_SHARE_OF_ALLOWANCE = 1 / 40;

export interface Target extends ScopeTarget {
	key: string;
	/** What narrows its list, as text. */
	query: string;
}

/** A record to emit. */
export interface Emission {
	record: ParsedRecord;
	status: Status;
	target: Target;
	/** How many findings of its group are open. Null if unknown, and undefined where they are not counted. */
	open?: number | null;
}

/** All that one poll is given from outside: its parameters, its credential and what it watches. */
export interface Plan
	extends
		Pick<Connection, 'baseUrl' | 'keyedHash' | 'sent'>,
		Pick<Scope, 'organisation' | 'datasets' | 'failures' | 'notices'> {
	policy: Policy;
	targets: Target[];
	/** A digest of all parameters and credential fields that decide how a record is read or filtered. */
	signature: string;
	/** By kind, the overridden fields that identity uses. */
	idFields: Record<string, string>;
	lookUpRequests: number;
	isGrouped: boolean;
	isWanted: Filter;
	assess(record: ParsedRecord, target: Target, isRelisted?: boolean): Assessment;
	/** Asks the service, since the targets may come from a cache. */
	isStillWatched(target: Target): Promise<boolean>;
	present(emissions: Emission[]): Promise<JsonRecord[]>;
	/** Runs long work without holding up the process. */
	inTurns<Result>(steps: Steps<Result>): Promise<Result>;
}

/** What a trigger keeps of its look-ups, and the settings that they were made with. */
export interface KeptLookUps {
	signature?: string;
	lists: LookUpCache['lists'];
}

function lookUpAgeOf(pages: number, { fullScanMs, requestsPerHour }: Policy): number {
	const { least, most } = LOOK_UP_AGE_MS;
	const affordable = (pages * HOUR_MS) / (requestsPerHour * LOOK_UP_SHARE_OF_ALLOWANCE);
	return Math.max(affordable, Math.min(Math.max(least, pages * MINUTE_MS), most, fullScanMs));
}

function toTarget(target: ScopeTarget, { overrides }: Connection): Target {
	const { kind, source, value, route = '' } = target;
	return {
		...target,
		key: `${kind} ${source} ${value}${route}`,
		query: JSON.stringify(overrides[kind]?.query ?? {}),
	};
}

async function makePlan(
	context: IPollFunctions,
	parameters: Parameters,
	connection: Connection,
	kept: KeptLookUps,
): Promise<Plan> {
	const { client, baseUrl, overrides, keyedHash, sent } = connection;
	const policy = readPolicy(parameters);
	const isWanted = readFilters(parameters.within(OPTIONS));
	const { isGrouped, presentInTurns } = readPresenter(parameters, connection);
	const signature = keyedHash(JSON.stringify([context.getNode().parameters, baseUrl, overrides])).toString(
		'hex',
	);
	if (kept.signature !== signature) Object.assign(kept, { signature, lists: new Map() });

	const cache = { lists: kept.lists, maxAgeMs: (pages: number) => lookUpAgeOf(pages, policy) };
	const [scope, lookUpRequests] = await client.withShareOfTime(SHARE_FOR_LOOK_UPS, async (share) => {
		const workspace = new Workspace(share, cache);
		return [await openScope(parameters, connection, workspace), workspace.lookUps.requests] as const;
	});
	const { organisation, failures, idleEvents, datasets, notices } = scope;
	const afresh = new Workspace(client, { ...cache, maxAgeMs: () => 0 });
	const oneAtATime = createGate(1);
	const now = Date.now();

	return {
		baseUrl,
		keyedHash,
		sent,
		organisation,
		datasets,
		notices,
		policy,
		signature,
		lookUpRequests,
		isGrouped,
		isWanted,
		idFields: Object.fromEntries(
			KIND_NAMES.map((kind) => [
				kind,
				identifyingPathsIn(overrides[kind] ?? {})
					.map(compact)
					.join(),
			]),
		),
		targets: scope.targets.map((target) => toTarget(target, connection)),
		failures: [...failures, ...idleEvents],
		assess: (record, { name }, isRelisted) => assess(record, { organisation, now, target: name, isRelisted }),
		isStillWatched: async ({ source, value }) => await afresh.mayWatch(source, value),
		inTurns: async (steps) => await oneAtATime(async () => await inTurns(steps)),
		present: async (emissions) =>
			await presentInTurns(
				emissions.map(({ record, target: { name, watchlists }, ...context }) => ({
					record,
					context: { ...context, target: name, watchlists, organisation, now: Date.now() },
				})),
			),
	};
}

/** How long n8n lets a poll take. n8n 1.x sets no limit. */
export const budgetOf = (context: Partial<IPollFunctions>): number => context.getPollBudgetMs?.() ?? Infinity;

/** Works out what this poll is to read, and lets `task` read it within the poll's time. */
export async function withPlan<T>(
	context: IPollFunctions,
	kept: KeptLookUps,
	task: (plan: Plan) => Promise<T>,
): Promise<T> {
	const parameters = Parameters.ofTrigger(context);
	const options = {
		concurrency: readConcurrency(parameters.within(OPTIONS)),
		budgetMs: Math.min(LIMITS.pollMs, budgetOf(context) * SHARE_OF_BUDGET),
	};
	return await withConnection(
		context,
		options,
		async (connection) => await task(await makePlan(context, parameters, connection, kept)),
	);
}
