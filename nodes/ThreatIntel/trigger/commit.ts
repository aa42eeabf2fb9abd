import { partition } from '../findings/group';
import type { Candidate } from './classify/candidate';
import type { PollContext } from './classify/classifier';
import { withReleased } from './classify/flood';
import type { Memory } from './classify/memory';
import type { Read } from './read';
import { withoutEntries } from './resolve/inventory';
import type { Resolutions } from './resolve/resolve';
import { ENTRIES } from './state/entries';
import type { State } from './state/schema';

const entriesOf = (candidates: Candidate[], ...statuses: Array<Candidate['status']>) =>
	candidates.flatMap(({ status, entry }) => (entry && statuses.includes(status) ? entry : []));

/**
 * The one place where a poll's changes enter the state. Only the findings in `taken` count as seen: the rest still
 * wait.
 */
export async function commit(
	reads: Read[],
	resolutions: Resolutions,
	taken: Candidate[],
	shared: Memory,
	{ state, plan, queue, now }: PollContext,
): Promise<State> {
	const takenByTarget = new Map(
		partition(taken, ({ targetKey }) => targetKey).map((own) => [own[0].targetKey, own]),
	);
	const announced = new Set(entriesOf(taken, 'resolved'));
	// A resolution that was not emitted is worked out afresh by a later scan, so its list is marked as having something
	// waiting.
	const unannounced = resolutions.candidates.filter(({ entry = '' }) => !announced.has(entry));
	const withWaiting = new Set([
		...queue.heldByTarget().keys(),
		...unannounced.map(({ targetKey }) => targetKey),
	]);

	for (const { target, classifier } of reads)
		for (const candidate of takenByTarget.get(target.key) ?? [])
			if (candidate.status !== 'resolved') classifier.memory.settle(candidate);

	const targets = { ...state.targets };
	for (const {
		name,
		target,
		stored,
		cursor,
		classifier: { memory, edits },
	} of reads) {
		const emitted = takenByTarget.get(target.key) ?? [];
		edits?.learnEmittedElsewhere();
		if (!withWaiting.has(target.key)) cursor.noteNoneWaiting();
		const inventory = resolutions.inventories.get(name);
		const mayBeOld =
			plan.policy.floodLimit === Infinity ? [] : emitted.filter((candidate) => candidate.mayBeOld);
		targets[name] = {
			...stored,
			...(await plan.inTurns(memory.seal())),
			retired: cursor.saved.relearns ? stored.retired : undefined,
			progress: cursor.saved,
			inventory: inventory && withoutEntries(inventory, entriesOf(emitted, 'resolved')),
			hasWaiting: withWaiting.has(target.key) || undefined,
			released: withReleased(stored, mayBeOld.length, now),
		};
	}

	const returned = [
		...entriesOf(taken, 'reopened', 'new'),
		...reads.flatMap(({ classifier }) => classifier.memory.returned),
	];
	const isRelearned = Object.values(targets).every(({ progress }) => !progress.relearns);
	return {
		...state,
		...shared.sealed,
		...(isRelearned && { retired: undefined, retiredIdentity: undefined }),
		targets,
		resolved:
			ENTRIES.change(state.resolved ?? '', [...announced, ...resolutions.unannounced], returned) || undefined,
		hasSucceeded: state.hasSucceeded || reads.some(({ reader }) => reader.pagesRead > 0),
	};
}
