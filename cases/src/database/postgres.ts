import { Kysely, PostgresDialect, WithSchemaPlugin, type PostgresPoolClient } from 'kysely';
import { Pool, types, type PoolClient } from 'pg';
import type { PostgresLogin } from './credential';
import { guardedAsync } from './faults';
import type { Database } from './schema';
import { withoutNul } from './values';

const MAX_CONNECTIONS = 4;
const CONNECT_TIMEOUT_MS = 10_000;
const QUERY_TIMEOUT_MS = 60_000;

export const schemaOf = (tenant: string): string => `threat_intel_${tenant.replaceAll('-', '_')}`;

/** Times and counts are 64-bit, which the driver would hand over as text. */
const getTypeParser = (id: number) =>
	id === types.builtins.INT8 || id === types.builtins.NUMERIC ? Number : types.getTypeParser(id);

function adapt(client: PoolClient): PostgresPoolClient {
	let hasFailed = false;

	async function query(text: string, values: unknown[]) {
		// Closing the connection rolls back as well, and works when the server no longer answers.
		if (hasFailed && text === 'rollback') return { command: 'ROLLBACK', rowCount: 0, rows: [] };
		try {
			return await client.query(text, withoutNul(values));
		} catch (error) {
			hasFailed = true;
			throw error;
		}
	}

	const adapted = {
		query: async (text: string, values: unknown[]) =>
			await guardedAsync(async () => await query(text, values)),
		release: () => client.release(hasFailed),
	};
	// Kysely's type also has cursors, which are never used.
	return adapted as unknown as PostgresPoolClient;
}

/** Each tenant has a schema of its own. */
export function connectToPostgres(login: PostgresLogin, tenant: string): Database {
	const pool = new Pool({
		host: login.host,
		port: login.port,
		database: login.database,
		user: login.user,
		// Given as text, an empty password would fall back on the PGPASSWORD of n8n's process.
		password: () => login.password,
		ssl: login.usesTls,
		types: { getTypeParser },
		max: MAX_CONNECTIONS,
		connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
		query_timeout: QUERY_TIMEOUT_MS,
		// A process that hangs in mid-write must not keep the tenant's lock.
		idle_in_transaction_session_timeout: QUERY_TIMEOUT_MS,
		keepAlive: true,
		allowExitOnIdle: true,
	});
	// The next query reports a lost connection. Without a listener, its event would end n8n.
	const ignore = () => undefined;
	pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));

	const dialect = new PostgresDialect({
		pool: {
			connect: async () => adapt(await guardedAsync(async () => await pool.connect())),
			end: async () => await pool.end(),
		},
	});
	return new Kysely({ dialect, plugins: [new WithSchemaPlugin(schemaOf(tenant))] });
}
