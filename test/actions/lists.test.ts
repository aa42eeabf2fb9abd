import { locator, mostAtOnce, useSandbox } from '../support/service';

const service = useSandbox({ empty: true, pageSize: 10, order: 'oldestFirst' });
const { run, sent, pagesRead } = service;
const vulnerabilities = {
	resource: 'exposure',
	operation: 'getVulnerabilities',
	domainId: locator('id', '101'),
	returnAll: true,
};
const credentials = {
	resource: 'dataLeak',
	operation: 'getCredentials',
	domain: 'example.com',
	returnAll: true,
};
const idsOf = (records) => records.map(({ id }) => id);
const add = (kind, count, overrides = {}) =>
	service.sandbox.records.addMany(kind, 'example.com', count, overrides);
const answer = (body, conditions = {}) =>
	service.sandbox.faults.inject({ type: 'status', status: 200, body, ...conditions });

beforeEach(() => service.sandbox.watchlists.watch('domain', 'example.com'));

describe.each(['data', 'bare', 'named', 'wrapped'])('in the %s envelope', (envelope) => {
	test.each(['hasMore', 'totals', 'none'])('lists are read whole with paging by %s', async (paging) => {
		Object.assign(service.sandbox.settings, { envelope, paging });
		const expected = [
			add('vulnerability', 25),
			add('credential', 20),
			Array.from({ length: 12 }, (_, index) => service.sandbox.watchlists.watch('keyword', `word ${index}`)),
		];
		const lists = [
			vulnerabilities,
			credentials,
			{ resource: 'keyword', operation: 'getAll', returnAll: true },
		];
		for (const [index, list] of lists.entries())
			expect(idsOf((await run(list)).output)).toEqual(idsOf(expected[index]));
	});
});

test.each([
	[10, [1]],
	[11, [1, 2]],
	[35, [1, 2, 3, 4]],
])('a limit of %i fetches only pages %j', async (limit, pages) => {
	const records = add('vulnerability', 200);
	const { output } = await run({ ...vulnerabilities, returnAll: false, limit });
	expect(idsOf(output)).toEqual(idsOf(records.slice(0, limit)));
	expect(pagesRead('/vulnerabilities').sort()).toEqual(pages);
});

test('pages and items overlap under one limit, and keep their order and links', async () => {
	const records = add('vulnerability', 60);
	service.sandbox.settings.latencyMs = 40;
	const { items } = await run({ ...vulnerabilities, options: { maxConcurrency: 3 } }, { items: [{}, {}] });
	expect(items.map(({ json, pairedItem }) => [pairedItem.item, json.id])).toEqual(
		[0, 1].flatMap((item) => records.map(({ id }) => [item, id])),
	);
	expect(mostAtOnce(service.sandbox.requests)).toBe(3);
});

test('writes go one at a time, in order', async () => {
	service.sandbox.settings.latencyMs = 20;
	const items = ['a', 'b', 'c'].map((word) => ({ word }));
	await run({ resource: 'keyword', operation: 'create', keyword: '={{ $json.word }}' }, { items });
	expect([sent().map(({ body }) => body.keyword), mostAtOnce(service.sandbox.requests)]).toEqual([
		['a', 'b', 'c'],
		1,
	]);
});

test('every filter is sent, beside the credential’s own parameters', async () => {
	const filters = { host: 'a.example.com', subdomain: 'a', search: 'x & y', sortBy: 'id', sortOrder: 'asc' };
	const credential = { fieldOverrides: '{"host": {"query": {"pageSize": 500, "domainId": 7}}}' };
	await run({ ...vulnerabilities, operation: 'getHosts', filters }, { credential });
	expect(sent()[0].query).toEqual({ ...filters, pageSize: '500', domainId: '101', page: '1' });
});

describe.each([true, false])('a date range, where honouring it is %s', (honourDateFilters) => {
	const times = [
		'2026-02-28T23:59:59Z',
		'2026-03-01T00:00:00Z',
		'2026-03-02 11:59:00',
		'2026-03-02T12:00:00Z',
		undefined,
	];

	test.each([
		['2026-03-01', '2026-03-02T12:00:00'],
		[
			'={{ DateTime.fromISO("2026-03-01T01:00:00+01:00", { setZone: true }) }}',
			'={{ new Date("2026-03-02T12:00:00Z") }}',
		],
	])('from %s keeps its start, drops its end and keeps undated records', async (fromDate, toDate) => {
		Object.assign(service.sandbox.settings, { honourDateFilters, pageSize: 2 });
		add('credential', 5, (index) => ({ created_at: times[index] }));
		const { output } = await run({ ...credentials, filters: { fromDate, toDate } });
		expect(sent()[0].query).toMatchObject({ fromDate: '2026-03-01', toDate: '2026-03-03' });
		expect(output.map((record) => record.created_at)).toEqual([times[1], times[2], undefined]);
	});
});

