import { inOrder, statusOf, Story } from '../../dev/sample-log';
import { toRow } from '../../nodes/ThreatIntel/cases/entry';
import { ACCEPTED, MUTES } from '../../nodes/ThreatIntel/cases/exceptions';
import { OUTAGE, WATCH } from '../../nodes/ThreatIntel/cases/watch/entries';
import { DAY_MS, HOUR_MS, MINUTE_MS, toIso } from '../../nodes/ThreatIntel/core/time';
import { runAction } from '../support/n8n';

/** A day of March 2030, whose 4th is a Monday. */
const at = (day, hour = 8, minute = 0) => Date.UTC(2030, 2, day, hour, minute);
const NOW = at(27, 12);

const leak = (name, priority) => new Story(`${name}@example.com`, priority);
const flaw = (name, priority) => new Story(`${name}.example.com`, priority, 'Default login');

// prettier-ignore
const CASES = {
	quick:    leak('quick', 'P1').found(at(5)).filed(at(5, 8, 2), 'SEC-1').contained(at(5, 8, 30)).closed(at(5, 12)),
	retried:  leak('retried', 'P2').found(at(6)).filed(at(6, 8, 4), 'SEC-2').contained(at(6, 8, 10), 'failed').contained(at(6, 9, 30)).closed(at(8)),
	fresh:    leak('fresh', 'P1').found(at(27, 6)).filed(at(27, 6, 1), 'SEC-3'),
	late:     leak('late', 'P2').found(at(20)).filed(at(20, 8, 3), 'SEC-4').asked(at(20, 8, 5)),
	ancient:  flaw('ancient', 'P1').found(at(-50)).filed(at(-50, 8, 5), 'SEC-5'),
	slow:     flaw('slow', 'P3').found(at(12)).filed(at(12, 14), 'SEC-6'),
	stuck:    flaw('stuck', 'P2').found(at(26)).refused(at(26, 8, 1), 'Component is required'),
	fixed:    flaw('fixed', 'P3').found(at(-8)).filed(at(-8, 8, 1), 'SEC-8').found(at(12), { status: 'resolved' }),
	accepted: flaw('accepted', 'P3').found(at(11)).filed(at(11, 8, 6), 'SEC-9').accepted(at(13), at(41, 0), 'No fix yet'),
	expired:  flaw('expired', 'P4').found(at(4, 0)).accepted(at(5), at(19, 0), 'A decoy', 'falsePositive'),
	muted:    leak('muted', 'P2').found(at(14)),
	back:     flaw('back', 'P4').found(at(13)).filed(at(13, 8, 8), 'SEC-12').found(at(14), { status: 'resolved' }).found(at(25), { status: 'reopened' }),
};

const MUTE = ACCEPTED.make(
	MUTES,
	'ciso@example.com',
	{ kind: 'mute', subject: 'muted@example.com', reason: 'A test account', until: at(93, 0) },
	{ at: at(1) },
);

/** Hourly, with two incidents that overlap on the 15th, and n8n down for four hours on the 20th. */
function statuses(end = NOW) {
	const incident = (cause, from, to) => ({ cause, from: toIso(at(15, from)), to: to && toIso(at(15, to)) });
	const incidents = {
		[at(15, 2)]: [incident('Unavailable', 1, null)],
		[at(15, 3)]: [incident('Unavailable', 1, 3), incident('Rate limited', 2, null)],
		[at(15, 4)]: [incident('Rate limited', 2, 4)],
	};
	const entries = [];
	for (let from = at(1, 0), to; from < end; from = to) {
		to = from + (from === at(20, 0) ? 5 : 1) * HOUR_MS;
		entries.push(statusOf(from, to, incidents[to]));
	}
	return entries;
}

const LOG = [...Object.values(CASES).flatMap(({ entries }) => entries), MUTE];

async function report(entries, parameters = { from: '2030-03-04' }, timezone = 'UTC') {
	const items = inOrder(entries).map((entry, index) => ({ id: index + 1, ...toRow(entry) }));
	const { output, error } = await runAction(
		{},
		{ resource: 'case', operation: 'report', ...parameters },
		{ items, timezone, typeVersion: 2.1 },
	);
	return error ?? output[0];
}

const namesOf = (briefs) => briefs.map(({ id }) => Object.keys(CASES).find((name) => CASES[name].id === id));

beforeAll(() => void vi.spyOn(Date, 'now').mockReturnValue(NOW));

