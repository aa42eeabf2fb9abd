import { inspect } from 'node:util';
import { passMinutes, useVirtualSandbox } from '../support/service';

const service = useVirtualSandbox({ pageSize: 5 });
const inject = (fault) => service.sandbox.faults.inject(fault);
const addCard = (bin = '411111', overrides = {}) => service.sandbox.records.add('card', bin, overrides);
/** Too long to wait for, so that a test spends no time on retries. */
const outage = (status = 503) => ({ type: 'status', status, headers: { 'retry-after': '120' } });

async function baselined(parameters = {}) {
	const trigger = service.publish({ events: ['card'], ...parameters });
	expect(await trigger.poll()).toEqual([]);
	return trigger;
}

describe('before any poll has succeeded', () => {
	test.each([
		['a wrong key', {}, () => (service.sandbox.settings.acceptedKey = 'other'), 'rejected the API key'],
		[
			'a typed BIN out of scope',
			{ scope: 'custom', events: ['card'], bins: '411111, 400000' },
			() => {},
			'for 400000: The service refused',
		],
		[
			'a typed domain on no watchlist',
			{ scope: 'custom', events: ['host'], domains: 'example.com, other.example' },
			() => {},
			'other.example is on none',
		],
		[
			'no target',
			{ scope: 'custom', events: ['card'], domains: 'example.com' },
			() => {},
			'nothing to watch',
		],
		[
			'a typing mistake',
			{ scope: 'custom', domains: 'example.com, example org' },
			() => {},
			"'Domains' has an entry (number 2) that is not",
		],
		['a web page', {}, () => inject({ type: 'html' }), 'not JSON'],
	])('%s is thrown every time and stores nothing', async (_, parameters, arrange, message) => {
		arrange();
		const trigger = service.publish(parameters);
		for (let polls = 0; polls < 3; polls++) await expect(trigger.poll()).rejects.toThrow(message);
		expect([trigger.state, trigger.saved]).toEqual([undefined, undefined]);
	});

	test('a 429 does not block publishing, and what is dated after it is not lost', async () => {
		const heal = inject({ ...outage(429), path: '/bins' });
		const trigger = service.publish({ events: ['card'] });
		expect(await trigger.poll()).toEqual([]);
		trigger.restart();
		passMinutes(1);
		const { cardid } = addCard();
		expect(await trigger.poll()).toBeNull();
		heal();
		passMinutes(2);
		expect(await trigger.drain()).toMatchObject([{ record: { cardid } }]);
	});

	test('a mistyped target that an outage hid at publishing holds no other back', async () => {
		const heal = inject(outage());
		const trigger = service.publish({ events: ['card'], scope: 'custom', bins: '411111, 400000' });
		await trigger.poll();
		passMinutes(1);
		const { cardid } = addCard();
		heal();
		passMinutes(2);
		trigger.restart();
		expect(await trigger.poll()).toMatchObject([{ record: { cardid } }]);
		await expect(trigger.poll()).rejects.toThrow('for 400000');
	});

	test('an outage does not count as a success', async () => {
		const heal = inject(outage());
		const trigger = service.publish();
		expect(await trigger.poll()).toEqual([]);
		heal();
		trigger.credential.apiKey = 'wrong';
		for (let polls = 0; polls < 2; polls++) await expect(trigger.poll()).rejects.toThrow('API key');
	});
});

test('a lasting fault is thrown hourly, never by a process’s first poll, and never with the key', async () => {
	const trigger = await baselined();
	const { cardid } = addCard();
	service.sandbox.settings.acceptedKey = 'rotated';
	trigger.restart();
	expect(await trigger.poll()).toBeNull();
	const error = await trigger.poll().catch((thrown) => thrown);
	expect(error.message).toContain('rejected the API key');
	expect(inspect([error, trigger.warnings], { depth: 20, showHidden: true })).not.toContain(
		service.sandbox.apiKey,
	);
	passMinutes(59);
	expect(await trigger.poll()).toBeNull();
	passMinutes(2);
	await expect(trigger.poll()).rejects.toThrow('rejected the API key');
	expect(trigger.warnings).toHaveLength(4);

	trigger.credential.apiKey = 'rotated';
	expect(await trigger.poll()).toMatchObject([{ record: { cardid } }]);
});

