import { Fault } from '../core/fault';
import { formatCount, LIMITS } from '../core/limits';
import { DAY_MS } from '../core/time';
import { Cursor } from './cursor/cursor';
import { retire } from './open';
import type { Plan, Target } from './plan';
import { withInherited, withoutOutlines } from './resolve/inventory';
import type { Policy } from './settings';
import type { State, TargetState } from './state/schema';
import { SeenSet, sizeOf, tagOf } from './state/seenSet';

/** A target that leaves the scope keeps its place for a while, so that it misses nothing if it comes back. */
const KEEP_DEPARTED_MS = 30 * DAY_MS;
const DEPARTED_ALWAYS_KEPT = 1000;

/** A target with what the state holds of it. */
export interface Watched {
	target: Target;
	/** Its key in the state. */
	name: string;
	stored: TargetState;
	cursor: Cursor;
}

const datasetOf = ({ kind, source }: Pick<Target, 'kind' | 'source'>) => `${kind} ${source}`;

const nameOf = ({ salt }: State, { kind, key }: Target) => `${kind}:${tagOf(salt, key)}`;

const domainOf = ({ salt }: State, { kind, source, name }: Target) =>
	source === 'domainId' ? tagOf(salt, `${kind} of ${name}`) : undefined;

/** Whether a target's digests were made with its domain's name. Those of a state that went by row IDs were not. */
const isByName = ({ retiredIdentity }: State, stored?: TargetState) =>
	!(retiredIdentity === 'rowId' && stored?.progress.relearns);

/** Whether a domain ID now has another name. Exposure keys hold that name, so all of its findings would look new. */
function isRenamed(state: State, target: Target): boolean {
	const stored = state.targets[nameOf(state, target)];
	return !!stored?.domain && isByName(state, stored) && stored.domain !== domainOf(state, target);
}

/**
 * Where a new target starts. The first targets of an event count from the poll that first asked for them, even if
 * their look-up failed then.
 */
function firstCursorOf(target: Target, state: State, policy: Policy, now: number): Cursor {
	const askedAt = state.datasets[datasetOf(target)] ?? now;
	let { firstRun } = policy;
	if (askedAt !== 'met' && state.isRestart) firstRun = 'skipExisting';
	if (askedAt === 'met' && policy.emitsExistingForNewTargets) firstRun = 'emitExisting';
	const metAt = askedAt === 'met' ? now : askedAt;
	if (firstRun === 'skipExisting') return Cursor.silentFrom(metAt, now);
	return firstRun === 'emitExisting'
		? Cursor.beginning(firstRun, metAt, now)
		: Cursor.beginning('emitSince', firstRun.time, now);
}

function newcomer(target: Target, state: State, policy: Policy, now: number): TargetState {
	const cursor = firstCursorOf(target, state, policy, now);
	return { progress: (state.retiredIdentity ? cursor.relearn() : cursor).saved };
}

/** Adds what was learned under a domain's other ID, while the domain was on two watchlists. */
function withLearnedBy(stored: TargetState, { seen, inventory }: TargetState): TargetState {
	const inherits = inventory && stored.inventory?.query === inventory.query;
	return {
		...stored,
		seen: new SeenSet(seen).addedTo(stored.seen),
		inventory: inherits && stored.inventory ? withInherited(stored.inventory, inventory) : stored.inventory,
	};
}

function presentOf(
	state: State,
	targets: Map<string, Target>,
	departing: TargetState[],
	{ policy }: Plan,
	now: number,
): State['targets'] {
	const byLeaving = Object.values(state.targets).sort((a, b) => (a.leftAt ?? now) - (b.leftAt ?? now));
	const latestByDomain = new Map(byLeaving.map((stored) => [stored.domain, stored]));
	const departingByDomain = new Map(departing.map((stored) => [stored.domain, stored]));
	const place = ([name, target]: [string, Target]) => {
		const domain = domainOf(state, target);
		// A domain that is added again, or to another watchlist, has a new ID. It goes on from its last one.
		let stored: TargetState = isRenamed(state, target)
			? { progress: Cursor.silentFrom(now, now).saved }
			: (state.targets[name] ??
				(domain ? latestByDomain.get(domain) : undefined) ??
				newcomer(target, state, policy, now));
		const underOldId = domain && departingByDomain.get(domain);
		if (underOldId) stored = withLearnedBy(stored, underOldId);
		return [
			name,
			{ ...stored, leftAt: undefined, domain: (!isByName(state, stored) && stored.domain) || domain },
		];
	};
	return Object.fromEntries([...targets].map(place));
}

