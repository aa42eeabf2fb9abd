import { passes, priorityOf, RANKS } from './ranking';
import { isExposure } from './records';
import { SINCE } from './settings';

const DAY_MS = 86_400_000;

const STATUSES = ['new', 'escalated', 'relisted', 'resolved', 'reopened'];

const isFirst = ({ status }) => status === 'new' || status === 'relisted';

/** What the trigger owes and what it has delivered, kept without a look at its engine. */
export class Ledger {
	/** By serial number. */
	readonly emissions = new Map();
	/** Records of a baseline in an order that changes with every request, which it can only nearly cover. */
	private readonly unstable = { records: 0, flooded: 0 };
	private readonly everFiltered = new Set();
	/** By the first row of a login or card: the rows of it that earlier polls were served. */
	private readonly served = new Map();
	/** Rows whose login or card the trigger must have known when they arrived. */
	private readonly oldNews = new Set();
	private readonly faults = {
		wronglyRelisted: [],
		notRelisted: [],
		wronglyResolved: [],
		unfiltered: [],
		misranked: [],
	};
	/** Rows that were read while a look-up failed, when the filters let through what they cannot judge. */
	private readonly inDoubt = new Set();
	/** By target. */
	private readonly books;

	constructor(
		private readonly service,
		private readonly history,
	) {
		this.books = service.lists.map((_, target) => this.openBook(target));
		this.noteChange([]);
	}

	get counts() {
		const items = [...this.emissions.values()].flat();
		const countOf = (status) => items.filter((item) => item.status === status).length;
		return {
			...Object.fromEntries(STATUSES.map((status) => [status, countOf(status)])),
			unstable: this.unstable.records,
			floodedFromUnstable: this.unstable.flooded,
		};
	}

	noteChange(arrivals) {
		for (const { target, record } of arrivals) {
			const { metAt, isBaselined, hasGaps, owed, mayBeSilenced, older, listed } = this.books[target];
			if (Date.parse(record.created_at) > metAt && !mayBeSilenced.has(record)) owed.add(record);
			else if (!isBaselined || hasGaps) mayBeSilenced.add(record);
			// A record that the baseline saw is not new when it leaves the list and comes back.
			else if (!mayBeSilenced.has(record)) owed.add(record);
			const original = this.service.originals.get(record.serial);
			const isKnown =
				this.emissions.has(original) || (older.has(original) && !hasGaps && !this.books[target].wasUnstable);
			if (isKnown && !this.books.some((book) => book.listed.has(record))) this.oldNews.add(record.serial);
			listed.add(record);
		}
		if (Object.keys(this.history.filters).length === 0) return;
		for (const { kind, records } of this.service.lists)
			for (const record of records)
				if (!passes(this.history.filters, kind, record)) this.everFiltered.add(record);
	}

	/** Called before each poll, since any of them may be the one that begins a baseline. */
	noteBeginning(target) {
		const [book, list] = [this.books[target], this.service.lists[target]];
		if (book.isBegun) return;
		Object.assign(book, {
			changesAtStart: list.changes,
			present: list.records,
			wasUnstable: list.shape.ailment === 'unstableOrder',
		});
	}

	/** `metAt` lies in the past for a target whose look-up has been failing. */
	noteMet(target, metAt) {
		const book = this.books[target];
		if (book.isBegun) return;
		Object.assign(book, { isBegun: true, metAt });
		for (const record of book.listed) if (Date.parse(record.created_at) > metAt) book.owed.add(record);
	}

	/** Version 1 takes a domain with a new ID for a new target. */
	noteNewTarget(target) {
		const { listed } = this.books[target];
		this.books[target] = { ...this.openBook(target), listed, mayBeSilenced: new Set(listed) };
	}

	noteProgress(target, { isBaselined, hasGaps }) {
		const book = this.books[target];
		book.hasGaps = hasGaps;
		if (book.isBaselined || !isBaselined) return;
		book.isBaselined = true;
		const heldStill = book.changesAtStart === this.service.lists[target].changes;
		if (heldStill)
			book.older = new Set(
				book.present
					.filter((record) => !this.isAskedFor(record) && !book.owed.has(record))
					.map(({ serial }) => serial),
			);
		if (hasGaps) book.changesWithGaps = this.service.lists[target].changes;
		if (book.wasUnstable) this.unstable.records += book.older.size;
	}

	noteDoubt(records) {
		for (const { serial } of records) this.inDoubt.add(serial);
	}

	noteServed(records) {
		for (const { serial } of records) {
			const first = this.service.originals.get(serial) ?? serial;
			this.served.set(first, (this.served.get(first) ?? new Set()).add(serial));
		}
	}

	/** `staysListed` tells whether an item's target has listed its record all through the poll. */
	noteEmitted(items, staysListed, now) {
		const { faults, service, history } = this;
		for (const item of items) {
			const { serial, status, target, record } = item;
			const { kind } = service.lists[target];
			const rows = this.served.get(service.originals.get(serial) ?? serial) ?? new Set();
			const isSharedBaseline = this.books.some(
				(book, other) => other !== target && book.listed.has(service.records.get(serial)),
			);
			if (status === 'relisted' && ![...rows].some((row) => row !== serial) && !isSharedBaseline)
				faults.wronglyRelisted.push(serial);
			if (status === 'new' && history.version !== 1 && this.oldNews.has(serial) && !isSharedBaseline)
				faults.notRelisted.push(serial);
			if (status === 'resolved' && staysListed(item)) faults.wronglyResolved.push(serial);
			const mayPass =
				!record ||
				passes(history.filters, kind, record, status) ||
				(kind === 'credential' && this.inDoubt.has(serial));
			if (!mayPass) faults.unfiltered.push(serial);
			if (record && item.priority !== priorityOf(kind, record, status)) faults.misranked.push(serial);
			this.emissions.set(serial, [
				...(this.emissions.get(serial) ?? []),
				{ ...item, at: now, isOlder: this.isOlder(item) },
			]);
		}
	}

