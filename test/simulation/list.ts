const AILING_PAGE = 3;
const CLAMPED_PAGES = 2;

/** One target's list, as a service might page it. */
export class List {
	entries = [];
	/** Those that may come back. */
	removed = [];
	readonly everRemoved = new Set();
	changes = 0;
	lastRowId = 0;

	constructor(
		readonly kind,
		readonly shape,
		private readonly random,
	) {}

	get records() {
		return this.entries.map(({ record }) => record);
	}

	add(record) {
		this.entries.push({ record, place: this.random.below(2 ** 30) });
		this.noteChange();
	}

	remove(at, count) {
		this.removed.push(
			...this.entries.splice(at % Math.max(1, this.entries.length), count).map(({ record }) => record),
		);
		for (const record of this.removed) this.everRemoved.add(record);
		this.noteChange();
	}

	noteChange() {
		this.changes++;
		if (this.shape.order === 'reshuffledOnChange') this.reshuffle();
	}

	reply(askedFor) {
		const { paging, pastEnd, pageSize, ailment } = this.shape;
		const serve = (entries) => entries.map(({ record }) => ({ ...record, last_seen: this.random.below(2) }));
		const all = this.sorted();
		if (paging === 'onePage') return { status: 200, body: serve(all) };

		const totalPages = Math.ceil(all.length / pageSize);
		const isPastEnd = askedFor > Math.max(1, totalPages);
		if (!isPastEnd && ailment === 'brokenPage' && askedFor === AILING_PAGE) return { status: 500, body: {} };
		// Without a word on more pages, nothing tells such a refusal from the list's end.
		const announces = paging === 'totals' || paging === 'hasMore';
		if (announces && ailment === 'refusesDepth' && askedFor >= AILING_PAGE) return { status: 400, body: {} };
		if (isPastEnd && pastEnd === 'notFound') return { status: 404, body: { error: 'No such page' } };

		// A last page that is repeated with other records each time would be a list without end.
		const page =
			isPastEnd && pastEnd === 'lastPageAgain' && ailment !== 'unstableOrder'
				? Math.max(1, totalPages)
				: askedFor;
		const data = serve(all.slice((page - 1) * pageSize, page * pageSize));
		const totals = (totalRecords) => ({
			pagination: {
				totalPages: Math.ceil(totalRecords / pageSize),
				totalRecords,
				currentPage: page,
				pageSize,
			},
		});
		const bodies = {
			totals: { data, ...totals(all.length) },
			clampedTotals: { data, ...totals(Math.min(all.length, CLAMPED_PAGES * pageSize)) },
			hasMore: {
				data,
				paging: { hasMore: page < totalPages, nextPage: page < totalPages ? page + 1 : null, pageSize },
			},
			unannounced: data,
		};
		return { status: 200, body: bodies[paging] };
	}

	private reshuffle() {
		for (const entry of this.entries) entry.place = this.random.below(2 ** 30);
	}

	private sorted() {
		const { order, ailment } = this.shape;
		if (ailment === 'unstableOrder') this.reshuffle();
		else if (order === 'newestFirst') return this.entries.toReversed();
		else if (order === 'oldestFirst') return this.entries;
		return this.entries.toSorted((a, b) => a.place - b.place);
	}
}