test('the limit counts what the date range keeps', async () => {
	add('credential', 40, (index) => ({ created_at: index < 25 ? '2020-01-01' : '2026-01-01' }));
	const { output } = await run({
		...credentials,
		returnAll: false,
		limit: 3,
		filters: { fromDate: '2025-01-01' },
	});
	expect([output.length, pagesRead('/credentials')]).toEqual([3, [1, 2, 3]]);
});

test.each([
	[{ fromDate: '03/04/2026' }, "'From Date' is not a valid date [item 0]"],
	[{ fromDate: '2026-03-02', toDate: '2026-03-02' }, "'To Date' is not after 'From Date' [item 0]"],
])('the dates %j are refused before a request', async (filters, message) => {
	expect([(await run({ ...credentials, filters })).error.message, sent()]).toEqual([message, []]);
});

describe('a list with wrong paging', () => {
	test('is refused where page is ignored, and not cut short in silence', async () => {
		add('vulnerability', 500);
		service.sandbox.settings.ignorePage = true;
		expect((await run(vulnerabilities)).error.message).toContain('keeps sending the first');
		expect(sent().length).toBeLessThan(25);
	});

	test('ends where it has no pages at all', async () => {
		const records = add('credential', 5);
		Object.assign(service.sandbox.settings, { ignorePage: true, envelope: 'bare' });
		expect([idsOf((await run(credentials)).output), pagesRead('/credentials')]).toEqual([
			idsOf(records),
			[1, 2],
		]);
	});

	test('ends where the total is too large', async () => {
		const pagination = { totalPages: 1e6, totalRecords: 1e7 };
		answer({ data: [{ id: 1 }], pagination }, { page: 1 });
		answer({ data: [], pagination });
		expect((await run(vulnerabilities)).error.message).toContain('the list ended after 1');
		expect(sent().length).toBeLessThan(25);
	});

	test('goes on where the total is too small', async () => {
		const pagination = { totalPages: 1, totalRecords: 1 };
		answer({ data: [{ id: 1 }, { id: 2 }], pagination }, { page: 1 });
		answer({ data: [{ id: 3 }], pagination }, { page: 2 });
		expect(idsOf((await run(vulnerabilities)).output)).toEqual([1, 2, 3]);
	});

	test('goes on past an empty page that promises more', async () => {
		answer({ data: [], paging: { hasMore: true } }, { page: 1 });
		answer({ data: [{ id: 1 }], paging: { nextPage: null } }, { page: 2 });
		expect([(await run(credentials)).output, pagesRead('/credentials')]).toEqual([[{ id: 1 }], [1, 2]]);
	});
});

test.each([
	[{}],
	[{ errors: [] }],
	[{ data: null }],
	[{ data: [], error: 'Index offline' }],
	[{ data: { id: 1 } }],
	[''],
])('%j is a failure and not an empty list', async (body) => {
	answer(body);
	expect((await run(credentials)).error.message).toBe("The service's reply is not a recognisable list");
});

test('IDs too long for a number stay apart', async () => {
	answer(
		'{"data":[{"id":9007199254740993,"n":"a:9007199254740993x"},{"id":9007199254740992}],"paging":{"hasMore":false}}',
	);
	const { output } = await run(vulnerabilities);
	expect(idsOf(output)).toEqual(['9007199254740993', '9007199254740992']);
});

describe('secrets', () => {
	test.each([
		[{ revealSecrets: true }, 'Marked-Secret-1'],
		[{ revealSecrets: '={{ true }}' }, '********'],
		[{ revealSecrets: '={{ false }}' }, '********'],
		[{ revealSecrets: 'true' }, '********'],
	])('with the options %j the password reads %s, and never enters the text', async (options, password) => {
		add('credential', 1, { password: 'Marked-Secret-1', source: 'log with Marked-Secret-1' });
		const [{ record, ...rest }] = (await run({ ...credentials, output: 'finding', options })).output;
		expect(record.password).toBe(password);
		expect(JSON.stringify(rest)).not.toContain('Marked-Secret-1');
	});

	test('the credential’s overrides and fingerprint secret apply', async () => {
		add('credential', 1, { password: 'hunter2', maiden: 'Marked-Answer' });
		const credential = {
			fingerprintSecret: '9f2c41d07be3a865',
			fieldOverrides: '{"credential": {"secrets": ["maiden"]}}',
		};
		const { output } = await run(credentials, { credential });
		expect(output).toMatchObject([
			{ maiden: '********', passwordFingerprint: expect.stringMatching(/^[\da-f]{64}$/) },
		]);
	});

	test('spreadsheetSafe guards the record and the subject', async () => {
		add('credential', 1, { email: '=cmd()', source: '@SUM(A1)' });
		const { output } = await run({ ...credentials, output: 'finding', options: { spreadsheetSafe: true } });
		expect(output).toMatchObject([{ subject: { name: "'=cmd()" }, record: { source: "'@SUM(A1)" } }]);
	});
});
