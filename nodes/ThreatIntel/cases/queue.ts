import { Fault } from '../core/fault';
import type { Json, JsonRecord } from '../core/json';
import { MINUTE_MS, toIso } from '../core/time';
import { partition } from '../findings/group';
import { caseOf, earliest, type Case } from './case';
import { digestOf, isCaseId, type Entry } from './entry';
import { MUTES } from './exceptions';
import { entriesOf, type Log, type Row, type Span } from './log';
import { MemoryRow } from './memory';
import type { Task } from './task';
import { DAMAGED, WATCH } from './watch/entries';

/** A run that dies holds the others up this long. A live one must append, or end, well within it. */
const LEASE_MS = 5 * MINUTE_MS;
const RENEW_AFTER_MS = 20_000;
/** PostgreSQL can show a row after one with a higher ID. An ID that is missing for this long will never come. */
const COMMIT_MS = 10 * MINUTE_MS;
/** In rows that n8n could hand over in the same time. */
const COST = { query: 200, searchedRow: 0.04 };

/** What a file remembers of a case between runs. */
export interface Snapshot {
	/** When to look at it again, if no entry comes first. */
	wakeAt?: number;
	memo?: Json;
}

/** Small, since every run reads it. */
interface Head {
	/** Of all that the snapshots depend on besides the log. */
	signature: string;
	/** Every row up to this one has been seen. */
	cursor?: Pick<Row, 'id' | 'createdAt'>;
	wakeAt?: number;
	leaseUntil: number;
	latest: Entry[];
	notes: JsonRecord;
}

interface Index {
	signature: string;
	cursorId: number;
	cases: Record<string, Span & Snapshot>;
}

function advance(cursor: Head['cursor'], rows: Row[], now: number): Head['cursor'] {
	for (const { id, createdAt } of rows) {
		if (id > (cursor?.id ?? 0) + 1 && now - Date.parse(createdAt) < COMMIT_MS) break;
		cursor = { id, createdAt };
	}
	return cursor;
}

/** Hands a file the cases that have new entries or are due, to one of its runs at a time. Only `work` writes. */
export class Queue {
	/** The file's own, kept between runs and saved by `work`. They may be lost. */
	notes: JsonRecord = {};
	private head: Head = { signature: '', leaseUntil: 0, latest: [], notes: {} };
	private index?: Index;
	private rows: Row[] = [];
	private readonly entries = new Map<string, Entry[]>();
	private readonly headRow: MemoryRow<Head>;
	private readonly indexRow: MemoryRow<Index>;

	private constructor(
		readonly log: Log,
		private readonly name: string,
	) {
		this.headRow = new MemoryRow(log, name);
		this.indexRow = new MemoryRow(log, `${name} cases`);
	}

	/** Undefined while another run is at work. A change of `settings` makes every case due, and so does a new month. */
	static *open(log: Log, name: string, settings: object): Task<Queue | undefined> {
		const queue = new Queue(log, name);
		const signature = digestOf(yield* log.tableId('log'), settings, toIso(Date.now()).slice(0, 7));
		const saved = { ...queue.head, ...(yield* queue.headRow.read()) };
		if (saved.leaseUntil > Date.now()) return undefined;
		queue.head = { ...saved, signature };
		queue.notes = { ...saved.notes };

		const cursor = saved.signature === signature ? saved.cursor : undefined;
		const [known, ...rows] = cursor ? yield* log.read({ first: cursor.id }) : [];
		// The cursor's own row is gone if the table was cleared.
		if (cursor && known?.createdAt === cursor.createdAt) queue.rows = rows;
		else yield* queue.startOver();
		return queue;
	}

	get isQuiet(): boolean {
		return this.rows.length === 0 && (this.head.wakeAt ?? Infinity) > Date.now();
	}

	/** The newest entry about the watch of each type and actor. */
	get latest(): Entry[] {
		const fresh = entriesOf(this.rows).filter(({ caseId }) => caseId === WATCH);
		const byKind = partition([...this.head.latest, ...fresh], ({ type, actor }) => `${type} ${actor}`);
		return byKind.flatMap((entries) => entries.slice(-1));
	}

	/** By case ID, as the last run left them. */
	*snapshots(): Task<Record<string, Snapshot>> {
		return (yield* this.readIndex()).cases;
	}

	/** Takes the lease, lets `act` work, and saves what `review` then says of each case. Undefined if another run won. */
	*work<Result>(
		act: (cases: Case[]) => Task<Result>,
		review: (one: Case) => Snapshot,
		alsoDue: string[] = [],
	): Task<Result | undefined> {
		if (!(yield* this.lease())) return undefined;
		const index = yield* this.readIndex();
		yield* this.load(index, alsoDue);
		try {
			yield* this.reportDamage();
			return yield* act(this.cases());
		} finally {
			for (const one of this.cases()) {
				const { first = 1, last = 1 } = index.cases[one.id] ?? {};
				const { wakeAt, memo } = review(one);
				index.cases[one.id] = { first, last, memo, wakeAt: earliest([wakeAt, one.changesAt]) };
			}
			yield* this.release(index);
		}
	}

