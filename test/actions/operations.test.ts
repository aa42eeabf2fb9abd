import { RESOURCES } from '../../nodes/ThreatIntel/actions/resources';
import { runPicker } from '../support/n8n';
import { locator, useSandbox } from '../support/service';

const service = useSandbox();
const { run, sent } = service;
const WATCHLISTS = '/api/v1/watchlists';
const get = (path, query = {}) => ({ method: 'GET', path, query, body: undefined });
const write = (method, path, body) => ({ method, path, query: {}, body });

test('the node has the resources and operations that saved workflows name', () => {
	const entry = ['create', 'delete', 'getAll', 'update'];
	const synced = ['create', 'delete', 'getAll', 'sync', 'update'];
	const operations = Object.entries(RESOURCES).map(([name, resource]) => [
		name,
		Object.keys(resource.operations),
	]);
	expect(Object.fromEntries(operations)).toEqual({
		ransomware: ['getAll'],
		watchlist: ['create', 'delete', 'getAll', 'getStats', 'update'],
		domain: synced,
		bin: synced,
		asset: synced,
		keyword: synced,
		ransomGroup: entry,
		executive: synced,
		dataLeak: ['getCards', 'getCredentials', 'getCredentialsByEmail', 'getDocuments', 'getStats', 'getUser'],
		exposure: ['getCves', 'getHosts', 'getPorts', 'getSubdomains', 'getVulnerabilities'],
		finding: ['getAll', 'lookUp'],
		report: ['cardHotlist', 'posture'],
		service: ['diagnose', 'getHealth'],
	});
});

describe('watchlist', () => {
	test.each([
		[
			'create',
			{ name: ' Cloud ' },
			write('POST', `${WATCHLISTS}/create`, { name: 'Cloud' }),
			[{ id: 'wl-3', name: 'Cloud' }],
		],
		['getAll', {}, get(WATCHLISTS, { page: '1' }), [{ name: 'Corporate' }, { name: 'Cards' }]],
		[
			'update',
			{ watchlistId: locator('id', 'wl-2'), name: 'Issuing' },
			write('PUT', `${WATCHLISTS}/wl-2`, { name: 'Issuing' }),
			[{ id: 'wl-2', name: 'Issuing' }],
		],
		[
			'delete',
			{ ids: 'wl-1, wl-2' },
			write('POST', `${WATCHLISTS}/delete`, { ids: ['wl-1', 'wl-2'] }),
			[{ deleted: true, count: 2 }],
		],
		['getStats', {}, get(`${WATCHLISTS}/stats`), [{ domains: 2, bins: 2 }]],
		[
			'getStats',
			{ watchlistId: locator('list', 'wl-2') },
			get(`${WATCHLISTS}/stats`, { watchlistid: 'wl-2' }),
			[{ domains: 0, bins: 2 }],
		],
	])('%s', async (operation, parameters, request, items) => {
		const { output } = await run({ resource: 'watchlist', operation, ...parameters });
		expect(sent()).toEqual([request]);
		expect(output).toMatchObject(items);
		expect(service.sandbox.requests[0].authorization).toBe(`Bearer ${service.sandbox.apiKey}`);
	});

	test('a name is looked up once for all items, in any case', async () => {
		const parameters = {
			resource: 'watchlist',
			operation: 'getStats',
			watchlistId: locator('name', 'cards'),
		};
		const { output } = await run(parameters, { items: [{}, {}] });
		expect(output).toMatchObject([
			{ bins: 2, domains: 0 },
			{ bins: 2, domains: 0 },
		]);
		expect(sent().filter(({ path }) => path === WATCHLISTS)).toHaveLength(1);
	});

	test.each([
		['Nowhere', "'Watchlist' names no watchlist [item 0]"],
		['Cards', "'Watchlist' names more than one watchlist [item 0]"],
	])('the name %s is refused', async (name, message) => {
		service.sandbox.watchlists.addGroup('Cards');
		const { error } = await run({
			resource: 'watchlist',
			operation: 'update',
			watchlistId: locator('name', name),
			name: 'X',
		});
		expect(error.message).toBe(message);
		expect(sent().map(({ method }) => method)).toEqual(['GET']);
	});

	test('an expression that gives no watchlist is not taken for "all"', async () => {
		const { error } = await run({
			resource: 'domain',
			operation: 'getAll',
			watchlistId: locator('id', '={{ $json.missing }}'),
		});
		expect(error.message).toBe("'Watchlist' is empty [item 0]");
	});

	test('no ID reaches another route', async () => {
		const update = async (id) =>
			await run({ resource: 'watchlist', operation: 'update', watchlistId: locator('id', id), name: 'X' });
		expect((await update('..')).error.message).toContain('not a valid ID');
		await update('../watchlists/domain/101?x=1#');
		expect(sent().filter(({ path }) => path !== WATCHLISTS)).toEqual([
			write('PUT', `${WATCHLISTS}/..%2Fwatchlists%2Fdomain%2F101%3Fx%3D1%23`, { name: 'X' }),
		]);
	});
});

