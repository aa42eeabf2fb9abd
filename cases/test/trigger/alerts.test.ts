import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { HOSTILE_TEXT, LIVE_MARKUP } from '../../../test/e2e/workflows/hostile';
import { acceptCase } from '../../src/store/decisions';
import { NOTICE, STATUS } from '../../src/store/entries';
import { WATCH } from '../../src/store/entry';
import { noteOutage } from '../../src/store/outages';
import { startRun } from '../../src/work/review';
import { useTriggers } from '../support/case-trigger';
import { card, flawOn, found, infection, password } from '../support/findings';
import { giveName } from '../support/names';
import { useClock, useTenant } from '../support/tenant';
import { saveTicket } from './tickets';

const tenant = useTenant();
const clock = useClock();
const { publish, settle, run } = useTriggers(tenant, clock);

const NO_TICKET = { state: 'none', remoteId: null, name: null, url: null };

const flaw = (name, severity = 'Critical', host = 'www', status = 'new') =>
	found('vulnerability', flawOn(host, severity, name), { status });

async function openCase(finding, options) {
	await tenant.record(finding, options);
	return (await tenant.cases()).at(-1).id;
}

const append = (entry) => tenant.store.write({ actor: WATCH }, (tx) => tx.append(entry));
const status = (...problems) =>
	append(STATUS.make(WATCH, { name: 'Watch', healthy: problems.length === 0, problems }));

/** `after(ms)` gives the texts that are sent in that time, and in the five seconds that a check may take. */
async function publishChannel(parameters = {}, options = {}) {
	const channel = await publish(
		{ name: 'Chat', on: 'alerts', alertFormat: 'slack', silenceHours: 1000, ...parameters },
		options,
	);
	let read = 0;
	channel.after = async (ms = 0) => {
		clock.pass(ms);
		await run(6000, { every: 2000 });
		const texts = channel.delivered.slice(read).map(({ text }) => text);
		read = channel.delivered.length;
		return texts;
	};
	return channel;
}

const saying = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

