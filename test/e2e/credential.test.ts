import { ThreatIntelApi } from '../../credentials/ThreatIntelApi.credentials';
import { chain, freePort, outputOf, startN8n, type N8n } from '../../dev/n8n';
import { startSandbox, type Fault, type Sandbox } from '../../dev/sandbox';
import { CREDENTIAL_TYPE, credentialFor, START } from './support/nodes';
import { isN8n1 } from './support/version';

/** n8n 1 ignores a credential's own words for a status. */
const STATUS_MESSAGES = isN8n1
	? { 302: /status code 302/, 401: /check your credentials/, 404: /could not be found/ }
	: {
			302: /answered with a redirect.*final address/,
			401: /rejected the API key/,
			404: /no API at that Base URL/,
		};

let n8n: N8n;
let sandbox: Sandbox;
let otherOrigin: Sandbox;

beforeAll(async () => {
	n8n = await startN8n();
});
afterAll(() => n8n?.close());

beforeEach(async () => {
	[sandbox, otherOrigin] = await Promise.all([startSandbox(), startSandbox()]);
});
afterEach(() => Promise.all([sandbox.close(), otherOrigin.close()]));

const testWith = async (changes = {}) => n8n.credentials.test(await credentialFor(n8n, sandbox, changes));
const failure = (message: RegExp) => ({ status: 'Error', message: expect.stringMatching(message) });

describe("the credential's test", () => {
	test.each([
		['the right key', () => ({})],
		['a key pasted with its prefix', () => ({ apiKey: `Bearer ${sandbox.apiKey}` })],
		['a key pasted with a newline', () => ({ apiKey: ` ${sandbox.apiKey}\n` })],
		['a URL pasted with /api/v1/', () => ({ baseUrl: ` ${sandbox.url}/api/v1/` })],
		['valid field overrides', () => ({ fieldOverrides: '{ "credential": { "id": "leak_id" } }' })],
	])('passes with %s', async (_, changes) => {
		expect(await testWith(changes())).toMatchObject({ status: 'OK' });
		expect(sandbox.requests).toMatchObject([
			{ path: '/api/v1/watchlists', authorization: `Bearer ${sandbox.apiKey}`, status: 200 },
		]);
	});

	test.each([
		['a wrong key', { apiKey: 'wrong-key' }, STATUS_MESSAGES[401]],
		['a key with a space inside', { apiKey: 'two words' }, /API Key .*holds a space/],
		['a URL that is none', { baseUrl: 'not a URL' }, /Base URL is not a valid address/],
		['field overrides that are not JSON', { fieldOverrides: '{ "card": ' }, /Field Overrides .*JSON/],
		['a misspelt field override', { fieldOverrides: '{ "cards": {} }' }, /Field Overrides .*"cards"/],
		['a weak Fingerprint Secret', { fingerprintSecret: 'abc123' }, /too easy to guess.*openssl rand/],
	])('fails with %s, and says so', async (_, changes, message) => {
		expect(await testWith(changes)).toEqual(failure(message));
	});

	test('fails with a closed port, and says so', async () => {
		const baseUrl = `http://127.0.0.1:${await freePort()}`;
		expect(await testWith({ baseUrl })).toEqual(failure(/refused/i));
	});

	test('gives up on a silent service within 20 s, in words or with a code that the form explains', async () => {
		sandbox.faults.inject({ type: 'hang' });
		const { status, message } = await testWith();
		const [{ startedAt }] = sandbox.requests;
		expect([status, Date.now() - startedAt < 20_000]).toEqual(['Error', true]);
		expect(message).toMatch(isN8n1 ? /connection was aborted/ : /^ECONNABORTED$/);
		expect(JSON.stringify(new ThreatIntelApi().properties)).toContain('ECONNABORTED');
	});

	test('fails with an error in a 200', async () => {
		sandbox.faults.inject({ type: 'errorIn200' });
		expect(await testWith()).toEqual(failure(/answered with an error/));
	});

	test('fails with a web page that answers 200, and points at the Base URL', async () => {
		sandbox.faults.inject({ type: 'html' });
		expect(await testWith()).toEqual(failure(/Base URL isn't a web page/));
	});

	test('fails with a wrong path, and says so', async () => {
		expect(await testWith({ baseUrl: `${sandbox.url}/portal` })).toEqual(failure(STATUS_MESSAGES[404]));
	});

	test('fails with a redirect, and does not follow it', async () => {
		sandbox.faults.inject(redirectToOtherOrigin());
		expect(await testWith()).toEqual(failure(STATUS_MESSAGES[302]));
		expect(otherOrigin.requests).toEqual([]);
	});
});

function redirectToOtherOrigin(): Fault {
	return { type: 'redirect', location: `${otherOrigin.url}/health` };
}

describe("in n8n's HTTP Request node", () => {
	async function requestWatchlists() {
		const { id } = await n8n.workflows.create(
			chain('A request of my own', [
				START,
				{
					name: 'Request',
					type: 'n8n-nodes-base.httpRequest',
					typeVersion: 4.2,
					credential: await credentialFor(n8n, sandbox, { apiKey: `Bearer ${sandbox.apiKey}\n` }),
					parameters: {
						url: `${sandbox.url}/api/v1/watchlists`,
						authentication: 'predefinedCredentialType',
						nodeCredentialType: CREDENTIAL_TYPE,
					},
				},
			]),
		);
		return n8n.workflows.run(id);
	}

	test('the credential signs the request', async () => {
		expect(outputOf(await requestWatchlists(), 'Request')).toMatchObject([
			{ data: [{ name: 'Corporate' }, { name: 'Cards' }] },
		]);
	});

	test('the key does not follow a redirect to another origin', async () => {
		sandbox.faults.inject(redirectToOtherOrigin());
		await requestWatchlists();
		expect(sandbox.requests).toMatchObject([{ authorization: `Bearer ${sandbox.apiKey}`, status: 302 }]);
		expect(otherOrigin.requests).toMatchObject([{ path: '/health', authorization: undefined }]);
	});
});
