import { RANSOMWARE_ROUTES, seeded } from '../../dev/sandbox';
import { KIND_NAMES } from '../../nodes/ThreatIntel/core/kinds';
import { locator, passMinutes, useSandbox } from '../support/service';

const service = useSandbox();
const asked = () => {
	const reads = service.sent().filter(({ path }) => !path.includes('/watchlists'));
	return [
		...new Set(reads.map(({ path, query }) => `${path.split('/').at(-1)} ${Object.values(query)[0]}`)),
	].sort();
};
const targetOf = (kind) => (kind === 'card' ? seeded.bins[0] : seeded.domains[0]);

test.each([
	[
		'everything',
		{},
		[
			'bins 411111',
			'bins 555555',
			'credentials example.com',
			'credentials example.org',
			'email test.chief@example.net',
			'vulnerabilities 101',
			'vulnerabilities 102',
		],
	],
	['one watchlist', { watchlistId: locator('name', 'cards') }, ['bins 411111', 'bins 555555']],
	[
		'no executives',
		{ events: ['credential'], options: { includeExecutives: false } },
		['credentials example.com', 'credentials example.org'],
	],
	[
		'typed lists',
		{
			scope: 'custom',
			domains: 'https://EXAMPLE.org/;\r\n example[.]org,',
			bins: '={{ 411111 }}',
			emails: '"Chief, Test" <Test.Chief@example.net>',
		},
		['bins 411111', 'credentials example.org', 'email test.chief@example.net', 'vulnerabilities 102'],
	],
])('the scope "%s" reads its targets', async (_, parameters, expected) => {
	expect(await service.publish(parameters).poll()).toEqual([]);
	expect(asked()).toEqual(expected);
});

test('typed domain IDs work without the list of domains', async () => {
	service.sandbox.faults.inject({ type: 'status', status: 404, path: '/watchlists/domain' });
	const trigger = service.publish({ scope: 'custom', events: ['port'], domainIds: '102' });
	await trigger.drain();
	service.sandbox.records.add('port', 'example.org');
	expect([await trigger.poll(), trigger.warnings]).toMatchObject([[{ target: 'domain ID 102' }], []]);
});

test('a typed domain ID gets its name, and waits for it through an outage', async () => {
	const trigger = service.publish({ scope: 'custom', events: ['port'], domainIds: '102' });
	await trigger.drain();
	service.sandbox.records.add('port', 'example.org');
	const heal = service.sandbox.faults.inject({
		type: 'status',
		status: 503,
		headers: { 'retry-after': '60' },
		path: '/domain',
	});
	trigger.restart();
	expect(await trigger.poll()).toBeNull();
	heal();
	passMinutes(2);
	expect(await trigger.drain()).toMatchObject([
		{ target: 'example.org', watchlists: [{ name: 'Corporate' }] },
	]);
});

test.each([
	['a web page', { type: 'html' }],
	['a route that has gone', { type: 'status', status: 404 }],
])('a typed domain ID keeps its memory while its look-up gives %s', async (_, fault) => {
	const trigger = service.publish({ scope: 'custom', events: ['port'], domainIds: '102' });
	await trigger.drain();
	const heal = service.sandbox.faults.inject({ ...fault, path: '/domain' });
	service.sandbox.records.add('port', 'example.org');
	trigger.restart();
	expect(await trigger.poll()).toBeNull();
	await expect(trigger.poll()).rejects.toThrow(/domain/);
	heal();
	expect(await trigger.drain()).toMatchObject([{ status: 'new', target: 'example.org' }]);
});

describe('an event with no target', () => {
	const noBin = { scope: 'custom', events: ['credential', 'card'], domains: 'example.com' };
	const message = "nothing to watch for the event 'Leaked Card'";

	test('fails publishing, also of a workflow that has run', async () => {
		await expect(service.publish(noBin).poll()).rejects.toThrow(message);
		const trigger = service.publish({ ...noBin, bins: '411111' });
		await trigger.drain();
		trigger.republish({ bins: '' });
		await expect(trigger.poll()).rejects.toThrow(message);
	});
});

test('all events fire, with the findings that the action node gives', async () => {
	service.credential.ransomwareRoute = RANSOMWARE_ROUTES.flat;
	const trigger = service.publish({ events: KIND_NAMES });
	await trigger.poll();
	for (const kind of KIND_NAMES) service.sandbox.records.add(kind, targetOf(kind));
	const findings = await trigger.poll();
	expect(findings.map(({ kind }) => kind).sort()).toEqual([...KIND_NAMES].sort());

	const where = {
		domain: 'example.com',
		bin: '411111',
		domainId: locator('name', 'example.com'),
		output: 'finding',
		limit: 1,
	};
	const operations = {
		dataLeak: ['getCredentials', 'getDocuments', 'getCards'],
		exposure: ['getCves', 'getHosts', 'getPorts', 'getSubdomains', 'getVulnerabilities'],
	};
	for (const [resource, names] of Object.entries(operations)) {
		for (const operation of names)
			expect(findings).toContainEqual((await service.run({ resource, operation, ...where })).output[0]);
	}
});

