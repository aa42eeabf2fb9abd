import { ThreatIntel } from '../../nodes/ThreatIntel/ThreatIntel.node';
import { runPicker } from '../support/n8n';
import { locator, useSandbox } from '../support/service';

const service = useSandbox();
const entries = (kind) => service.sandbox.watchlists.entries(kind);
const writes = () => service.sent().filter(({ method }) => method !== 'GET');
const CREDENTIALS = { resource: 'dataLeak', operation: 'getCredentials', domain: 'example.com' };

describe('a date without an offset', () => {
	const TIMES = [
		'2025-12-09T14:00:00Z',
		'2025-12-10T02:00:00Z',
		'2025-12-10T16:00:00Z',
		'2025-12-11T03:00:00Z',
	];
	test.each([
		['America/New_York', '2025-12-10T00:00:00', [2, 3]],
		['America/New_York', '10 Dec 2025', [2, 3]],
		['America/New_York', '2025-12-10T00:00:00Z', [1, 2, 3]],
		['Asia/Tokyo', '2025-12-10T00:00:00', [1]],
	])('in %s, from %s', async (timezone, fromDate, expected) => {
		service.sandbox.settings.honourDateFilters = true;
		service.sandbox.watchlists.watch('domain', 'dated.example');
		const ids = TIMES.map(
			(created_at) => service.sandbox.records.add('credential', 'dated.example', { created_at }).id,
		);
		const filters = { fromDate, toDate: '2025-12-11T00:00:00' };
		const { output } = await service.run({ ...CREDENTIALS, domain: 'dated.example', filters }, { timezone });
		expect(output.map(({ id }) => ids.indexOf(id)).sort()).toEqual(expected);
	});
});

test.each([
	['fromDate', 'From Date', '={{ $json.since }}'],
	['fromDate', 'From Date', '={{ "" }}'],
	['toDate', 'To Date', '={{ null }}'],
	['search', 'Search', '={{ $json.text }}'],
])('the filter %s is refused when its expression gives nothing', async (name, label, expression) => {
	const { error } = await service.run({ ...CREDENTIALS, filters: { [name]: expression } });
	expect([error.message, service.sent()]).toEqual([
		`'${label}' has an expression that gives no value [item 0]`,
		[],
	]);
});

test('a date that is left empty filters nothing', async () => {
	expect((await service.run({ ...CREDENTIALS, filters: { fromDate: '' } })).output).toHaveLength(12);
});

test('https://www.new.example/login is watched as new.example', async () => {
	await service.run({ resource: 'domain', operation: 'create', domain: 'https://www.new.example/login' });
	expect(writes()).toMatchObject([{ body: { domain: 'new.example' } }]);
});

test.each([
	['getCards', 'bin', '411111xxxxxx, 555555', ['411111', '555555']],
	['getCredentials', 'domain', '*.example.com www.example.org', ['example.com', 'example.org']],
	[
		'getCredentialsByEmail',
		'email',
		'"Doe, Ann" <ann@example.com>; Bo <bo@example.com>',
		['ann@example.com', 'bo@example.com'],
	],
])('%s takes several values', async (operation, name, typed, values) => {
	for (const email of ['ann@example.com', 'bo@example.com'])
		service.sandbox.watchlists.watch('executive', { fullName: 'Test', email });
	const { error } = await service.run({ resource: 'dataLeak', operation, [name]: typed });
	expect([error, service.sent().map(({ query }) => query[name])]).toEqual([undefined, values]);
});

test('the cure for a mistyped domain is to check its spelling', async () => {
	expect((await service.run({ ...CREDENTIALS, domain: 'exmple.com' })).error.description).toMatch(
		/check (its|the) spelling/i,
	);
});

describe('a name that is dropped on a picker', () => {
	const dropped = locator('id', '={{ $json.name }}');
	const run = async (parameters, name) => await service.run(parameters, { items: [{ name }] });
	const STATISTICS = { resource: 'watchlist', operation: 'getStats', watchlistId: dropped };
	const PORTS = { resource: 'exposure', operation: 'getPorts', domainId: dropped };

	test.each(['example.org', 'https://www.Example.org/'])('finds the domain %s', async (name) => {
		expect((await run(PORTS, name)).error).toBeUndefined();
		expect(service.sent().find(({ path }) => path.endsWith('/ports')).query.domainId).toBe('102');
	});

	test.each(['Corporate', ' corporate\u00a0', 'wl-1'])('finds the watchlist %j', async (name) => {
		expect((await run(STATISTICS, name)).output).toMatchObject([{ domains: 2 }]);
	});

	test('finds a BIN, though it looks like an ID', async () => {
		const { id, bin } = entries('bin')[0];
		await run(
			{ resource: 'bin', operation: 'update', entryId: dropped, updateFields: { bin: '400000' } },
			bin,
		);
		expect(writes()).toMatchObject([{ path: `/api/v1/watchlists/bin/${id}` }]);
	});

	test.each([
		[STATISTICS, 'Corprate', 'names no watchlist'],
		[PORTS, 'exmple.org', 'names no watched domain'],
	])('is refused when it is mistyped', async (parameters, name, problem) => {
		const { error } = await run(parameters, name);
		expect([error.message, error.description]).toEqual([
			expect.stringContaining(problem),
			expect.stringContaining('Check the spelling'),
		]);
	});
});

