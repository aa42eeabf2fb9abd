import { passMinutes, useSandbox } from '../support/service';

const service = useSandbox({ empty: true, pageSize: 10 });
const ALL = ['new', 'escalated', 'relisted', 'resolved', 'reopened'];
const OLD = { created_at: '2020-01-01T00:00:00Z' };
const HOUR = 61;

const add = (kind, count, overrides = {}, target = 'example.com') =>
	service.sandbox.records.addMany(kind, target, count, overrides);
const statusesOf = (items) => (items ?? []).map(({ status }) => status);

async function baselined(parameters) {
	const trigger = service.publish({ statuses: ALL, ...parameters });
	await trigger.drain();
	return trigger;
}

/** Gives all that the polls emit, one after each wait. */
async function pollAfter(trigger, ...waits) {
	const items = [];
	for (const minutes of waits) {
		passMinutes(minutes);
		items.push(...((await trigger.poll()) ?? []));
	}
	return items;
}

beforeEach(() => {
	service.sandbox.watchlists.watch('domain', 'example.com');
	service.sandbox.watchlists.watch('bin', '411111');
});

describe('relisted', () => {
	const login = {
		email: 'ann@example.com',
		password: 'Old-Password-1',
		url: 'https://sso.example.com/',
		source: 'Combo list',
		...OLD,
	};
	const card = { cardnumber: '4111111111111111', expirydate: '05/39', ...OLD };
	const watchLogin = async (parameters = {}) => {
		add('credential', 1, login);
		return await baselined({ events: ['credential'], ...parameters });
	};

	test.each([
		['the same login from another source', 'relisted', { source: 'Paste site' }],
		['another password', 'new', { password: 'Other-Password-2' }],
		['another account', 'new', { email: 'bo@example.com' }],
		['another site', 'new', { url: 'https://vpn.example.com/' }],
		['a device', 'new', { computer_name: 'LAPTOP-7' }],
		['a session', 'new', { cookies: [{ name: 'sid', value: 'Session-Value-123' }] }],
		['an infection', 'new', { malware_family: 'Lumma', infected_at: '2026-01-01' }],
		['a stealer log that names no malware', 'new', { source: 'Stealer log' }],
	])('%s is %s', async (_, status, change) => {
		const trigger = await watchLogin();
		add('credential', 1, { ...login, ...change });
		expect(statusesOf(await trigger.poll())).toEqual([status]);
	});

	const infection = { computer_name: 'LAPTOP-7', hwid: 'A1B2C3D4', malware_family: 'Lumma' };

	test.each([
		['other malware on that computer', 'new', { ...infection, malware_family: 'Vidar' }],
		['another machine of that name', 'new', { ...infection, hwid: 'E5F6A7B8' }],
		['a repack of stealer logs', 'relisted', { source: 'Stealer log' }],
		['a combo list', 'relisted', {}],
	])('after an infection, %s is %s', async (_, status, change) => {
		add('credential', 1, { ...login, ...infection });
		const trigger = await baselined({ events: ['credential'] });
		add('credential', 1, { ...login, ...change });
		expect(statusesOf(await trigger.poll())).toEqual([status]);
	});

	test.each([['********'], [undefined]])(
		'is never a login whose password the service gives as %s',
		async (password) => {
			add('credential', 1, { ...login, password });
			const trigger = await baselined({ events: ['credential'] });
			add('credential', 1, { ...login, password });
			expect(statusesOf(await trigger.poll())).toEqual(['new']);
		},
	);

	test('is a card that was seen, but not with its first security code', async () => {
		add('card', 1, card, '411111');
		const trigger = await baselined({ events: ['card'] });
		const statuses = [];
		for (const change of [{}, { cvv: '123' }, { cvv: '123' }, { expirydate: '06/41' }]) {
			add('card', 1, { ...card, ...change }, '411111');
			statuses.push(...statusesOf(await trigger.poll()));
		}
		expect(statuses).toEqual(['relisted', 'new', 'relisted', 'new']);
	});

	test('is learned again by the next full scan after the key changes, and nothing repeats', async () => {
		const trigger = await watchLogin();
		trigger.credential.apiKey = service.sandbox.settings.acceptedKey = 'rotated-key';
		expect(await pollAfter(trigger, 1, HOUR)).toEqual([]);
		add('credential', 1, login);
		expect(statusesOf(await trigger.poll())).toEqual(['relisted']);
	});

	test('leaves digests in the state that the salt alone does not give', async () => {
		const trigger = await watchLogin();
		const claimsWith = async (fingerprintSecret) => {
			trigger.credential.fingerprintSecret = fingerprintSecret;
			await pollAfter(trigger, HOUR);
			return Object.values(trigger.state.targets)[0].claims;
		};
		const first = await claimsWith('5be1c0de77a9413f8d26');
		const second = await claimsWith('c47a90d1e35f28b6b0f2');
		const again = await claimsWith('5be1c0de77a9413f8d26');
		expect([typeof first, first === second, first === again]).toEqual(['string', false, true]);
	});
});

