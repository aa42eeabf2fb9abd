import { copyFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { attempt } from '../../../nodes/ThreatIntel/core/fault';
import { testCasesCredential } from '../../src/case-node/credentialTest';
import { pathInFolder } from '../../src/database/builtIn';
import { readTenantAccess } from '../../src/database/credential';
import { openTenant } from '../../src/database/open';
import { card, found } from '../support/findings';
import { useTenant } from '../support/tenant';

const tenant = useTenant({ database: 'builtIn' });

const open = (changes = {}, purpose = 'use') =>
	attempt(() => openTenant(readTenantAccess({ ...tenant.credential, ...changes }), purpose));

afterEach(() => {
	for (const name of ['EXECUTIONS_MODE', 'DB_TYPE', 'DB_TYPE_FILE']) delete process.env[name];
});

it('opens a tenant however its name is typed', async () => {
	expect((await open({ tenant: ' "Main" ' })).tenant).toBe('main');
});

it('makes no tenant for a typo, though the test of a new credential passes', async () => {
	expect((await open({ tenant: 'mian' })).withCure).toMatch(/no tenant 'mian'.*publish a Watch Trigger/);
	expect(await testCasesCredential({ data: { ...tenant.credential, tenant: 'new' } })).toMatchObject({
		status: 'OK',
	});
});

it.each(['use', 'create', 'moveAway'])('refuses a wrong Access Key for the purpose %s', async (purpose) => {
	expect((await open({ accessKey: 'a guess at the key' }, purpose)).withCure).toMatch(
		/Access Key is not.*To reset/,
	);
});

it('takes a new Access Key from the next publishing once its file is deleted', async () => {
	rmSync(pathInFolder('main.key'));
	expect((await open({ accessKey: 'a new key for it' })).message).toContain('has no Access Key');
	expect((await open({ accessKey: 'a new key for it' }, 'create')).tenant).toBe('main');
	expect((await open()).message).toContain('Access Key is not');
});

it.each([
	['in queue mode', () => (process.env.EXECUTIONS_MODE = 'queue')],
	['on PostgreSQL', () => (process.env.DB_TYPE = 'postgresdb')],
	[
		'on PostgreSQL',
		() => {
			process.env.DB_TYPE_FILE = join(tenant.folder, 'type');
			writeFileSync(process.env.DB_TYPE_FILE, 'postgresdb\n');
		},
	],
])('is refused %s, except to move away from it', async (where, configure) => {
	configure();
	expect((await open()).withCure).toMatch(new RegExp(`runs ${where}.*Set 'Database' to PostgreSQL`));
	expect((await open({}, 'moveAway')).tenant).toBe('main');
});

it('refuses a later schema, and leaves it alone', async () => {
	await tenant.store.db.updateTable('tenant').set({ schemaVersion: 99 }).execute();
	expect((await open({}, 'create')).message).toContain('later release');
	expect(await tenant.rows('tenant')).toMatchObject([{ schemaVersion: 99 }]);
});

it('writes all or nothing on a full disk, says so, and goes on afterwards', async () => {
	const cards = Array.from({ length: 300 }, (_, serial) => found('card', card(serial)));
	await sql`pragma max_page_count = 1`.execute(tenant.store.db);
	expect((await attempt(() => tenant.record(cards))).withCure).toMatch(/no room left.*Free some space/);
	expect(await tenant.rows('entries')).toEqual([]);
	await sql`pragma max_page_count = 100000`.execute(tenant.store.db);
	expect(await tenant.record(cards)).toHaveLength(300);
});

it('keeps no file open while the database is damaged, however often it is tried', async () => {
	copyFileSync(pathInFolder('main.key'), pathInFolder('other.key'));
	writeFileSync(pathInFolder('other.sqlite'), 'This is no database. '.repeat(100));
	const openFiles = readdirSync('/dev/fd').length;
	for (let tries = 0; tries < 20; tries++)
		expect((await open({ tenant: 'other' })).withCure).toMatch(/is damaged.*restore a backup/);
	expect(readdirSync('/dev/fd').length).toBeLessThan(openFiles + 10);
});

describe("PostgreSQL's Host", () => {
	const login = { database: 'postgres', port: 5432, databaseName: 'cases', user: 'n8n' };
	const read = (host) => readTenantAccess({ ...tenant.credential, ...login, host }).login.host;

	it.each([
		[' db.example.com ', 'db.example.com'],
		['2001:db8::5', '2001:db8::5'],
		['[2001:db8::5]', '2001:db8::5'],
		['/var/run/postgresql', '/var/run/postgresql'],
	])('may be typed as %j', (typed, host) => {
		expect(read(typed)).toBe(host);
	});

	it.each([
		'postgres://n8n:Marked-Secret@db.example.com:5432/cases',
		'host=db.example.com password=Marked-Secret',
		'db.example.com:5432',
	])('is refused as %s, and is not quoted', async (typed) => {
		const { withCure } = await attempt(() => read(typed));
		expect(withCure).toMatch(/'Host'.*fields of their own/);
		expect(withCure).not.toContain('Marked');
	});
});
