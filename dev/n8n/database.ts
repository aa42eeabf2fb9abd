import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Release } from './release';

export type Row = Record<string, unknown>;

const RUN_QUERY = `
	const sqlite = require('sqlite3');
	const [file, sql, ...values] = process.argv.slice(1);
	const database = new sqlite.Database(file, sqlite.OPEN_READWRITE);
	database.configure('busyTimeout', 10000);
	database.all(sql, values, (error, rows) => {
		if (error) throw error;
		console.log(JSON.stringify(rows));
	});
`;

/** Borrows n8n's own SQLite driver, since Node 20 has none. */
export async function querySqlite(
	release: Release,
	file: string,
	sql: string,
	values: string[],
): Promise<Row[]> {
	const { stdout } = await promisify(execFile)(release.node, ['--eval', RUN_QUERY, file, sql, ...values], {
		cwd: release.folder,
	});
	return JSON.parse(stdout) as Row[];
}