test.each([
	['list', 'no longer exists'],
	['id', 'names no watchlist'],
])('a deleted watchlist is refused in the mode %s', async (mode, problem) => {
	service.sandbox.watchlists.removeGroup('wl-2');
	for (const [resource, operation] of [
		['watchlist', 'getStats'],
		['bin', 'getAll'],
	]) {
		const { error } = await service.run({ resource, operation, watchlistId: locator(mode, 'wl-2') });
		expect(error.message).toBe(`'Watchlist' ${problem} [item 0]`);
	}
});

test('a name that is typed under By ID is found too', async () => {
	const watchlistId = locator('id', 'Cards');
	await service.run({ resource: 'keyword', operation: 'create', keyword: 'mine', watchlistId });
	const { output } = await service.run({ resource: 'keyword', operation: 'getAll', watchlistId });
	expect(output).toMatchObject([{ keyword: 'mine', watchlistid: 'wl-2' }]);
});

test('the picker tells a domain that is watched twice apart, and a finding still names the domain', async () => {
	const twins = ['wl-2', 'wl-2'].map((watchlistid) =>
		service.sandbox.watchlists.watch('domain', { domain: 'example.com', watchlistid }),
	);
	const offered = await runPicker(service.credential, 'searchDomains');
	expect(offered.map(({ name }) => name)).toEqual([
		...twins.map(({ id }) => `example.com (Cards) (ID ${id})`),
		'example.com (Corporate)',
		'example.org',
	]);

	const domainId = { ...locator('list', offered[2].value), cachedResultName: offered[2].name };
	const { output } = await service.run({
		resource: 'exposure',
		operation: 'getPorts',
		domainId,
		output: 'finding',
	});
	expect(output[0].target).toBe('example.com');
});

describe('Update', () => {
	const update = async (changes) =>
		await service.run({
			resource: 'executive',
			operation: 'update',
			entryId: locator('id', String(entries('executive')[0].id)),
			...changes,
		});

	test('clears the fields that are chosen, and no field that is left empty', async () => {
		await update({ updateFields: { username: '' }, clearFields: ['email'] });
		expect([writes()[0].body, entries('executive')[0].email]).toEqual([{ email: '' }, '']);
	});

	test('points to Fields to Clear', async () => {
		expect((await update({ updateFields: { email: '' } })).error.description).toContain("'Fields to Clear'");
	});

	test('refuses to set and clear one field', async () => {
		const { error } = await update({ updateFields: { email: 'a@example.com' }, clearFields: ['email'] });
		expect([error.message, writes()]).toEqual([
			expect.stringContaining("'Fields to Clear' names a field"),
			[],
		]);
	});
});

test.each([
	['domain', { toDelete: locator('list', '101') }, [101]],
	['domain', { toDelete: locator('id', 'example.org'), ids: '101, 102' }, [101, 102]],
	['watchlist', { toDelete: locator('name', 'Cards') }, ['wl-2']],
])('Delete of a %s takes %j', async (resource, parameters, ids) => {
	const { output } = await service.run({ resource, operation: 'delete', ...parameters });
	expect([output[0].deleted, writes()[0].body]).toEqual([true, { ids }]);
});

describe('the editor shows', () => {
	const { properties } = new ThreatIntel().description;

	test.each([
		['keyword', /only the event Ransomware Victim/],
		['ransomGroup', /only the event Ransomware Victim/],
		['ransomware', /Ransomware Route/],
		['watchlist', /takes its entries along/],
	])('a notice for %s', (resource, text) => {
		const notices = properties.filter(
			({ type, displayOptions }) => type === 'notice' && displayOptions.show.resource.includes(resource),
		);
		expect(notices.map(({ displayName }) => displayName)).toEqual([expect.stringMatching(text)]);
	});
});
