import { Random } from '../../dev/sandbox/random';
import { isExposure, isShareable, makeFields } from './records';

const DAY_MS = 86_400_000;
const AILING_PAGE = 3;
const CLAMPED_PAGES = 2;

/** One target's list, as a service might page it. */
class List {
	entries = [];
	removed = [];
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

export class Service {
	lists;
	/** By serial number. */
	readonly records = new Map();
	/** By serial number of a row that lists a login or card again: the first row of it. */
	readonly originals = new Map();
	private serial = 0;

	constructor(
		private readonly history,
		now,
	) {
		const random = new Random(history.seed);
		this.lists = history.lists.map(
			(shape, target) => new List(history.kinds[target >> 1], { ...shape }, random),
		);
		history.lists.forEach(({ existing }, target) => {
			for (const batch of existing) this.apply({ type: 'insert', target, alsoIn: null, ...batch }, now);
		});
	}

	/** Gives the records that have just arrived, each with the target that now lists it. */
	apply(change, now) {
		const { type, target } = change;
		const list = this.lists[target];
		const picked = list.records[change.at % list.records.length];
		const canShare = (other) => isShareable(list.kind) && this.lists[other]?.kind === list.kind;
		switch (type) {
			case 'insert': {
				const records = Array.from({ length: change.count }, () => this.create(list, change, now));
				const targets = new Set([target, canShare(change.alsoIn) ? change.alsoIn : target]);
				return [...targets].flatMap((one) => this.list(one, records));
			}
			case 'bringBack':
				return this.list(target, [...new Set(list.removed.splice(-change.count))]);
			case 'share':
				return picked && canShare(change.to) ? this.list(change.to, [picked]) : [];
			case 'relist':
				return picked ? this.list(target, this.relist(list, [picked])) : [];
			case 'renumber':
				return this.renumber(target);
			case 'delete':
				list.remove(change.at, change.count);
				break;
			case 'rerate':
				if (picked) picked.severity = change.severity;
				break;
			case 'resize':
				list.shape.pageSize = change.pageSize;
				break;
			case 'ail':
				list.shape.ailment = change.ailment;
		}
		return [];
	}

	/** Version 1 goes by row IDs, and makes no promise about a scanner that changes them. */
	private renumber(target) {
		const list = this.lists[target];
		if (!isExposure(list.kind)) {
			const copies = this.relist(list, list.records);
			if (copies.length > 0) list.remove(0, Infinity);
			return this.list(target, copies);
		}
		if (this.history.version !== 1 && list.kind !== 'cve')
			for (const record of list.records) record.id = ++list.lastRowId;
		return [];
	}

	/** The same login or card in a new row, with another time if it has one. */
	private relist({ kind }, records) {
		return records
			.filter(({ password, cardnumber }) => password ?? cardnumber)
			.map((record) => {
				const serial = ++this.serial;
				this.originals.set(serial, this.originals.get(record.serial) ?? record.serial);
				const created_at =
					record.created_at && new Date(Date.parse(record.created_at) - serial).toISOString();
				return this.keep({
					...record,
					serial,
					created_at,
					[kind === 'card' ? 'cardid' : 'id']: `again-${serial}`,
				});
			});
	}

	private list(target, records) {
		const list = this.lists[target];
		const arrivals = records.filter((record) => !list.records.includes(record));
		for (const record of arrivals) list.add(record);
		return arrivals.map((record) => ({ target, record }));
	}

	private create(list, { identity, date, severity }, now) {
		const serial = ++this.serial;
		const time = { now, lastWeek: now - 7 * DAY_MS, past: now - 30 * DAY_MS }[date];
		const isDated = time && isShareable(list.kind);
		const fields = makeFields(list.kind, serial, identity, ++list.lastRowId);
		return this.keep({
			serial,
			...fields,
			severity,
			created_at: isDated ? new Date(time).toISOString() : undefined,
		});
	}

	private keep(record) {
		this.records.set(record.serial, record);
		return record;
	}
}
