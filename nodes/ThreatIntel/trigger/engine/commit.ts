import { changeEntries } from '../state/entries';
import type { Progress, State, TargetState } from '../state/schema';
import { toEntry } from '../state/seenSet';
import { withReleased } from './brake';
import type { Surroundings } from './classify';
import { withoutEntries } from './inventory';
import { byTarget } from './outbox';
import type { TargetReader } from './reader';
import { groupDigestOf, type Stocktake } from './stocktake';
import type { Candidate, Carried, Snapshot } from './types';

/** All that a poll would change. */
export interface Changes {
	readers: TargetReader[];
	stock: Map<TargetReader, Stocktake>;
	/** Emitted now, left for a later poll, and held back by the flood brake. */
	taken: Candidate[];
	left: Candidate[];
	held: Candidate[];
}

const entriesOf = (candidates: Candidate[], status: Candidate['status']) =>
	candidates.flatMap((candidate) => (candidate.status === status ? (candidate.entry ?? []) : []));

function carriedAfter({ readers, left, held }: Changes, { signature, held: heldBefore }: Carried): Carried {
	const heldNow = byTarget(held);
	const carried: Carried = {
		signature,
		// Whether a finding is still gone is for a later read to say.
		waiting: left.filter(({ status }) => status !== 'resolved'),
		held: new Map(heldBefore),
		censuses: new Map(),
	};
	for (const { member, progress, classifier } of readers) {
		const { key } = member.target;
		const marks = heldNow(key).map(({ digest, rank }) => toEntry(digest, rank));
		if (marks.length > 0) carried.held.set(key, new Set([...(heldBefore.get(key) ?? []), ...marks]));
		if (progress.scan && classifier.census) carried.censuses.set(key, classifier.census);
	}
	return carried;
}

/** The existing records that were asked for are dealt with once a scan has read them all and none is waiting. */
function withMode(progress: Progress, hasWaiting: boolean): Progress {
	const isDone = progress.scannedAt !== undefined && !progress.scan && !progress.owesScan && !hasWaiting;
	return progress.mode === 'emitExisting' && isDone ? { ...progress, mode: 'watching' } : progress;
}

/** The one place where a poll's changes enter the state. What is not emitted here stays unseen. */
export function commit(
	changes: Changes,
	{ state, carried: before, plan, shared, now }: Surroundings,
): Snapshot {
	const { readers, stock, taken, left } = changes;
	const carried = carriedAfter(changes, before);
	const [takenOf, leftOf] = [byTarget(taken), byTarget(left)];
	const { statuses, floodLimit } = plan.policy;

	for (const { status, digest, rank, claims, entry, groupId } of taken) {
		if (status === 'resolved') continue;
		shared.learn(digest, rank, claims);
		if (entry && statuses.includes('resolved')) shared.learn(groupDigestOf(state.salt, groupId), 0, []);
	}

	const targets = { ...state.targets };
	for (const reader of readers) {
		const { name, target, stored } = reader.member;
		const [emitted, stocktake] = [takenOf(target.key), stock.get(reader)];
		const hasWaiting = leftOf(target.key).length > 0 || carried.held.has(target.key);
		const mayBeOld = floodLimit === Infinity ? [] : emitted.filter((candidate) => candidate.mayBeOld);
		targets[name] = {
			...stored,
			...reader.classifier.memory.own.sealed,
			retired: reader.progress.relearns ? stored.retired : undefined,
			progress: withMode(reader.progress, hasWaiting),
			inventory: stocktake && withoutEntries(stocktake.inventory, entriesOf(emitted, 'resolved')),
			hasWaiting: hasWaiting || undefined,
			released: withReleased(stored, mayBeOld.length, now),
		} satisfies TargetState;
	}

	const resolved = [
		...entriesOf(taken, 'resolved'),
		...[...stock.values()].flatMap(({ unannounced }) => unannounced),
	];
	const returned = [
		...entriesOf(taken, 'reopened'),
		...entriesOf(taken, 'new'),
		...readers.flatMap(({ classifier }) => classifier.returned),
	];
	const next: State = {
		...state,
		...shared.sealed,
		targets,
		resolved: changeEntries(state.resolved ?? '', resolved, returned) || undefined,
		hasSucceeded: state.hasSucceeded || readers.some(({ pagesRead }) => pagesRead > 0),
	};
	const isRelearned = Object.values(targets).every(({ progress }) => !progress.relearns);
	return { state: isRelearned ? { ...next, retired: undefined, retiredIdentity: undefined } : next, carried };
}