test('a second revocation within the hour is thrown too, and so is one after the clock was set back', async () => {
	const trigger = await baselined();
	const { settings, apiKey } = service.sandbox;
	for (const minutes of [1, 1]) {
		settings.acceptedKey = apiKey;
		passMinutes(minutes);
		expect(await trigger.poll()).toBeNull();
		settings.acceptedKey = 'rotated';
		await expect(trigger.poll()).rejects.toThrow('rejected the API key');
	}
	passMinutes(-24 * 60);
	await expect(trigger.poll()).rejects.toThrow('rejected the API key');
});

test('publishing a workflow that has run fails with a dead key, on each of n8n’s tries', async () => {
	const trigger = await baselined();
	service.sandbox.settings.acceptedKey = 'rotated';
	await expect(trigger.poll()).rejects.toThrow('rejected the API key');
	trigger.republish();
	for (let tries = 0; tries < 5; tries++)
		await expect(trigger.poll()).rejects.toThrow('rejected the API key');
});

test('a broken parameter or credential cannot switch the trigger off at a restart either', async () => {
	const trigger = await baselined();
	trigger.credential.fieldOverrides = '{';
	trigger.restart();
	expect(await trigger.poll()).toBeNull();
	await expect(trigger.poll()).rejects.toThrow('Field Overrides is not a JSON object');
});

test('a passing fault is thrown only after 15 unbroken minutes', async () => {
	const trigger = await baselined();
	const failFor = async (...steps) => {
		for (const minutes of steps) {
			passMinutes(minutes);
			expect(await trigger.poll()).toBeNull();
		}
	};
	const heal = inject({ ...outage(), path: '/bins' });
	await failFor(0, 14);
	heal();
	passMinutes(2);
	await trigger.poll();
	inject({ ...outage(), path: '/bins' });
	await failFor(1, 14);
	passMinutes(1);
	await expect(trigger.poll()).rejects.toThrow('unavailable (HTTP 503) (and 1 more with the same cause)');
});

test('a failing target holds no other back, and its error waits for an idle poll, but not for long', async () => {
	const trigger = await baselined();
	const heal = inject({ type: 'status', status: 403, query: { bin: '411111' } });
	const held = addCard('411111');
	for (const minutes of [0, 4]) {
		passMinutes(minutes);
		addCard('555555');
		expect(await trigger.poll()).toMatchObject([{ target: '555555' }]);
	}
	passMinutes(1);
	const displaced = addCard('555555');
	await expect(trigger.poll()).rejects.toThrow('for 411111');
	heal();
	expect((await trigger.poll()).map(({ record }) => record.cardid).sort()).toEqual(
		[held.cardid, displaced.cardid].sort(),
	);
});

