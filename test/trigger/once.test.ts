import { passMinutes, useVirtualSandbox } from '../support/service';

const service = useVirtualSandbox({ empty: true, pageSize: 10 });
const add = (count, overrides = {}, domain = 'example.com') =>
	service.sandbox.records.addMany('credential', domain, count, overrides);
const idsOf = (items) => items.map((item) => item.record?.id ?? item.id).sort((a, b) => a - b);
const watch = (domain) => service.sandbox.watchlists.watch('domain', domain);

async function baselined(options = {}, parameters = {}) {
	const trigger = service.publish({ events: ['credential'], options, ...parameters });
	// The second poll outlasts the pages that the first read ahead, which would otherwise be counted.
	expect([await trigger.poll(), await trigger.poll()]).toEqual([[], null]);
	service.forgetRequests();
	return trigger;
}

beforeEach(() => void watch('example.com'));

describe.each(['newestFirst', 'oldestFirst', 'shuffled'])('in %s order', (order) => {
	describe.each(['hasMore', 'totals', 'none'])('with paging by %s', (paging) => {
		beforeEach(() => void Object.assign(service.sandbox.settings, { order, paging }));

		test('a burst across page boundaries, all with one timestamp, comes once in the next poll', async () => {
			const sameTime = { created_at: '2020-01-01T00:00:00Z' };
			add(47, sameTime);
			const trigger = await baselined();
			const burst = add(26, sameTime);
			expect(idsOf(await trigger.poll())).toEqual(idsOf(burst));
			expect([await trigger.poll(), await trigger.poll()]).toEqual([null, null]);
			trigger.restart();
			passMinutes(61);
			expect(await trigger.poll()).toBeNull();
		});

		test('a backlog of five times the cap comes once, in full polls, across restarts', async () => {
			add(95);
			const trigger = await baselined({ maxPerPoll: 12 });
			const backlog = add(60);
			const polls = [];
			for (let count = 0; count < 5; count++) {
				polls.push(await trigger.poll());
				trigger.restart();
			}
			expect(polls.map((items) => items.length)).toEqual([12, 12, 12, 12, 12]);
			expect([idsOf(polls.flat()), await trigger.poll()]).toEqual([idsOf(backlog), null]);
		});

		test('progress does not move past a failed page', async () => {
			add(50);
			const trigger = await baselined();
			const burst = add(35);
			const heal = service.sandbox.faults.inject({
				type: 'html',
				path: '/credentials',
				page: order === 'oldestFirst' ? 7 : 3,
			});
			const early = (await trigger.poll().catch(() => null)) ?? [];
			expect(early.length).toBeLessThan(35);
			heal();
			expect(idsOf([...early, ...(await trigger.drain())])).toEqual(idsOf(burst));
		});

		test('a quiet poll takes one request with totals and two without, and writes nothing', async () => {
			add(200);
			const trigger = await baselined();
			const { state } = trigger;
			expect(await trigger.poll()).toBeNull();
			expect(service.pagesRead('/credentials').length).toBe(paging === 'totals' ? 1 : 2);
			expect(trigger.state).toBe(state);
		});
	});
});

describe.each(['newestFirst', 'oldestFirst'])('ten new records in %s order', (order) => {
	test.each(['hasMore', 'totals', 'none'])('take at most five requests with paging by %s', async (paging) => {
		Object.assign(service.sandbox.settings, { order, paging, pageSize: 20 });
		add(395);
		const trigger = await baselined();
		add(10);
		expect(await trigger.poll()).toHaveLength(10);
		expect(service.pagesRead('/credentials').length).toBeLessThanOrEqual(5);
	});
});

test('the first record after an empty baseline fires', async () => {
	const trigger = await baselined();
	trigger.restart();
	const first = add(1);
	expect(idsOf(await trigger.poll())).toEqual(idsOf(first));
});

test('a swap that leaves the total and the ends alone is found by the full scan', async () => {
	const existing = add(50);
	const trigger = await baselined({ fullScanMinutes: 30 });
	service.sandbox.records.alter(existing[25], {
		id: 9999,
		email: 'other@example.com',
		password: 'Other-1',
	});
	passMinutes(29);
	expect(await trigger.poll()).toBeNull();
	passMinutes(2);
	expect(idsOf(await trigger.poll())).toEqual([9999]);
});

test('without IDs, a changing field is nothing new, and a second password is', async () => {
	const leak = {
		id: undefined,
		email: 'a@example.com',
		url: 'https://example.com/login',
		source: 'Combo list',
	};
	const trigger = await baselined();
	const [record] = add(1, { ...leak, password: 'First-one-1' });
	const [first] = await trigger.poll();
	service.sandbox.records.alter(record, { views: 2, source: 'Renamed' });
	expect(await trigger.poll()).toBeNull();
	add(1, { ...leak, password: 'Second-one-2' });
	expect(await trigger.poll()).toMatchObject([{ id: first.id, status: 'new' }]);
});

