import { DAY_MS } from '../../core/time';
import { formatCount, LIMITS } from '../../core/limits';
import { Fault } from '../../core/fault';
import type { Progress, State, TargetState } from '../state/schema';
import { sizeOf, tagOf } from '../state/seenSet';
import { roomOf } from './brake';
import { failureOf } from './failures';
import { withoutOutlines } from './inventory';
import { retire, silentBaseline } from './open';
import type { Carried, Failure, Plan, Policy, Snapshot, Target } from './types';

/** A target that leaves the scope keeps its place for a while, so that it misses nothing if it comes back. */
const KEEP_DEPARTED_MS = 30 * DAY_MS;
const DEPARTED_ALWAYS_KEPT = 1000;

/** A target together with what the state holds of it. */
export interface Member {
	target: Target;
	/** Its key in the state. */
	name: string;
	stored: TargetState;
}

export interface Enrolment extends Snapshot {
	members: Member[];
	failures: Failure[];
	/** Something began that a restart must not begin again at a later time. */
	mustSave: boolean;
}

const datasetOf = ({ kind, source }: Pick<Target, 'kind' | 'source'>) => `${kind} ${source}`;

function progressFor(firstRun: Policy['firstRun'], metAt: number): Progress {
	if (firstRun === 'skipExisting') return silentBaseline(metAt);
	return firstRun === 'emitExisting'
		? { mode: firstRun, since: metAt }
		: { mode: 'emitSince', since: firstRun.since };
}

/** An event's first targets count from the poll that first asked for them, however late they were looked up. */
function meet(target: Target, state: State, policy: Policy, now: number): Progress {
	const askedAt = state.datasets[datasetOf(target)] ?? now;
	if (askedAt !== 'met') return progressFor(state.isRestart ? 'skipExisting' : policy.firstRun, askedAt);
	return progressFor(policy.emitsExistingForNewTargets ? 'emitExisting' : policy.firstRun, now);
}

const nameOf = ({ salt }: State, { kind, key }: Target) => `${kind}:${tagOf(salt, key)}`;

const domainOf = ({ salt }: State, { kind, source, name }: Target) =>
	source === 'domainId' ? tagOf(salt, `${kind} of ${name}`) : undefined;

/** Findings that go by content are told apart by their domain's name, so under another they would all look new. */
function isRenamed(state: State, target: Target): boolean {
	const stored = state.targets[nameOf(state, target)];
	const isAdopting = state.retiredIdentity === 'rowId' && stored?.progress.relearns;
	return (
		state.identity === 'content' &&
		!isAdopting &&
		!!stored?.domain &&
		stored.domain !== domainOf(state, target)
	);
}

const lostName = (target: Target) =>
	failureOf(
		target,
		new Fault(
			'scope',
			'The service no longer says which domain has that ID, so it is not being read',
			'Check that the domain is still on a watchlist, and that its ID is the same. It then goes on where it stopped.',
		),
	);

function membersOf(state: State, targets: Target[], policy: Policy, now: number): Member[] {
	const names = new Map(targets.map((target) => [nameOf(state, target), target]));
	// By domain, the one that left last.
	const departed = new Map(
		Object.entries(state.targets)
			.filter(([name]) => !names.has(name))
			.sort(([, a], [, b]) => (a.leftAt ?? now) - (b.leftAt ?? now))
			.map(([, stored]) => [stored.domain, stored]),
	);
	const goesByContent = state.identity === 'content';
	return [...names].map(([name, target]) => {
		const domain = domainOf(state, target);
		// A domain that is added again has a new ID. Its rows may have new ones too, unless they go by content.
		const former = domain ? departed.get(domain) : undefined;
		const known = isRenamed(state, target)
			? { progress: silentBaseline(now) }
			: (state.targets[name] ?? (goesByContent ? former : undefined));
		const stored: TargetState = known ?? {
			seen: former?.seen,
			progress: { ...meet(target, state, policy, now), relearns: state.retiredIdentity && true },
		};
		const keepsDomain = !goesByContent || (state.retiredIdentity === 'rowId' && stored.progress.relearns);
		return {
			target,
			name,
			stored: { ...stored, leftAt: undefined, domain: (keepsDomain && stored.domain) || domain },
		};
	});
}

