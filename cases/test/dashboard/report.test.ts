import { DAY_MS, HOUR_MS, MINUTE_MS, toIso } from '../../../nodes/ThreatIntel/core/time';
import { passTime } from '../../src/store/clock';
import { muteSubject } from '../../src/store/decisions';
import { noteOutage } from '../../src/store/outages';
import { runCaseNode } from '../support/case-node';
import { found, infection } from '../support/findings';
import { giveName } from '../support/names';
import { useClock, useTenant } from '../support/tenant';
import { asCustomer, CISO, customer, flaw, leak, recordStatuses, Story } from './story';
import { useDashboard } from './visitor';

const tenant = useTenant();
const clock = useClock();
const scene = useDashboard(tenant);

/** A day of March 2030, whose 4th is a Monday. */
const at = (day, hour = 8, minute = 0) => Date.UTC(2030, 2, day, hour, minute);
const NOW = at(27, 12);

beforeEach(() => clock.set(NOW));

const report = async (parameters = { from: '2030-03-04' }, timezone = 'UTC') =>
	(await runCaseNode(tenant, { resource: 'case', operation: 'report', ...parameters }, { timezone }))[0];

const overview = () => scene.stranger().signIn(CISO);

/** Gives their IDs by name. */
async function recordDozenCases() {
	const { store } = tenant;
	const story = (finding, time) => new Story(store, finding, time);
	await store.write({ actor: CISO, at: at(1) }, (tx) =>
		muteSubject(tx, 'muted@example.com', { reason: 'A test account', until: at(93, 0) }),
	);
	// prettier-ignore
	const stories = {
		quick:    () => story(leak('quick', 'P1'), at(5)).filed(at(5, 8, 2), 'SEC-1').contained(at(5, 8, 30)).closed(at(5, 12)),
		twice:    () => story(leak('twice', 'P2'), at(6)).filed(at(6, 8, 4), 'SEC-2').contained(at(6, 9, 30)).contained(at(7)).closed(at(8)),
		fresh:    () => story(leak('fresh', 'P1'), at(27, 6)).filed(at(27, 6, 1), 'SEC-3'),
		late:     () => story(leak('late', 'P2'), at(20)).filed(at(20, 8, 3), 'SEC-4').asked(at(20, 8, 5)),
		ancient:  () => story(flaw('ancient', 'P1'), at(-50)).filed(at(-50, 8, 5), 'SEC-5'),
		slow:     () => story(flaw('slow', 'P3'), at(12)).filed(at(12, 14), 'SEC-6'),
		stuck:    () => story(flaw('stuck', 'P2'), at(26)).refused(at(26, 8, 1), 'Component is required'),
		fixed:    () => story(flaw('fixed', 'P3'), at(-8)).filed(at(-8, 8, 1), 'SEC-8').changed(at(12), 'resolved'),
		accepted: () => story(flaw('accepted', 'P3'), at(11)).filed(at(11, 8, 6), 'SEC-9').accepted(at(13), at(41, 0), 'No fix yet'),
		expired:  () => story(flaw('expired', 'P4'), at(4, 0)).accepted(at(5), at(19, 0), 'A decoy', 'falsePositive'),
		muted:    () => story(leak('muted', 'P2'), at(14)),
		back:     () => story(flaw('back', 'P4'), at(13)).filed(at(13, 8, 8), 'SEC-12').changed(at(14), 'resolved').changed(at(25), 'reopened'),
		buyer:    () => story(customer('buyer'), at(12)),
		paid:     () => story(customer('paid'), at(12)).closed(at(26)),
	};
	const ids = {};
	for (const [name, tell] of Object.entries(stories)) ids[name] = await tell().id;
	await passTime(store);
	return ids;
}

