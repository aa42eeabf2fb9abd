import type { Client } from '../../api/client';
import { openList } from '../../api/lists';
import { readList } from '../../api/paging';
import { mayBeIn, type EntryRoute } from '../../api/watchlists';
import type { Fault } from '../../core/fault';
import type { JsonRecord } from '../../core/json';

/** A list of watchlist entries, as far as it is known. */
export interface Listing {
	entries: JsonRecord[];
	/** Whether it has been read to its end, now or earlier. */
	isWhole: boolean;
	/** Why it could not be brought up to date. */
	fault?: Fault;
}

interface Cached {
	whole?: { entries: JsonRecord[]; pages: number; readAt: number };
	/** A read that a poll's time cut short, for the next poll to go on with. */
	unfinished?: { entries: JsonRecord[]; pages: number };
	/**
	 * A refresh that timed out without a page. It is not tried again for a while, or it would take half of every poll's
	 * time.
	 */
	stalled?: { at: number; fault: Fault };
}

/** What a trigger keeps of its look-ups from one poll to the next. */
export interface LookUpCache {
	lists: Map<string, Cached>;
	/** How long a list of so many pages stays good. */
	maxAgeMs(pages: number): number;
}

/** Reads each list of entries once in a run at most, and not at all while the cache has it. */
export class LookUps {
	requests = 0;
	private readonly listings = new Map<string, Promise<Listing>>();

	constructor(
		private readonly client: Client,
		private readonly cache: LookUpCache = { lists: new Map(), maxAgeMs: () => 0 },
	) {}

	async list(route: EntryRoute, watchlistId?: string): Promise<Listing> {
		const key = JSON.stringify([route.path, watchlistId]);
		const listing = this.listings.get(key) ?? this.refresh(key, route, watchlistId);
		this.listings.set(key, listing);
		return await listing;
	}

	private async refresh(key: string, route: EntryRoute, watchlistId?: string): Promise<Listing> {
		const { whole, unfinished, stalled } = this.cache.lists.get(key) ?? {};
		const readAt = Date.now();
		// The absolute difference is taken, since a clock that was set back must not keep a list for ever.
		const isRecent = (time: number, pages: number) => Math.abs(readAt - time) < this.cache.maxAgeMs(pages);
		if (whole && isRecent(whole.readAt, whole.pages)) return { entries: whole.entries, isWhole: true };
		if (whole && stalled && isRecent(stalled.at, 1))
			return { entries: whole.entries, isWhole: true, fault: stalled.fault };

		const read = { entries: [...(unfinished?.entries ?? [])], pages: unfinished?.pages ?? 0 };
		const list = openList(this.client, route, watchlistId ? { watchlistid: watchlistId } : {});
		const options = { from: read.pages + 1, ahead: () => this.client.concurrency, trustsTotal: true };
		const ending = await readList(list, options, ({ records, number }) => {
			read.entries.push(...records.filter((entry) => mayBeIn(watchlistId, entry)));
			read.pages = number;
			return 'on';
		});
		const fault = ending.type === 'doubtful' ? undefined : ending.fault;
		this.requests += Math.max(1, read.pages - (unfinished?.pages ?? 0));
		if (!fault) {
			this.cache.lists.set(key, { whole: { ...read, pages: Math.max(1, read.pages), readAt } });
			return { entries: read.entries, isWhole: true };
		}
		this.cache.lists.set(key, {
			whole,
			// After a lasting fault it begins again, or entries added to its first pages would never be found.
			unfinished: fault.isTransient ? read : undefined,
			stalled: read.pages === 0 && this.client.isStopped ? { at: readAt, fault } : undefined,
		});
		return { entries: [...(whole?.entries ?? []), ...read.entries], isWhole: whole !== undefined, fault };
	}
}