/**
 * The departed targets that keep their place. There is room for as many as were ever watched, since a watchlist that
 * wrongly answers empty takes them all away.
 */
function stillKept(departed: Array<[string, TargetState]>, mostTargets: number, now: number) {
	return departed
		.map(([name, stored]) => [name, { ...stored, leftAt: stored.leftAt ?? now }] as const)
		.filter(([, { leftAt }]) => now - leftAt < KEEP_DEPARTED_MS)
		.sort(([, a], [, b]) => b.leftAt - a.leftAt)
		.slice(0, Math.max(DEPARTED_ALWAYS_KEPT, mostTargets));
}

const isOverLimit = ({ seen, targets }: State) =>
	Object.values(targets).reduce((sum, target) => sum + sizeOf(target.seen), sizeOf(seen)) >
	LIMITS.rememberedRecords;

/** Past the limit, departed targets go first, and then the records that are no longer listed. */
function withinLimit(state: State, now: number): State {
	if (!isOverLimit(state)) return state.retiredIdentity ? state : { ...state, wasCompacted: undefined };
	const present = Object.entries(state.targets).filter(([, { leftAt }]) => leftAt === undefined);
	const lean = { ...state, targets: Object.fromEntries(present) };
	if (!isOverLimit(lean)) return lean;
	if (!state.wasCompacted && !state.retiredIdentity) return { ...retire(lean, now), wasCompacted: true };
	throw new Fault(
		'limit',
		`The trigger's targets list more than ${formatCount(LIMITS.rememberedRecords)} records, so it has stopped`,
		'Take some events or targets out of it, and watch those in another workflow. It then goes on where it stopped.',
	);
}

export interface Placed {
	state: State;
	watched: Watched[];
	/** Domain IDs whose name the service no longer gives. */
	nameless: Target[];
	/**
	 * A baseline has begun. Its starting time must be saved, or a restart would silence the records that arrived in
	 * between.
	 */
	mustSave: boolean;
}

/** Gives each of the plan's targets its place in the state, and lets go of those that left long ago. */
export function placeTargets(opened: State, plan: Plan, now: number): Placed {
	const nameless = plan.targets.filter((target) => !target.isNamed && isRenamed(opened, target));
	const targets = new Map(
		plan.targets
			.filter((target) => !nameless.includes(target))
			.map((target) => [nameOf(opened, target), target]),
	);
	const keepsNames = plan.policy.statuses.includes('resolved');
	const absent = Object.entries(opened.targets)
		.filter(([name]) => !targets.has(name))
		.map(([name, stored]): [string, TargetState] => [
			name,
			keepsNames ? stored : { ...stored, inventory: stored.inventory && withoutOutlines(stored.inventory) },
		]);
	const mayBePresent = ([name]: [string, TargetState]) =>
		plan.datasets.some(({ kind, isWhole }) => !isWhole && name.startsWith(`${kind}:`));
	const departed = absent.filter((entry) => !mayBePresent(entry));
	const departing = departed.flatMap(([, stored]) => (stored.leftAt ? [] : stored));
	const present = presentOf(opened, targets, departing, plan, now);

	const datasets = plan.datasets.map(
		(dataset) =>
			[datasetOf(dataset), dataset.isWhole ? 'met' : (opened.datasets[datasetOf(dataset)] ?? now)] as const,
	);
	const unmet = datasets.filter(([, askedAt]) => askedAt !== 'met');
	const mostTargets = Math.max(opened.mostTargets ?? departing.length, targets.size);
	const state = withinLimit(
		{
			...opened,
			mostTargets,
			datasets: Object.fromEntries(datasets),
			isRestart: (opened.isRestart && unmet.length > 0) || undefined,
			targets: {
				...Object.fromEntries([...absent.filter(mayBePresent), ...stillKept(departed, mostTargets, now)]),
				...present,
			},
		},
		now,
	);
	const watched = [...targets].map(([name, target]) => {
		const stored = state.targets[name] as TargetState;
		return { target, name, stored, cursor: new Cursor(stored.progress, now) };
	});
	const beginsBaseline = ({ name, stored: { progress } }: Watched) =>
		progress.mode !== 'emitExisting' && progress.since !== opened.targets[name]?.progress.since;
	return {
		state,
		watched,
		nameless,
		mustSave: watched.some(beginsBaseline) || unmet.some(([name]) => !(name in opened.datasets)),
	};
}
