import { CREDENTIAL_SHAPES } from '../../dev/sandbox/shapes';
import { inVirtualTime } from '../../dev/virtual';
import { useSandbox } from '../support/service';

const service = useSandbox({ pageSize: 5 });
const diagnose = async (parameters = {}) =>
	(await service.run({ resource: 'service', operation: 'diagnose', ...parameters })).output[0];
const routeOf = ({ routes }, end) => routes.find(({ route }) => route.endsWith(end));
const results = ({ checks }) => checks.map(({ result }) => result);

test('it only reads, and describes all 20 read routes', async () => {
	const report = await diagnose();
	expect(new Set(service.sent().map(({ method, path }) => `${method} ${path}`))).toEqual(
		new Set(report.routes.map(({ route }) => route)),
	);
	expect(report.routes.map(({ status }) => status)).toEqual(Array(20).fill(200));
	expect(routeOf(report, '/credentials')).toMatchObject({
		envelope: 'data',
		paging: 'hasMore, nextPage, pageSize',
		pageSize: 5,
		order: 'newest first',
		fields: ['id', 'email', 'password', 'url', 'source', 'victim_type', 'severity', 'created_at'],
		maskedFields: ['password'],
		idField: 'id',
		timeField: 'created_at',
		severityField: 'severity',
	});
	expect(routeOf(report, '/vulnerabilities')).toMatchObject({
		envelope: 'vulnerabilities',
		total: 8,
		order: 'falling IDs',
		timeField: null,
	});
	expect(routeOf(report, '/watchlists/bin')).toMatchObject({ envelope: 'bare array', paging: 'none' });
	expect(results(report)).toEqual(['passed', 'passed']);
});

test('it holds no leaked or watched value, even one used as a key or echoed in an error', async () => {
	service.sandbox.records.add('credential', 'example.com', {
		byUser: { 'victim@example.com': 1 },
		passwords: { Marked: 2 },
		password: 'MarkedToo',
		reuse: { MarkedToo: 2 },
	});
	service.sandbox.faults.inject({
		type: 'status',
		status: 403,
		path: '/email',
		body: { error: 'test.chief@example.net is outside' },
	});
	const report = await diagnose();
	expect(JSON.stringify(report)).not.toMatch(/example|@|411111|Marked|user-\d|Stealer/i);
	expect(routeOf(report, '/email')).toMatchObject({ ok: false, status: 403, problem: 'scope' });
});

test.each([
	[
		'paging hides credentials',
		() =>
			service.sandbox.faults.inject({
				type: 'status',
				status: 200,
				path: '/credentials',
				page: 2,
				body: { data: [] },
			}),
		['failed', 'passed'],
	],
	[
		'nothing tells two of them apart',
		() => service.sandbox.records.addRaw('credential', 'example.com', [{ id: 1 }, { id: 1 }]),
		['failed', 'passed'],
	],
	[
		'exposure is another domain’s',
		() => service.sandbox.records.add('port', 'example.com', { host: 'a.other.example' }),
		['passed', 'failed'],
	],
	[
		'exposure carries another ID',
		() => service.sandbox.records.add('host', 'example.com', { domainid: 7 }),
		['passed', 'failed'],
	],
	[
		'the key is wrong',
		() => (service.sandbox.settings.acceptedKey = 'other'),
		['not checked', 'not checked'],
	],
])('its checks notice when %s', async (_, arrange, expected) => {
	arrange();
	expect(results(await diagnose())).toEqual(expected);
});

test('it asks about a given domain, and shows the fields of a reply that it cannot read', async () => {
	service.sandbox.faults.inject({ type: 'status', status: 200, path: '/documents', body: { hits: [] } });
	const report = await diagnose({ domain: 'Example.org' });
	expect(service.sent().find(({ path }) => path.endsWith('/documents')).query.domain).toBe('example.org');
	expect(routeOf(report, '/documents')).toMatchObject({
		ok: false,
		envelope: 'not recognised',
		topLevelFields: ['hits'],
	});
});

