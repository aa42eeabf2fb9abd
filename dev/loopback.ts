import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';

export const LOOPBACK = '127.0.0.1';

/** Gives the port, which is any free one unless it is named. */
export async function listen(server: Server, host: string, port = 0): Promise<number> {
	await once(server.listen(port, host), 'listening');
	return (server.address() as AddressInfo).port;
}

export const listenOnLoopback = (server: Server, port = 0): Promise<number> => listen(server, LOOPBACK, port);
