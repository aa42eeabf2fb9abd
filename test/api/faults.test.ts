import { execFileSync } from 'node:child_process';
import { createServer } from 'node:https';
import { SsrfBlockedHostnameError, SsrfBlockedIpError } from '@n8n/backend-network';
import { NodeApiError } from 'n8n-workflow';
import { ThreatIntelApi } from '../../credentials/ThreatIntelApi.credentials';
import { listenOnLoopback } from '../../dev/loopback';
import { faultOfReply } from '../../nodes/ThreatIntel/api/errors';
import { connectionFault } from '../../nodes/ThreatIntel/api/network';
import { createTransport } from '../../nodes/ThreatIntel/n8n/transport';
import { useSandbox } from '../support/service';

const service = useSandbox();
const { run, sent } = service;
const stats = { resource: 'dataLeak', operation: 'getStats', domain: 'example.com' };
const list = { ...stats, operation: 'getCredentials' };
const answer = (body, status = 200) => service.sandbox.faults.inject({ type: 'status', status, body });

describe('an error in a 200', () => {
	test.each([
		[{ status: 'error', message: 'Index offline', data: [] }],
		[{ status: 'FAILED', message: 'Index offline', data: [] }],
		[{ status: 503, message: 'Index offline', data: [] }],
		[{ ok: false, message: 'Index offline', data: [] }],
		[{ errors: [{ message: 'Index offline' }], data: [{ id: 1 }] }],
		[{ errors: ['Index offline'], data: [] }],
		[{ statusCode: 500, message: 'Index offline', data: [] }],
		[{ code: '503', message: 'Index offline', data: [] }],
		[{ status: false, message: 'Index offline', data: [] }],
		[{ status: 'unauthorized', message: 'Index offline', data: [] }],
		[{ success: 'false', message: 'Index offline', data: [] }],
		[{ errorMessage: 'Index offline', data: [] }],
		[{ meta: { errors: [{ message: 'Index offline' }] }, data: [] }],
		[{ error: { message: 'Index offline' }, data: [] }],
		[{ data: { status: 'error', message: 'Index offline', credentials: [] } }],
	])('%j is neither a list nor a resource, and is quoted', async (body) => {
		answer(body);
		expect((await run(list)).error.description).toContain('Index offline');
		expect((await run(stats)).error.message).toContain('Index offline');
	});

	test.each([
		[{ status: 'success' }],
		[{ status: 200, errors: [], error: null }],
		[{ errors: {}, error: '' }],
		[{ code: 0, statusCode: 200, errorMessage: null, meta: { errors: [] } }],
	])('%j is none', async (fields) => {
		answer({ ...fields, data: [{ id: 1, status: 'failed' }], paging: { hasMore: false } });
		expect((await run(list)).output).toEqual([{ id: 1, status: 'failed' }]);
	});

	test("an entry's own status is none", async () => {
		answer({ id: 7, bin: '411111', status: 'failed' });
		expect((await run({ resource: 'bin', operation: 'create', bin: '411111' })).output).toMatchObject([
			{ id: 7 },
		]);
	});

	test('does not repeat the key', async () => {
		answer({ data: { errors: [{ message: `Bad ${service.sandbox.apiKey}` }] } });
		expect((await run(list)).error.description).toContain('Bad (API key)');
	});
});

test.each([
	['Cannot index {"email":"ann@example.com","clear":"Marked-1"}', 'Cannot index '],
	['Bad row 7: password=Marked-1', 'Bad row 7: password='],
	['Bad row 7: Cookie: sid=Marked-1', 'Bad row 7: Cookie: '],
	['Duplicate of ann@example.com:Marked-1', 'Duplicate of ann@example[.]com:'],
])('the service’s words %j are quoted only up to the record', (message, quoted) => {
	const { cure } = faultOfReply({ status: 500, body: { message } });
	expect(cure).toContain(quoted);
	expect(cure).not.toContain('Marked');
});

test('a list that counts records and sends none is not an empty list', async () => {
	answer({ data: [], paging: { totalRecords: 7 } });
	expect((await run(list)).error.message).toContain('counts 7 records but sends none');
});