describe('a Retry-After that outlasts the poll', () => {
	const inMinutes = (minutes) => new Date(Date.now() + minutes * 60_000).toUTCString();
	const binsAsked = () => [...new Set(service.sent().flatMap(({ query }) => query.bin ?? []))];

	async function refusedOnce(status, retryAfter) {
		const trigger = await baselined({ scope: 'custom', bins: '411111, 555555' });
		const headers = { 'retry-after': retryAfter };
		inject({ type: 'status', status, headers, query: { bin: '411111' }, times: 1 });
		addCard('411111');
		expect(await trigger.poll()).toBeNull();
		service.forgetRequests();
		return trigger;
	}

	test.each([
		[429, 'seconds', () => '300'],
		[503, 'a date', () => inMinutes(5)],
	])('is honoured by the next polls, for its list alone: %i with %s', async (status, _, retryAfter) => {
		const trigger = await refusedOnce(status, retryAfter());
		addCard('555555');
		passMinutes(4);
		expect(await trigger.poll()).toMatchObject([{ target: '555555' }]);
		expect(binsAsked()).toEqual(['555555']);
		passMinutes(1);
		expect(await trigger.poll()).toMatchObject([{ target: '411111' }]);
	});

	test('is an error after 15 minutes, and lasts an hour at most', async () => {
		const trigger = await refusedOnce(429, '864000');
		passMinutes(15);
		await expect(trigger.poll()).rejects.toThrow('for 411111: The service is limiting the rate');
		expect(binsAsked()).toEqual(['555555']);
		passMinutes(45);
		expect(await trigger.poll()).toMatchObject([{ target: '411111' }]);
	});

	test.each([
		['base URL', { baseUrl: 'https://other.invalid' }],
		['key', { apiKey: 'a-newer-key' }],
	])('does not apply to another %s', async (_, change) => {
		const trigger = await refusedOnce(503, '3600');
		Object.assign(trigger.credential, change);
		service.sandbox.settings.acceptedKey = trigger.credential.apiKey;
		await trigger.poll();
		expect(binsAsked().sort()).toEqual(['411111', '555555']);
	});
});

test('a reply that is no list does not end a baseline', async () => {
	const trigger = await baselined();
	service.sandbox.watchlists.watch('bin', '400000');
	addCard('400000', { created_at: '2020-01-01' });
	inject({
		type: 'status',
		status: 200,
		body: { message: 'Reindexing' },
		query: { bin: '400000' },
		times: 2,
	});
	passMinutes(5);
	expect(await trigger.poll()).toEqual([]);
	await expect(trigger.poll()).rejects.toThrow('not a recognisable list');
	expect(await trigger.drain()).toEqual([]);
});

test.each([
	[
		'empty pages under a total',
		[{ type: 'status', status: 200, body: { data: [], pagination: { totalRecords: 48, totalPages: 10 } } }],
	],
	[
		'an outage and then a 404 for a page that exists',
		[
			{ ...outage(), page: 3 },
			{ type: 'status', status: 404, page: 3 },
		],
	],
])('%s do not end a baseline', async (_, faults) => {
	service.sandbox.records.addMany('vulnerability', 'example.com', 40);
	const trigger = service.publish({ scope: 'custom', events: ['vulnerability'], domainIds: '101' });
	for (const fault of faults) {
		const heal = inject(fault);
		await trigger.poll().catch(() => {});
		heal();
		passMinutes(2);
	}
	passMinutes(61);
	expect([await trigger.drain(), await trigger.drain()]).toEqual([[], []]);
});

test('a watchlist entry that cannot be used is reported, and never echoed', async () => {
	const { id } = service.sandbox.watchlists.watch('bin', '4111111111111111');
	const trigger = await baselined();
	await expect(trigger.poll()).rejects.toThrow(`A watched bin (ID ${id}) has no usable bin`);
	expect(JSON.stringify([service.sent(), trigger.warnings])).not.toContain('4111111111111111');
});

test('a server that ignores page is reported, and its first page is still watched', async () => {
	service.sandbox.settings.ignorePage = true;
	const trigger = await baselined({ scope: 'custom', bins: '411111' });
	expect(service.pagesRead('/bins').length).toBeLessThan(6);
	await expect(trigger.poll()).rejects.toThrow('keeps sending the first');
	addCard('411111', { created_at: undefined });
	expect([(await trigger.poll()).length, await trigger.poll()]).toEqual([1, null]);
});

