import { Fault } from '../core/fault';
import type { JsonRecord } from '../core/json';
import { fromRow, toRow, type Entry } from './entry';
import { ask, type Task } from './task';

/** Saved files connect outputs by position, so a new step goes at the end of an operation's own list. */
export const LOG_STEPS = ['List tables', 'Make log', 'Read log', 'Read case', 'Append', 'Append in bulk'];

export const DEFAULT_TENANT = 'main';

/** n8n reads this many rows in one query, and fails if a longer read meets a write. */
export const PAGE_SIZE = 1000;
/** The largest ID that PostgreSQL compares with. */
const NO_END = 2 ** 31 - 1;
const WAITS_BEFORE_APPEND_MS = [0, 1000, 4000];

export const tableName = (tenant: string, table: 'log' | 'memory') => `threat-intel-${tenant}-${table}`;

export interface Row {
	id: number;
	createdAt: string;
	/** Undefined if the row is damaged or foreign. */
	entry?: Entry;
	bytes: number;
}

/** Row IDs, both included. */
export interface Span {
	first: number;
	last: number;
}

export const entriesOf = (rows: Row[]): Entry[] => rows.flatMap(({ entry }) => entry ?? []);

/** n8n's Data Table node drops the reason of a failure that it goes on from. */
export const cannotWrite = (table: string) =>
	new Fault(
		'logFull',
		`The data table "${table}" could not be written, most likely because n8n's data tables are full`,
		"Raise N8N_DATA_TABLES_MAX_SIZE_BYTES, delete tables that you do not need, or lower 'Keep Days' in the watch workflow. If there is room, check that no column of the table was changed. What was missed is then caught up by itself.",
	);

/** One tenant's case log. */
export class Log {
	/** The IDs of the rows that were skipped. */
	readonly damaged = new Set<number>();
	private tables: JsonRecord[] = [];

	/** `bulkTable` is the name in the node "Append in bulk": n8n inserts row by row if an expression gives the table. */
	constructor(
		readonly tenant: string,
		private readonly bulkTable = '',
	) {}

	get name(): string {
		return tableName(this.tenant, 'log');
	}

	/** The ID of a table, which is made if it is missing. n8n's own By Name would match a part of a name. */
	*tableId(table: 'log' | 'memory'): Task<string> {
		const name = tableName(this.tenant, table);
		const find = () => this.tables.find((one) => one.name === name);
		if (!find()) this.tables = yield* ask('List tables', [{ name: this.name }]);
		if (!find()) {
			// This may fail because another file has just made it.
			yield* ask(`Make ${table}`, [{ name }]);
			this.tables = yield* ask('List tables', [{ name }]);
		}
		const found = find();
		if (!found) throw cannotWrite(name);
		return String(found.id);
	}

	/** Oldest first. The newest page fixes the end, so that a writer cannot disturb the rest. */
	*read({ first = 1, last = NO_END }: Partial<Span> = {}): Task<Row[]> {
		const table = yield* this.tableId('log');
		const newest = yield* ask('Read log', [{ table, first, last }]);
		const pages: JsonRecord[] = [];
		const end = newest.length < PAGE_SIZE ? first : Number(newest.at(-1)?.id);
		for (let start = first; start < end; start += PAGE_SIZE)
			pages.push({ table, first: start, last: Math.min(start + PAGE_SIZE, end) - 1 });
		return this.parse(newest.concat(yield* ask('Read log', pages)));
	}

	/** Oldest first. n8n searches the whole span, since only IDs are indexed. */
	*readCase(caseId: string, { first = 1, last = NO_END }: Partial<Span> = {}): Task<Row[]> {
		const table = yield* this.tableId('log');
		const rows: JsonRecord[] = [];
		for (let end = last; ; end = Number(rows.at(-1)?.id) - 1) {
			const page = yield* ask('Read case', [{ table, caseId, first, last: end, limit: PAGE_SIZE }]);
			rows.push(...page);
			if (page.length < PAGE_SIZE) return this.parse(rows);
		}
	}

	/** A case's newest rows, oldest first. */
	*readLatest(caseId: string, limit: number): Task<Row[]> {
		const table = yield* this.tableId('log');
		return this.parse(yield* ask('Read case', [{ table, caseId, first: 1, last: NO_END, limit }]));
	}

	/** A second try may repeat rows, which their keys make harmless. */
	*append(entries: Entry[]): Task {
		if (entries.length === 0) return;
		const table = yield* this.tableId('log');
		const namesakes = this.tables.filter(({ name }) => String(name).toLowerCase().includes(this.name));
		const isBulk = this.bulkTable === this.name && namesakes.length === 1;
		const rows = entries.map((entry) => (isBulk ? toRow(entry) : { table, ...toRow(entry) }));
		for (const waitMs of WAITS_BEFORE_APPEND_MS) {
			const replies = yield* ask(isBulk ? 'Append in bulk' : 'Append', rows, waitMs);
			if (replies.length > 0 && replies.every(({ success }) => success === true)) return;
		}
		throw cannotWrite(this.name);
	}

	private parse(rows: JsonRecord[]): Row[] {
		const parsed = rows.map((row) => ({
			id: Number(row.id),
			createdAt: String(row.createdAt),
			entry: fromRow(row),
			bytes: String(row.data).length,
		}));
		for (const { id, entry } of parsed) if (!entry) this.damaged.add(id);
		return parsed.sort((a, b) => a.id - b.id);
	}
}
