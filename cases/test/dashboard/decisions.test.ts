import { DAY_MS, HOUR_MS } from '../../../nodes/ThreatIntel/core/time';
import { found, infection } from '../support/findings';
import { giveName } from '../support/names';
import { START, useClock, useTenant } from '../support/tenant';
import { CISO, flaw, leak, park, Story } from './story';
import { APPROVER, useDashboard } from './visitor';

const tenant = useTenant();
const clock = useClock();
const scene = useDashboard(tenant);

const RISK = { decision: 'risk', text: 'No fix yet', lastDay: '2026-06-20' };

const states = async () => (await tenant.cases()).map(({ state }) => state);

let visitor, caseId;
beforeEach(async () => {
	caseId = await new Story(tenant.store, flaw('Default login'), START - HOUR_MS).id;
	visitor = await scene.visitor();
});

describe('a decision', () => {
	test('on twenty ticked cases takes one reason', async () => {
		await tenant.record(Array.from({ length: 20 }, (_, serial) => flaw(`Flaw ${serial}`, 'P3')));
		const list = await (await visitor.open({ page: 'cases', priority: 'P3' })).follow('Tick all');
		expect((await list.submit('decide', RISK)).notices).toBe('Accepted the risk of 20 cases.');
		expect(await states()).toEqual(['open', ...Array(20).fill('accepted')]);
		expect(await tenant.rows('exceptions')).toMatchObject(
			Array(20).fill({ author: CISO, reason: RISK.text }),
		);
	});

	test('to close or to add a note is made in the same way, and shows in the history', async () => {
		await tenant.record([leak('kim'), leak('ann')]);
		const list = await visitor.open({ page: 'cases' });
		const note = { tick: ['kim', 'Default login'], decision: 'note', text: 'Called them.\r\nNo answer.' };
		const noted = await list.submit('decide', note);
		expect(noted.notices).toBe('Added the note to 2 cases.');
		await noted.submit('decide', { tick: ['ann', 'Default login'], decision: 'close', text: 'Patched' });

		expect(await states()).toEqual(['closed', 'open', 'closed']);
		const page = await visitor.open({ case: caseId });
		expect(page.all('.history [data-label=What]').slice(0, 3)).toEqual([
			'Case closed: dealt with',
			`1 finding dealt with: Patched Closed by ${CISO}: Patched`,
			'Note added Called them. No answer.',
		]);
		expect(page.all('.history [data-label=Who]')).toEqual([CISO, CISO, CISO, 'watch', 'watch']);
	});

	test('counts once when its form is sent twice, and a reload sends nothing', async () => {
		const page = await visitor.open({ case: caseId });
		const send = () => page.submit('decide', { decision: 'close', text: 'Patched' });
		const [first, second] = await Promise.all([send(), send()]);
		expect([first.notices, second.notices]).toEqual(['Closed 1 case.', 'Closed 1 case.']);
		expect((await visitor.request(first.address)).notices).toBe('Closed 1 case.');
		expect(await tenant.entryTypes()).toEqual(['found', 'caseOpened', 'settled', 'caseClosed']);
	});

	test('leaves out a case that has changed since it was shown, which stays ticked', async () => {
		await tenant.record(leak('kim'));
		const list = await visitor.open({ page: 'cases', tick: 'all' });
		await tenant.record(flaw('Default login', 'P1', { host: 'mail' }));
		const after = await list.submit('decide', RISK);

		expect(after.notices).toMatch(/1 case\. The rest was not recorded\. Default login: The case has changed/);
		expect(await states()).toEqual(['open', 'accepted']);
		expect(after.ticked).toEqual([expect.stringContaining('Default login on 2 hosts')]);
		expect((await after.submit('decide')).notices).toBe('Accepted the risk of 1 case.');
	});

	test.each([
		[{ text: ' ' }, "'Reason' is empty"],
		[{ text: 'x'.repeat(501) }, "'Reason' is too long"],
		[{ decision: 'note', text: 'x'.repeat(2001) }, "'Note' is too long"],
		[{ lastDay: '' }, 'Every exception ends'],
		[{ lastDay: '2026-06-14' }, 'from 2026-06-15 to 2026-09-13'],
		[{ lastDay: '2026-09-14' }, 'is out of range'],
		[{ tick: [] }, 'Nothing is ticked'],
	])('that is refused says why, and keeps what was typed (%#)', async (changes, message) => {
		const typed = { ...RISK, tick: ['Default login'], ...changes };
		const after = await (await visitor.open({ page: 'cases' })).submit('decide', typed);
		expect(after.notices).toMatch(new RegExp(`^Nothing was recorded.*${message}`));
		expect(await tenant.entryTypes()).toEqual(['found', 'caseOpened']);

		const valueOf = (selector) => after.root.querySelector(selector).getAttribute('value');
		expect({
			tick: after.ticked,
			decision: valueOf('[name=decision][checked]'),
			text: after.root.querySelector('textarea').text,
			lastDay: valueOf('[name=lastDay]'),
		}).toEqual({ ...typed, tick: typed.tick.map((part) => expect.stringContaining(part)) });
	});

	test('says on its form that a false positive covers further hosts, as it then does', async () => {
		const page = await visitor.open({ case: caseId });
		expect(page.all('.choice').at(-1)).toMatch(/^Mark as a false positive .*also covers further hosts/);
		await page.submit('decide', { ...RISK, decision: 'falsePositive' });
		await tenant.record(flaw('Default login', 'P2', { host: 'mail' }));
		expect(await states()).toEqual(['accepted']);
	});

	test('to close what is not open is not confirmed', async () => {
		const page = await visitor.open({ case: caseId });
		await page.submit('decide', RISK);
		expect((await page.submit('decide', { decision: 'close', text: 'Done' })).notices).toContain(
			'Nothing in it is open',
		);
	});
});

