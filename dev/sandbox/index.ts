import { createServer } from 'node:http';
import { isIPv6 } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { listen, LOOPBACK } from '../loopback';
import { Faults } from './faults';
import { handle } from './handler';
import { Records } from './records';
import { createResponder, type LoggedRequest, type Responder } from './responder';
import { seed } from './seed';
import type { Service } from './service';
import { defaultSettings, type Settings } from './settings';
import { Watchlists } from './watchlists';

export type { Fault } from './faults';
export type { RecordKind } from './generators';
export type { Fields } from './http';
export type { LoggedRequest } from './responder';
export { RANSOMWARE_ROUTES } from './routes/ransomware';
export { leakOneOfEach, seeded } from './seed';
export type { Envelope, Order, PagingShape, Settings } from './settings';
export type { EntryKind } from './watchlists';

export interface SandboxOptions extends Partial<Settings> {
	/** The address to listen on. Loopback by default. */
	host?: string;
	/** A free one by default. */
	port?: number;
	seed?: number;
	/** Starts without watchlists and records. */
	empty?: boolean;
}

/** The stand-in without a socket. */
export interface SandboxCore extends Service {
	/** The key that it started with. Changing `settings.acceptedKey` revokes it. */
	apiKey: string;
	faults: Faults;
	/** Every request in order of arrival. Set its `length` to 0 to count afresh. */
	requests: LoggedRequest[];
	respond: Responder;
}

export interface Sandbox extends SandboxCore {
	/** The base URL, with the path prefix that it started with. */
	url: string;
	close(): Promise<void>;
}

export function createSandboxCore(
	options: Omit<SandboxOptions, 'host' | 'port'>,
	wait: (ms: number) => Promise<unknown>,
): SandboxCore {
	const { seed: randomSeed = 1, empty = false, ...chosenSettings } = options;
	const settings = { ...defaultSettings(), ...chosenSettings };
	const watchlists = new Watchlists();
	const records = new Records(randomSeed, (domain) => watchlists.domainId(domain), settings);
	const service = { settings, watchlists, records };
	if (!empty) seed(service);

	const faults = new Faults();
	const requests: LoggedRequest[] = [];
	const respond = createResponder(service, faults, requests, wait);
	return { ...service, apiKey: settings.acceptedKey, faults, requests, respond };
}

/** Starts a stand-in for the threat intelligence service. */
export async function startSandbox({
	host = LOOPBACK,
	port = 0,
	...options
}: SandboxOptions = {}): Promise<Sandbox> {
	// Unreferenced, so that a long latency doesn't keep the process alive after closing.
	const core = createSandboxCore(options, async (ms) => await sleep(ms, undefined, { ref: false }));
	const server = createServer((request, response) => {
		handle(core.respond, request, response).catch((error: unknown) => {
			response.statusCode = 500;
			response.end(JSON.stringify({ error: `The sandbox failed: ${String(error)}` }));
		});
	});
	// An idle connection that closed just as a client reused it would be a fault nobody injected.
	server.keepAliveTimeout = 0;

	return {
		...core,
		url: `http://${isIPv6(host) ? `[${host}]` : host}:${await listen(server, host, port)}${core.settings.pathPrefix}`,
		async close() {
			const closed = new Promise((resolve) => server.close(resolve));
			server.closeAllConnections();
			await closed;
		},
	};
}
