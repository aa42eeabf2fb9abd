import { existsSync, statSync } from 'node:fs';
import type { FunctionsBase } from 'n8n-workflow';
import { digestOf } from '../digest';
import { Store } from '../store/store';
import { checkAccessKey, fileOf, makeFolder, refuseUnsafeFolder, setCopyAside } from './builtIn';
import { CASES_CREDENTIAL, readTenantAccess, type PostgresLogin, type TenantAccess } from './credential';
import { DatabaseFault } from './faults';
import { migrate, refuseLaterSchema, schemaVersionOf, SCHEMA_VERSION } from './migrations';
import { connectToPostgres } from './postgres';
import type { Database } from './schema';
import { connectToSqlite } from './sqlite';

/**
 * `use` needs a tenant that exists, so that a typo or a lost file is noticed. `create` is for publishing a Watch
 * Trigger and for an import. `moveAway` opens a built-in database even where it may no longer be used.
 */
export type Purpose = 'use' | 'create' | 'moveAway';

/** All nodes of a process share one connection to each tenant. `inode` tells when its file has been replaced. */
const connections = new Map<string, { db: Database; inode?: number }>();

const unknownTenant = (tenant: string) =>
	new DatabaseFault(
		'notFound',
		`The database of cases has no tenant '${tenant}'`,
		"If the tenant is new, publish a Watch Trigger with this credential first. Otherwise check 'Tenant' and 'Database' in the credential, or restore the database from its backup.",
	);

const inodeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.ino;

async function builtInOf(tenant: string, accessKey: string, purpose: Purpose): Promise<Database> {
	if (purpose !== 'moveAway') refuseUnsafeFolder();
	const path = fileOf(tenant);
	const known = connections.get(path);
	if (known && known.inode !== inodeOf(path)) {
		connections.delete(path);
		await known.db.destroy();
	}
	if (purpose === 'create') makeFolder();
	else if (!existsSync(path)) throw unknownTenant(tenant);
	checkAccessKey(tenant, accessKey, { maySet: purpose === 'create' });
	if (!existsSync(path)) setCopyAside(tenant);

	const connection = connections.get(path) ?? { db: connectToSqlite(path), inode: inodeOf(path) };
	connections.set(path, connection);
	return connection.db;
}

function postgresOf(tenant: string, login: PostgresLogin): Database {
	const key = digestOf(tenant, login);
	const connection = connections.get(key) ?? { db: connectToPostgres(login, tenant) };
	connections.set(key, connection);
	return connection.db;
}

/** It is cheap, so open the store for each run and do not keep it. */
export async function openTenant(access: TenantAccess, purpose: Purpose = 'use'): Promise<Store> {
	const { tenant, login } = access;
	const db =
		login.type === 'builtIn' ? await builtInOf(tenant, login.accessKey, purpose) : postgresOf(tenant, login);

	const version = await schemaVersionOf(db, login.type, tenant);
	if (version === 0 && purpose !== 'create') throw unknownTenant(tenant);
	refuseLaterSchema(version, tenant);
	if (version < SCHEMA_VERSION) await migrate(db, login.type, tenant);
	return new Store(db, access);
}

/** Makes a tenant in PostgreSQL if it is not there, and fills it before anyone else can see it. */
export async function createTenantWith(
	tenant: string,
	login: PostgresLogin,
	fill: (db: Database) => Promise<void>,
): Promise<void> {
	await migrate(postgresOf(tenant, login), login.type, tenant, fill);
}

/** Opens the tenant that a node's credential names. */
export async function openStore(
	context: Pick<FunctionsBase, 'getCredentials'>,
	purpose: Purpose = 'use',
): Promise<Store> {
	return await openTenant(readTenantAccess(await context.getCredentials(CASES_CREDENTIAL)), purpose);
}

export async function closeConnections(): Promise<void> {
	const open = [...connections.values()];
	connections.clear();
	for (const { db } of open) await db.destroy();
}
