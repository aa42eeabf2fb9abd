import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { install } from '@sinonjs/fake-timers';
import { startPostgres } from '../../../dev/postgres';
import { readTenantAccess } from '../../src/database/credential';
import { closeConnections, openTenant } from '../../src/database/open';
import { randomKey } from '../../src/digest';
import { recordFindings } from '../../src/store/record';

export const START = Date.parse('2026-06-15T12:00:00Z');

/**
 * Gives each test a new tenant: `tenant.store`, and the `tenant.credential` that opens it. It is in the built-in
 * database, or in a real PostgreSQL when the slow tests run the file with CASES_DATABASE=postgres.
 */
export function useTenant({ database = process.env.CASES_DATABASE ?? 'builtIn', create = true } = {}) {
	const tenant = {
		credential: undefined,
		store: undefined,
		folder: undefined,

		async record(findings, { origin = 'watch', timeZone = 'UTC' } = {}) {
			const change = (tx) => recordFindings(tx, [findings].flat(), { origin, timeZone });
			return await tenant.store.write({ actor: 'watch', origin }, change);
		},

		/** All rows of a table. */
		rows: (table) => tenant.store.db.selectFrom(table).selectAll().execute(),

		cases: () =>
			tenant.store.db.selectFrom('cases').selectAll().orderBy('createdAt').orderBy('revision').execute(),

		async entryTypes() {
			const entries = await tenant.store.db
				.selectFrom('entries')
				.select('type')
				.orderBy('revision')
				.execute();
			return entries.map(({ type }) => type);
		},
	};
	let postgres;

	beforeAll(async () => {
		if (database === 'postgres') postgres = await startPostgres();
	}, 120_000);
	afterAll(async () => await postgres?.stop());

	beforeEach(async () => {
		tenant.folder = mkdtempSync(join(tmpdir(), 'threat-intel-cases-'));
		process.env.N8N_USER_FOLDER = tenant.folder;
		tenant.credential = {
			tenant: postgres ? `t${randomKey()}` : 'main',
			database,
			accessKey: 'a key for the tests',
			host: postgres?.host,
			port: postgres?.port,
			databaseName: postgres?.database,
			user: postgres?.user,
			password: postgres?.password,
			usesTls: false,
			dashboardUrl: 'https://n8n.example.com/form/threat-intel-main',
		};
		if (create) tenant.store = await openTenant(readTenantAccess(tenant.credential), 'create');
	});
	afterEach(async () => {
		await closeConnections();
		rmSync(tenant.folder, { recursive: true, force: true });
	});
	return tenant;
}

/** Stops the date at `START` for each test, and leaves the timers real, so that sockets still work. */
export function useClock() {
	let clock;
	beforeEach(() => {
		clock = install({ now: START, toFake: ['Date'] });
	});
	afterEach(() => clock.uninstall());
	return {
		pass: (ms) => clock.setSystemTime(Date.now() + ms),
		set: (time) => clock.setSystemTime(new Date(time)),
	};
}