	/** Fails if the lease was lost, so append the intent before each write to the outside. */
	*append(entries: Entry[]): Task {
		yield* this.keepLease();
		yield* this.log.append(entries);
		for (const entry of entries) this.entries.get(entry.caseId)?.push(entry);
		yield* this.keepLease();
	}

	/** With what this run has appended, and with what it is about to. */
	current(one: Case, coming: Entry[] = []): Case {
		return this.caseOf(one.id, coming) ?? one;
	}

	private caseOf(id: string, coming: Entry[] = []): Case | undefined {
		return caseOf((this.entries.get(id) ?? []).concat(coming), this.entries.get(MUTES) ?? [], Date.now());
	}

	private cases(): Case[] {
		return [...this.entries.keys()].filter(isCaseId).flatMap((id) => this.caseOf(id) ?? []);
	}

	private *startOver(): Task {
		this.head = { ...this.head, cursor: undefined, wakeAt: undefined, latest: [] };
		this.rows = yield* this.log.read();
	}

	private *lease(): Task<boolean> {
		const head = { ...this.head, leaseUntil: Date.now() + LEASE_MS };
		const isOurs = yield* this.headRow.write(head);
		if (isOurs) this.head = head;
		return isOurs;
	}

	private *keepLease(): Task {
		while (this.head.leaseUntil - LEASE_MS + RENEW_AFTER_MS < Date.now()) {
			if (yield* this.lease()) continue;
			throw new Fault('stopped', 'This run was so slow that a later one took over', 'Nothing is lost.');
		}
	}

	private *readIndex(): Task<Index> {
		if (this.index) return this.index;
		const { signature, cursor } = this.head;
		const saved = { signature: '', cursorId: 0, cases: {}, ...(yield* this.indexRow.read()) };
		const fits = cursor && saved.signature === signature && saved.cursorId >= cursor.id;
		if (cursor && !fits) yield* this.startOver();
		return (this.index = fits ? saved : { signature, cursorId: 0, cases: {} });
	}

	private *load({ cases }: Index, alsoDue: string[]): Task {
		const seenUpTo = this.head.cursor?.id ?? 0;
		const touched = new Set(alsoDue);
		for (const { id, entry } of this.rows) {
			if (!entry || !(isCaseId(entry.caseId) || entry.caseId === MUTES)) continue;
			const span = (cases[entry.caseId] ??= { first: id, last: id });
			[span.first, span.last] = [Math.min(span.first, id), Math.max(span.last, id)];
			touched.add(entry.caseId);
		}
		const due = Object.entries(cases).filter(
			([id, { wakeAt = Infinity }]) =>
				touched.has(id) || touched.has(MUTES) || id === MUTES || wakeAt <= Date.now(),
		);
		const spans = due
			.map(([id, { first, last }]) => ({ id, first, last: Math.min(last, seenUpTo) }))
			.filter(({ first, last }) => first <= last);

		for (const [id, snapshot] of due) {
			this.entries.set(id, []);
			delete snapshot.wakeAt;
		}
		const rows = (yield* this.readSpans(spans)).concat(this.rows);
		for (const entry of entriesOf(rows)) this.entries.get(entry.caseId)?.push(entry);
	}

	/** Case by case, or all that lies between them, whichever is quicker. */
	private *readSpans(spans: Array<Span & { id: string }>): Task<Row[]> {
		const first = spans.reduce((least, span) => Math.min(least, span.first), Infinity);
		const last = spans.reduce((most, span) => Math.max(most, span.last), 0);
		const cost = spans.reduce(
			(sum, span) => sum + COST.query + (span.last - span.first) * COST.searchedRow,
			0,
		);
		if (spans.length > 0 && cost > last - first) return yield* this.log.read({ first, last });
		const rows: Row[][] = [];
		for (const span of spans) rows.push(yield* this.log.readCase(span.id, span));
		return rows.flat();
	}

	private *reportDamage(): Task {
		const ids = this.rows.filter(({ entry }) => !entry).map(({ id }) => id);
		if (ids.length === 0) return;
		const data = { count: ids.length, firstRowIds: ids.slice(0, 20) };
		yield* this.append([DAMAGED.make(WATCH, this.name, data, { key: digestOf(ids) })]);
	}

	/** The index goes first: if the run dies in between, the next one merely reads some rows again. */
	private *release(index: Index): Task {
		const cursor = advance(this.head.cursor, this.rows, Date.now());
		const wakeAt = earliest(Object.values(index.cases).map((snapshot) => snapshot.wakeAt));
		if (!(yield* this.indexRow.write({ ...index, cursorId: cursor?.id ?? 0 }))) return;
		const { latest, notes } = this;
		yield* this.headRow.write({ ...this.head, cursor, wakeAt, latest, notes, leaseUntil: 0 });
	}
}