describe('Case > Report on a dozen cases and two customers', () => {
	let ids, figures;
	beforeEach(async () => {
		ids = await recordDozenCases();
		figures = await report();
	});

	const namesOf = (briefs) => briefs.map(({ id }) => Object.keys(ids).find((name) => ids[name] === id));

	test('says what is open, overdue and needs a person, and lists the exceptions', async () => {
		expect(namesOf(figures.needsPerson)).toEqual(['ancient', 'fresh', 'late', 'stuck']);
		expect(figures.needsPerson.map(({ need }) => need)).toEqual([
			'An open P1',
			'An open P1',
			'Approve or decline containing late@example.com in Okta',
			'Its ticket in Jira: Component is required',
		]);
		expect(namesOf(figures.overdue)).toEqual(['ancient', 'late', 'slow']);
		expect(figures.overdue[1]).toMatchObject({
			priority: 'P2',
			title: expect.stringContaining('late@example.com'),
			watchlists: ['Head office'],
			ticket: { name: 'SEC-4', url: 'https://jira.example.com/browse/SEC-4' },
			openSince: '2030-03-20T08:00:00.000Z',
			dueOn: '2030-03-23',
		});
		expect(figures.open).toEqual({ total: 7, overdue: 3, byAge: [3, 2, 1, 1] });
		expect(figures.openByPriority).toEqual([
			{ priority: 'P1', total: 2, overdue: 1, byAge: [1, 0, 0, 1] },
			{ priority: 'P2', total: 2, overdue: 1, byAge: [1, 1, 0, 0] },
			{ priority: 'P3', total: 1, overdue: 1, byAge: [0, 0, 1, 0] },
			{ priority: 'P4', total: 2, overdue: 0, byAge: [1, 1, 0, 0] },
		]);
		expect(figures).toMatchObject({
			exceptions: [
				{ kind: 'risk', author: CISO, until: '2030-04-10T00:00:00.000Z', case: { id: ids.accepted } },
				{ kind: 'mute', mutes: 'muted@example.com', case: null },
			],
			exceptionsInForce: 2,
			exceptionsEndingSoon: 1,
			awaitingApproval: 1,
		});
		expect((await overview()).all('h1')).toEqual(['Of 7 open cases, 4 need a person now and 3 are overdue']);
	});

	test('counts new and closed by week, and gives the median and the worst times', () => {
		expect(figures.weeks).toEqual([
			{ firstDay: '2030-03-04', new: 3, closed: 3, openAtEnd: 2 },
			{ firstDay: '2030-03-11', new: 3, closed: 3, openAtEnd: 2 },
			{ firstDay: '2030-03-18', new: 2, closed: 0, openAtEnd: 4 },
			{ firstDay: '2030-03-25', new: 3, closed: 0, openAtEnd: 7 },
		]);
		expect(figures.flow).toEqual({ new: 11, closed: 6, openAtEnd: 7 });
		expect(figures.times).toEqual({
			toTicket: { count: 7, medianMs: 4 * MINUTE_MS, worstMs: 6 * HOUR_MS, worstCaseId: ids.slow },
			toContain: { count: 2, medianMs: HOUR_MS, worstMs: 90 * MINUTE_MS, worstCaseId: ids.twice },
			toClose: { count: 4, medianMs: 36 * HOUR_MS, worstMs: 20 * DAY_MS, worstCaseId: ids.fixed },
		});
	});

	test("has whole days of the workflow's time zone in a past period, and cuts the weeks", async () => {
		const { period, weeks, times } = await report(
			{ from: '6 March 2030', to: '2030-03-11' },
			'America/New_York',
		);
		// The clocks go forward on the 10th.
		expect(period).toMatchObject({ from: '2030-03-06T05:00:00.000Z', to: '2030-03-12T04:00:00.000Z' });
		expect(weeks).toEqual([
			{ firstDay: '2030-03-06', new: 1, closed: 1, openAtEnd: 2 },
			{ firstDay: '2030-03-11', new: 1, closed: 0, openAtEnd: 3 },
		]);
		expect(times.toClose).toMatchObject({ count: 1, medianMs: 2 * DAY_MS });
	});
});

test('without dates it covers 13 weeks, and an empty tenant claims no coverage', async () => {
	expect(await report({})).toMatchObject({
		period: { firstDay: '2029-12-31', lastDay: '2030-03-27' },
		weeks: { length: 13 },
		watch: null,
	});
	const { text, body } = await overview();
	expect(text).toMatch(/No case is open.*Is the watch workflow published\?/);
	expect(body).not.toMatch(/NaN|undefined|Infinity/);
});

test.each([
	[{ from: '2030-03-20', to: '2030-03-19' }, "'From' is after 'To'"],
	[{ from: '2030-03-28' }, 'in the future'],
	[{ from: '2003-03-20' }, 'longer than five years'],
])('the period %j is refused', async (period, message) => {
	await expect(report(period)).rejects.toThrow(message);
});

test('an account that containment has left to a person needs one, until its case is closed', async () => {
	const admin = new Story(tenant.store, leak('admin')).asked(NOW, { outcome: 'protected' });
	await admin.id;
	expect((await report()).needsPerson).toMatchObject([
		{ need: 'Contain admin@example.com in Okta by hand (protected)' },
	]);
	await admin.closed(NOW).id;
	expect((await report()).needsPerson).toEqual([]);
});

test("a customer's device that turns out to hold a staff login is new in the week in which it opened", async () => {
	const login = (name) => found('credential', infection(name));
	await new Story(tenant.store, asCustomer(login('buyer')), at(12)).id;
	await new Story(tenant.store, login('kim'), at(20)).id;
	expect((await report()).weeks.map((week) => [week.new, week.openAtEnd])).toEqual([
		[0, 0],
		[1, 1],
		[0, 1],
		[0, 1],
	]);
});