describe('the verdict', () => {
	const judge = async (parameters = {}, credential = {}) =>
		(await service.run({ resource: 'service', operation: 'diagnose', ...parameters }, { credential }))
			.output[0];
	const problem = (cause, cure, more = {}) => ({
		cause: expect.stringMatching(cause),
		cure: expect.stringMatching(cure),
		...more,
	});
	const inject = (fault) => service.sandbox.faults.inject(fault);
	function serveCredentials(recordOf) {
		const { records } = service.sandbox;
		records.remove(records.list('credential', 'example.com'));
		records.addRaw(
			'credential',
			'example.com',
			[1, 2, 3].map((id) => ({ id, ...recordOf(id) })),
		);
	}

	test('is ready for a sound set-up, and opens the report', async () => {
		const report = await judge();
		expect(Object.entries(report).slice(0, 2)).toEqual([
			['verdict', 'ready'],
			['problems', []],
		]);
		expect(routeOf(report, '/credentials')).toMatchObject({
			facts: { account: 'email', password: 'password', site: 'url', source: 'source', time: 'created_at' },
			factsNotFound: expect.arrayContaining(['device', 'malware']),
			unknownFields: [],
		});
	});

	test('for a revoked key', async () => {
		service.sandbox.settings.acceptedKey = 'other';
		expect(await judge()).toMatchObject({
			verdict: 'broken',
			problems: [problem(/rejected the API key/, /Paste a current key/)],
		});
	});

	test.each([
		['/paymentcards/bins', { type: 'status', status: 500 }, 'broken', /unavailable \(HTTP 500\)/],
		['/hosts', { type: 'errorIn200' }, 'broken', /not a recognisable list/],
		['/credentials', { type: 'status', status: 400, page: 2 }, 'broken', /rejected the request/],
		['/keyword', { type: 'status', status: 404 }, 'attention', /no such route/],
	])('for a failing route: %s with %j', async (path, fault, verdict, cause) => {
		inject({ ...fault, path });
		expect(await judge()).toMatchObject({
			verdict,
			problems: [problem(cause, /provider/, { routes: [expect.stringContaining(path)] })],
		});
	});

	test('for a mistyped domain, in the node or on the watchlist', async () => {
		expect(await judge({ domain: 'exmaple.com' })).toMatchObject({
			verdict: 'broken',
			problems: [problem(/domain is on none of your watchlists/, /spelling/)],
		});
		service.sandbox.watchlists.watch('domain', 'exmaple.com');
		expect(await judge({ domain: 'exmaple.com' })).toMatchObject({
			verdict: 'attention',
			problems: [problem(/knows nothing of the domain/, /spelling/)],
		});
	});

	test.each([
		['/documents', { error: 'Your plan does not include this route' }],
		['/paymentcards/bins', undefined],
		['/email', { error: 'Forbidden' }],
		['/ports', { message: 'Insufficient permissions' }],
		['/keyword', undefined],
	])('for a 403 of %s about what is watched, which blames no watchlist', async (path, body) => {
		inject({ type: 'status', status: 403, path, body });
		const { problems } = await judge();
		expect(problems).toMatchObject([problem(/denied access to this route/, /your plan/)]);
		expect(`${problems[0].cause} ${problems[0].cure}`).not.toMatch(/watchlist/);
	});

	test('says what it rests on', async () => {
		expect((await judge()).tried).toContain(
			'only the first watched domain of 2, only the first watched BIN of 2',
		);
		expect((await judge({ domain: 'example.org' })).tried).toContain('the domain that you gave');
	});

	test('for ignored paging, whether or not the service says that there is more', async () => {
		service.sandbox.settings.ignorePage = true;
		expect(await judge()).toMatchObject({
			verdict: 'broken',
			problems: [problem(/keeps sending the first/, /page's size/)],
		});
		service.sandbox.settings.paging = 'none';
		expect(await judge()).toMatchObject({
			verdict: 'attention',
			problems: [problem(/12 credentials.*gives 5/, /page's size/)],
		});
	});

	test.each([
		['a strong password', (id) => `Tr0ub4dor&${id}x`],
		['a plain word', () => 'sunshine'],
	])(
		'for %s in an unknown field, with overrides that cure it and keep the old ones',
		async (_, passwordOf) => {
			serveCredentials((id) => ({ email: `user${id}@example.com`, zqx: passwordOf(id) }));
			const report = await judge({}, { fieldOverrides: '{"card": {"id": "cardid"}}' });
			expect(report).toMatchObject({
				verdict: 'attention',
				problems: [problem(/"zqx" may hold a secret/, /Field Overrides/)],
			});
			expect(JSON.stringify(report)).not.toContain(passwordOf(1));
			const { fields, maskedFields, unknownFields } = routeOf(report, '/credentials');
			expect([fields.includes('zqx'), maskedFields, unknownFields]).toEqual([true, ['zqx'], ['zqx']]);

			const [{ fieldOverrides }] = report.problems;
			expect(JSON.parse(fieldOverrides).card).toEqual({ id: ['cardid'] });
			const cured = await judge({}, { fieldOverrides });
			expect([cured.verdict, routeOf(cured, '/credentials').maskedFields]).toEqual(['ready', ['zqx']]);
		},
	);

	test('for records in which no account is found', async () => {
		serveCredentials((id) => ({ zqx: ['ann', 'bo', 'cy'][id - 1], password: `Secret-${id}` }));
		const { verdict, problems } = await judge();
		expect([verdict, problems]).toMatchObject([
			'attention',
			[problem(/No account is found/, /in place of FIELD/)],
		]);
		const fieldOverrides = problems[0].fieldOverrides.replace('FIELD', 'zqx');
		expect((await judge({}, { fieldOverrides })).verdict).toBe('ready');
	});

	test('for empty watchlists', async () => {
		for (const { id } of service.sandbox.watchlists.groups) service.sandbox.watchlists.removeGroup(id);
		expect(await judge()).toMatchObject({
			verdict: 'attention',
			problems: [problem(/hold nothing/, /Add a domain/)],
		});
	});

	test('repeats nothing that the service said', async () => {
		inject({ type: 'status', status: 200, path: '/user', body: { status: 'error', message: 'Marked' } });
		inject({ type: 'status', status: 403, path: '/ports', body: { status: 'unpaid', reason: 'Marked' } });
		inject({ type: 'status', status: 401, path: '/hosts', body: { error: 'Marked' } });
		const report = await judge();
		expect([report.problems.length, JSON.stringify(report).includes('Marked')]).toEqual([3, false]);
	});
});

test('a silent service is judged within minutes', async () => {
	await inVirtualTime({}, async (world) => {
		world.sandbox.faults.inject({ type: 'hang' });
		const start = Date.now();
		const [{ verdict, problems }] = await world.run({ resource: 'service', operation: 'diagnose' });
		expect([verdict, JSON.stringify(problems)]).toEqual([
			'broken',
			expect.stringContaining('no answer in 60 s'),
		]);
		expect(Date.now() - start).toBeLessThan(180_000);
	});
});

test.each(CREDENTIAL_SHAPES)(
	'credentials in the %s shape are read unaided, and reported by name alone',
	async (shape) => {
		await inVirtualTime({ credentialShape: shape }, async (world) => {
			const [report] = await world.run({ resource: 'service', operation: 'diagnose' });
			expect([report.verdict, report.problems]).toEqual(['ready', []]);
			expect(routeOf(report, '/credentials').facts).toMatchObject({
				account: expect.any(String),
				site: expect.any(String),
			});
			expect(JSON.stringify(report)).not.toMatch(/example|@/);
		});
	},
);