describe('a P1', () => {
	test('gives one alert in each channel, with its next steps and links, and a P2 gives none', async () => {
		const chat = await publishChannel();
		const caseId = await openCase(flaw('Open door'));
		await saveTicket(tenant, caseId);
		await tenant.record(flaw('Loose latch', 'High'));
		expect(await chat.after()).toEqual(
			saying(new RegExp(`^\\*.*P1: .*Open door.*Next steps.*/browse/SEC-1.*\\?case=${caseId}$`, 's')),
		);
		expect(chat.delivered).toMatchObject([{ type: 'urgent', caseId, priority: 'P1', kind: 'vulnerability' }]);

		const mail = await publishChannel({ name: 'Mail', alertFormat: 'plain' });
		await chat.unpublish();
		const republished = await publishChannel({}, { workflowId: 'imported anew' });
		expect([(await mail.after(HOUR_MS)).length, await republished.after()]).toEqual([1, []]);
		expect(mail.delivered[0].subject).toMatch(/^Threat Intel: .*P1: .*Open door/);
	});

	test("names days in the workflow's zone", async () => {
		const chat = await publishChannel({}, { timezone: 'America/New_York' });
		const lateEvening = '2026-06-13T03:00:00Z';
		await tenant.record(
			found('credential', { ...infection('kim'), created_at: lateEvening, infected_at: lateEvening }),
		);
		expect(await chat.after()).toEqual(saying(/Infected:\* 2026-06-12/));
	});

	test('goes out as soon as it has a ticket, and after ten seconds says why it has none', async () => {
		await giveName(tenant, { name: 'Jira', on: 'ticketWork' });
		const chat = await publishChannel();
		const first = await openCase(flaw('First'));
		await tenant.record(flaw('Second'));
		await run(2000);
		expect(chat.executions).toEqual([]);
		await saveTicket(tenant, first);
		await settle();
		expect(chat.delivered).toMatchObject([{ caseId: first, ticketUrl: expect.stringContaining('SEC-1') }]);
		await run(8000);
		expect(chat.delivered[1].text).toMatch(/Second.*no open ticket yet. It is still being filed/s);
	});

	test.each([
		['No ticket workflow is published', async () => undefined],
		[
			'filters .* leave it out',
			() => giveName(tenant, { name: 'Jira', on: 'ticketWork', filter: { kinds: ['card'] } }),
		],
		[
			"'Jira' is failing: .*HTTP 503",
			() =>
				publish({ name: 'Jira', on: 'ticketWork' }, { step: () => Promise.reject(new Error('HTTP 503')) }),
		],
		[
			'Jira: Team is required',
			(caseId) =>
				saveTicket(tenant, caseId, { ...NO_TICKET, problem: 'Team is required', problemSince: 1, tries: 1 }),
		],
	])('without a ticket says: %s', async (reason, arrange) => {
		const chat = await publishChannel();
		await arrange(await openCase(flaw('Open door')));
		await run(10_000, { every: 5000 });
		expect(chat.delivered.map(({ text }) => text)).toEqual(saying(`no open ticket yet.*${reason}`));
	});

	test('gives none for another host or when its worst host is fixed, but one when it rises or comes back', async () => {
		const chat = await publishChannel({ alertPriority: 'P2' });
		const countAfter = async (...findings) => {
			await tenant.record(findings);
			return (await chat.after()).length;
		};
		expect([
			await countAfter(flaw('Door', 'High')),
			await countAfter(flaw('Door', 'High', 'mail')),
			await countAfter(flaw('Door', 'Critical', 'vpn')),
			await countAfter(flaw('Door', 'Critical', 'vpn', 'resolved')),
			await countAfter(flaw('Door', 'High', 'shop')),
			await countAfter(...['www', 'mail', 'shop'].map((host) => flaw('Door', 'High', host, 'resolved'))),
			await countAfter(flaw('Door', 'High', 'www', 'reopened')),
		]).toEqual([1, 0, 1, 0, 0, 0, 1]);
	});

	test("gives one for a BIN's next cards, and stores no copy of those before", async () => {
		const chat = await publishChannel();
		const sizes = [];
		for (let round = 0; round < 3; round++) {
			const serials = Array.from({ length: 20 }, (_, index) => round * 20 + index);
			await tenant.record(serials.map((serial) => found('card', { ...card(serial), cvv: '123' })));
			expect(await chat.after()).toHaveLength(1);
			const stored = [...(await tenant.rows('reminders')), ...(await tenant.rows('deliveries'))];
			sizes.push(stored.length, JSON.stringify(stored).length < 300);
		}
		expect(sizes).toEqual([1, true, 1, true, 1, true]);
	});

	test('gives none once it is fixed or accepted, and one when the exception ends', async () => {
		const chat = await publishChannel();
		await tenant.record(flaw('Fixed'));
		const caseId = await openCase(flaw('Accepted'));
		const terms = { kind: 'risk', reason: 'Known', until: Date.now() + DAY_MS };
		await tenant.store.write({ actor: 'owner' }, (tx) => acceptCase(tx, caseId, terms));
		await tenant.record(flaw('Fixed', 'Critical', 'www', 'resolved'));
		expect([await chat.after(HOUR_MS), await chat.after(DAY_MS)]).toEqual([[], saying(/Accepted/)]);
	});

	test('gives none for a customer', async () => {
		const chat = await publishChannel({ alertPriority: 'P4' });
		await tenant.record(
			found('credential', { ...infection('pat'), email: 'pat@mail.test', url: 'https://shop.example.com' }),
		);
		expect([(await tenant.cases())[0].role, await chat.after()]).toEqual(['customer', []]);
	});

	test.each(['before', 'after'])(
		'is not repeated by an import %s publishing, though its news is told',
		async (when) => {
			const early = when === 'after' && (await publishChannel({ alertPriority: 'P2' }));
			await tenant.record(found('credential', password('kim')), { origin: 'import' });
			const caseId = await openCase(flaw('Door'), { origin: 'import' });
			await saveTicket(tenant, caseId, { dueOn: '2026-06-01', overdueAt: Date.now() - DAY_MS });
			const chat = early || (await publishChannel({ alertPriority: 'P2' }));
			expect(await chat.after()).toEqual([]);
			await tenant.record([
				flaw('Door', 'Critical', 'mail'),
				found('credential', password('kim', 'Another-Secret')),
			]);
			expect(await chat.after()).toEqual(saying(/kim@example/));
		},
	);
});