test('a ticket that cannot be closed needs a person, though its case is closed', async () => {
	await new Story(tenant.store, leak('kim')).closed(NOW).refused(NOW, 'Root cause is required').id;
	expect((await overview()).text).toMatch(
		/^No case is open\. 1 other thing needs a person.*Root cause is required/,
	);
});

describe('watch coverage', () => {
	const blindOf = ({ watch }) =>
		watch.blind.map(({ cause, from, to }) => [cause, Date.parse(from), Date.parse(to)]);

	test('says when the watch was blind, and counts an overlap once', async () => {
		const incident = (cause, from, to) => ({ cause, from: toIso(at(15, from)), to: to && toIso(at(15, to)) });
		await recordStatuses(tenant.store, at(1, 0), NOW, {
			incidents: {
				[at(15, 2)]: [incident('Unavailable', 1, null)],
				[at(15, 3)]: [incident('Unavailable', 1, 3), incident('Rate limited', 2, null)],
				[at(15, 4)]: [incident('Rate limited', 2, 4)],
			},
			gaps: { [at(20, 0)]: 5 },
		});
		const figures = await report();
		expect(blindOf(figures)).toEqual([
			['Unavailable', at(15, 1), at(15, 3)],
			['Rate limited', at(15, 2), at(15, 4)],
			['The watch did not run', at(20, 1), at(20, 5)],
		]);
		expect(figures).toMatchObject({ watch: { blindMs: 7 * HOUR_MS }, blindNow: [] });
		expect(figures.watch.share).toBeCloseTo(1 - 7 / (23 * 24 + 12), 6);
	});

	test('is not 100% for a quarter of which 11 days were watched', async () => {
		await recordStatuses(tenant.store, NOW - 11 * DAY_MS, NOW);
		const page = await overview();
		expect(page.all('.tiles > div').at(-1)).toBe('Watch coverage 12.7% watched for 11 days of 87 days');
		expect(page.text).toContain('Nothing was watched before 16 Mar 2030, 12:00.');
		expect(page.text).not.toMatch(/never/i);
	});

	test('is nothing for a period in which the watch was off', async () => {
		await recordStatuses(tenant.store, at(1, 0), at(2, 0));
		await recordStatuses(tenant.store, at(27, 0), NOW);
		expect(await report({ from: '2030-03-10', to: '2030-03-12' })).toMatchObject({
			watch: { share: 0, blind: [{ lasts: false }] },
			blindNow: [],
		});
	});

	test('tells of one watch that has gone silent beside another, and not of one that has been replaced', async () => {
		for (const name of ['Cards', 'Staff']) await giveName(tenant, { name, on: 'watch' });
		await recordStatuses(tenant.store, at(23, 0), at(25, 12), { name: 'Replaced' });
		await recordStatuses(tenant.store, at(25, 12), NOW, { name: 'Staff' });
		await recordStatuses(tenant.store, at(25, 18), at(26, 12), { name: 'Cards' });
		const figures = await report({ from: '2030-03-24' });
		expect(blindOf(figures)).toEqual([['No Status came from the watch', at(26, 12), NOW]]);
		expect((await overview()).text).toContain('Findings may be missing since 26 Mar 2030, 12:00');
	});

	test('lists every blind stretch, page by page', async () => {
		const gaps = Object.fromEntries(Array.from({ length: 110 }, (_, index) => [at(1, 5 * index), 3]));
		await recordStatuses(tenant.store, at(1, 0), NOW, { gaps });
		const visitor = await scene.visitor();
		expect((await visitor.open()).addressOf('See all')).toContain('page=coverage');
		const pages = await visitor.everyPage({ page: 'coverage' });
		expect(pages.map((page) => page.all('tbody tr').length)).toEqual([100, 10]);
	});
});

test('an outage is told of until it is over', async () => {
	await noteOutage(tenant.store, 'Jira', 'Down');
	await noteOutage(tenant.store, 'Jira');
	await noteOutage(tenant.store, 'TheHive', 'Down');
	expect((await report()).outages).toEqual([{ system: 'TheHive', reason: 'Down', since: toIso(NOW) }]);
	expect((await overview()).text).toContain('TheHive has been failing since 27 Mar 2030, 12:00: Down');
});

test('while cases wait for a ticket, the overview says so in place of the time that the others took', async () => {
	await giveName(tenant, { name: 'Jira', on: 'ticketWork' });
	await new Story(tenant.store, leak('first'), at(27, 8)).filed(at(27, 8), 'SEC-1').id;
	expect((await overview()).text).toContain('< 1 min to a ticket');

	await new Story(tenant.store, leak('held'), at(27, 9)).refused(at(27, 9), 'New Tickets Per Hour is used up')
		.id;
	await tenant.record([leak('new'), customer('buyer')]);
	const { text } = await overview();
	expect(text).toContain('2 wait for a ticket, for up to 3 h');
	expect(text).toContain('none needs a person');
	expect(text).not.toContain('min to a ticket');
});
