import { sql } from 'kysely';
import { Fault } from '../../../nodes/ThreatIntel/core/fault';
import { insertAll } from '../database/bulk';
import type { PostgresLogin } from '../database/credential';
import { createTenantWith } from '../database/open';
import type { Database, Tables } from '../database/schema';
import type { Store } from '../store/store';

const ROWS_PER_READ = 500;

async function copyTable(from: Database, to: Database, table: keyof Tables): Promise<void> {
	let lastRowId = 0;
	for (;;) {
		const page = sql<{ rowid: number } & Tables[typeof table]>`
			select rowid as rowid, * from ${sql.table(table)} where rowid > ${lastRowId} order by rowid limit ${ROWS_PER_READ}`;
		const { rows } = await page.execute(from);
		if (rows.length === 0) return;
		const copies = rows.map(({ rowid, ...row }) => {
			lastRowId = rowid;
			return row;
		});
		await insertAll(to, table, copies as Array<Tables[typeof table]>);
	}
}

const tenantIdOf = async (db: Database) =>
	(await db.selectFrom('tenant').select('id').executeTakeFirstOrThrow()).id;

/**
 * Copies a tenant from the built-in database to PostgreSQL, with the watch's state and every Name. The new tenant
 * appears whole or not at all, so triggers that wait for it go on from there. False if it has been moved already.
 */
export async function moveTenant(source: Store, tenant: string, login: PostgresLogin): Promise<boolean> {
	// One transaction gives a copy of one moment.
	return await source.db.transaction().execute(async (from) => {
		const { rows } = await sql<{
			name: keyof Tables;
		}>`select name from sqlite_master where type = 'table' and name not like 'sqlite%'`.execute(from);
		let hasCopied = false;
		await createTenantWith(tenant, login, async (to) => {
			if ((await tenantIdOf(to)) === (await tenantIdOf(from))) return;
			if (await to.selectFrom('cases').select('id').limit(1).executeTakeFirst()) {
				throw new Fault(
					'input',
					`PostgreSQL has a tenant '${tenant}' with cases of its own`,
					"Name a new tenant in the credential, and the old one as 'From Tenant'.",
				);
			}
			for (const { name } of rows) {
				await to.deleteFrom(name).execute();
				await copyTable(from, to, name);
			}
			hasCopied = true;
		});
		return hasCopied;
	});
}