test('a ticket is stuck from its second refusal on, and again only if it sticks anew', async () => {
	const chat = await publishChannel();
	const caseId = await openCase(flaw('Loose latch', 'Medium'));
	const refuse = (tries, problemSince, ticket = NO_TICKET) =>
		saveTicket(tenant, caseId, { ...ticket, problem: 'Team is required', problemSince, tries });
	await refuse(1, 1);
	expect(await chat.after()).toEqual([]);
	await refuse(2, 1);
	expect(await chat.after()).toEqual(saying(/Stuck: P3.*Jira refuses it: Team is required.*Correct that/s));
	await refuse(3, 1);
	expect(await chat.after()).toEqual([]);
	await refuse(2, 2, {});
	expect(await chat.after()).toEqual(saying(/Stuck.*SEC-1/s));
});

test('an open ticket gives one alert when it is overdue, and another after a new date', async () => {
	const chat = await publishChannel();
	const caseId = await openCase(flaw('Open', 'High'));
	await saveTicket(tenant, caseId, { dueOn: '2026-06-16', overdueAt: Date.now() + 1.5 * DAY_MS });
	expect([await chat.after(DAY_MS), await chat.after(DAY_MS)]).toEqual([
		[],
		saying(/Overdue: P2.*Open.*due on 2026-06-16.*SEC-1/s),
	]);
	await tenant.record(flaw('Open', 'High', 'mail'));
	await saveTicket(tenant, caseId, { dueOn: '2026-06-18', overdueAt: Date.now() + 1.5 * DAY_MS });
	expect([await chat.after(DAY_MS), await chat.after(DAY_MS)]).toEqual([[], saying(/2026-06-18/)]);
});

describe('the watch', () => {
	beforeEach(() => giveName(tenant, { name: 'Watch', on: 'watch' }));

	test('gives one alert for each cause, whatever its counts, and another after a relapse', async () => {
		const chat = await publishChannel();
		await status('12 lists: The key was rejected. Paste a current key. Request ID: a');
		expect(await chat.after()).toEqual(saying(/may be missing findings.*Paste a current key/s));
		await status('1,300 lists: The key was rejected. Paste a current key. Request ID: b');
		expect(await chat.after()).toEqual([]);
		await status();
		expect(await chat.after()).toEqual([]);
		await status('12 lists: The key was rejected. Paste a current key');
		expect(await chat.after()).toHaveLength(1);
	});

	test('gives one when it goes silent, and if it never speaks', async () => {
		const chat = await publishChannel({ silenceHours: 3 });
		const hours = async () => [
			await chat.after(2 * HOUR_MS),
			await chat.after(HOUR_MS),
			await chat.after(DAY_MS),
		];
		expect(await hours()).toEqual([[], saying(/gone silent/), []]);
		await status();
		expect(await hours()).toEqual([[], saying(/since 2026-06-16 15:00.*published/s), []]);
	});
});

describe('a system that is down', () => {
	test('gives an alert after five minutes and one at its end, and none if it is soon back', async () => {
		const chat = await publishChannel();
		await noteOutage(tenant.store, 'Jira', 'HTTP 503');
		expect(await chat.after(4 * MINUTE_MS)).toEqual([]);
		await noteOutage(tenant.store, 'Jira');
		expect(await chat.after(HOUR_MS)).toEqual([]);
		await noteOutage(tenant.store, 'Jira', 'HTTP 401');
		expect([await chat.after(5 * MINUTE_MS), await chat.after(DAY_MS)]).toEqual([
			saying(/Jira is failing.*401/s),
			[],
		]);
		await noteOutage(tenant.store, 'Jira');
		expect([await chat.after(), await chat.after(HOUR_MS)]).toEqual([saying(/Jira works again/), []]);
	});

	test('gives no second alert for the workflow that fails with it', async () => {
		const chat = await publishChannel();
		await noteOutage(tenant.store, 'Jira', 'HTTP 503');
		await publish(
			{ name: 'Tickets', on: 'ticketWork' },
			{ step: () => Promise.reject(new Error('HTTP 503')) },
		);
		await run(4 * HOUR_MS);
		expect(chat.delivered.map(({ type }) => type)).toEqual(['outage']);
	});
});

