import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite';
import { setImmediate } from 'node:timers/promises';
import { Kysely, SqliteDialect, type KyselyPlugin, type SqliteDatabase } from 'kysely';
import { guarded } from './faults';
import type { Database } from './schema';
import { withoutNul } from './values';

const MAX_PREPARED_STATEMENTS = 200;
const PAUSE_EVERY_MS = 30;
const GIVES_ROWS = /^\s*(?:select|with|pragma|explain)\b| returning /i;

const SETTINGS = `
	-- SQLite holds n8n up while it waits for a lock.
	pragma busy_timeout = 200;
	pragma journal_mode = wal;
	-- An intent must be on the disk before the write that it announces.
	pragma synchronous = full;
	-- With the defaults, a large write spills its pages and each statement's undo log to the disk.
	pragma cache_size = -32000;
	pragma temp_store = memory;
`;

const toInputs = (values: readonly unknown[]) => withoutNul(values) as SQLInputValue[];

/** Node's own SQLite, in the shape that Kysely expects. */
function adapt(file: DatabaseSync): SqliteDatabase {
	const prepared = new Map<string, StatementSync>();

	function statementFor(text: string): StatementSync {
		if (prepared.size >= MAX_PREPARED_STATEMENTS) prepared.clear();
		const statement = prepared.get(text) ?? file.prepare(text);
		prepared.set(text, statement);
		return statement;
	}

	function run(text: string, values: readonly unknown[]) {
		try {
			return statementFor(text).run(...toInputs(values));
		} catch (error) {
			// On a full disk SQLite has rolled back already, and this error would hide the one that says so.
			if (text === 'rollback') return { changes: 0, lastInsertRowid: 0 };
			throw error;
		}
	}

	return {
		close: () => file.close(),
		prepare: (text) => ({
			reader: GIVES_ROWS.test(text),
			all: (values) => guarded(() => statementFor(text).all(...toInputs(values))),
			run: (values) => guarded(() => run(text, values)),
			iterate: (values) => statementFor(text).iterate(...toInputs(values)),
		}),
	};
}

/** SQLite works on n8n's one thread and never waits, so without a pause a run of statements would hold up all of n8n. */
function pauseBetweenStatements(): KyselyPlugin {
	let pausedAt = performance.now();
	return {
		transformQuery: ({ node }) => node,
		async transformResult({ result }) {
			if (performance.now() - pausedAt < PAUSE_EVERY_MS) return result;
			await setImmediate();
			pausedAt = performance.now();
			return result;
		},
	};
}

function openFile(path: string): DatabaseSync {
	const file = new DatabaseSync(path);
	try {
		file.exec(SETTINGS);
		return file;
	} catch (error) {
		// The triggers try a damaged file again and again, and would use up n8n's file handles.
		file.close();
		throw error;
	}
}

export function connectToSqlite(path: string): Database {
	const file = guarded(() => openFile(path));
	const dialect = new SqliteDialect({ database: adapt(file) });
	return new Kysely({ dialect, plugins: [pauseBetweenStatements()] });
}
