import type { Find } from '../../findings/finding';
import { byUrgency, type Assessment } from '../../findings/priority';

export interface Ranked extends Find, Assessment {
	/** The same for one record on two lists, such as an executive's and their domain's. */
	key: string;
	time: number;
	/**
	 * The number of its list, and its place in that list. They break ties, so the order does not depend on which reply
	 * came first.
	 */
	list: number;
	row: number;
}

const asListed = (a: Ranked, b: Ranked) => a.list - b.list || a.row - b.row;
const mostUrgentFirst = (a: Ranked, b: Ranked) => byUrgency(a, b) || b.time - a.time || asListed(a, b);

/** Sorting for each new find would be slow, so this many may gather beyond twice the limit. */
const SLACK = 1000;

/** The most urgent finds so far, one for each key, in memory that follows the limit. */
export class Shortlist {
	private held = new Map<string, Ranked>();

	private constructor(
		private readonly limit: number,
		private readonly keyOf: (find: Ranked) => string,
		private readonly merge: (a: Ranked, b: Ranked) => Ranked,
	) {}

	/** Each record once, with the watchlists of all its lists. */
	static ofFindings(limit: number): Shortlist {
		return new Shortlist(limit, ({ key }) => key, withBothWatchlists);
	}

	/** The most urgent find of each group. */
	static ofGroups(limit: number): Shortlist {
		const moreUrgent = (a: Ranked, b: Ranked) => (mostUrgentFirst(a, b) <= 0 ? a : b);
		return new Shortlist(limit, ({ group }) => group.id, moreUrgent);
	}

	get size(): number {
		return Math.min(this.held.size, this.limit);
	}

	add(find: Ranked): void {
		const key = this.keyOf(find);
		const twin = this.held.get(key);
		this.held.set(key, twin ? this.merge(twin, find) : find);
		if (this.held.size > 2 * this.limit + SLACK)
			this.held = new Map(this.sorted().map((kept) => [this.keyOf(kept), kept]));
	}

	sorted(): Ranked[] {
		return [...this.held.values()].sort(mostUrgentFirst).slice(0, this.limit);
	}
}

function withBothWatchlists(a: Ranked, b: Ranked): Ranked {
	const [first, second] = asListed(a, b) <= 0 ? [a, b] : [b, a];
	const lists = [...first.context.watchlists, ...second.context.watchlists];
	const watchlists = [...new Map(lists.map((list) => [list.id, list])).values()];
	return { ...first, context: { ...first.context, watchlists } };
}
