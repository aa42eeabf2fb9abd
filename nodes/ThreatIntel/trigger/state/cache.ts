import { revisionOf, type State } from './schema';

/** Longer than n8n takes to commit a poll's state. After it, n8n is taken to have dropped that poll. */
export const COMMIT_WINDOW_MS = 60_000;
const REMEMBERED_REVISIONS = 100;

/**
 * How n8n treats a poll. `certain`: it delivers every one. `mayDiscard`: it drops one that ends after the trigger
 * was published anew. `loadsAhead`: it does so too, and may hand a poll the state of before the last one.
 */
export type Delivery = 'certain' | 'mayDiscard' | 'loadsAhead';

/**
 * The newest state that this process has made for a trigger, with what belongs to it but is never stored.
 * n8n's copy may lag: it drops a quiet poll's state, and another writer can put an older one back.
 */
export class StateCache<Snapshot extends { state: State }> {
	private current?: Snapshot;
	/**
	 * The state of the last poll that returned items. It counts only once n8n hands it back, since n8n may have dropped
	 * those items.
	 */
	private pending?: { snapshot: Snapshot; at: number; isDoubted?: boolean };
	private ownRevisions: number[] = [];
	private newestStored = -1;

	/** Whether n8n loaded its copy before a poll that has just emitted, whose items it would repeat. */
	isLagging(stored: unknown, now: number): boolean {
		const { pending } = this;
		if (!pending || Math.abs(now - pending.at) >= COMMIT_WINDOW_MS) return false;
		return revisionOf(stored) < pending.snapshot.state.revision;
	}

	/**
	 * Notes that the trigger was published anew. n8n may have discarded its last poll, so no other trigger of the
	 * workflow may save that poll's state.
	 */
	doubt(): void {
		if (this.pending) this.pending.isDoubted = true;
	}

	/** The snapshot to go on from, or undefined where n8n's copy is the one. */
	open(stored: unknown, delivery: Delivery): Snapshot | undefined {
		const snapshot = this.pending?.snapshot;
		if (snapshot && (delivery === 'certain' || revisionOf(stored) >= snapshot.state.revision))
			this.current = snapshot;
		this.pending = undefined;
		if (!this.knows(stored)) this.current = undefined;
		this.newestStored = Math.max(this.newestStored, revisionOf(stored));
		return this.current;
	}

	keep(snapshot: Snapshot, hasEmitted: boolean, now: number): void {
		const { revision } = snapshot.state;
		if (!this.ownRevisions.includes(revision))
			this.ownRevisions = [revision, ...this.ownRevisions].slice(0, REMEMBERED_REVISIONS);
		if (hasEmitted) this.pending = { snapshot, at: now };
		else this.current = snapshot;
	}

	/** What should replace this trigger's state in a copy that another trigger of the workflow is about to save. */
	newerThan(stored: unknown, loadedAt: number): State | undefined {
		const { pending, current } = this;
		if (!this.knows(stored) || revisionOf(stored) === pending?.snapshot.state.revision) return undefined;
		// A copy that was loaded after the poll and lacks it shows that n8n discarded it.
		return (pending && !pending.isDoubted && pending.at >= loadedAt ? pending.snapshot : current)?.state;
	}

	/** A number that no state of this trigger has had, even if the clock was set back. */
	nextRevision(now: number): number {
		return Math.max(now, this.newestStored + 1, (this.ownRevisions[0] ?? 0) + 1);
	}

	/** False for a state that another process has written since. */
	private knows(stored: unknown): boolean {
		const revision = revisionOf(stored);
		return revision <= this.newestStored || this.ownRevisions.includes(revision);
	}
}