describe('existing records', () => {
	const cards = { events: ['card'] };
	const addBin = () => {
		service.sandbox.watchlists.watch('bin', '400000');
		service.sandbox.records.addMany('card', '400000', 2, { created_at: '2020-01-01' });
	};

	test('are all emitted on request, with no empty execution', async () => {
		const trigger = service.publish({ ...cards, firstRun: 'emitExisting', options: { maxPerPoll: 5 } });
		const sizes = [
			await trigger.poll(),
			await trigger.poll(),
			await trigger.poll(),
			await trigger.poll(),
		].map((items) => items?.length);
		expect(sizes).toEqual([5, 5, 2, undefined]);
	});

	test('are emitted from a date on, past the cap too, and undated ones are not', async () => {
		const since = new Date(Date.now() - 10 * 86_400_000).toISOString();
		const trigger = service.publish({
			firstRun: 'emitSince',
			since,
			events: ['card', 'vulnerability'],
			options: { maxPerPoll: 2 },
		});
		expect((await trigger.drain()).map(({ kind, observedAt }) => [kind, observedAt >= since])).toEqual(
			Array(6).fill(['card', true]),
		);
	});

	test('with dates in the future stay silent', async () => {
		service.sandbox.records.add('card', '411111', { created_at: '2099-01-01T00:00:00Z' });
		expect(await service.publish(cards).drain()).toEqual([]);
	});

	test.each([
		[false, 0],
		[true, 2],
	])(
		'of a target added later, with emitExistingForNewTargets %s, give %i items',
		async (emitExistingForNewTargets, count) => {
			const trigger = service.publish({ ...cards, options: { emitExistingForNewTargets } });
			expect(await trigger.poll()).toEqual([]);
			addBin();
			passMinutes(5);
			expect([(await trigger.poll()).length, await trigger.poll()]).toEqual([count, null]);
		},
	);

	test.each([
		['an event', { events: ['card'] }, { events: ['card', 'credential'] }],
		['the executives', { events: ['credential'], options: { includeExecutives: false } }, {}],
	])('of %s switched on later are not taken for a later addition’s', async (_, before, after) => {
		const options = { emitExistingForNewTargets: true };
		const trigger = service.publish({ ...before, options: { ...options, ...before.options } });
		await trigger.drain();
		trigger.republish({ ...after, options });
		expect([await trigger.poll(), await trigger.poll()]).toEqual([[], null]);
	});

	test('of targets whose first look-up failed are not taken for a later addition’s', async () => {
		const trigger = service.publish({ options: { emitExistingForNewTargets: true } });
		service.sandbox.faults.inject({ type: 'html', path: '/watchlists/bin', times: 1 });
		await trigger.poll();
		trigger.restart();
		expect([await trigger.poll(), await trigger.poll()]).toEqual([[], null]);
	});
});

describe('a manual test', () => {
	test('gives five records of each event and stores nothing', async () => {
		const trigger = service.publish();
		const kinds = (await trigger.poll('manual')).map(({ kind }) => kind).sort();
		expect(kinds).toEqual(['card', 'credential', 'vulnerability'].flatMap((kind) => Array(5).fill(kind)));
		expect(trigger.state).toBeUndefined();
	});

	test('uses up no record that the published workflow is owed', async () => {
		const trigger = service.publish({ events: ['card'] });
		await trigger.poll();
		const { cardid } = service.sandbox.records.add('card', '411111');
		expect((await trigger.poll('manual'))[0].record.cardid).toBe(cardid);
		expect(await trigger.poll()).toMatchObject([{ record: { cardid } }]);
	});

	test('fails for a refused target only if it was typed, as publishing does', async () => {
		service.sandbox.faults.inject({ type: 'status', status: 403, query: { bin: '411111' } });
		expect(await service.publish({ events: ['card'] }).poll('manual')).toHaveLength(5);
		await expect(
			service.publish({ scope: 'custom', events: ['card'], bins: '411111, 555555' }).poll('manual'),
		).rejects.toThrow('411111');
	});

	test('shows a failure, and not "no records"', async () => {
		service.sandbox.settings.billingDenied = true;
		await expect(service.publish().poll('manual')).rejects.toThrow('billing');
	});
});

test('past 10,000 targets it refuses before it reads any', async () => {
	const bins = Array.from({ length: 10_001 }, (_, index) => 400_000 + index).join();
	await expect(service.publish({ scope: 'custom', bins }).poll()).rejects.toThrow(
		'10,001 targets, and its limit is 10,000',
	);
	expect(service.sent()).toEqual([]);
});
