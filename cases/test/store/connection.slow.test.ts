import { sql } from 'kysely';
import { attempt } from '../../../nodes/ThreatIntel/core/fault';
import { readTenantAccess } from '../../src/database/credential';
import { openTenant } from '../../src/database/open';
import { recordFindings } from '../../src/store/record';
import { card, found } from '../support/findings';
import { useTenant } from '../support/tenant';

const tenant = useTenant({ database: 'postgres' });

const open = (changes, purpose = 'use') =>
	attempt(() => openTenant(readTenantAccess({ ...tenant.credential, ...changes }), purpose));

it('writes nothing when the connection is lost in mid-write, says so, and goes on afterwards', async () => {
	const cut = tenant.store.write({ actor: 'watch' }, async (tx) => {
		await recordFindings(tx, [found('card', card(1))], { origin: 'watch', timeZone: 'UTC' });
		await sql`select pg_terminate_backend(pg_backend_pid())`.execute(tx.db);
	});
	expect((await attempt(() => cut)).withCure).toMatch(/cannot be reached.*Nothing is lost/);
	expect(await tenant.record(found('card', card(1)))).toHaveLength(1);
});

it.each([
	[{ databaseName: 'missing' }, 'does not exist on that server'],
	[{ user: 'stranger' }, 'refuses the login'],
	[{ usesTls: true }, 'cannot be reached over TLS'],
	[{ tenant: 'typo' }, "has no tenant 'typo'"],
])('names what is wrong with %j', async (changes, problem) => {
	expect((await open(changes)).message).toContain(problem);
});

it('numbers the entries of writers that race without a gap or a repeat, in one batch', async () => {
	await Promise.all(
		Array.from({ length: 20 }, (_, serial) => tenant.record(found('card', card(serial % 10)))),
	);
	expect(await tenant.cases()).toMatchObject([{ findingCount: 10 }]);
	const revisions = (await tenant.rows('entries')).map(({ revision }) => revision).sort((a, b) => a - b);
	expect(revisions).toEqual(revisions.map((_, index) => index + 1));
});

it('makes a tenant once when several open it together', async () => {
	const stores = await Promise.all([1, 2, 3].map(() => open({ tenant: 'raced' }, 'create')));
	expect(await stores[2].db.selectFrom('tenant').selectAll().execute()).toHaveLength(1);
});
