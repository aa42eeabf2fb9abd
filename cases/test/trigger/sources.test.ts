import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { SAMPLE_CASE_ID } from '../../src/case-node/operation';
import { addNote } from '../../src/store/changes';
import { closeCase, muteSubject } from '../../src/store/decisions';
import { CASE_EVENTS } from '../../src/store/entries';
import { Store } from '../../src/store/store';
import { finishWork, readDueWork } from '../../src/work/queue';
import { startRun } from '../../src/work/review';
import { runCaseNode } from '../support/case-node';
import { useTriggers } from '../support/case-trigger';
import { card, flawOn, found, infection, password } from '../support/findings';
import { useClock, useTenant } from '../support/tenant';
import { saveTicket } from './tickets';

const tenant = useTenant();
const clock = useClock();
const { publish, settle, run } = useTriggers(tenant, clock);

const EVENTS = { name: 'Events', on: 'events', events: Object.keys(CASE_EVENTS) };
const FINDINGS = { name: 'Findings', on: 'findings' };
const PERSON = { actor: 'kim@example.com' };

const leak = (name, context) => found('credential', password(name), context);
const customer = (site, secret = 'Marked-Secret') =>
	found('credential', {
		...password('x', secret),
		email: 'pat@mail.test',
		url: `https://${site}.example.com/`,
	});
const eventsOf = ({ delivered }) => delivered.map(({ event }) => event);
const accountsOf = ({ delivered }) => delivered.flatMap(({ accounts, account }) => accounts ?? account);

describe('where it starts', () => {
	test.each([EVENTS, FINDINGS])(
		'$on start from now, and leave out old ones unless asked',
		async (parameters) => {
			await tenant.record(leak('before'));
			const plain = await publish(parameters);
			const asked = await publish({ ...parameters, name: 'Asked', includeOld: true });
			for (const origin of ['dayOne', 'import', 'watch']) await tenant.record(leak(origin), { origin });
			await settle();
			expect(accountsOf(plain)).toEqual(['watch@example.com']);
			expect(accountsOf(asked).map((account) => account.toLowerCase())).toEqual(
				['dayone', 'import', 'watch'].map((name) => `${name}@example.com`),
			);
		},
	);

	test('changing a filter or On replays nothing', async () => {
		let trigger = await publish({ ...EVENTS, filters: { kinds: ['card'] } });
		await tenant.record(found('credential', infection('kim')));
		await settle();
		for (const parameters of [EVENTS, FINDINGS, { on: 'alerts' }]) {
			await trigger.unpublish();
			trigger = await publish({ ...parameters, name: EVENTS.name });
			await run(MINUTE_MS);
			expect(trigger.executions).toEqual([]);
		}
	});
});

describe('case events', () => {
	test('tell the life of a case, each with the case', async () => {
		const trigger = await publish(EVENTS);
		const flaw = (host, severity, status) => found('vulnerability', flawOn(host, severity), { status });
		await tenant.record(flaw('www', 'High'));
		const [{ id }] = await tenant.cases();
		const ticket = { system: 'Jira', name: 'SEC-1', url: 'https://jira.example.com/browse/SEC-1' };
		await saveTicket(tenant, id, { dueOn: '2026-06-15', overdueAt: Date.now() + HOUR_MS });
		await tenant.store.write(PERSON, (tx) => tx.append(CASE_EVENTS.ticketFiled.make(id, ticket)));
		await tenant.record(flaw('mail', 'High'));
		await tenant.record(flaw('vpn', 'Critical'));
		await run(HOUR_MS);
		await tenant.store.write(PERSON, (tx) => closeCase(tx, id, { reason: 'Patched' }));
		await saveTicket(tenant, id, { state: 'closed' });
		await tenant.record(flaw('shop', 'High'));
		await settle();

		expect(eventsOf(trigger)).toEqual([
			'opened',
			'ticketFiled',
			'updated',
			'escalated',
			'overdue',
			'closed',
			'reopened',
		]);
		expect(trigger.delivered[1]).toMatchObject({
			caseId: id,
			details: ticket,
			title: expect.stringContaining('Default login'),
			description: expect.stringContaining('Next steps'),
			url: expect.stringContaining(id),
			tickets: [{ name: 'SEC-1' }],
			attempt: 1,
		});
	});

	test('never reach the workflow that caused them, and a note raises none', async () => {
		await tenant.record(leak('kim'));
		const [{ id: caseId }] = await tenant.cases();
		const own = await publish(EVENTS, { workflowId: 'closer' });
		const other = await publish({ ...EVENTS, name: 'Other' });
		await tenant.store.write(PERSON, (tx) => addNote(tx, caseId, 'Called her'));
		await runCaseNode(tenant, { operation: 'close', caseId, reason: 'Reset' }, { workflowId: 'closer' });
		await run(MINUTE_MS);
		expect([eventsOf(own), eventsOf(other)]).toEqual([[], ['closed']]);
	});
});