describe('an exception', () => {
	test("lasts through its last day in the workflow's zone, and the history tells of its end", async () => {
		scene.zone = 'Europe/Berlin';
		await (await visitor.open({ case: caseId })).submit('decide', RISK);
		clock.set('2026-06-20T21:59:59Z');
		expect((await visitor.signIn(CISO, { case: caseId })).text).toContain('State Under an exception');
		clock.set('2026-06-20T22:00:00Z');
		expect((await visitor.open({ case: caseId })).text).toMatch(
			/State Open.*The exception has run out.*Accepted risk: No fix yet Until 2026-06-20/,
		);
	});

	test('is ended from a list, but not one that has replaced it meanwhile', async () => {
		const first = await (await visitor.open({ case: caseId })).submit('decide', RISK);
		await first.submit('decide', { ...RISK, decision: 'falsePositive' });
		const ending = { tick: ['Default login'], text: 'It is real' };
		expect((await first.submit('endExceptions', ending)).notices).toContain('already ended or been replaced');
		expect(await states()).toEqual(['accepted']);

		const list = await visitor.open({ page: 'exceptions' });
		expect((await list.submit('endExceptions', ending)).notices).toBe('Ended 1 exception.');
		expect(await states()).toEqual(['open']);
	});
});

describe('a mute', () => {
	const TERMS = { text: 'A test system', lastDay: '2026-06-20' };
	const mute = async (subject, more = {}) =>
		await (await visitor.open({ page: 'exceptions' })).submit('mute', { subject, ...TERMS, ...more });

	test("is offered by a case, says what it covers, and stands in that case's history", async () => {
		const form = await (await visitor.open({ case: caseId })).follow('Mute this host');
		const muted = await form.submit('mute', TERMS);
		expect(muted.notices).toBe('Muted vpn.example.com. That covers 1 finding now.');
		const page = await visitor.open({ case: caseId });
		const ended = await page.submit('endExceptions', { tick: ['vpn'], text: 'It is live' });
		expect(ended.text).toMatch(/State Open.*was ended: It is live.*Muted vpn.example.com: A test system/);
	});

	test.each([
		['vpm.example.com', 'would match no finding'],
		['*@example.com', 'takes no pattern'],
		['@example.com', 'takes no pattern'],
		['ann@example.com', 'has an open infection'],
		['x'.repeat(321), 'is too long'],
	])('that would not do what was meant is refused, and its form is kept (%#)', async (subject, message) => {
		await tenant.record(found('credential', infection('ann')));
		const after = await mute(subject);
		expect(after.notices).toMatch(new RegExp(`^Nothing was recorded.*${message}`));
		expect(after.root.querySelector('[name=subject]').getAttribute('value')).toBe(subject);
		expect(await tenant.rows('exceptions')).toEqual([]);
	});

	test('is not offered for an infection', async () => {
		const id = await new Story(tenant.store, found('credential', infection('ann'))).id;
		expect((await visitor.open({ case: id })).addressOf('Mute this')).toBeUndefined();
	});

	test("can be asked for ahead of an account's first finding", async () => {
		const after = await mute('mailto:Test@example.com', { ahead: 'yes' });
		expect(after.notices).toBe('Muted test@example.com. That covers 0 findings now.');
		await tenant.record(leak('test'));
		expect(await states()).toEqual(['open', 'accepted']);
	});
});

