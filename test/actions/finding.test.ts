import { RANSOMWARE_ROUTES, seeded } from '../../dev/sandbox';
import { infectLaptop } from '../../dev/sandbox/scenes';
import { KIND_NAMES } from '../../nodes/ThreatIntel/core/kinds';
import { LIMITS } from '../../nodes/ThreatIntel/core/limits';
import { locator, useSandbox } from '../support/service';

const service = useSandbox();
const getAll = async (parameters = {}, options = {}) =>
	await service.run(
		{ resource: 'finding', operation: 'getAll', returnAll: true, ...parameters },
		{ ...options },
	);
const credentials = { events: ['credential'], scope: 'custom', domains: 'example.com' };
const essence = (findings) =>
	findings
		.map(({ id, priority, subject, group, title, target, watchlists }) => ({
			id,
			priority,
			subject,
			group,
			title,
			target,
			watchlists,
		}))
		.sort((a, b) => a.id.localeCompare(b.id));

test('gives what the trigger gives, for every kind', async () => {
	service.credential.ransomwareRoute = RANSOMWARE_ROUTES.flat;
	service.sandbox.records.add('ransomware', 'akira', { victim: 'Example Corp' });
	const parameters = { events: KIND_NAMES, options: { staffSites: 'https://VPN.example.com/in' } };
	service.sandbox.records.add('credential', 'example.com', {
		email: 'bare',
		url: 'https://vpn.example.com',
		victim_type: undefined,
	});
	const emitted = await service.publish({ ...parameters, firstRun: 'emitExisting' }).drain();
	const { output } = await getAll(parameters);
	expect(new Set(output.map(({ kind }) => kind)).size).toBe(KIND_NAMES.length);
	expect(essence(output)).toEqual(essence(emitted));
	expect(output.find(({ subject }) => subject.name === 'bare').subject.role).toBe('employee');
});

test.each([
	['credential', 'dataLeak', 'getCredentials', { domain: 'example.com' }],
	['document', 'dataLeak', 'getDocuments', { domain: 'example.com' }],
	['vulnerability', 'exposure', 'getVulnerabilities', { domainId: locator('id', '101') }],
	[
		'port',
		'exposure',
		'getPorts',
		{ domainId: { ...locator('list', 101), cachedResultName: 'stale.example' } },
	],
])('and so does the list of each %s of one domain', async (kind, resource, operation, parameters) => {
	const { records, watchlists } = service.sandbox;
	watchlists.watch('executive', { fullName: 'Test Boss', email: 'boss@example.com' });
	const victims = ['boss@example.com', 'sister@example.org'];
	records.addMany('credential', 'example.com', 2, (index) => ({
		email: victims[index],
		victim_type: ['employee'][index],
	}));
	const { output } = await service.run({ resource, operation, output: 'finding', ...parameters });
	const all = await getAll({ ...credentials, events: [kind] });
	expect(essence(output)).toEqual(essence(all.output));
	expect(output[0]).toMatchObject({ target: 'example.com', watchlists: [{ name: 'Corporate' }] });
	expect(output.map(({ title }) => title).join()).not.toContain('example[.]com');
	const roles = victims.map((name) => output.find(({ subject }) => subject.name === name)?.subject.role);
	if (kind === 'credential') expect(roles).toEqual(['executive', 'employee']);
});

test('a domain whose name cannot be looked up stops the node, since IDs hold it', async () => {
	service.sandbox.faults.inject({
		path: '/watchlists/domain',
		type: 'status',
		status: 503,
		headers: { 'retry-after': '0' },
	});
	const parameters = {
		resource: 'exposure',
		operation: 'getPorts',
		domainId: locator('id', '101'),
		output: 'finding',
	};
	expect((await service.run(parameters)).error.message).toContain('Looking up the watched domains');
}, 30_000);

test('a bare login at a customer site is a customer, in both nodes', async () => {
	const login = { email: '44001230', url: 'https://banking.example.com', victim_type: undefined };
	service.sandbox.records.add('credential', 'example.com', login);
	const parameters = { ...credentials, options: { customerSites: 'https://Banking.example.com/in' } };
	const emitted = await service.publish({ ...parameters, firstRun: 'emitExisting' }).drain();
	const { output } = await getAll(parameters);
	for (const findings of [emitted, output])
		expect(findings.find(({ subject }) => subject.name === '44001230').subject.role).toBe('customer');
});

test('a staff site may be an IP address', async () => {
	const login = { email: 'bare', url: 'https://203.0.113.5:8443/in', victim_type: undefined };
	service.sandbox.records.add('credential', 'example.com', login);
	const { output } = await getAll({
		...credentials,
		options: { staffSites: 'sso.example.com, 203.0.113.5' },
	});
	expect(output.find(({ subject }) => subject.name === 'bare').subject.role).toBe('employee');
});

test('several BINs share one limit, and groups span pages', async () => {
	service.sandbox.settings.pageSize = 4;
	const { output } = await service.run({
		resource: 'dataLeak',
		operation: 'getCards',
		bin: seeded.bins.join(', '),
		limit: 8,
		output: 'group',
	});
	expect(output).toMatchObject([
		{ name: '411111', count: 6 },
		{ name: '555555', count: 2 },
	]);
});

test("an executive's leak that is on two lists comes once, with both watchlists", async () => {
	const { records, watchlists } = service.sandbox;
	watchlists.watch('executive', {
		fullName: 'Test Boss',
		email: 'boss@example.com',
		watchlistid: watchlists.addGroup('Board').id,
	});
	records.add('credential', 'boss@example.com');
	const { output } = await getAll({ events: ['credential'] });
	expect(output.filter(({ subject }) => subject.name === 'boss@example.com')).toMatchObject([
		{ watchlists: [{ name: 'Corporate' }, { name: 'Board' }] },
	]);
});