describe.each([
	[
		'domain',
		'domain',
		{ domain: 'HTTPS://New.Example/x' },
		{ domain: 'new.example' },
		{ domain: 'other.example' },
	],
	['keyword', 'keyword', { keyword: 'project x' }, { keyword: 'project x' }, { keyword: 'project y' }],
	['bin', 'bin', { bin: '4000 00' }, { bin: '400000' }, { bin: '42424242' }],
	['ransomGroup', 'ransom', { group: 'locker' }, { group: 'locker' }, { group: 'other' }],
	[
		'executive',
		'executive',
		{ fullName: 'Test Head', additionalFields: { email: 'Head@Example.com', username: 'head' } },
		{ fullName: 'Test Head', email: 'head@example.com', username: 'head' },
		{ email: 'new@example.com' },
	],
	[
		'asset',
		'assets',
		{ vendor: 'Example', product: 'Proxy', additionalFields: { version: '1.10' } },
		{ vendor: 'Example', product: 'Proxy', version: '1.10' },
		{ version: '2' },
	],
])('%s', (resource, segment, typed, body, changes) => {
	const path = `${WATCHLISTS}/${segment}`;
	const entries = () => service.sandbox.watchlists.entries(resource);
	const firstId = () => entries()[0].id ?? entries()[0].assetid;

	test('create', async () => {
		const { output } = await run({
			resource,
			operation: 'create',
			watchlistId: locator('list', 'wl-2'),
			...typed,
		});
		expect(sent()).toEqual([write('POST', path, { ...body, watchlistid: 'wl-2' })]);
		expect(output).toMatchObject([entries().at(-1)]);
	});

	test('getAll', async () => {
		const watchlistid = entries()[0].watchlistid;
		const { output } = await run({ resource, operation: 'getAll', watchlistId: locator('id', watchlistid) });
		expect(sent()).toMatchObject([get(path, { watchlistid })]);
		expect(output).toMatchObject(entries());
	});

	test('update', async () => {
		const updateFields = { ...changes, watchlistId: locator('id', 'wl-2') };
		const { output } = await run({
			resource,
			operation: 'update',
			entryId: locator('id', String(firstId())),
			updateFields,
		});
		expect(sent()).toEqual([write('PUT', `${path}/${firstId()}`, { ...changes, watchlistid: 'wl-2' })]);
		expect(output).toMatchObject([changes]);
	});

	test('update without a change is refused', async () => {
		const { error } = await run({ resource, operation: 'update', entryId: locator('id', '1') });
		expect([error.message, sent()]).toEqual(["'Update Fields' holds no change [item 0]", []]);
	});

	test('delete', async () => {
		const id = firstId();
		const { output } = await run({ resource, operation: 'delete', ids: `${id};${id}\n` });
		expect(sent()).toEqual([write('POST', `${path}/delete`, { ids: [id] })]);
		expect(output).toEqual([{ deleted: true, requested: 1, count: 1 }]);
	});

	test('picker', async () => {
		const results = await runPicker(service.credential, 'searchEntries', undefined, {
			resource,
			operation: 'update',
		});
		expect(results).toHaveLength(entries().length);
		expect(results.map(({ value }) => value)).toContain(String(firstId()));
	});
});

