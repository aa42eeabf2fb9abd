import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import type { Responder } from './responder';

/** A body that isn't JSON stays text, which the routes refuse. */
async function readBody(incoming: IncomingMessage): Promise<unknown> {
	const body = await text(incoming);
	if (!incoming.headers['content-type']?.startsWith('application/json')) return body || undefined;
	try {
		return JSON.parse(body);
	} catch {
		return body || undefined;
	}
}

/** Carries one request from a socket to the responder, and its outcome back. */
export async function handle(
	respond: Responder,
	incoming: IncomingMessage,
	response: ServerResponse,
): Promise<void> {
	const { pathname, searchParams } = new URL(`http://127.0.0.1${incoming.url}`);
	const { request, outcome: pending } = respond({
		method: incoming.method ?? 'GET',
		path: pathname,
		query: Object.fromEntries(searchParams),
		body: await readBody(incoming),
		authorization: incoming.headers.authorization,
	});
	response.once('close', () => (request.endedAt ??= Date.now()));

	const outcome = await pending;
	if (outcome.type === 'reset') response.socket?.resetAndDestroy();
	if (!('body' in outcome)) return;
	const { type, status, headers, body } = outcome;
	for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
	response.writeHead(status);
	if (type === 'cutOff') response.write(body.subarray(0, body.length >> 1), () => response.destroy());
	else response.end(body);
}