function departedOf(
	state: State,
	members: Member[],
	{ datasets, policy }: Plan,
	now: number,
): Array<[string, TargetState]> {
	const present = new Set(members.map(({ name }) => name));
	const mayBePresent = (name: string) =>
		datasets.some(({ kind, isWhole }) => !isWhole && name.startsWith(`${kind}:`));
	const keepsNames = policy.statuses.includes('resolved');
	const absent = Object.entries(state.targets)
		.filter(([name]) => !present.has(name))
		.map(([name, stored]): [string, TargetState] => [
			name,
			keepsNames ? stored : { ...stored, inventory: stored.inventory && withoutOutlines(stored.inventory) },
		]);
	const departed = absent
		.filter(([name]) => !mayBePresent(name))
		.map(([name, stored]): [string, TargetState & { leftAt: number }] => [
			name,
			{ ...stored, leftAt: stored.leftAt ?? now },
		])
		.filter(([, { leftAt }]) => now - leftAt < KEEP_DEPARTED_MS)
		.sort(([, a], [, b]) => b.leftAt - a.leftAt)
		.slice(0, Math.max(DEPARTED_ALWAYS_KEPT, members.length));
	return [...absent.filter(([name]) => mayBePresent(name)), ...departed];
}

const isOverLimit = ({ seen, targets }: State) =>
	Object.values(targets).reduce((sum, target) => sum + sizeOf(target.seen), sizeOf(seen)) >
	LIMITS.rememberedRecords;

/** Past the limit, departed targets go first, and then the records that are no longer listed. */
function withinLimit(state: State): State {
	if (!isOverLimit(state)) return state.retiredIdentity ? state : { ...state, wasCompacted: undefined };
	const present = Object.entries(state.targets).filter(([, { leftAt }]) => leftAt === undefined);
	const lean = { ...state, targets: Object.fromEntries(present) };
	if (!isOverLimit(lean)) return lean;
	if (!state.wasCompacted && !state.retiredIdentity) return { ...retire(lean), wasCompacted: true };
	throw new Fault(
		'limit',
		`The trigger's targets list more than ${formatCount(LIMITS.rememberedRecords)} records, so it has stopped`,
		'Take some events or targets out of it, and watch those in another workflow. It then goes on where it stopped.',
	);
}

/** What waits may be emitted now, and must be read again first: the process has lost it, or the brake lets go. */
function withDebt({ target, stored }: Member, isCarried: (key: string) => boolean): TargetState {
	return stored.hasWaiting && !isCarried(target.key)
		? { ...stored, progress: { ...stored.progress, owesScan: true } }
		: stored;
}

/** Gives each of the plan's targets its place in the state, and lets go of those that left long ago. */
export function enrol(opened: State, carried: Carried, plan: Plan, now: number): Enrolment {
	const waiting = new Set(carried.waiting.map(({ targetKey }) => targetKey));
	const nameless = new Set(plan.targets.filter((target) => !target.isNamed && isRenamed(opened, target)));
	const met = membersOf(
		opened,
		plan.targets.filter((target) => !nameless.has(target)),
		plan.policy,
		now,
	);
	const stillHeld = new Set(
		met
			.filter(({ target, stored }) => waiting.has(target.key) || roomOf(stored, plan.policy, now) <= 0)
			.map(({ target }) => target.key),
	);
	const held = new Map([...carried.held].filter(([key]) => stillHeld.has(key)));
	const isCarried = (key: string) => waiting.has(key) || held.has(key);
	const datasets = plan.datasets.map((dataset) => {
		const name = datasetOf(dataset);
		return [name, dataset.isWhole ? 'met' : (opened.datasets[name] ?? now)] as const;
	});
	const state = withinLimit({
		...opened,
		datasets: Object.fromEntries(datasets),
		isRestart: (opened.isRestart && datasets.some(([, askedAt]) => askedAt !== 'met')) || undefined,
		targets: Object.fromEntries([
			...departedOf(opened, met, plan, now),
			...met.map((member) => [member.name, withDebt(member, isCarried)]),
		]),
	});
	const keys = new Set(met.map(({ target }) => target.key));
	const beginsBaseline = ({ name, stored: { progress } }: Member) =>
		progress.mode !== 'emitExisting' && progress.since !== opened.targets[name]?.progress.since;
	return {
		state,
		carried: { ...carried, held, waiting: carried.waiting.filter(({ targetKey }) => keys.has(targetKey)) },
		members: met.map((member) => ({ ...member, stored: state.targets[member.name] ?? member.stored })),
		failures: [...nameless].map(lostName),
		mustSave:
			met.some(beginsBaseline) ||
			datasets.some(([name, askedAt]) => askedAt !== 'met' && !(name in opened.datasets)),
	};
}
