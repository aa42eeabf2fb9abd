import { DAY_MS } from '../../core/time';
import { formatCount, LIMITS } from '../../core/limits';
import { Fault } from '../../core/fault';
import type { Progress, State, TargetState } from '../state/schema';
import { sizeOf, tagOf } from '../state/seenSet';
import { roomOf } from './brake';
import { retire, silentBaseline } from './open';
import type { Carried, Plan, Policy, Snapshot, Target } from './types';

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

function membersOf(state: State, { targets, policy }: Plan, now: number): Member[] {
	const names = new Map(targets.map((target) => [`${target.kind}:${tagOf(state.salt, target.key)}`, target]));
	const departed = new Map(
		Object.entries(state.targets).flatMap(([name, stored]) =>
			names.has(name) ? [] : [[stored.domain, stored]],
		),
	);
	return [...names].map(([name, target]) => {
		const domain =
			target.source === 'domainId' ? tagOf(state.salt, `${target.kind} of ${target.name}`) : undefined;
		const goesByContent = policy.identity === 'content';
		let stored = state.targets[name];
		// A domain that is added again has a new ID. Its rows may have new ones too, unless they go by content.
		const former = !stored && domain ? departed.get(domain) : undefined;
		if (former && goesByContent) stored = former;
		stored ??= {
			seen: former?.seen,
			progress: { ...meet(target, state, policy, now), relearns: state.retiredIdentity && true },
		};
		// Such findings are told apart by their domain's name, so under another they would all look new.
		if (goesByContent && !stored.progress.relearns && (stored.domain ?? domain) !== domain)
			stored = { progress: silentBaseline(now) };
		return {
			target,
			name,
			stored: {
				...stored,
				leftAt: undefined,
				domain: goesByContent && !stored.progress.relearns ? domain : (stored.domain ?? domain),
			},
		};
	});
}

function departedOf(
	state: State,
	members: Member[],
	{ datasets }: Plan,
	now: number,
): Array<[string, TargetState]> {
	const present = new Set(members.map(({ name }) => name));
	const mayBePresent = (name: string) =>
		datasets.some(({ kind, isWhole }) => !isWhole && name.startsWith(`${kind}:`));
	const absent = Object.entries(state.targets).filter(([name]) => !present.has(name));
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
	const met = membersOf(opened, plan, now);
	const isStillHeld = ({ target: { key }, stored }: Member) =>
		waiting.has(key) || roomOf(stored, plan.policy, now) <= 0;
	const held = new Map(
		met
			.filter(isStillHeld)
			.flatMap(({ target: { key } }) =>
				carried.held.has(key) ? [[key, carried.held.get(key) ?? new Set<bigint>()]] : [],
			),
	);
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
	const keys = new Set(plan.targets.map(({ key }) => key));
	const beginsBaseline = ({ name, stored: { progress } }: Member) =>
		progress.mode !== 'emitExisting' && progress.since !== opened.targets[name]?.progress.since;
	return {
		state,
		carried: { ...carried, held, waiting: carried.waiting.filter(({ targetKey }) => keys.has(targetKey)) },
		members: met.map((member) => ({ ...member, stored: state.targets[member.name] ?? member.stored })),
		mustSave:
			met.some(beginsBaseline) ||
			datasets.some(([name, askedAt]) => askedAt !== 'met' && !(name in opened.datasets)),
	};
}