describe('resolved and reopened', () => {
	const DAY = 24 * 60;
	const flaw = { name: 'Default login', type: 'http', severity: 'high' };
	let flaws;
	const fix = (records = flaws[0]) => service.sandbox.records.remove(records);
	const bringBack = () =>
		service.sandbox.records.addRaw('vulnerability', 'example.com', [{ ...flaws[0], id: 9999 }]);
	const watchFlaws = async (parameters = {}) => await baselined({ events: ['vulnerability'], ...parameters });

	beforeEach(() => void (flaws = add('vulnerability', 25, flaw)));

	test('come once each with the finding’s ID, and a restart forgets neither', async () => {
		const trigger = await watchFlaws();
		flaws = add('vulnerability', 1, flaw);
		const [found] = await trigger.poll();
		fix();
		expect(await pollAfter(trigger, HOUR, DAY - 1)).toEqual([]);
		trigger.restart();
		expect(await pollAfter(trigger, HOUR, HOUR)).toMatchObject([
			{
				id: found.id,
				status: 'resolved',
				record: null,
				group: found.group,
				title: expect.stringContaining(flaws[0].host),
			},
		]);
		trigger.restart();
		bringBack();
		expect(await pollAfter(trigger, 1, HOUR)).toMatchObject([{ id: found.id, status: 'reopened' }]);
		trigger.restart();
		expect(await pollAfter(trigger, HOUR, DAY)).toEqual([]);
	});

	test('one absence resolves nothing, however long ago the last read was', async () => {
		const trigger = await watchFlaws({ options: { resolveAfterHours: 0 } });
		fix();
		expect(await pollAfter(trigger, DAY, 1)).toEqual([]);
		expect(statusesOf(await pollAfter(trigger, HOUR))).toEqual(['resolved']);
	});

	test('a restart does not forget that a finding came back in between', async () => {
		const trigger = await watchFlaws();
		fix();
		await pollAfter(trigger, HOUR);
		const back = bringBack();
		await pollAfter(trigger, HOUR);
		trigger.restart();
		fix(back);
		expect(await pollAfter(trigger, DAY - 60, HOUR)).toEqual([]);
	});

	test.each([
		[
			'a failed page',
			() => service.sandbox.faults.inject({ type: 'html', page: 2, path: '/vulnerabilities' }),
		],
		[
			'an error in a 200',
			() =>
				service.sandbox.faults.inject({
					type: 'status',
					status: 200,
					body: { status: 'error', data: [] },
					path: '/vulnerabilities',
				}),
		],
		['refused deep pages', () => (service.sandbox.settings.deepestRecord = 10)],
		['a list that ignores page', () => (service.sandbox.settings.ignorePage = true)],
		['an order that changes with each request', () => (service.sandbox.settings.order = 'unstable')],
		['a removed target', () => service.sandbox.watchlists.unwatch('domain', 'example.com')],
		[
			'a changed filter',
			(trigger) => trigger.republish({ options: { minSeverity: 'critical', resolveAfterHours: 0 } }),
		],
		[
			'a narrower query',
			(trigger) => {
				trigger.credential.fieldOverrides = '{"vulnerability": {"query": {"search": "vpn"}}}';
				fix(flaws.slice(5));
			},
		],
	])('%s resolves nothing', async (_, arrange) => {
		service.sandbox.watchlists.watch('domain', 'example.org');
		const trigger = await watchFlaws({ options: { resolveAfterHours: 0 } });
		arrange(trigger);
		for (let polls = 0; polls < 9; polls++) {
			passMinutes(HOUR);
			expect(statusesOf(await trigger.poll().catch(() => null))).toEqual([]);
		}
	});

	test('a list that loses nine tenths is a fault, and resolves after three times as long', async () => {
		const trigger = await watchFlaws();
		fix(flaws.slice(2));
		await pollAfter(trigger, HOUR);
		await expect(trigger.poll()).rejects.toThrow('23 of its 25 findings have vanished at once');
		for (const days of [1, 1, 0.9]) {
			passMinutes(days * DAY);
			await expect(trigger.poll()).rejects.toThrow('vanished');
		}
		expect(statusesOf(await pollAfter(trigger, DAY / 5))).toEqual(Array(23).fill('resolved'));
	});

	test('a flaw that comes back is reopened although resolved is not chosen, and the state names nothing', async () => {
		const trigger = await watchFlaws({ statuses: ['new', 'escalated', 'reopened'] });
		expect(JSON.stringify(trigger.saved)).not.toMatch(/example|Default/);
		fix();
		expect(await pollAfter(trigger, HOUR, DAY)).toEqual([]);
		trigger.restart();
		bringBack();
		expect(statusesOf(await trigger.poll())).toEqual(['reopened']);
	});

	test('a port that is marked closed is resolved', async () => {
		const [port] = add('port', 1);
		const trigger = await baselined({ events: ['port'] });
		service.sandbox.records.alter(port, { status: 'closed' });
		expect(statusesOf(await pollAfter(trigger, HOUR, DAY))).toEqual(['resolved']);
	});

	test('a group counts its silenced and filtered findings, and hears of the last one even if that is filtered', async () => {
		const trigger = await watchFlaws({ output: 'group', options: { minSeverity: 'critical' } });
		const worst = add('vulnerability', 1, { ...flaw, severity: 'critical' });
		add('vulnerability', 10, { name: 'Other flaw', severity: 'low' });
		expect(await trigger.poll()).toMatchObject([{ status: 'new', count: 1, open: 26 }]);
		fix(worst);
		expect(await pollAfter(trigger, HOUR, DAY)).toMatchObject([{ status: 'resolved', count: 1, open: 25 }]);
		fix(flaws);
		expect(await pollAfter(trigger, HOUR, DAY)).toMatchObject([{ status: 'resolved', count: 25, open: 0 }]);
	});

	test('a fix is resolved although every scan finds something new', async () => {
		const trigger = await watchFlaws();
		fix();
		const statuses = [];
		for (let day = 0; day < 2; day++) {
			add('vulnerability', 1);
			statuses.push(...statusesOf(await pollAfter(trigger, DAY)));
		}
		expect(statuses.sort()).toEqual(['new', 'new', 'resolved']);
	});

	test('a row that the list always holds twice only delays it', async () => {
		service.sandbox.records.addRaw('vulnerability', 'example.com', [flaws[1]]);
		const trigger = await watchFlaws({ options: { resolveAfterHours: 0 } });
		fix();
		expect(statusesOf(await pollAfter(trigger, ...Array(10).fill(HOUR)))).toEqual(['resolved']);
	});

	test('a list without paging that seems to end early now and then resolves nothing', async () => {
		Object.assign(service.sandbox.settings, { paging: 'none', pageSize: 5 });
		const trigger = await watchFlaws({ options: { resolveAfterHours: 0 } });
		for (const page of [2, 3, 4, 2, 3]) {
			const before = flaws.toReversed().slice(5 * (page - 2), 5 * (page - 1));
			service.sandbox.faults.inject({ type: 'status', status: 200, body: before, page, times: 1 });
			expect(await pollAfter(trigger, HOUR)).toEqual([]);
		}
	});

	test('a list that moves under every scan for a day is reported', async () => {
		const trigger = await watchFlaws();
		service.sandbox.settings.order = 'unstable';
		await pollAfter(trigger, HOUR);
		await expect(pollAfter(trigger, DAY + 1)).rejects.toThrow('nothing is being resolved');
	});

	test('a host that gains a final dot is still listed', async () => {
		const [port] = add('port', 1);
		const trigger = await baselined({ events: ['port'] });
		service.sandbox.records.alter(port, { host: `${port.host}.` });
		expect(await pollAfter(trigger, HOUR, DAY, DAY)).toEqual([]);
	});

	test('a host under two domains counts the open ports of both', async () => {
		service.sandbox.watchlists.watch('domain', 'example.org');
		const [web] = add('port', 1, { host: 'gw.example.com', port: 8080 });
		add('port', 1, { host: 'gw.example.com', port: 3389 }, 'example.org');
		const trigger = await baselined({ events: ['port'], output: 'group' });
		fix(web);
		expect(await pollAfter(trigger, HOUR, DAY)).toMatchObject([{ status: 'resolved', open: 1 }]);
	});

	test('a CVE stays open while a domain that cannot be looked up lists it', async () => {
		const { watchlists, records, faults, settings } = service.sandbox;
		watchlists.watch('domain', 'example.org');
		const [cve] = add('cve', 1);
		records.addRaw('cve', 'example.org', [{ ...cve }]);
		const trigger = await baselined({ events: ['cve'], options: { resolveAfterHours: 0 } });
		fix(cve);
		settings.pageSize = 1;
		faults.inject({ type: 'html', path: '/watchlists/domain', page: 2 });
		trigger.restart();
		for (let polls = 0; polls < 8; polls++) {
			passMinutes(31);
			expect(statusesOf(await trigger.poll().catch(() => null))).toEqual([]);
		}
	});

	test('a domain that is added again twice goes on from its latest state', async () => {
		const { watchlists } = service.sandbox;
		const trigger = await watchFlaws();
		const addAgain = async (id) => {
			watchlists.unwatch('domain', 'example.com');
			watchlists.watch('domain', { domain: 'example.com', id });
			await pollAfter(trigger, 6);
		};
		await addAgain(901);
		const later = add('vulnerability', 1);
		await trigger.poll();
		fix(later);
		await addAgain(902);
		expect(statusesOf(await pollAfter(trigger, HOUR, DAY))).toEqual(['resolved']);
	});

	test('the names leave the state with the status, also those of a departed target', async () => {
		service.sandbox.watchlists.watch('domain', 'example.org');
		const trigger = await watchFlaws();
		expect(JSON.stringify(trigger.state)).toContain(flaws[0].host);
		service.sandbox.watchlists.unwatch('domain', 'example.com');
		trigger.republish({ statuses: ['new'] });
		await trigger.poll();
		expect(JSON.stringify(trigger.state)).not.toContain('example');
	});
});