describe('Case > Report on a dozen cases', () => {
	let figures;
	beforeAll(async () => void (figures = await report([...LOG, ...statuses()])));

	test('says what needs a person and what is overdue, the most urgent first', () => {
		expect(namesOf(figures.needsPerson)).toEqual(['ancient', 'fresh', 'late', 'stuck']);
		expect(figures.needsPerson.map(({ need }) => need)).toEqual([
			'An open P1',
			'An open P1',
			"Approve or decline containing late@example.com in Okta, by the link in the approvers' mail",
			'Jira refuses its ticket: Component is required',
		]);
		expect(namesOf(figures.overdue)).toEqual(['ancient', 'late', 'slow']);
		expect(figures.overdue[1]).toEqual({
			id: CASES.late.id,
			priority: 'P2',
			title: 'Leaked employee credential: late@example.com',
			ticket: { name: 'SEC-4', url: 'https://jira.example.com/browse/SEC-4' },
			openSince: '2030-03-20T08:00:00.000Z',
			dueAt: '2030-03-23T08:03:00.000Z',
		});
	});

	test('counts the open cases by priority, and by their age since they last opened', () => {
		expect(figures.open).toEqual({ total: 7, overdue: 3, byAge: [3, 2, 1, 1] });
		expect(figures.openByPriority).toEqual([
			{ priority: 'P1', total: 2, overdue: 1, byAge: [1, 0, 0, 1] },
			{ priority: 'P2', total: 2, overdue: 1, byAge: [1, 1, 0, 0] },
			{ priority: 'P3', total: 1, overdue: 1, byAge: [0, 0, 1, 0] },
			{ priority: 'P4', total: 2, overdue: 0, byAge: [1, 1, 0, 0] },
		]);
	});

	test('counts new and closed by week', () => {
		expect(figures.weeks).toEqual([
			{ firstDay: '2030-03-04', new: 3, closed: 3, openAtEnd: 2 },
			{ firstDay: '2030-03-11', new: 3, closed: 3, openAtEnd: 2 },
			{ firstDay: '2030-03-18', new: 2, closed: 0, openAtEnd: 4 },
			{ firstDay: '2030-03-25', new: 3, closed: 0, openAtEnd: 7 },
		]);
		expect(figures.flow).toEqual({ new: 11, closed: 6, openAtEnd: 7 });
	});

	test('gives the median and the worst times', () => {
		expect(figures.times).toEqual({
			toTicket: { count: 7, medianMs: 4 * MINUTE_MS, worstMs: 6 * HOUR_MS, worstCaseId: CASES.slow.id },
			toContain: { count: 2, medianMs: HOUR_MS, worstMs: 90 * MINUTE_MS, worstCaseId: CASES.retried.id },
			toClose: { count: 4, medianMs: 36 * HOUR_MS, worstMs: 20 * DAY_MS, worstCaseId: CASES.fixed.id },
		});
	});

	test('lists the exceptions in force', () => {
		expect(figures.exceptions).toMatchObject([
			{
				kind: 'risk',
				reason: 'No fix yet',
				author: 'ciso@example.com',
				until: '2030-04-10T00:00:00.000Z',
				case: { id: CASES.accepted.id },
			},
			{ kind: 'mute', mutes: 'muted@example.com', case: null },
		]);
		expect(figures.exceptionsEndingSoon).toBe(1);
	});

	test('says when the watch was blind, and counts an overlap once', () => {
		const { blind, blindMs, share, lasting } = figures.watch;
		expect(blind.map(({ cause, from, to }) => [cause, Date.parse(from), Date.parse(to)])).toEqual([
			['Unavailable', at(15, 1), at(15, 3)],
			['Rate limited', at(15, 2), at(15, 4)],
			['The watch did not run', at(20, 1), at(20, 5)],
		]);
		expect({ blindMs, lasting }).toEqual({ blindMs: 7 * HOUR_MS, lasting: [] });
		expect(share).toBeCloseTo(1 - 7 / (23 * 24 + 12), 6);
	});
});

test("a past period has whole days of the workflow's time zone, and cuts the weeks", async () => {
	const { period, weeks, times } = await report(
		LOG,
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

test('without dates it covers 13 weeks, and without a Status claims no coverage', async () => {
	expect(await report(LOG, {})).toMatchObject({
		period: { firstDay: '2029-12-31', lastDay: '2030-03-27' },
		weeks: { length: 13 },
		watch: null,
	});
});

test('a watch that has gone silent is blind until now, and an outage lasts until it is over', async () => {
	const outage = (system, day, reason) => OUTAGE.make(WATCH, system, { system, reason }, { at: at(day) });
	const outages = [outage('Jira', 20, 'Down'), outage('Jira', 21, null), outage('TheHive', 22, 'Down')];
	expect(await report([...statuses(at(26, 12)), ...outages], { from: '2030-03-25' })).toMatchObject({
		watch: { blindMs: DAY_MS, lasting: [{ cause: 'No Status came from the watch' }] },
		outages: [{ system: 'TheHive', reason: 'Down' }],
	});
});

test.each([
	[{ from: '2030-03-20', to: '2030-03-19' }, "'From' is after 'To'"],
	[{ from: '2030-03-28' }, 'in the future'],
	[{ from: '2003-03-20' }, 'longer than five years'],
])('the period %j is refused', async (period, message) => {
	expect((await report(LOG, period)).message).toContain(message);
});
