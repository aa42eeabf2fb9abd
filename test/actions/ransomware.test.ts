import { ThreatIntelApi } from '../../credentials/ThreatIntelApi.credentials';
import { RANSOMWARE_ROUTES } from '../../dev/sandbox';
import { useSandbox } from '../support/service';

const service = useSandbox();
const { flat: FLAT } = RANSOMWARE_ROUTES;
const GET_MANY = { resource: 'ransomware', operation: 'getAll', returnAll: true, output: 'finding' };
const FINDINGS = { resource: 'finding', operation: 'getAll', events: ['ransomware'], returnAll: true };
const DIAGNOSE = { resource: 'service', operation: 'diagnose' };

const run = async (parameters, ransomwareRoute = FLAT, credential = {}) =>
	await service.run(parameters, { credential: { ransomwareRoute, ...credential } });
const post = (fields = {}, group = 'example-locker') =>
	service.sandbox.records.add('ransomware', group, fields);

async function findingOf(record, credential = {}) {
	service.sandbox.records.addRaw('ransomware', 'any', [record]);
	const { output, error } = await run(GET_MANY, FLAT, credential);
	expect([error, output.length]).toEqual([undefined, 1]);
	return output[0];
}

describe.each(Object.entries(RANSOMWARE_ROUTES))('in the %s shape', (_, route) => {
	test('Finding > Get Many ranks victims, and both operations give them the same IDs', async () => {
		service.sandbox.settings.pageSize = 2;
		post({ severity: 'critical' });
		post({ victim: 'Example Corp Logistics' });
		post({ victim: 'Our Shop', website: 'shop.example.com', created_at: '2026-01-05T10:00:00Z' });
		const { output } = await run(FINDINGS, route);
		expect(output.map(({ priority }) => priority)).toEqual(['P1', 'P2', 'P4']);
		expect(output[0]).toMatchObject({
			kind: 'ransomware',
			title: 'Ransomware victim: Our Shop, named by example-locker',
			reason: 'a ransomware victim under a watched domain',
			observedAt: '2026-01-05T10:00:00.000Z',
			group: { by: 'victim', name: 'Our Shop' },
			details: {
				victim: 'Our Shop',
				site: 'shop.example.com',
				group: 'example-locker',
				link: expect.stringMatching(/^hxxp\[:\]\/\/testleaksite\[\.\]onion\/post\/\d+$/),
			},
		});
		const idsOf = (findings) => findings.map(({ id, priority }) => id + priority).sort();
		expect(idsOf((await run(GET_MANY, route)).output)).toEqual(idsOf(output));
	});

	test.each(['record', 'finding', 'group', 'ocsf'])(
		'no link to a leak site is live in a %s',
		async (output) => {
			post({
				description: 'See https://files.example.net/dump and mirrorsite.onion/x, password: Tern7-Wren8',
			});
			const text = JSON.stringify((await run({ ...GET_MANY, output }, route)).output);
			expect(text).toContain('testleaksite[.]onion');
			expect(text).not.toMatch(/\.onion|https:\/\/files|http:\/\/test|Tern7/);
		},
	);

	test('Diagnose tries the route, and names the fields that it read', async () => {
		post();
		const [{ verdict, routes }] = (await run(DIAGNOSE, route)).output;
		expect([verdict, routes.length]).toEqual(['ready', 21]);
		expect(routes.find((one) => one.route === `GET ${route}`)).toMatchObject({ ok: true, factsNotFound: [] });
	});
});

// Made up, with the field names that these services are seen to use.
test.each([
	[
		'ransomware.live 1',
		{
			post_title: 'Ours',
			group_name: 'akira',
			website: 'example.com',
			discovered: '2026-01-05 10:00:00.123456',
			post_url: 'http://a.onion/1',
		},
	],
	[
		'ransomware.live 2',
		{
			victim: 'Ours',
			group: 'akira',
			domain: 'www.example.com',
			attackdate: '2025-12-01',
			discovered: '2026-01-05T10:00:00+00:00',
			claim_url: 'http://a.onion/1',
			url: 'https://tracker.example/1',
		},
	],
	[
		'Ransomfeed',
		{
			victim: 'Ours',
			gang: 'akira',
			website: 'https://example.com/',
			date: '2026-01-05 10:00:00',
			link: 'a.onion/1',
		},
	],
	[
		'Nephthys',
		{
			victim: 'Ours',
			ransom_group: 'akira',
			victim_domain: 'example[.]com',
			createdAt: '2026-01-05T10:00:00Z',
			link: 'http://a.onion/1',
		},
	],
	[
		'a wrapped record',
		{
			attributes: {
				group: { name: 'akira' },
				country: { name: 'Germany' },
				name: 'Ours',
				domains: ['example.com'],
				published: '2026-01-05T10:00:00Z',
				url: 'http://a.onion/1',
			},
		},
	],
])('the names of %s are read', async (_, record) => {
	expect(await findingOf(record)).toMatchObject({
		priority: 'P1',
		observedAt: expect.stringMatching(/^2026-01-05T10:00:00/),
		details: {
			victim: 'Ours',
			site: 'example.com',
			group: 'akira',
			link: expect.stringContaining('a[.]onion/1'),
		},
	});
});

