import { DATASETS, queryFor, type Dataset, type Source } from '../../api/datasets';
import { openList } from '../../api/lists';
import type { PagedList } from '../../api/paging';
import { attempt, Fault } from '../../core/fault';
import type { JsonRecord } from '../../core/json';
import type { KindName } from '../../core/kinds';
import { formatCount, LIMITS } from '../../core/limits';
import type { FindingContext } from '../../findings/finding';
import type { Organisation } from '../../findings/organisation';
import { ParsedRecord } from '../../records/record';
import type { Connection } from '../connection';
import { OPTIONS, readSites } from '../output';
import type { Parameters } from '../reader';
import { labelOfEvent, readChoice } from './parameters';
import {
	readyToRankVictims,
	typedWatches,
	watchesOnLists,
	type Failure,
	type Watch,
	type Watches,
} from './watches';
import type { Workspace } from './workspace';

export type { Failure };

/** One event for one domain, BIN or email address. */
export interface Target {
	kind: KindName;
	source: Source;
	/** What the service is asked about. */
	value: string;
	/** Of a route that the user gave. Under another route it is another target, with a baseline of its own. */
	route?: string;
	/** What findings call it. */
	name: string;
	/** False for a domain ID whose name the service does not give. */
	isNamed: boolean;
	/** Typed into the node, and not looked up on a watchlist. */
	isTyped: boolean;
	watchlists: FindingContext['watchlists'];
	list: PagedList;
	parse(record: JsonRecord): ParsedRecord;
}

export interface Scope {
	targets: Target[];
	organisation: Organisation;
	/** What went wrong while the targets were looked up. */
	failures: Failure[];
	/** The lists that the events call for, and whether all targets of each are known. */
	datasets: Array<{ kind: KindName; source: Source; isWhole: boolean }>;
	/**
	 * Events that have no target. They are failures if no event has one or the user typed the scope, and otherwise
	 * notices.
	 */
	idleEvents: Failure[];
	notices: string[];
}

const TARGETS_NEEDED =
	'Cards need a BIN, credentials a domain or an email address, ransomware victims what their route asks about, and all other events a domain.';

function idleEvent(kind: KindName): Failure {
	const label = labelOfEvent(kind);
	const cure = `${TARGETS_NEEDED} Add one, or take '${label}' out of 'Events'.`;
	const fault = new Fault('noTargets', `There is nothing to watch for the event '${label}'`, cure);
	return { key: `event ${kind}`, fault, isTyped: true };
}

function nothingToWatch(): Failure {
	const cure = `${TARGETS_NEEDED} Add one to the watchlist, or list it in the node.`;
	return {
		key: 'events',
		fault: new Fault('noTargets', 'There is nothing to watch for the chosen events', cure),
		isTyped: true,
	};
}

/** The service's own, and the one at the user's Ransomware Route if there is a valid one. */
export const datasetsOf = ({ ransomware }: Connection): Dataset[] => [
	...Object.values(DATASETS),
	...(ransomware instanceof Fault ? [] : [ransomware]),
];

/** Stands for the ransomware dataset while its route is missing or not valid, so that its targets keep their place. */
const withoutRoute = (fault: Fault) => ({
	dataset: { kind: 'ransomware', source: 'all', path: '', listKey: [], isDated: true } satisfies Dataset,
	watches: [],
	failures: [{ key: 'ransomware route', fault, isTyped: true, isMistyped: true }],
	isWhole: false,
});

function checkCount(count: number): void {
	if (count > LIMITS.targets) {
		throw new Fault(
			'limit',
			`The node has ${formatCount(count)} targets, and its limit is ${formatCount(LIMITS.targets)}`,
			'Each event counts once for each domain, BIN or address. Split them over several workflows, by watchlist or by event.',
		);
	}
}

/** Whether a list's records belong to the domain or address that it is asked about. A search for victims may find anyone. */
export const isOfDomain = ({ kind }: Dataset): boolean => kind !== 'card' && kind !== 'ransomware';

export function openTarget(dataset: Dataset, { value, name }: Watch, { client, overrides }: Connection) {
	const { kind, source } = dataset;
	const options = { overrides: overrides[kind], domain: isOfDomain(dataset) ? name : undefined };
	const parse = (record: JsonRecord) => new ParsedRecord(kind, record, options);
	const list = openList(
		client,
		dataset,
		{ ...overrides[kind]?.query, ...queryFor(dataset, value) },
		(record) => parse(record).key,
	);
	return {
		kind,
		source,
		value,
		route: dataset.query && dataset.path + JSON.stringify(dataset.query),
		name: name ?? `domain ID ${value}`,
		isNamed: name !== undefined,
		list,
		parse,
	};
}

/** Turns a node's events and scope into the lists to read. */
export async function openScope(
	parameters: Parameters,
	connection: Connection,
	workspace: Workspace,
): Promise<Scope> {
	const { events, typed, includesExecutives } = readChoice(parameters);
	const sites = readSites(parameters.within(OPTIONS));
	const datasets = datasetsOf(connection).filter(
		({ kind, source }) => events.includes(kind) && (source !== 'email' || typed || includesExecutives),
	);

	const watchlistId = typed
		? undefined
		: await attempt(async () => await workspace.chosenWatchlist(parameters));
	const watchesOf = async (source: Source): Promise<Watches> => {
		if (typed) return await typedWatches(workspace, source, typed);
		if (!(watchlistId instanceof Fault)) return await watchesOnLists(workspace, source, watchlistId);
		return {
			watches: [],
			failures: [{ key: 'watchlist', fault: watchlistId, isTyped: true }],
			isWhole: false,
		};
	};
	const found = await Promise.all(
		datasets.map(async (dataset) => {
			const watches = await watchesOf(dataset.source);
			const isOfVictims = dataset.kind === 'ransomware';
			return { dataset, ...(isOfVictims ? await readyToRankVictims(workspace, watches, typed) : watches) };
		}),
	);
	const hasVictims = events.includes('ransomware');
	if (hasVictims && connection.ransomware instanceof Fault) found.push(withoutRoute(connection.ransomware));
	const failures = [
		...new Map(found.flatMap((one) => one.failures).map((failure) => [failure.key, failure])).values(),
	];
	const watched = found.flatMap(({ dataset, watches }) => watches.map((watch) => ({ dataset, watch })));
	checkCount(watched.length);

	const [organisation, targets] = await Promise.all([
		workspace.organisation(sites, typed?.domain, { hasPeople: events.includes('credential'), hasVictims }),
		Promise.all(
			watched.map(async ({ dataset, watch }) => ({
				...openTarget(dataset, watch, connection),
				isTyped: dataset.source === 'all' || (typed !== undefined && dataset.source in typed),
				watchlists: await workspace.watchlistsOf(dataset.source, watch.value),
			})),
		),
	]);
	const isIdle = (kind: KindName) =>
		found.every((one) => one.dataset.kind !== kind || one.watches.length + one.failures.length === 0);
	const isAllIdle = events.every(isIdle);
	const idleEvents = isAllIdle ? [nothingToWatch()] : events.filter(isIdle).map(idleEvent);
	const isStrict = isAllIdle || typed !== undefined;
	return {
		targets,
		organisation,
		failures,
		datasets: found.map(({ dataset: { kind, source }, isWhole }) => ({ kind, source, isWhole })),
		idleEvents: isStrict ? idleEvents : [],
		notices: isStrict ? [] : idleEvents.map(({ fault }) => fault.withCure),
	};
}