describe('approvals', () => {
	const ask = (name, more = {}) =>
		new Story(tenant.store, leak(name)).asked(Date.now(), { approver: APPROVER, ...more });
	const answers = async () =>
		Object.fromEntries(
			(await tenant.rows('approvalRequests')).map((row) => [row.accountName.split('@')[0], row.isApproved]),
		);

	test("list each account's facts, and an answer covers only the ticked", async () => {
		for (const name of ['ann', 'bob', 'kim']) await ask(name).id;
		const page = await (await scene.visitor(APPROVER)).open();
		expect(page.all('.request')[0]).toMatch(/ann@example.com in Okta.*Combo list.*On approval.*To undo/);

		const next = await page.submit('answer', { tick: ['ann'], answer: 'approve' });
		expect(next.notices).toBe('Approved 1 request.');
		await next.submit('answer', { tick: ['kim'], answer: 'decline' });
		expect(await answers()).toEqual({ ann: 1, bob: null, kim: 0 });
	});

	test('of all cover only what the page showed, and say of each that did not count why', async () => {
		await ask('ann').id;
		await ask('late', { expiresAt: START + HOUR_MS }).id;
		await ask('twice').id;
		const closed = ask('closed');
		await closed.id;
		const page = await (await scene.visitor(APPROVER)).open();

		await page.submit('answer', { tick: ['twice'], answer: 'decline' });
		await closed.closed(START).id;
		await ask('newer').id;
		clock.pass(2 * HOUR_MS);
		const after = await page.submit('answer', { answer: 'approveAll' });
		expect(after.all('[role=status], [role=alert] li')).toEqual([
			'Approved 1 request.',
			expect.stringMatching(/^closed@example.com in Okta: The request was withdrawn/),
			expect.stringMatching(/^late@example.com in Okta: Nobody answered in time/),
			expect.stringMatching(/^twice@example.com in Okta: It was already declined by it-lead/),
		]);
		expect(await answers()).toEqual({ ann: 1, late: null, twice: 0, closed: null, newer: null });
	});

	test('do not count from someone whom the Contain node does not name, and the page says so', async () => {
		await ask('ann').id;
		scene.settings.approvers = CISO;
		const page = await visitor.open({ page: 'approvals' });
		const after = await page.submit('answer', { tick: ['ann'], answer: 'approve' });
		expect(after.notices).toContain("You are not among the 'Approvers' of the workflow");
		expect([after.ticked, await answers()]).toEqual([['ann@example.com in Okta'], { ann: null }]);
	});
});

test('an item that a workflow keeps failing on needs a person, who retries or skips it', async () => {
	await giveName(tenant, { name: 'Block cards', on: 'findings' });
	for (const label of ['Card 1', 'Card 2'])
		await park(tenant.store, 'Block cards', caseId, label, 'HTTP 422');
	clock.pass(DAY_MS);
	const overview = await visitor.signIn(CISO);
	expect(overview.text).toMatch(
		/2 other things need a person.*Needs a person now.*Card 1.*After 5 attempts: HTTP 422/,
	);

	const page = await overview.follow('Retry or skip');
	expect((await page.submit('parked', { tick: ['Card 1'], choice: 'retry' })).notices).toContain('1 item');
	const after = await page.submit('parked', { tick: ['Card 1', 'Card 2'], choice: 'skip' });
	expect(after.notices).toMatch(/^Skipped 1 item.*An item had already been retried or skipped/);
	expect(await tenant.rows('deliveries')).toMatchObject([{ label: 'Card 1', state: 'waiting' }]);
});
