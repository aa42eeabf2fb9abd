import { sql } from 'kysely';
import { readTenantAccess } from '../../src/database/credential';
import { openTenant } from '../../src/database/open';
import { runCaseNode } from '../support/case-node';
import { card, found } from '../support/findings';
import { useClock, useTenant } from '../support/tenant';
import { emptyService, WatchWorkflow } from '../support/watch';

const tenant = useTenant({ database: 'postgres', create: false });
const clock = useClock();

const move = () => runCaseNode(tenant, { resource: 'case', operation: 'import', source: 'builtIn' });

let service, watch, builtIn;

beforeEach(async () => {
	tenant.credential.database = 'builtIn';
	service = emptyService();
	watch = await new WatchWorkflow(tenant, service, clock, { options: { floodLimit: 0 } }).publish();
	service.records.addMany('card', '411111', 700);
	await watch.poll();
	builtIn = tenant.store;
	tenant.credential.database = 'postgres';
});
afterEach(() => {
	delete process.env.EXECUTIONS_MODE;
});

it('moves every row to PostgreSQL, where the published watch goes on and misses nothing', async () => {
	process.env.EXECUTIONS_MODE = 'queue';
	service.records.add('credential', 'example.com');
	await expect(watch.poll()).rejects.toThrow('has no tenant');

	expect(await move()).toMatchObject([{ moved: true, cases: 1, findings: 700 }]);
	tenant.store = await openTenant(readTenantAccess(tenant.credential));
	const { rows: tables } = await sql`select name from sqlite_master where type = 'table'`.execute(builtIn.db);
	const asText = (rows) => rows.map((row) => JSON.stringify(row)).sort();
	for (const { name } of tables)
		expect(asText(await tenant.rows(name))).toEqual(
			asText(await builtIn.db.selectFrom(name).selectAll().execute()),
		);

	await watch.poll(2);
	expect(await move()).toMatchObject([{ moved: false, cases: 2, findings: 701 }]);
	expect(await tenant.entryTypes()).not.toContain('notice');
});

it('needs the Access Key', async () => {
	tenant.credential.accessKey = 'a guess at the key';
	await expect(move()).rejects.toThrow('Access Key is not');
});

it('overwrites no tenant that has cases', async () => {
	tenant.store = await openTenant(readTenantAccess(tenant.credential), 'create');
	await tenant.record(found('card', card(1)));
	await expect(move()).rejects.toThrow('with cases of its own');
	expect(await tenant.rows('findings')).toHaveLength(1);
});