test('the limit counts groups, and splits none', async () => {
	infectLaptop(service.sandbox);
	const since = new Date(Date.now() - 60_000).toISOString();
	const { output } = await getAll({ ...credentials, since, output: 'group', returnAll: false, limit: 1 });
	expect(output).toMatchObject([{ by: 'device', count: 40 }]);
});

test('Since keeps the undated, and the filters apply', async () => {
	const { output } = await getAll({ since: new Date().toISOString(), options: { minPriority: 'P2' } });
	const serious = seeded.domains
		.flatMap((domain) => service.sandbox.records.list('vulnerability', domain))
		.filter(({ severity }) => ['critical', 'high'].includes(severity));
	expect(serious.length).toBeGreaterThan(0);
	expect(output.map(({ kind }) => kind)).toEqual(serious.map(() => 'vulnerability'));
});

test('a list that fails is an error, or an error item beside what was read', async () => {
	const all = (await getAll()).output;
	service.sandbox.faults.inject({
		path: '/vulnerabilities',
		query: { domainId: '101' },
		type: 'status',
		status: 403,
	});
	const { error } = await getAll();
	expect([error.message, error.description]).toEqual([
		expect.stringContaining('Vulnerability of example.com'),
		expect.stringContaining('The findings are incomplete'),
	]);
	const { output, errorItems } = await getAll({}, { onError: 'continueErrorOutput' });
	expect([output.length, errorItems.length]).toEqual([all.length - 8, 1]);
});

test.each([
	[{ deepestRecord: 10 }, true],
	[{ deepestRecord: 10, paging: 'none' }, true],
	[{ paging: 'none', pastEnd: 404 }, false],
	[{ paging: 'totals', clampTotalAt: 10 }, false],
])('with %j, a list of 12 is reported as cut: %s', async (settings, isCut) => {
	Object.assign(service.sandbox.settings, { pageSize: 5, ...settings });
	const { error, output } = await getAll(credentials);
	expect([error !== undefined, output.length]).toEqual(isCut ? [true, 0] : [false, 12]);
});

test('an event with nothing to watch is refused', async () => {
	const { error } = await getAll({ ...credentials, events: ['credential', 'card'] });
	expect(error.message).toContain("nothing to watch for the event 'Leaked Card'");
});

describe('a record that is dated only with a day', () => {
	const DAYS = ['2026-12-26', '2026-12-27', '28.12.2026'];
	const daysIn = async (timezone, parameters) => {
		const { records } = service.sandbox;
		records.remove(records.list('credential', 'example.com'));
		records.addMany('credential', 'example.com', 3, (index) => ({ created_at: DAYS[index] }));
		const { output } = await service.run({ output: 'finding', ...parameters }, { timezone });
		return output.map(({ observedAt }) => Number(observedAt.slice(8, 10))).sort();
	};

	describe.each(['America/New_York', 'UTC', 'Asia/Tokyo'])('in %s', (timezone) => {
		test.each(['2026-12-27', '2026-12-27T23:00:00', '2026-12-27T22:00:00-08:00'])(
			'passes Since %s',
			async (since) => {
				const parameters = { resource: 'finding', operation: 'getAll', ...credentials, since };
				expect(await daysIn(timezone, parameters)).toEqual([27, 28]);
			},
		);

		test.each([
			['2026-12-28', [27]],
			['2026-12-28T01:00:00', [27, 28]],
		])('lies between From Date 27 December and To Date %s', async (toDate, days) => {
			const list = { resource: 'dataLeak', operation: 'getCredentials', domain: 'example.com' };
			expect(await daysIn(timezone, { ...list, filters: { fromDate: '2026-12-27', toDate } })).toEqual(days);
		});
	});
});

describe('a laptop with 28 logins of staff and 12 under a private address', () => {
	const laptop = async (options) => {
		service.sandbox.records.addMany('credential', 'example.com', 40, (index) => ({
			email: index < 28 ? 'clerk@example.com' : 'clerk@mail.example',
			url: `https://site-${index}.example.com`,
			computer_name: 'LT-7',
			malware_family: 'Lumma',
			victim_type: undefined,
			severity: undefined,
		}));
		const { output } = await getAll({ ...credentials, output: 'group', options });
		return output.find(({ by }) => by === 'device');
	};

	test.each([{ roles: ['employee'] }, { minPriority: 'P1' }])('passes %j whole', async (options) => {
		const { count, description } = await laptop(options);
		expect([count, description.includes('Left out')]).toEqual([40, false]);
	});

	test('stays out if none of it passes', async () => {
		expect(await laptop({ roles: ['executive'] })).toBeUndefined();
	});
});

describe.each(['finding', 'group'])('a limit on the output %s', (output) => {
	test.each([3000, 100])('gives the head of Return All, if %i finds may be held', async (spareFinds) => {
		jest.replaceProperty(LIMITS, 'spareFinds', spareFinds);
		service.sandbox.records.addMany('credential', 'example.com', 1500, (index) => ({
			email: `person${index % 1200}@example.com`,
			severity: [5, 1205, 1499].includes(index) ? 'critical' : 'low',
			victim_type: undefined,
		}));
		const itemsOf = async (more) =>
			(await getAll({ ...credentials, output, ...more })).output.map(({ id, count }) => [id, count]);
		const all = await itemsOf({});
		service.forgetRequests();
		expect(await itemsOf({ returnAll: false, limit: 10 })).toEqual(all.slice(0, 10));
		const reads = service.pagesRead('/credentials').filter((page) => page === 1).length;
		expect(reads).toBe(output === 'group' && spareFinds === 100 ? 2 : 1);
	});
});
