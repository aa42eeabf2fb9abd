import { isRecord } from '../../core/json';
import type { StoredState } from './stored';

/** Longer than n8n takes to commit a poll's state. After it, n8n is taken to have dropped that poll. */
const COMMIT_WINDOW_MS = 60_000;

const revisionOf = (state: unknown): unknown => (isRecord(state) ? state.revision : state);

/** Relates the state that n8n hands over to what this process has done since, for n8n's copy may lag. */
export class Lineage {
	/**
	 * The last quiet poll's state, which n8n may have dropped, and the revision that n8n held before it. A poll
	 * with items is never carried: if n8n drops that one, its items were not delivered and must come again.
	 */
	private carried?: { over: unknown; state: StoredState };
	private readonly usedAt = new Map<unknown, number>();
	private superseded = new Map<unknown, number>();

	/** Whether n8n loaded this state before a poll that has just emitted, whose items it would repeat. */
	isSuperseded(stored: unknown, now: number): boolean {
		return Math.abs(now - (this.superseded.get(revisionOf(stored)) ?? -Infinity)) < COMMIT_WINDOW_MS;
	}

	/** The state to go on from. */
	latest(stored: unknown, now: number): unknown {
		if (this.carried?.over !== revisionOf(stored)) this.carried = undefined;
		const latest = this.carried?.state ?? stored;
		for (const [revision, time] of this.usedAt)
			if (now - time >= COMMIT_WINDOW_MS) this.usedAt.delete(revision);
		this.usedAt.set(revisionOf(stored), now).set(revisionOf(latest), now);
		return latest;
	}

	noteQuiet(stored: unknown, state: StoredState): void {
		this.carried = { over: revisionOf(stored), state };
	}

	noteEmitted(): void {
		this.superseded = new Map(this.usedAt);
	}
}