describe('with two targets', () => {
	beforeEach(() => void watch('example.org'));

	test('a record that both list comes once', async () => {
		const trigger = await baselined();
		service.sandbox.records.addRaw('credential', 'example.org', add(1));
		expect([(await trigger.poll()).length, await trigger.poll()]).toEqual([1, null]);
	});

	test('a baseline silences a record for its own target only', async () => {
		const old = add(1);
		const trigger = await baselined();
		service.sandbox.records.addRaw('credential', 'example.org', old);
		expect(await trigger.poll()).toMatchObject([{ target: 'example.org' }]);
	});

	test.each([1, 6])('a busy one cannot starve the other at a cap of %i', async (maxPerPoll) => {
		const trigger = await baselined({ maxPerPoll });
		const alike = { victim_type: 'employee', severity: 'High' };
		add(100, alike);
		add(1, alike, 'example.org');
		const items = [...(await trigger.poll()), ...(await trigger.poll())];
		expect(items.map(({ target }) => target)).toContain('example.org');
		expect(items).toHaveLength(2 * maxPerPoll);
	});

	test('one that leaves the watchlist and comes back misses nothing', async () => {
		const trigger = await baselined();
		service.sandbox.watchlists.unwatch('domain', 'example.org');
		const meanwhile = add(2, {}, 'example.org');
		expect([await trigger.poll(), await trigger.poll(), trigger.warnings]).toEqual([null, null, []]);
		watch('example.org');
		passMinutes(5);
		expect(idsOf(await trigger.poll())).toEqual(idsOf(meanwhile));
	});
});

test('a poll that finds another running returns at once', async () => {
	const trigger = await baselined();
	add(3);
	service.sandbox.settings.latencyMs = 100;
	const slow = trigger.poll();
	expect([await trigger.poll(), service.pagesRead('/credentials')]).toEqual([null, []]);
	expect(await slow).toHaveLength(3);
});

test('items whose poll n8n discarded come again', async () => {
	const trigger = await baselined();
	const { saved } = trigger;
	add(2);
	await trigger.poll();
	trigger.saved = saved;
	trigger.republish();
	expect(await trigger.poll()).toHaveLength(2);
});

test('under the durable scheduler, a poll that was handed the state of before the last items waits a minute', async () => {
	const trigger = await baselined();
	trigger.budgetMs = 36_000;
	const { saved } = trigger;
	add(2);
	await trigger.poll();
	trigger.saved = saved;
	trigger.republish();
	expect(await trigger.poll()).toBeNull();
	passMinutes(1);
	expect(await trigger.poll()).toHaveLength(2);
});

describe('escalations', () => {
	const rate = (record, severity) => service.sandbox.records.alter(record, { severity });

	test('come with the same ID, once for each new height', async () => {
		const trigger = await baselined();
		const [record] = add(1, { severity: 'Low' });
		const [{ id }] = await trigger.poll();
		rate(record, 'HIGH');
		expect(await trigger.poll()).toMatchObject([{ id, status: 'escalated', severity: 'high' }]);
		for (const severity of ['medium', 'high', undefined]) {
			rate(record, severity);
			expect(await trigger.poll()).toBeNull();
		}
	});

	test('reach records that were silenced or filtered', async () => {
		const [old] = add(1, { severity: 'low' });
		const trigger = await baselined({ minSeverity: 'high' });
		const [filtered] = add(1, { severity: 'medium' });
		expect(await trigger.poll()).toBeNull();
		for (const record of [old, filtered]) rate(record, 'critical');
		expect(await trigger.poll()).toMatchObject([{ status: 'escalated' }, { status: 'escalated' }]);
	});
});

describe('filters', () => {
	test('the cap counts what passes, and an unrated record passes', async () => {
		const trigger = await baselined({ minSeverity: 'critical', maxPerPoll: 3 });
		const passing = ['Critical', undefined, 'severe?'].flatMap((severity) => add(1, { severity }));
		add(40, { severity: 'high' });
		expect(idsOf(await trigger.poll())).toEqual(idsOf(passing));
	});

	test('roles come from the record, the executives or the address, and unknown passes', async () => {
		service.sandbox.watchlists.watch('executive', { fullName: 'Test Chief', email: 'Chief@example.com' });
		const trigger = await baselined({ roles: ['executive'] });
		const people = [
			['a@mail.example', 'VIP'],
			['chief@example.com'],
			['admin'],
			['b@eu.example.com'],
			['c@mail.example'],
		];
		add(5, (index) => ({ email: people[index][0], victim_type: people[index][1] }));
		const subjects = (await trigger.poll()).map(({ subject }) => `${subject.name} ${subject.role}`);
		expect(subjects.sort()).toEqual([
			'a@mail.example executive',
			'admin unknown',
			'chief@example.com executive',
		]);
	});

	test('an executive who is typed under Emails is one', async () => {
		service.sandbox.watchlists.watch('executive', { fullName: 'Test Chief', email: 'chief@mail.example' });
		const typed = { scope: 'custom', domains: 'example.com', emails: 'chief@mail.example' };
		const trigger = await baselined({ roles: ['executive'] }, typed);
		add(1, { victim_type: undefined }, 'chief@mail.example');
		expect(await trigger.poll()).toMatchObject([{ subject: { role: 'executive' } }]);
	});

	test('staff of a domain that could not be looked up are not filtered as customers', async () => {
		watch('example.org');
		const trigger = await baselined({ roles: ['employee'] }, { scope: 'custom', domains: 'example.com' });
		service.sandbox.faults.inject({ type: 'html', path: '/watchlists/domain' });
		trigger.restart();
		add(1, { email: 'ann@example.org', victim_type: undefined });
		expect(await trigger.poll()).toHaveLength(1);
	});

	test('nobody is filtered as a mere employee while the executives cannot be read', async () => {
		const trigger = await baselined({ roles: ['executive'] });
		service.sandbox.faults.inject({ type: 'html', path: '/executive' });
		trigger.restart();
		add(1, { email: 'chief@example.com', victim_type: undefined });
		expect(await trigger.poll()).toMatchObject([
			{ subject: { name: 'chief@example.com', role: 'employee' } },
		]);
	});
});