describe.each([EVENTS, FINDINGS])('the filters of $on', (parameters) => {
	test.each([
		[{ kinds: ['card'] }, ['card']],
		[{ minPriority: 'P1' }, ['credential']],
		[{ roles: ['customer'] }, ['card', 'credential']],
		[{ watchlists: 'Sydbank' }, []],
		[{ watchlists: 'Nord, Inc.' }, ['card']],
		[{ watchlists: 'Sydbank, w1' }, ['card']],
	])('%j', async (filters, kinds) => {
		const trigger = await publish({ ...parameters, filters });
		const watchlists = [{ id: 'W1', name: 'Nord, Inc.' }];
		await tenant.record([
			found('card', card(1), { watchlists }),
			found('credential', infection('kim')),
			customer('shop'),
		]);
		await settle();
		expect(trigger.delivered.map(({ kind }) => kind).sort()).toEqual(kinds);
	});
});

describe('findings', () => {
	test('a card has its ID and fingerprint, and comes once though it escalates', async () => {
		const trigger = await publish(FINDINGS);
		const urgent = await publish({ ...FINDINGS, name: 'Urgent', filters: { minPriority: 'P1' } });
		const one = found('card', card(1));
		one.facts.cardfingerprint = 'f-1';
		await tenant.record(one);
		await settle();
		await tenant.record(found('card', { ...card(1), cvv: '123' }, { status: 'escalated' }));
		await settle();
		expect(trigger.delivered).toMatchObject([
			{ cardId: 'c-1', fingerprint: 'f-1', bin: '411111', last4: '0001' },
		]);
		expect(urgent.delivered).toMatchObject([{ cardId: 'c-1', priority: 'P1' }]);
		expect(JSON.stringify(trigger.delivered)).not.toContain(card(1).cardnumber);
	});

	test('a customer comes once for an account and password, on however many sites', async () => {
		const trigger = await publish({ ...FINDINGS, filters: { roles: ['customer'] } });
		await tenant.record(customer('old'), { origin: 'dayOne' });
		await tenant.record([customer('shop'), customer('bank')]);
		await settle();
		await tenant.record([customer('app'), customer('app', 'Another-Secret')]);
		await settle();
		expect(await tenant.rows('findings')).toHaveLength(5);
		expect(trigger.delivered).toMatchObject([
			{ account: 'pat@mail.test', site: 'shop.example.com' },
			{ account: 'pat@mail.test', site: 'app.example.com' },
		]);
	});

	test('a record with several logins gives an item for each, by its own role', async () => {
		const trigger = await publish({ ...FINDINGS, filters: { roles: ['employee'] } });
		const log = found('credential', infection('kim'));
		log.details.logins = [
			{ account: 'kim@example.com', site: 'sso.example.com', role: 'employee' },
			{ account: 'pat@mail.test', site: 'shop.example.com', role: 'customer' },
			{ account: 'lee@example.com', site: 'sso.example.com', role: 'employee' },
		];
		await tenant.record(log);
		await settle();
		expect(accountsOf(trigger)).toEqual(['kim@example.com', 'lee@example.com']);
	});

	test('only an account that is one plain address has an email', async () => {
		const trigger = await publish(FINDINGS);
		const log = found('credential', infection('kim'));
		const accounts = [
			'Kim@example.com',
			'NORD\\kim',
			'a@lure.test, kim@example.com',
			'Kim <a@lure.test>',
			null,
		];
		log.details.logins = accounts.map((account) => ({ account, site: null, role: 'employee' }));
		await tenant.record(log);
		await settle();
		expect(trigger.delivered.map(({ email }) => email)).toEqual(['kim@example.com', null, null, null, null]);
	});

	test('a muted account and a fix give none', async () => {
		await tenant.record(found('vulnerability', flawOn('www')));
		const trigger = await publish(FINDINGS);
		const terms = { reason: 'A test account', until: Date.now() + DAY_MS };
		await tenant.store.write(PERSON, (tx) => muteSubject(tx, 'test@example.com', terms));
		await tenant.record([leak('test'), found('vulnerability', flawOn('www'), { status: 'resolved' })]);
		await settle();
		expect(trigger.executions).toEqual([]);
	});
});