describe('records', () => {
	const domainId = { domainId: locator('id', '101') };
	const inDomain = { domainId: '101' };
	test.each([
		[
			'dataLeak',
			'getCredentials',
			{ domain: 'example.com' },
			'dataleaks/credentials',
			{ domain: 'example.com' },
			'credential',
			'example.com',
		],
		[
			'dataLeak',
			'getCredentialsByEmail',
			{ email: 'test.chief@example.net' },
			'dataleaks/credentials/email',
			{ email: 'test.chief@example.net' },
			'credential',
			'example.net',
		],
		[
			'dataLeak',
			'getDocuments',
			{ domain: 'example.com' },
			'dataleaks/documents',
			{ domain: 'example.com' },
			'document',
			'example.com',
		],
		[
			'dataLeak',
			'getCards',
			{ bin: '411111' },
			'dataleaks/paymentcards/bins',
			{ bin: '411111' },
			'card',
			'411111',
		],
		['exposure', 'getCves', domainId, 'exposure/cves', inDomain, 'cve', 'example.com'],
		['exposure', 'getHosts', domainId, 'exposure/hosts', inDomain, 'host', 'example.com'],
		['exposure', 'getPorts', domainId, 'exposure/ports', inDomain, 'port', 'example.com'],
		['exposure', 'getSubdomains', domainId, 'exposure/subdomains', inDomain, 'subdomain', 'example.com'],
		[
			'exposure',
			'getVulnerabilities',
			domainId,
			'exposure/vulnerabilities',
			inDomain,
			'vulnerability',
			'example.com',
		],
	])('%s %s', async (resource, operation, parameters, path, query, kind, target) => {
		const { output } = await run({ resource, operation, ...parameters });
		expect(sent()).toEqual([get(`/api/v1/${path}`, { ...query, page: '1' })]);
		const masked = service.sandbox.records.list(kind, target).map(({ password, cardnumber, ...rest }) => ({
			...rest,
			...(password && { password: '********' }),
			...(cardnumber && { cardnumber: `411111******${cardnumber.slice(-4)}` }),
		}));
		expect(output).toEqual(masked.toReversed());
		expect(output.length).toBeGreaterThan(1);
	});

	test('CVEs need no domain', async () => {
		const { output } = await run({ resource: 'exposure', operation: 'getCves' });
		expect([sent(), output.length]).toEqual([[get('/api/v1/exposure/cves', { page: '1' })], 8]);
	});

	test('a domain is found by name, and names the findings’ target', async () => {
		const { output } = await run({
			resource: 'exposure',
			operation: 'getPorts',
			domainId: locator('name', 'Example[.]com.'),
			output: 'finding',
		});
		expect(sent()[1].query.domainId).toBe('101');
		expect(output[0]).toMatchObject({ kind: 'port', target: 'example.com' });
	});

	test('getStats gives the victim counts as numbers', async () => {
		const { output } = await run({ resource: 'dataLeak', operation: 'getStats', domain: 'example.com' });
		expect(sent()).toEqual([get('/api/v1/dataleaks/stats', { domain: 'example.com' })]);
		const { countexecutive, countemployee, countcustomer } = output[0].victimTypes;
		expect(countexecutive + countemployee + countcustomer).toBe(12);
	});

	test('getUser is masked at every depth', async () => {
		const [card] = service.sandbox.records.list('card', '411111');
		const { output } = await run({ resource: 'dataLeak', operation: 'getUser', userId: card.userid });
		expect(sent()).toEqual([get('/api/v1/dataleaks/user', { id: card.userid })]);
		expect(output).toMatchObject([{ cards: [{ cardnumber: `411111******${card.cardnumber.slice(-4)}` }] }]);
	});
});

test('getHealth sends no key', async () => {
	const { output } = await run({ resource: 'service', operation: 'getHealth' });
	expect([sent(), output]).toEqual([[get('/health')], [{ status: 'ok' }]]);
	expect(service.sandbox.requests[0].authorization).toBeUndefined();
});

test('pickers search across all pages', async () => {
	service.sandbox.settings.pageSize = 1;
	expect(await runPicker(service.credential, 'searchWatchlists', ' CARD')).toEqual([
		{ name: 'Cards', value: 'wl-2' },
	]);
	expect(await runPicker(service.credential, 'searchDomains', '.org')).toEqual([
		{ name: 'example.org', value: '102' },
	]);
	await expect(runPicker({ ...service.credential, apiKey: 'wrong' }, 'searchDomains')).rejects.toThrow(
		'rejected the API key',
	);
});

test('additional fields reach the service, and never displace the node’s own', async () => {
	const options = { queryParameters: '{"notify": "no"}', bodyFields: '={{ { tier: 1, keyword: "other" } }}' };
	await run({ resource: 'keyword', operation: 'create', keyword: 'mine', options });
	expect(sent()).toMatchObject([{ query: { notify: 'no' }, body: { tier: 1, keyword: 'mine' } }]);
});

describe('a batch delete', () => {
	const deletion = { resource: 'domain', operation: 'delete', ids: '={{ [101, "999", 101] }}' };

	test('says so when fewer were deleted', async () => {
		const { output } = await run(deletion);
		expect(output).toEqual([
			{ deleted: false, requested: 2, count: 1, warning: expect.stringContaining('1 of 2') },
		]);
	});

	test.each([
		[
			{ success: false, count: 0, error: 'Entries are locked' },
			'did not carry out the request: Entries are locked',
		],
		[{ data: { success: false, count: 0 } }, 'did not carry out the request'],
		[{ success: false, error: 'Locked', data: { count: 2 } }, 'Locked'],
		[{ success: true }, 'did not say how many'],
	])('that answers %j is an error', async (body, message) => {
		service.sandbox.faults.inject({ type: 'status', status: 200, body });
		expect((await run(deletion)).error.message).toContain(message);
	});

	test('may answer in the guide’s envelope', async () => {
		service.sandbox.faults.inject({ type: 'status', status: 200, body: { data: { count: 2 } } });
		expect((await run(deletion)).output).toEqual([{ deleted: true, requested: 2, count: 2 }]);
	});
});