test.each([
	[403, { status: 'error', error: 'Forbidden' }, 'scope'],
	[403, { status: 'Forbidden' }, 'scope'],
	[403, { status: '403', reason: 'not allowed' }, 'scope'],
	[403, { status: 'rejected', reason: 'outside_watchlist' }, 'scope'],
	[403, { error: 'billing.example.com is not yours' }, 'scope'],
	[403, { error: 'ann@billing.example is not yours' }, 'scope'],
	[403, { error: 'This payment card BIN is not yours' }, 'scope'],
	[403, { status: 'error', reason: 'subscription_inactive' }, 'billing'],
	[403, { status: 'canceled', reason: 'plan' }, 'billing'],
	[403, { error: 'Billing access denied.' }, 'billing'],
	[402, {}, 'billing'],
	[407, {}, 'blocked'],
])('HTTP %i with %j is a fault of %s', (status, body, code) => {
	expect(faultOfReply({ status, body }).code).toBe(code);
});

test.each([
	['Your plan does not include this route', false],
	['Insufficient permissions', false],
	['plan.example.com is not yours', true],
	['Upgrade your watchlist', true],
	['Forbidden', true],
])('a 403 that says "%s" is put down to the watchlists: %s', (error, isOutside) => {
	expect(faultOfReply({ status: 403, body: { error } }).message.includes('watchlists')).toBe(isOutside);
});

describe('what blocks every request lasts, and has its own cure', () => {
	test("a proxy's 407", async () => {
		answer('Proxy Authentication Required', 407);
		expect([(await run(stats)).error.description, sent().length]).toEqual([
			expect.stringContaining('HTTPS_PROXY'),
			1,
		]);
	});

	test('a certificate that nobody vouches for', async () => {
		const command =
			'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test -keyout - -out -';
		const pem = execFileSync('openssl', command.split(' '), { stdio: 'pipe' });
		let connections = 0;
		const server = createServer({ key: pem, cert: pem }).on('connection', () => connections++);
		const baseUrl = `https://127.0.0.1:${await listenOnLoopback(server)}`;
		const { error } = await run(stats, { credential: { baseUrl } });
		server.close();
		expect([error.description, error.failure, connections]).toEqual([
			expect.stringContaining('NODE_EXTRA_CA_CERTS'),
			undefined,
			1,
		]);
	});

	test.each([
		['UNABLE_TO_VERIFY_LEAF_SIGNATURE', 'NODE_EXTRA_CA_CERTS'],
		['UNABLE_TO_GET_ISSUER_CERT_LOCALLY', 'NODE_EXTRA_CA_CERTS'],
		['CERT_HAS_EXPIRED', 'clock'],
		['ERR_TLS_CERT_ALTNAME_INVALID', 'host name'],
	])('%s', (code, cure) => {
		expect(connectionFault(code)).toMatchObject({ isTransient: false, cure: expect.stringContaining(cure) });
	});

	test.each([
		['an address', new SsrfBlockedIpError('192.0.2.1')],
		['a host name', new SsrfBlockedHostnameError('api.example.com')],
	])("n8n's SSRF block of %s, as its helper throws it", async (_, block) => {
		const thrown = new NodeApiError({ name: 'Node' }, block);
		const helpers = { httpRequestWithAuthentication: () => Promise.reject(thrown) };
		const sending = createTransport({ helpers }, service.credential)({ method: 'GET', path: '/' }, undefined);
		await expect(sending).rejects.toMatchObject({
			isTransient: false,
			cure: expect.stringContaining('N8N_SSRF_ALLOWED_HOSTNAMES'),
		});
	});
});

describe('a weak Fingerprint Secret', () => {
	const testWith = (fingerprintSecret) => {
		const type = new ThreatIntelApi();
		return type.authenticate({ ...service.credential, fingerprintSecret }, type.test.request);
	};

	test.each(['abc', 'fifteen-letters', `abc${' '.repeat(20)}`, 'passwordpassword', 'aaaaaaaaaabbbbbbbbbb'])(
		"%j fails the credential's test",
		async (secret) =>
			await expect(testWith(secret)).rejects.toThrow(/too easy to guess.*openssl rand -hex 32/),
	);

	test.each(['', '9f2c41d07be3a865', 'correct horse battery staple'])('%j is none', async (secret) => {
		expect(await testWith(secret)).toMatchObject({ timeout: 15_000 });
	});

	test('is an error, before any request', async () => {
		const credential = { fingerprintSecret: 'abc' };
		const trigger = service.publish({});
		Object.assign(trigger.credential, credential);
		await expect(trigger.poll()).rejects.toThrow('too easy to guess');
		expect([(await run(list, { credential })).error.message, sent()]).toEqual([
			expect.stringContaining('too easy to guess'),
			[],
		]);
	});
});
