import { Random } from '../../dev/sandbox/random';
import { editOf, isRenumberingAnEdit, LOOKALIKES } from './edits';
import { List } from './list';
import { idFieldOf, isExposure, isShareable, makeFields, secretOf } from './records';

const DAY_MS = 86_400_000;

export class Service {
	lists;
	/** By serial number. An edit changes a record in place, and counts up its `edition`. */
	readonly records = new Map();
	/** By serial number: each edition's fields, and when it was made. */
	readonly editions = new Map();
	/** By serial number of a row that lists a login or card again: the first row of it. */
	readonly originals = new Map();
	/** By serial number: each severity that it has had. */
	readonly severities = new Map();
	/** By serial number: the password or card number in clear, also while the row has it masked. */
	readonly secrets = new Map();
	/** The rows that the last change has edited. */
	edited = [];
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
		const { type } = change;
		const target = change.needsLeak ? this.nextWithLeak(change.target) : change.target;
		this.edited = [];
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
				return picked ? this.list(target, this.relist(list, [picked], change, now)) : [];
			case 'lookalike':
				return this.addLookalike(target, change, now);
			case 'edit':
				this.edit(
					list,
					list.records.slice(list.records.indexOf(picked)).slice(0, change.count),
					change.edit,
					now,
				);
				break;
			case 'renumber':
				return this.renumber(target, now);
			case 'delete':
				list.remove(change.at, change.count);
				break;
			case 'rerate':
				if (picked) this.severities.get(picked.serial).push((picked.severity = change.severity));
				break;
			case 'resize':
				list.shape.pageSize = change.pageSize;
				// Behind a clamped total, nothing shows that the pages have grown and the rest has moved forward.
				if (list.shape.paging === 'clampedTotals') list.changes++;
				break;
			case 'ail':
				list.shape.ailment = change.ailment;
		}
		return [];
	}

	/** The rows that list the same login or card as this one, itself among them. */
	familyOf(serial) {
		const first = this.originals.get(serial) ?? serial;
		return [first, ...[...this.originals].flatMap(([copy, original]) => (original === first ? copy : []))];
	}

	private nextWithLeak(from) {
		const targets = this.lists.map((_, index) => (from + index) % this.lists.length);
		return (
			targets.find(
				(target) => !isExposure(this.lists[target].kind) && this.lists[target].entries.length > 0,
			) ?? from
		);
	}

	hasLeft(serial) {
		return this.lists.some(({ everRemoved }) => everRemoved.has(this.records.get(serial)));
	}

	private edit({ kind }, records, choice, now) {
		for (const record of records) {
			const fields = editOf(kind, choice, record, this.secrets.get(record.serial));
			if (!fields) continue;
			Object.assign(record, fields, { edition: record.edition + 1 });
			this.edited.push(record);
			this.editions.get(record.serial).push({ ...record, madeAt: now });
			for (const list of this.lists) if (list.records.includes(record)) list.noteChange();
		}
	}

	private renumber(target, now) {
		const list = this.lists[target];
		if (isExposure(list.kind)) {
			if (list.kind !== 'cve') for (const record of list.records) record.id = ++list.lastRowId;
			return [];
		}
		const isEdited = (record) => isRenumberingAnEdit(record);
		this.edit(list, list.records.filter(isEdited), 'renumber', now);
		const replaced = list.records.filter((record) => secretOf(record) && !isEdited(record));
		for (const record of replaced) list.remove(list.records.indexOf(record), 1);
		return this.list(target, this.relist(list, replaced, {}, now));
	}

	/** The same login or card in a new row, which is its twin if it has the same time. */
	private relist({ kind }, records, { keepsTime = true, edit }, now) {
		return records.filter(secretOf).map((record) => {
			const serial = ++this.serial;
			const created_at = keepsTime ? record.created_at : new Date(now).toISOString();
			this.originals.set(serial, this.originals.get(record.serial) ?? record.serial);
			const fields = edit && editOf(kind, edit, record);
			const copy = { ...record, ...fields, serial, created_at, [idFieldOf(kind)]: `again-${serial}` };
			return this.keep(copy, this.secrets.get(record.serial));
		});
	}

	private addLookalike(target, { at, news, replaces, keepsId, keepsTime }, now) {
		const list = this.lists[target];
		const serial = ++this.serial;
		const fieldsFor = (row) => LOOKALIKES[news](row, serial, this.editions.get(row.serial)[0]);
		const fitting = list.records.filter(fieldsFor);
		const record = fitting[at % fitting.length];
		if (!record) return [];
		const fields = fieldsFor(record);
		// A document with the same ID may merely have been renamed.
		const isIdKept = keepsId && list.kind !== 'document';
		const id = isIdKept ? {} : { [idFieldOf(list.kind)]: `next-${serial}` };
		const created_at = keepsTime ? record.created_at : new Date(now).toISOString();
		if (replaces) list.remove(list.records.indexOf(record), 1);
		const copy = { ...record, ...fields, ...id, serial, created_at };
		return this.list(target, [this.keep(copy, secretOf(fields) ?? this.secrets.get(record.serial))]);
	}

	private list(target, records) {
		const list = this.lists[target];
		const arrivals = records.filter((record) => !list.records.includes(record));
		for (const record of arrivals) list.add(record);
		return arrivals.map((record) => ({ target, record }));
	}

	private create(list, batch, now) {
		const { date, severity } = batch;
		const serial = ++this.serial;
		const time = { now, lastWeek: now - 7 * DAY_MS, past: now - 30 * DAY_MS }[date];
		const isDated = time && isShareable(list.kind);
		const fields = makeFields(list.kind, serial, batch, ++list.lastRowId);
		return this.keep({
			serial,
			...fields,
			severity,
			created_at: isDated ? new Date(time).toISOString() : undefined,
		});
	}

	private keep(fields, secret = secretOf(fields)) {
		const record = { ...fields, edition: 0 };
		this.secrets.set(record.serial, secret);
		this.severities.set(record.serial, [record.severity]);
		this.editions.set(record.serial, [{ ...record }]);
		this.records.set(record.serial, record);
		return record;
	}
}