test.each([
	['too large', 1e7],
	['too small', 5],
])('a total that is %s causes no loop and hides nothing from a full scan', async (_, totalRecords) => {
	const serve = (count) => {
		service.sandbox.faults.clear();
		const pagination = { totalRecords, totalPages: totalRecords / 5, pageSize: 5 };
		const all = Array.from({ length: count }, (_, id) => ({ cardid: `c${id}` }));
		for (const page of [1, 2, 3])
			inject({
				type: 'status',
				status: 200,
				page,
				body: { data: all.slice(page * 5 - 5, page * 5), pagination },
			});
		inject({ type: 'status', status: 200, body: { data: [], pagination } });
	};
	serve(12);
	const trigger = await baselined({ scope: 'custom', bins: '411111' });
	serve(13);
	passMinutes(61);
	expect(await trigger.drain()).toMatchObject([{ record: { cardid: 'c12' } }]);
	expect(service.pagesRead('/bins').length).toBeLessThan(70);
});

describe('when time is short', () => {
	beforeEach(() => {
		service.sandbox.records.addMany('card', '411111', 150, { created_at: '2020-01-01' });
		service.sandbox.settings.latencyMs = 60;
	});

	test('a baseline goes on across polls and restarts, and meanwhile emits what is dated after it began', async () => {
		const trigger = service.publish({
			events: ['card'],
			scope: 'custom',
			bins: '411111',
			options: { maxConcurrency: 1 },
		});
		trigger.budgetMs = 700;
		expect(await trigger.poll()).toEqual([]);
		expect(Math.max(...service.pagesRead('/bins'))).toBeLessThan(15);
		trigger.restart();
		const dated = addCard();
		const undated = addCard('411111', { created_at: undefined });
		expect(await trigger.poll()).toMatchObject([{ record: { cardid: dated.cardid } }]);
		service.sandbox.settings.latencyMs = 0;
		expect(await trigger.drain()).toMatchObject([{ record: { cardid: undated.cardid } }]);
	});

	test('a full scan goes on in the next poll even if n8n drops quiet polls, and the ends are read meanwhile', async () => {
		const trigger = await baselined({ scope: 'custom', bins: '411111', options: { maxConcurrency: 2 } });
		const swapped = { cardid: 'deep', cardnumber: '4111110000000005' };
		service.sandbox.records.alter(service.sandbox.records.list('card', '411111')[20], swapped);
		trigger.budgetMs = 700;
		passMinutes(61);
		expect(await trigger.poll()).toBeNull();
		const { cardid } = addCard();
		const found = [];
		for (let polls = 0; polls < 30 && found.length < 2; polls++) {
			trigger.republish();
			found.push(...((await trigger.poll()) ?? []).map(({ record }) => record.cardid));
		}
		expect(found).toEqual([cardid, 'deep']);
	});

	test('a look-up that hangs leaves time for the targets that are known', async () => {
		const trigger = await baselined({ events: ['credential'] });
		inject({ type: 'hang', path: '/executive' });
		passMinutes(5);
		service.sandbox.records.add('credential', 'example.com');
		trigger.budgetMs = 3000;
		expect(await trigger.poll()).toHaveLength(1);
	});

	test('a target that no poll has time for is an error after 15 minutes', async () => {
		for (const bin of [400_001, 400_002, 400_003, 400_004]) service.sandbox.watchlists.watch('bin', `${bin}`);
		const trigger = await baselined({ options: { maxConcurrency: 1 } });
		trigger.budgetMs = 2000;
		service.sandbox.settings.latencyMs = 550;
		expect(await trigger.poll()).toBeNull();
		passMinutes(15);
		await expect(trigger.poll()).rejects.toThrow('ran out before its turn');
	});

	test('a request that hangs ends with the poll, is logged, and holds no other target back', async () => {
		service.sandbox.settings.latencyMs = 0;
		const trigger = await baselined({
			scope: 'custom',
			bins: '411111, 555555',
			options: { maxConcurrency: 1 },
		});
		inject({ type: 'hang', query: { bin: '411111' } });
		addCard('555555');
		trigger.budgetMs = 800;
		expect([await trigger.poll(), await trigger.poll()]).toMatchObject([null, [{ target: '555555' }]]);
		expect(trigger.warnings[0]).toContain('no answer in 1 s');
	});
});
