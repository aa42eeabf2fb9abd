// The requests go through n8n-core's own helper, to servers on loopback.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { inspect } from 'node:util';
import { ExecuteContext } from 'n8n-core';
import { listenOnLoopback } from '../../dev/loopback';
import { attempt } from '../../nodes/ThreatIntel/core/fault';
import { HttpClient, isUncertain, loginOf, REQUEST_TIMEOUT_MS } from '../src/http';
import { LOCK_MS } from '../src/work/lock';

const SECRET = 'marked-secret-"token"';
const AUTHORIZATION = `Basic ${btoa(`n8n:${SECRET}`)}`;

const servers = [];
afterEach(async () => {
	jest.restoreAllMocks();
	for (const server of servers.splice(0)) {
		server.close().closeAllConnections();
		await once(server, 'close');
	}
});

async function serve(answer) {
	const requests = [];
	const server = createServer((request, response) => {
		requests.push({ at: Date.now(), url: request.url, authorization: request.headers.authorization });
		answer(response, requests.length);
	});
	servers.push(server);
	return { requests, url: `http://127.0.0.1:${await listenOnLoopback(server)}` };
}

const replying =
	(status, body = {}, headers = {}) =>
	(response) =>
		response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));

async function clientOf({ url }) {
	const credentialsHelper = {
		getParentTypes: () => [],
		preAuthentication: async () => undefined,
		authenticate: async (_credential, _type, request) => ({
			...request,
			headers: { ...request.headers, Authorization: AUTHORIZATION },
		}),
	};
	const node = { name: 'Case', type: 'case', parameters: {} };
	const context = new ExecuteContext({}, node, { credentialsHelper }, 'trigger', {}, 0, [], {}, {}, []);
	context.getCredentials = async () => ({ user: 'n8n', apiToken: SECRET });
	return new HttpClient(await loginOf(context, 'someApi'), { system: 'Tracker', baseUrl: url });
}

const faultFrom = async (server) =>
	await attempt(async () => await (await clientOf(server)).request('GET', '/x'));

function expectNoSecret(fault) {
	const everything = inspect(fault, { depth: null, showHidden: true });
	expect(everything).not.toContain('marked-secret');
	expect(everything).not.toContain(AUTHORIZATION.slice('Basic '.length));
}

test('a request is signed, and its query is encoded', async () => {
	const server = await serve(replying(200, { id: 1 }));
	const client = await clientOf(server);

	expect(await client.request('GET', '/x', { query: { q: 'a&b=c#d' } })).toEqual({ id: 1 });
	expect(server.requests).toMatchObject([{ url: '/x?q=a%26b%3Dc%23d', authorization: AUTHORIZATION }]);
});

test.each([
	[400, 'rejected', false],
	[401, 'key', false],
	[403, 'scope', false],
	[404, 'notFound', false],
	[500, 'unavailable', true],
	[503, 'unavailable', false],
	[504, 'unavailable', true],
])('HTTP %i is "%s", and holds no secret that the reply echoes', async (status, code, uncertain) => {
	const fault = await faultFrom(await serve(replying(status, { message: `${SECRET} in ${AUTHORIZATION}` })));

	expect([fault.code, fault.details.status, isUncertain(fault)]).toEqual([code, status, uncertain]);
	expectNoSecret(fault);
});

test("an error quotes the system's words", async () => {
	const body = { errorMessages: ['Not so.'], errors: { team: 'It is required.' }, status: 'failure' };

	expect((await faultFrom(await serve(replying(400, body)))).message).toBe(
		'Tracker refused the request (HTTP 400): Not so. team: It is required',
	);
});

test('a redirect is not followed', async () => {
	const elsewhere = await serve(replying(200));

	const fault = await faultFrom(await serve(replying(307, {}, { location: elsewhere.url })));

	expect([fault.code, elsewhere.requests]).toEqual(['redirect', []]);
});

test.each([
	['a sign-in page', replying(200, '<html>Sign in</html>'), /other than JSON/],
	['a cut connection', (response) => response.destroy(), /cannot be reached.*socket hang up/],
])('%s is an outage, after which a write is in doubt', async (_name, answer, words) => {
	const fault = await faultFrom(await serve(answer));

	expect([fault.code, isUncertain(fault)]).toEqual(['unavailable', true]);
	expect(fault.withCure).toMatch(words);
	expectNoSecret(fault);
});

test('a reply that trickles for ever is given up before a lock ends', async () => {
	const soon = AbortSignal.timeout(200);
	const timeout = jest.spyOn(AbortSignal, 'timeout').mockReturnValue(soon);

	const fault = await faultFrom(await serve((response) => response.writeHead(200).write('{')));

	expect(fault.withCure).toMatch(/cannot be reached.*no answer came in time/);
	expect(timeout).toHaveBeenCalledWith(REQUEST_TIMEOUT_MS);
	expect(2 * REQUEST_TIMEOUT_MS).toBeLessThan(LOCK_MS);
});

describe('after a 429', () => {
	test('a short wait is sat out, and the request goes on', async () => {
		const limited = replying(429, {}, { 'retry-after': '1' });
		const server = await serve((response, count) => (count === 1 ? limited : replying(200, [1]))(response));

		expect(await (await clientOf(server)).request('POST', '/x', { body: { a: 1 } })).toEqual([1]);
		expect(server.requests[1].at - server.requests[0].at).toBeGreaterThanOrEqual(990);
	});

	// The server's clock is far from ours.
	const date = 'Mon, 15 Jun 2020 12:00:00 GMT';
	test.each([
		[{ 'retry-after': '30' }, 30],
		[{ date, 'retry-after': 'Mon, 15 Jun 2020 12:00:40 GMT' }, 40],
		[{ date, 'x-rate-limit-reset': String(Date.parse(date) / 1000 + 50) }, 50],
		[{}, 60],
		[{ 'retry-after': '9999999' }, 3600],
	])('a long one, as %j asks, is handed up', async (headers, seconds) => {
		const server = await serve(replying(429, {}, headers));

		const { code, details } = await faultFrom(server);

		expect([code, Math.ceil(details.retryAfterMs / 1000)]).toEqual(['rateLimited', seconds]);
		expect(server.requests).toHaveLength(1);
	});
});
