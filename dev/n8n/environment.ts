import { once } from 'node:events';
import { createServer } from 'node:net';
import { delimiter, dirname, join } from 'node:path';
import { listenOnLoopback } from '../loopback';
import type { Release } from './release';

export type Environment = Record<string, string>;

/** Turns on the scheduler that loads a polling trigger's state afresh for each poll. Only n8n 2 has it. */
export const DURABLE_SCHEDULER: Environment = {
	N8N_SCHEDULER_ENABLED: 'true',
	N8N_SCHEDULER_POLL_TRIGGERS_ENABLED: 'true',
	// By default it looks every 5 s, and polls that fell due in between would start together.
	N8N_SCHEDULER_EXECUTOR_INTERVAL: '1',
};

/** The same, with the state in a table of its own. */
export const DURABLE_CURSORS: Environment = {
	...DURABLE_SCHEDULER,
	N8N_POLLER_DURABLE_CURSORS_ENABLED: 'true',
};

/** Each of these would make n8n call its maker's servers, or refuse a cookie over plain HTTP. */
const SWITCHED_OFF = [
	'N8N_DIAGNOSTICS_ENABLED',
	'N8N_VERSION_NOTIFICATIONS_ENABLED',
	'N8N_TEMPLATES_ENABLED',
	'N8N_VERIFIED_PACKAGES_ENABLED',
	'N8N_DYNAMIC_BANNERS_ENABLED',
	'N8N_LICENSE_AUTO_RENEW_ENABLED',
	'N8N_PERSONALIZATION_ENABLED',
	'N8N_SECURE_COOKIE',
];

export async function freePort(): Promise<number> {
	const server = createServer();
	const port = await listenOnLoopback(server);
	await once(server.close(), 'close');
	return port;
}

/** Inherits next to nothing, so that a developer's own n8n settings can't point it at their real database. */
export function baseEnvironment(release: Release, userFolder: string, port: number): Environment {
	return {
		// n8n starts its task runner as `node`, which must be the same Node.
		PATH: [dirname(release.node), process.env.PATH].join(delimiter),
		HOME: userFolder,
		NODE_ENV: 'production',
		// Node.js 22 and later then keep n8n's compiled code between starts.
		NODE_COMPILE_CACHE: join(release.folder, 'compile-cache'),
		N8N_USER_FOLDER: userFolder,
		N8N_LISTEN_ADDRESS: '127.0.0.1',
		N8N_WORKER_SERVER_ADDRESS: '127.0.0.1',
		N8N_HOST: '127.0.0.1',
		N8N_PORT: String(port),
		// n8n 2's default. Without a pool, n8n 1 mixes up the transactions of requests that come together.
		DB_SQLITE_POOL_SIZE: '3',
		...Object.fromEntries(SWITCHED_OFF.map((name) => [name, 'false'])),
		...(!release.version.startsWith('1.') && { N8N_DISABLED_MODULES: 'mcp-registry,instance-ai' }),
		// The default engine needs a native module that isn't prebuilt for every older Node.
		...(release.nodeMajor < 24 && { N8N_EXPRESSION_ENGINE: 'legacy' }),
	};
}
