import { startPostgres, type Postgres } from '../postgres';
import { startRedis } from '../redis';
import type { Environment } from './environment';

export interface QueueServers {
	/** What n8n and its workers need to use them. */
	env: Environment;
	postgres: Postgres;
	stop(): Promise<void>;
}

/** The PostgreSQL and the Redis that queue mode needs. */
export async function startQueueServers(): Promise<QueueServers> {
	const postgres = await startPostgres();
	const redis = await startRedis();
	const env = {
		EXECUTIONS_MODE: 'queue',
		N8N_ENCRYPTION_KEY: 'shared-by-main-and-workers',
		DB_TYPE: 'postgresdb',
		DB_POSTGRESDB_HOST: postgres.host,
		DB_POSTGRESDB_PORT: String(postgres.port),
		DB_POSTGRESDB_DATABASE: postgres.database,
		DB_POSTGRESDB_USER: postgres.user,
		DB_POSTGRESDB_PASSWORD: postgres.password,
		QUEUE_BULL_REDIS_HOST: redis.host,
		QUEUE_BULL_REDIS_PORT: String(redis.port),
	};
	return { env, postgres, stop: async () => void (await Promise.all([postgres.stop(), redis.stop()])) };
}