test.each(['is unpublished', 'has lost its Case node'])(
	'a ticket workflow that %s gives one alert',
	async (how) => {
		const chat = await publishChannel();
		const jira = await publish({ name: 'Jira', on: 'ticketWork' });
		for (let hours = 0; hours < 5; hours++) {
			await startRun(tenant.store, 'Jira', {});
			expect(await chat.after(HOUR_MS)).toEqual([]);
		}
		if (how === 'is unpublished') await jira.unpublish();
		expect([await chat.after(3 * HOUR_MS), await chat.after(DAY_MS)]).toEqual([
			saying("'Jira' has stopped"),
			[],
		]);
	},
);

test('a notice gives an alert, with its case, also if it came just before the channel', async () => {
	await append(NOTICE.make(WATCH, { headline: 'Long ago', text: 'Over.' }));
	clock.pass(2 * DAY_MS);
	await append(NOTICE.make(WATCH, { headline: '201 cases wait for a ticket', text: 'Raise that setting.' }));
	const chat = await publishChannel();
	const caseId = await openCase(flaw('Loose latch', 'Medium'));
	await append(NOTICE.make(caseId, { headline: 'SEC-1 is missing from Jira', text: 'It was deleted.' }));
	expect(await chat.after()).toEqual(saying(/201 cases wait/, /SEC-1 is missing.*Loose latch/s));
	expect(chat.delivered[1]).toMatchObject({ type: 'notice', caseId, priority: 'P3' });
});

describe('many alerts', () => {
	const flaws = (count, severity) =>
		Array.from({ length: count }, (_, index) => flaw(`Flaw ${index}`, severity));

	test.each([
		[10, 10],
		[11, 1],
		[150, 1],
	])('%i make %i messages, which can page', async (count, messages) => {
		const chat = await publishChannel();
		await tenant.record(flaws(count));
		await run(12_000);
		expect(chat.delivered.reduce((sum, item) => sum + item.count, 0)).toBe(count);
		expect(chat.delivered).toHaveLength(messages);
		expect(chat.delivered.filter(({ priority, text }) => priority !== 'P1' || text.length > 4000)).toEqual(
			[],
		);
		expect(/And \d+ more/.test(chat.delivered[0].text)).toBe(count === 150);
	});

	test('do not bury a P1, nor the cure for the watch', async () => {
		await giveName(tenant, { name: 'Watch', on: 'watch' });
		const chat = await publishChannel({ alertPriority: 'P2' });
		await tenant.record([...flaws(60, 'High'), flaw('Open door')]);
		await status('The key was rejected. Paste a current key');
		expect(await chat.after()).toEqual(saying(/P1: .*Open door/, /61 alerts.*Paste a current key/s));
		expect(chat.delivered[1]).toMatchObject({ type: 'digest', priority: 'P2', caseId: null });
	});
});

test.each(['slack', 'html', 'markdown', 'plain'])('outside text stays text in %s', async (alertFormat) => {
	const chat = await publishChannel({ alertFormat });
	const caseId = await openCase(flaw(HOSTILE_TEXT));
	const url = 'https://jira.example.com/"><!channel>';
	await saveTicket(tenant, caseId, {
		name: HOSTILE_TEXT,
		url,
		problem: HOSTILE_TEXT,
		problemSince: 1,
		tries: 2,
	});
	await noteOutage(tenant.store, 'Jira', HOSTILE_TEXT);
	await append(NOTICE.make(caseId, { headline: HOSTILE_TEXT, text: 'Run Service > Diagnose' }));
	const texts = await chat.after(5 * MINUTE_MS);
	expect(texts).toHaveLength(4);
	const withoutOwnHeading = texts.map((text) => text.replace(/^<b>/, ''));
	expect(withoutOwnHeading.join()).not.toMatch(LIVE_MARKUP);
	expect(texts.join().includes('Service &gt; Diagnose')).toBe(['slack', 'html'].includes(alertFormat));
});

test('a message that fails holds no other back, and comes later', async () => {
	const step = ([{ text, attempt }]) =>
		text.includes('First') && attempt === 1 ? Promise.reject(new Error('No')) : undefined;
	const chat = await publishChannel({}, { step });
	await tenant.record([flaw('First'), flaw('Second')]);
	expect(await chat.after()).toEqual(saying(/Second/, /First/));
});
