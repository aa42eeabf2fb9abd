import type { IPollFunctions } from 'n8n-workflow';
import { DATASETS, type Dataset } from '../api/datasets';
import { Fault } from '../core/fault';
import type { JsonRecord } from '../core/json';
import { formatCount, LIMITS } from '../core/limits';
import { openList } from '../api/lists';
import { KIND_NAMES } from '../core/kinds';
import { ParsedRecord } from '../findings/record';
import { withConnection, type Connection } from '../n8n/connection';
import { Directory, WATCHLIST } from '../n8n/locators';
import { readPresenter } from '../n8n/output';
import { Parameters } from '../n8n/reader';
import type { Plan, Target } from './scan/types';
import { scopeOfTyped, scopeOfWatchlists, type Scope, type Watch } from '../n8n/scope';
import { readSettings, type Settings } from './settings';

/** The rest of n8n's budget is left for packing the state and building the items. */
const SHARE_OF_BUDGET = 0.8;
const SHARE_FOR_LOOK_UPS = 2 / 3;

function toTarget(
	dataset: Dataset,
	{ value, name }: Watch,
	{ client, version, overrides }: Connection,
	isTyped: boolean,
): Target {
	const { kind, source } = dataset;
	const read = (record: JsonRecord) =>
		new ParsedRecord(kind, record, { rules: version, overrides: overrides[kind] });
	const list = openList(
		client,
		dataset,
		{ ...overrides[kind]?.query, [source]: value },
		(record) => read(record).key,
	);
	return { key: `${kind} ${source} ${value}`, kind, source, name, isTyped, list, read };
}

function checkCount(targets: Target[], { failures }: Scope): void {
	if (targets.length === 0 && failures.length === 0) {
		throw new Fault(
			'noTargets',
			'There is nothing to watch for the chosen events',
			'Cards need a BIN, credentials a domain or an email address, and all other events a domain. Add one to the watchlist, or list it in the node.',
		);
	}
	if (targets.length > LIMITS.targets) {
		throw new Fault(
			'limit',
			`The trigger has ${formatCount(targets.length)} targets, and its limit is ${formatCount(LIMITS.targets)}`,
			'Each event counts once for each domain, BIN or address. Split them over several triggers, by watchlist or by event.',
		);
	}
}

async function makePlan(parameters: Parameters, settings: Settings, connection: Connection): Promise<Plan> {
	const { overrides } = connection;
	const { events, typed } = settings;
	const { present } = readPresenter(parameters, connection);
	const datasets = Object.values<Dataset>(DATASETS).filter(
		({ kind, source }) =>
			events.includes(kind) && (typed || source !== 'email' || settings.includesExecutives),
	);
	const sources = [...new Set(datasets.map(({ source }) => source))];
	const scope = await connection.client.withShareOfTime(SHARE_FOR_LOOK_UPS, async (client) => {
		if (typed) return await scopeOfTyped(client, sources, typed);
		const watchlist = await new Directory(client).optional(parameters, WATCHLIST);
		return await scopeOfWatchlists(client, sources, watchlist?.id);
	});

	const listed = datasets.flatMap((dataset) =>
		scope.watches
			.filter(({ source }) => source === dataset.source)
			.map((watch) => toTarget(dataset, watch, connection, !!typed)),
	);
	// Two watchlists may hold the same domain or BIN.
	const targets = [...new Map(listed.map((target) => [target.key, target])).values()];
	checkCount(targets, scope);

	const { watched, failures, unknownSources } = scope;
	return {
		policy: settings,
		baseUrl: connection.baseUrl,
		idFields: Object.fromEntries(KIND_NAMES.map((kind) => [kind, overrides[kind]?.id ?? []])),
		targets,
		failures,
		unknownSources,
		isWanted: (reading) => settings.passesFilters(reading, watched),
		present: ({ reading, status, target }) =>
			present([
				{
					record: reading,
					context: { status, target: target.name, watchlists: [], organisation: watched, now: Date.now() },
				},
			])[0] ?? {},
	};
}

/** n8n 1.x has none. */
export const hostBudgetMs = (context: Partial<IPollFunctions>): number =>
	context.getPollBudgetMs?.() ?? Infinity;

/** Works out what this poll is to read, and lets `task` read it within the poll's time. */
export async function withPlan<T>(context: IPollFunctions, task: (plan: Plan) => Promise<T>): Promise<T> {
	const parameters = Parameters.ofTrigger(context);
	const settings = readSettings(parameters);
	const options = {
		concurrency: settings.concurrency,
		budgetMs: Math.min(LIMITS.pollMs, hostBudgetMs(context) * SHARE_OF_BUDGET),
	};
	return await withConnection(
		context,
		options,
		async (connection) => await task(await makePlan(parameters, settings, connection)),
	);
}