test.each([
	['P1', { post_title: 'WWW.Example.com' }],
	['P1', { post_title: 'Our Shop (example.org)' }],
	['P1', { victim: 'Holding', website: 'other.example, eu.example.com' }],
	['P1', { victim: 'Holding', domains: ['other.example', 'example.com'] }],
	['P1', { victim: 'Holding', url: 'https://example.com' }],
	['P1', { zzz: 'We have the files of example.com' }],
	['P2', { victim: 'EXAMPLE-CORP GmbH' }],
	['P2', { victim: 'Éxample Corp.' }],
	['P2', { victim: 'EC', website: 'examplecorp.net' }],
	['P4', { victim: 'Counterexample Corporation' }],
	['P4', { victim: 'Other', website: 'notexample.com' }],
	['P4', { victim: 'Other', website: 'example.com.other.example' }],
	['P4', { victim: 'Other', website: 'https://directory.example/example.com' }],
	['P4', { victim: 'Other', website: 'N/A', description: 'A supplier of example.com' }],
	['P4', { zzz: 'nothing that we know' }],
])('%s is the priority of %j', async (priority, record) => {
	expect((await findingOf(record)).priority).toBe(priority);
});

test('a link of real length is defanged and not masked, and what else a tracker adds is not taken for the victim', async () => {
	const onion = 'abcdefgh23456777'.repeat(4).slice(0, 56);
	const { details } = await findingOf({
		post_title: 'Our Shop',
		target: 'Retail',
		group_name: 'akira',
		website: '',
		post_url: `http://${onion}.onion/post/65f1c2a9b7e3`,
		screenshot: { url: 'https://images.example/1.png' },
		press: { title: 'A shop is attacked', link: 'https://news.example/1' },
	});
	expect(details).toEqual({
		victim: 'Our Shop',
		site: null,
		group: 'akira',
		link: `hxxp[:]//${onion}[.]onion/post/65f1c2a9b7e3`,
	});
});

test('Field Overrides name the other fields, as Diagnose suggests', async () => {
	const record = { a: 'Ours', b: 'example.com', c: 'akira', d: '2026-01-05' };
	const overrides = { ransomware: { victim: 'a', site: 'b', group: 'c', time: 'd' } };
	expect(await findingOf(record, { fieldOverrides: JSON.stringify(overrides) })).toMatchObject({
		details: { victim: 'Ours', site: 'example.com', group: 'akira' },
		observedAt: '2026-01-05T00:00:00.000Z',
	});
	expect((await run(DIAGNOSE)).output[0].problems).toMatchObject([
		{ fieldOverrides: '{"ransomware":{"victim":"FIELD"}}' },
	]);
});

test('a group is one victim and one ransomware group', async () => {
	post({ victim: 'Our Shop', website: 'example.com', created_at: '2026-01-05T10:00:00Z' }, 'LockBit 3');
	post({ victim: 'OUR SHOP.', website: undefined, created_at: '2026-01-12T10:00:00Z' }, 'lockbit3');
	post({ victim: 'Our Shop', website: 'example.com' }, 'akira');
	post({}, 'akira');
	const { output } = await run({ ...FINDINGS, output: 'group' });
	expect(output.map(({ priority, count }) => [priority, count])).toEqual([
		['P1', 1],
		['P1', 2],
		['P4', 1],
	]);
});

test.each([
	['domain={domain}', [{ domain: 'example.com' }, { domain: 'example.org' }]],
	['search={keyword}', [{ search: 'example corp' }, { search: 'Corp & Sons' }]],
	['group={group}', [{ group: 'example-locker' }]],
])('with %s the route is asked once for each entry, and a victim comes once', async (query, asked) => {
	service.sandbox.watchlists.watch('keyword', 'Corp & Sons');
	post({ victim: 'Example Corp & Sons', website: 'example.com, example.org' });
	post({}, 'akira');
	for (const parameters of [GET_MANY, FINDINGS]) {
		service.forgetRequests();
		expect((await run(parameters, `${FLAT}?${query}`)).output).toMatchObject([{ priority: 'P1' }]);
		const queries = service.sent().flatMap((request) => (request.path === FLAT ? request.query : []));
		expect(queries).toHaveLength(asked.length);
		expect(queries).toEqual(expect.arrayContaining(asked.map((one) => ({ ...one, page: '1' }))));
	}
});

test('Look Up finds a victim by its site and by its name', async () => {
	post({ victim: 'Our Shop', website: 'store.example.com' });
	post();
	for (const query of ['store.example.com', 'our shop'])
		expect((await run({ resource: 'finding', operation: 'lookUp', query })).output).toMatchObject([
			{ counts: { ransomware: { P1: 1 } }, total: 1 },
		]);
});

describe.each([
	['Ransomware > Get Many', GET_MANY],
	['Finding > Get Many', FINDINGS],
])('%s', (_, parameters) => {
	test.each([
		['', 'has no Ransomware Route'],
		['https://other.example/victims', 'on another host'],
		['/api/v1/wrong', 'no such route'],
	])('says what to do about the route %j', async (route, message) => {
		const { error } = await run(parameters, route);
		expect(error.message).toContain(message);
		expect(error.description).toMatch(/API reference|Base URL's host/);
	});

	test('ranks nobody while the watched domains cannot be read', async () => {
		post({ website: 'example.com' });
		service.sandbox.faults.inject({ type: 'status', status: 403, path: '/watchlists/domain' });
		expect((await run(parameters)).error.message).toContain('Looking up the watched domains');
	});
});

test.each([
	['https://other.example/victims', 'on another host'],
	['/api/v1/wrong', 'gives no list of victims'],
	['/health', 'gives no list of victims'],
])('Diagnose calls the route %s broken, and other operations go on', async (route, cause) => {
	expect((await run(DIAGNOSE, route)).output).toMatchObject([
		{ verdict: 'broken', problems: [{ cause: expect.stringContaining(cause) }] },
	]);
	expect((await run({ resource: 'finding', operation: 'getAll' }, route)).output.length).toBeGreaterThan(0);
});

test("the credential's test refuses a route on another host", async () => {
	const api = new ThreatIntelApi();
	const credential = { ...service.credential, ransomwareRoute: 'https://other.example/victims' };
	await expect(api.authenticate(credential, api.test.request)).rejects.toThrow('on another host');
});
