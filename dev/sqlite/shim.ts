// Takes the place of node:sqlite on Node.js 20, which lacks it. It binds values and fails as the real module does.
import type * as sqlite from 'node:sqlite';
import Libsql from 'libsql';

type Row = Record<string, sqlite.SQLOutputValue>;

function withNodeErrors<Result>(work: () => Result): Result {
	try {
		return work();
	} catch (error) {
		const { message, rawCode } = error as { message: string; rawCode?: number };
		throw Object.assign(new Error(message), { code: 'ERR_SQLITE_ERROR', errcode: rawCode, errstr: message });
	}
}

/** libsql would end the process over a value that it can't bind, such as a boolean. */
function bindable(values: unknown[]): unknown[] {
	return values.map((value, index) => {
		if (ArrayBuffer.isView(value)) return Buffer.from(value.buffer, value.byteOffset, value.byteLength);
		if (value === null || ['number', 'bigint', 'string'].includes(typeof value)) return value;
		const message = `Provided value cannot be bound to SQLite parameter ${index + 1}.`;
		throw Object.assign(new TypeError(message), { code: 'ERR_INVALID_ARG_TYPE' });
	});
}

class StatementSync implements sqlite.StatementSync {
	constructor(private readonly statement: Libsql.Statement) {}

	all(...values: sqlite.SQLInputValue[]): Row[] {
		const bound = bindable(values);
		return withNodeErrors(() => this.statement.all(bound) as Row[]);
	}

	get(...values: sqlite.SQLInputValue[]): Row | undefined {
		return this.all(...values)[0];
	}

	iterate(...values: sqlite.SQLInputValue[]): IterableIterator<Row> {
		return this.all(...values).values();
	}

	run(...values: sqlite.SQLInputValue[]) {
		const bound = bindable(values);
		const { changes, lastInsertRowid } = withNodeErrors(() => this.statement.run(bound));
		return { changes, lastInsertRowid };
	}

	columns(): Array<{ name: string }> {
		return this.statement.columns();
	}
}

export class DatabaseSync implements sqlite.DatabaseSync {
	private readonly database: Libsql.Database;

	constructor(path: string, { readOnly = false, timeout = 0 } = {}) {
		this.database = withNodeErrors(() => new Libsql(readOnly ? `file:${path}?mode=ro` : path));
		this.exec(`PRAGMA foreign_keys = ON; PRAGMA busy_timeout = ${timeout}`);
	}

	get isTransaction(): boolean {
		return this.opened().inTransaction;
	}

	exec(sql: string): void {
		const database = this.opened();
		withNodeErrors(() => database.exec(sql));
	}

	prepare(sql: string): StatementSync {
		const database = this.opened();
		return new StatementSync(withNodeErrors(() => database.prepare(sql)));
	}

	close(): void {
		this.opened().close();
	}

	private opened(): Libsql.Database {
		if (this.database.open) return this.database;
		throw Object.assign(new Error('database is not open'), { code: 'ERR_INVALID_STATE' });
	}
}

export async function backup(source: DatabaseSync, path: string): Promise<number> {
	source.prepare('VACUUM INTO ?').run(path);
	return Number(source.prepare('PRAGMA page_count').get()?.page_count);
}
