// The bank's databases. They take minutes to build, so they are kept in the cache until the day or the schema changes.
import '../../sqlite/register';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { sql } from 'kysely';
import { readTenantAccess } from '../../../cases/src/database/credential';
import { migrate } from '../../../cases/src/database/migrations';
import { CASE_TABLES } from '../../../cases/src/database/schema';
import { connectToSqlite } from '../../../cases/src/database/sqlite';
import { digestOf } from '../../../cases/src/digest';
import { Store } from '../../../cases/src/store/store';
import { DAY_MS, dayOf } from '../../../nodes/ThreatIntel/core/time';
import { CHECKOUT } from '../../checkout';
import { cacheFolder } from '../../n8n/release';
import { fillBank } from './bank';

export const TENANT = {
	tenant: 'main',
	database: 'builtIn',
	accessKey: 'the key of the benchmark',
	dashboardUrl: 'https://n8n.example.com/form/threat-intel-main',
};

const DAYS = 400;
const COPIES = 9;
/** More than the bank's days use. Its own come last, and those of each copy before them. */
const REVISIONS_PER_COPY = 1_000_000;

const ID_COLUMNS = /^(?:id|key|finding|settledOn|mark)$|[a-z](?:Id|Key)$/;
const TIME_COLUMNS = /^(?:at|until)$|[a-z](?:At|Since)$/;
const NAMING_TERMS = "('account', 'device', 'flaw', 'ticket')";

async function live(days: number, file: string): Promise<void> {
	const db = connectToSqlite(file);
	await sql`pragma synchronous = off`.execute(db);
	await migrate(db, 'builtIn', TENANT.tenant);
	await db
		.updateTable('tenant')
		.set({ revision: COPIES * REVISIONS_PER_COPY })
		.execute();
	const jira = await fillBank(new Store(db, readTenantAccess(TENANT)), days);
	fs.writeFileSync(jiraFileOf(file), jira.save());
	await db.destroy();
}

/** A column's value in a copy. An ID is rotated, so that it stays as random as it was. */
function copiedValue(column: string, copy: number, earlierMs: number): string {
	const value = `"${column}"`;
	const rotated = `substr(${value}, ${copy + 1}) || substr(${value}, 1, ${copy})`;
	if (ID_COLUMNS.test(column)) return `iif(length(${value}) < 16, '${copy}.' || ${value}, ${rotated})`;
	if (TIME_COLUMNS.test(column)) return `max(0, ${value} - ${copy * earlierMs})`;
	if (/revision$/i.test(column)) return `max(0, ${value} - ${copy * REVISIONS_PER_COPY})`;
	return column === 'value' ? `iif(type in ${NAMING_TERMS}, '${copy}.' || value, value)` : value;
}

/** Living ten times as much would take an hour, so the closed cases are copied, each copy `earlierMs` before the last. */
function multiply(earlierMs: number, file: string): void {
	const original = bankFile('day 400');
	fs.copyFileSync(original, file);
	fs.copyFileSync(jiraFileOf(original), jiraFileOf(file));
	const db = new DatabaseSync(file);
	db.exec('pragma synchronous = off; pragma cache_size = -2000000');
	db.prepare('attach ? as original').run(original);
	for (const table of ['cases', ...CASE_TABLES]) {
		const columns = db.prepare('select name from pragma_table_info(?)').all(table);
		for (let copy = COPIES; copy > 0; copy--) {
			const values = columns.map(({ name }) => copiedValue(String(name), copy, earlierMs));
			db.exec(`insert into main.${table} select ${values.join()} from original.${table}
				where +${table === 'cases' ? 'id' : 'caseId'} in (select id from original.cases where state = 'closed')`);
		}
	}
	db.close();
}

const BUILDERS = {
	'day 4': (file: string) => live(4, file),
	'day 400': (file: string) => live(DAYS, file),
	'ten times as old': (file: string) => multiply(DAYS * DAY_MS, file),
	'ten times as busy': (file: string) => multiply(0, file),
};

export type BankName = keyof typeof BUILDERS;

export const BANK_NAMES = Object.keys(BUILDERS) as BankName[];

export const jiraFileOf = (file: string): string => join(dirname(file), 'jira.json');

function folderOfToday(): string {
	const tables = join(CHECKOUT, 'cases/src/database/tables');
	const schema = fs.readdirSync(tables).map((name) => fs.readFileSync(join(tables, name), 'utf8'));
	const cache = join(cacheFolder(process.env), 'banks');
	const current = digestOf(schema, dayOf(Date.now()));
	fs.mkdirSync(join(cache, current), { recursive: true });
	for (const name of fs.readdirSync(cache))
		if (name !== current) fs.rmSync(join(cache, name), { recursive: true });
	return join(cache, current);
}

/** Builds it if need be, in a process of its own, since the bank sets the clock. */
export function bankFile(name: BankName): string {
	const folder = join(folderOfToday(), name);
	if (!fs.existsSync(folder)) {
		console.error(`  Building the bank's database: ${name}`);
		const draft = fs.mkdtempSync(`${folder} draft `);
		const args = ['--require=ts-node/register/transpile-only', __filename, name, join(draft, 'bank.sqlite')];
		execFileSync(process.execPath, args, { stdio: 'inherit' });
		fs.renameSync(draft, folder);
	}
	return join(folder, 'bank.sqlite');
}

if (require.main === module) void BUILDERS[process.argv[2] as BankName](String(process.argv[3]));