	/** The serial numbers of the records for which a promise is broken. */
	audit(watchedTargets) {
		const all = [...this.emissions.values()];
		const serialsOf = (records) => records.map(({ serial }) => serial);
		const floods = all.flat().filter(({ isOlder }) => isOlder);
		const isUnstable = ({ target }) => this.books[target].wasUnstable;
		this.unstable.flooded = floods.filter(isUnstable).length;
		return {
			...this.faults,
			lost: serialsOf(
				watchedTargets.flatMap((target) =>
					this.service.lists[target].records.filter((record) => this.isLost(record, target)),
				),
			),
			repeated: serialsOf(
				all.flatMap((items) => items.filter((item, index) => this.isRepeat(item, items.slice(0, index)))),
			),
			flooded: serialsOf(floods.filter((item) => !isUnstable(item))),
			overLimit: serialsOf(this.overFloodLimit(all.flat())),
			...(this.history.version !== 1
				? this.auditLifecycle(watchedTargets)
				: {
						newStatus: serialsOf(all.flat().filter(({ status }) => !['new', 'escalated'].includes(status))),
					}),
		};
	}

	private openBook(target) {
		const { records } = this.service.lists[target];
		return { owed: new Set(), older: new Set(), mayBeSilenced: new Set(records), listed: new Set(records) };
	}

	private isAskedFor({ created_at }) {
		const { firstRun } = this.history;
		return firstRun === 'emitExisting' || (firstRun === 'emitSince' && Date.parse(created_at) >= SINCE);
	}

	/** Once a list has moved, nothing tells where the records of the pages that its baseline could not read are. */
	private isOlder({ status, serial, target }) {
		const { older, changesWithGaps } = this.books[target];
		const { changes, shape } = this.service.lists[target];
		const hasMoved =
			changesWithGaps !== undefined &&
			(changesWithGaps !== changes || shape.pageSize !== this.history.lists[target].pageSize);
		return isFirst({ status }) && older.has(serial) && !hasMoved;
	}

	private isLost(record, target) {
		const items = (this.emissions.get(record.serial) ?? []).filter(({ status }) => status !== 'resolved');
		const isOwed = this.isAskedFor(record) || this.books[target].owed.has(record);
		// A filter may also drop a row for being old news.
		const mayBeFiltered =
			this.everFiltered.has(record) || (this.history.filters.minPriority && this.isListedTwice(record));
		if (!isOwed || mayBeFiltered) return false;
		return !items.some(
			({ rank }) => record.severity === undefined || RANKS.indexOf(rank) >= RANKS.indexOf(record.severity),
		);
	}

	private isListedTwice(record) {
		const first = this.service.originals.get(record.serial) ?? record.serial;
		return (
			this.served.get(first)?.size > 1 || this.books.filter(({ listed }) => listed.has(record)).length > 1
		);
	}

	private isRepeat({ status, rank, serial }, earlier) {
		const isResolved = earlier.at(-1)?.status === 'resolved';
		// A filter hides some steps of a finding's life.
		const isWhole = !this.everFiltered.has(this.service.records.get(serial));
		if (status === 'resolved') return isResolved && isWhole;
		if (status === 'reopened') return !isResolved && isWhole;
		const announced = earlier.filter((item) => item.status !== 'resolved');
		if (status === 'escalated')
			return announced.some((item) => RANKS.indexOf(item.rank) >= RANKS.indexOf(rank));
		return announced.length > 0;
	}

	private overFloodLimit(items) {
		const { floodLimit, firstRun } = this.history;
		if (firstRun === 'emitExisting') return [];
		const mayBeOld = items.filter(
			({ status, priority, serial }) =>
				status === 'new' && priority !== 'P1' && !this.service.records.get(serial).created_at,
		);
		const sameDay = (item) =>
			mayBeOld.filter(({ target, at }) => target === item.target && at <= item.at && item.at - at < DAY_MS);
		return floodLimit === Infinity ? [] : mayBeOld.filter((item) => sameDay(item).length > floodLimit);
	}

	/** Once all is calm, a finding that was announced is resolved if it is gone, and open if it is listed. */
	private auditLifecycle(watchedTargets) {
		const [notResolved, notReopened] = [[], []];
		for (const record of this.service.records.values()) {
			const targets = [...this.books.keys()].filter((target) => this.books[target].listed.has(record));
			const isInSight = targets.every(
				(target) => watchedTargets.includes(target) && isExposure(this.service.lists[target].kind),
			);
			if (!isInSight || this.everFiltered.has(record)) continue;
			const last = this.emissions.get(record.serial)?.at(-1);
			const wasSilenced = targets.some(
				(target) =>
					this.books[target].older.has(record.serial) &&
					!this.books[target].wasUnstable &&
					this.books[target].changesWithGaps === undefined,
			);
			const isListed = targets.some((target) => this.service.lists[target].records.includes(record));
			if (isListed && last?.status === 'resolved') notReopened.push(record.serial);
			if (!isListed && (last || wasSilenced) && last?.status !== 'resolved') notResolved.push(record.serial);
		}
		return { notResolved, notReopened };
	}
}
