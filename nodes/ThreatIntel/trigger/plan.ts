import type { IPollFunctions } from 'n8n-workflow';
import { createGate } from '../core/gate';
import { KIND_NAMES } from '../core/kinds';
import { LIMITS } from '../core/limits';
import { HOUR_MS, MINUTE_MS } from '../core/time';
import { compact } from '../records/identity/reader/names';
import { assess } from '../findings/priority';
import { IDENTITIES } from '../records/identity';
import { identityPathsOf, ParsedRecord } from '../records/record';
import { withConnection, type Connection } from '../n8n/connection';
import { OPTIONS, readConcurrency, readPresenter } from '../n8n/output';
import { Parameters } from '../n8n/reader';
import { openScope, type Target as ScopeTarget } from '../n8n/scope';
import { readFilters } from '../n8n/scope/filters';
import type { LookUpCache } from '../n8n/scope/lookUps';
import { Workspace } from '../n8n/scope/workspace';
import { inTurns } from '../n8n/turns';
import type { Plan, Policy, Target } from './engine/types';
import { readPolicy } from './settings';

/** The rest of n8n's budget is left for packing the state and building the items. */
const SHARE_OF_BUDGET = 0.8;
const SHARE_FOR_LOOK_UPS = 1 / 2;
/** A look-up is kept for a minute for each of its pages, within these bounds. */
const LOOK_UP_AGE_MS = { least: 5 * MINUTE_MS, most: 30 * MINUTE_MS };
/** Each of the four lists that are looked up may take this much of the allowance. */
const LOOK_UP_SHARE_OF_ALLOWANCE = 1 / 40;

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

function toTarget(target: ScopeTarget, { version, overrides }: Connection): Target & ScopeTarget {
	const { kind, source, value } = target;
	const byRowId = {
		rules: { ...version, identity: IDENTITIES.rowId, masking: 'denyList' },
		overrides: overrides[kind],
	} as const;
	return {
		...target,
		key: `${kind} ${source} ${value}`,
		query: JSON.stringify(overrides[kind]?.query ?? {}),
		rowKeyOf: (record) => new ParsedRecord(kind, record, byRowId).key,
	};
}

async function makePlan(
	context: IPollFunctions,
	parameters: Parameters,
	connection: Connection,
	kept: KeptLookUps,
): Promise<Plan> {
	const { client, version, baseUrl, overrides, keyedHash } = connection;
	const policy = readPolicy(parameters, version);
	const isWanted = readFilters(parameters.within(OPTIONS));
	const { isGrouped, presentInTurns } = readPresenter(parameters, connection);
	const signature = keyedHash(
		JSON.stringify([context.getNode().parameters, version, baseUrl, overrides]),
	).toString('hex');
	if (kept.signature !== signature) Object.assign(kept, { signature, lists: new Map() });

	const cache = { lists: kept.lists, maxAgeMs: (pages: number) => lookUpAgeOf(pages, policy) };
	const [scope, lookUpRequests] = await client.withShareOfTime(SHARE_FOR_LOOK_UPS, async (share) => {
		const workspace = new Workspace(share, cache);
		return [await openScope(parameters, connection, workspace), workspace.lookUps.requests] as const;
	});
	const { organisation, failures, idleEvents, datasets } = scope;
	const targets = new Map(
		scope.targets.map((target) => toTarget(target, connection)).map((target) => [target.key, target]),
	);
	const afresh = new Workspace(client, { ...cache, maxAgeMs: () => 0 });
	const oneAtATime = createGate(1);
	const now = Date.now();

	return {
		...{ policy, baseUrl, signature, datasets, lookUpRequests, isGrouped, isWanted, keyedHash },
		idFields: Object.fromEntries(
			KIND_NAMES.map((kind) => [kind, identityPathsOf(overrides[kind], version).map(compact).join()]),
		),
		targets: [...targets.values()],
		failures: [...failures, ...idleEvents],
		warnings: scope.notices,
		assess: (record, isRelisted) => assess(record, { organisation, now, isRelisted }),
		isStillWatched: async ({ key, source }) => await afresh.mayWatch(source, targets.get(key)?.value ?? ''),
		inTurns: async (steps) => await oneAtATime(async () => await inTurns(steps)),
		present: async (finds) =>
			await presentInTurns(
				finds.map(({ record, status, open, target: { key, name } }) => {
					const watchlists = targets.get(key)?.watchlists ?? [];
					return {
						record,
						context: { status, open, target: name, watchlists, organisation, now: Date.now() },
					};
				}),
			),
	};
}

/** n8n 1.x has none. */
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