describe('the work of a built-in operation', () => {
	const seen = [];
	/** Does what every operation does, and notes the cases that it was given. */
	async function step([{ name }]) {
		await startRun(tenant.store, name, {});
		await tenant.store.write({ actor: name }, async ({ db }) => {
			for (const work of await readDueWork(db, name, 100))
				await finishWork(db, work).then(() => seen.push(work));
		});
	}
	const publishWork = (on, options = { step }) => publish({ name: on, on }, options);
	/** The step has its own writes to finish. */
	const runWork = async (ms, every) => {
		for (let passed = 0; passed <= ms; passed += every) {
			await settle();
			while ((await tenant.rows('deliveries')).length > 0) await settle();
			if (passed < ms) clock.pass(every);
		}
	};

	test("starts from the cases' present state, and comes at once for a change", async () => {
		await tenant.record(leak('old'), { origin: 'import' });
		const trigger = await publishWork('ticketWork');
		await runWork(0, 1);
		await tenant.record(leak('new'));
		await runWork(0, 1);
		expect(seen.splice(0).map(({ isBacklog }) => isBacklog)).toEqual([1, 0]);
		expect(trigger.delivered).toEqual(
			Array(2).fill({ on: 'ticketWork', name: 'ticketWork', eventId: expect.any(String), attempt: 1 }),
		);
		expect(await tenant.entryTypes()).not.toContain('delivery');
	});

	test.each([
		['no ticket', undefined, 4],
		['an open ticket', { state: 'open' }, 16],
		['a ticket closed 29 days ago', { state: 'closed', daysAgo: 29 }, 16],
		['a ticket closed 31 days ago', { state: 'closed', daysAgo: 31 }, 4],
	])('with %s, four idle hours cost what is promised', async (_, ticket, ticketRuns) => {
		await tenant.record(leak('kim'));
		const [{ id }] = await tenant.cases();
		if (ticket)
			await saveTicket(tenant, id, {
				state: ticket.state,
				closedAt: Date.now() - (ticket.daysAgo ?? 0) * DAY_MS,
			});
		const triggers = [
			await publishWork('ticketWork'),
			await publishWork('containmentWork'),
			await publishWork('knownExploitedWork'),
			await publish(EVENTS),
			await publish({ name: 'Chat', on: 'alerts', silenceHours: 24 }),
		];
		await runWork(0, 1);
		for (const { executions } of triggers) executions.length = 0;
		await runWork(4 * HOUR_MS, 5 * MINUTE_MS);
		expect(triggers.map(({ executions }) => executions.length)).toEqual([ticketRuns, 4, 4, 0, 0]);
	});

	test('backs off while its system is down, and tries once more for a new P1', async () => {
		const trigger = await publishWork('ticketWork', { step: () => Promise.reject(new Error('HTTP 503')) });
		await run(4 * HOUR_MS, { every: 15 * MINUTE_MS });
		const { length } = trigger.executions;
		await run(HOUR_MS, { every: HOUR_MS });
		await tenant.record(leak('kim'));
		await run(3 * MINUTE_MS);
		expect(trigger.executions).toHaveLength(length + 1);
		await tenant.record(found('credential', infection('lee')));
		await run(10 * MINUTE_MS);
		expect(trigger.executions).toHaveLength(length + 2);
	});

	test('comes again when n8n has lost its execution', async () => {
		const trigger = await publishWork('ticketWork', { step: () => new Promise(() => {}) });
		await run(29 * MINUTE_MS);
		trigger.step = () => undefined;
		expect(trigger.executions).toHaveLength(1);
		await run(3 * MINUTE_MS);
		expect(trigger.delivered).toMatchObject([{ attempt: 2 }]);
	});

	test('does not spin while an operation succeeds and leaves its work undone', async () => {
		const trigger = await publishWork('ticketWork', {});
		await tenant.record(leak('kim'));
		await run(MINUTE_MS, { every: 1000 });
		expect(trigger.executions).toHaveLength(4);
		await tenant.record(leak('lee'));
		await settle();
		expect(trigger.executions).toHaveLength(5);
	});
});

test('an idle trigger only reads, but for its hourly sign of life', async () => {
	for (const parameters of [
		EVENTS,
		FINDINGS,
		{ name: 'Chat', on: 'alerts' },
		{ name: 'Jira', on: 'ticketWork' },
	])
		await publish(parameters);
	await settle();
	const write = jest.spyOn(Store.prototype, 'write');
	await run(59 * MINUTE_MS);
	const { length } = write.mock.calls;
	write.mockRestore();
	expect(length).toBe(0);
});

describe('a test run', () => {
	test.each([EVENTS, FINDINGS, { name: 'Chat', on: 'alerts' }])(
		'of $on gives a made-up item with the fields of a real one, and takes no Name',
		async (parameters) => {
			const { executions } = await publish(parameters, { mode: 'manual', isConnected: false });
			expect(await tenant.rows('names')).toEqual([]);
			const real = await publish(parameters);
			await tenant.record(found('credential', infection('kim')));
			await settle();

			const [[sample]] = executions;
			expect(Object.keys(sample).sort()).toEqual(Object.keys(real.delivered[0]).sort());
			expect(sample.caseId).toBe(SAMPLE_CASE_ID);
			const hosts = JSON.stringify(sample).match(/(?<=@|\/\/)[\w.-]+/g);
			expect(hosts.filter((host) => !host.endsWith('example.com'))).toEqual([]);
		},
	);

	test('of a built-in operation gives a hint that says so', async () => {
		const { executions } = await publish({ name: 'Jira', on: 'ticketWork' }, { mode: 'manual' });
		expect(executions).toMatchObject([[{ on: 'ticketWork', name: 'Jira', caseId: SAMPLE_CASE_ID }]]);
	});
});
