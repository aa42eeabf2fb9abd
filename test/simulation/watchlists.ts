import { isExposure } from './records';

export const watchlistOf = (kind) => (kind === 'card' ? 'bin' : 'domain');

export const sourceOf = (kind) => (isExposure(kind) ? 'domainId' : watchlistOf(kind));

/** The watched domains and BINs. Two kinds of record that go by domain share their two domains. */
export class Watchlists {
	/** By target. */
	private readonly entries;

	constructor(private readonly history) {
		const [first, second] = history.kinds;
		const sharesEntries = first !== second && watchlistOf(first) === watchlistOf(second);
		const own = history.lists.map(({ isWatched }, target) => ({
			id: 100 + target,
			name: this.kindOf(target) === 'card' ? `41111${target}` : `d${target}.example.com`,
			isWatched,
		}));
		this.entries = own.map((_, target) => own[sharesEntries ? target & 1 : target]);
	}

	get watched() {
		return this.entries.flatMap(({ isWatched }, target) => (isWatched ? target : []));
	}

	kindOf(target) {
		return this.history.kinds[target >> 1];
	}

	/** What the service is asked about for a target. */
	valueOf(target) {
		const { id, name } = this.entries[target];
		return isExposure(this.kindOf(target)) ? String(id) : name;
	}

	targetNamed(kind, name) {
		return this.entries.findIndex((entry, target) => entry.name === name && this.kindOf(target) === kind);
	}

	targetAskedFor(kind, value) {
		return this.watched.find((target) => this.kindOf(target) === kind && this.valueOf(target) === value);
	}

	toggle({ target, getsNewId }) {
		const entry = this.entries[target];
		entry.isWatched = !entry.isWatched;
		if (entry.isWatched && getsNewId) entry.id += this.entries.length;
	}

	/** A watchlist's rows, and by target the values that they tell of. */
	lookUp(watchlist) {
		const targets = this.watched.filter((target) => watchlistOf(this.kindOf(target)) === watchlist);
		const entries = [...new Set(targets.map((target) => this.entries[target]))];
		return {
			rows: entries.map(({ id, name }) => ({ id, [watchlist]: name })),
			values: targets.map((target) => [target, this.valueOf(target)]),
		};
	}
}
