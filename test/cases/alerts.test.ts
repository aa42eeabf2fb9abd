import { sendAlerts } from '../../nodes/ThreatIntel/cases/alerts/run';
import { accept } from '../../nodes/ThreatIntel/cases/case';
import { CLOSED, FILED, REFUSED, UPDATED } from '../../nodes/ThreatIntel/cases/tickets/entries';
import { DAMAGED, FILLED, OUTAGE, STATUS, SWEPT, WATCH } from '../../nodes/ThreatIntel/cases/watch/entries';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../nodes/ThreatIntel/core/time';
import { HOSTILE_TEXT, LIVE_MARKUP } from '../e2e/workflows/hostile';
import { flawOn, found } from './findings';
import { INFECTED } from './leaks';
import { Tables } from './tables';
import { SYSTEM_NAMES, TicketFile } from './ticket-file';

const POLICY = {
	format: 'slack',
	lowestPriority: 'P1',
	ticketWaitMs: 3 * MINUTE_MS,
	silenceMs: 1000 * DAY_MS,
	tableLimitBytes: 1000,
	timeZone: 'America/New_York',
};
const JIRA = { system: 'Jira', route: '' };

let tables;
let sent;
let staticData;

beforeEach(() => {
	vi.useFakeTimers({ now: Date.parse('2026-03-02T12:00:00Z') });
	[tables, sent, staticData] = [new Tables(), [], {}];
	tables.nodes.Send = (item) => sent.push(item) && { ok: true };
});
afterEach(() => vi.useRealTimers());

/** One run, after so long. Gives what it sent. */
function runAfter(ms = MINUTE_MS, { channel = 'slack', isTest = false, ...policy } = {}) {
	vi.advanceTimersByTime(ms);
	const before = sent.length;
	tables.run(
		sendAlerts({ log: tables.log(), channel, policy: { ...POLICY, ...policy }, isTest, staticData }),
	);
	return sent.slice(before).map(({ text }) => text);
}
const saying = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

const flaw = (name, severity = 'Critical', host = 'web', context = {}) =>
	found('vulnerability', flawOn(host, severity, name), context);

function filed({ caseId }, dueAt = Date.now() + DAY_MS) {
	const ticket = { id: caseId, name: 'SEC-1', url: 'https://jira.example/browse/SEC-1', dueAt };
	return FILED.make(caseId, 'Jira', { ...JIRA, ...ticket, title: '', priority: 'P1', shows: '' });
}
const refused = ({ caseId }, reason = 'Team is required') =>
	REFUSED.make(caseId, 'Jira', { ...JIRA, reason, retryAt: 0 });
const status = (...problems) => STATUS.make(WATCH, WATCH, { healthy: problems.length === 0, problems });

describe('a P1', () => {
	test('is told once, with its next steps and links, and a P2 is not', () => {
		const [first, second] = [flaw('Open door'), flaw('Loose latch', 'High')];
		tables.append([first, second, filed(first), filed(second)]);
		const settings = { dashboardUrl: 'https://n8n.example/form/x' };
		expect(runAfter(0, settings)).toEqual(
			saying(new RegExp(`^\\*P1: .*Open door.*Next steps.*/browse/SEC-1.*x\\?case=${first.caseId}$`, 's')),
		);
		expect([runAfter(MINUTE_MS, settings), runAfter(HOUR_MS, settings)]).toEqual([[], []]);
	});

	test("names days in the workflow's zone", () => {
		const lateEvening = '2026-03-01T03:00:00Z';
		const infected = found('credential', { ...INFECTED, created_at: lateEvening, infected_at: lateEvening });
		tables.append([infected, filed(infected)]);
		expect(runAfter()).toEqual(saying(/Infected:\* 2026-02-28 \(2 days ago.*Observed:\* 2026-02-28/s));
	});

	test('waits for its ticket, but not for long', () => {
		const [first, second] = [flaw('First'), flaw('Second')];
		tables.append([first, second]);
		expect(runAfter()).toEqual([]);
		tables.append(filed(first));
		expect(runAfter()).toEqual(saying(/First.*SEC-1/s));
		expect(runAfter()).toEqual(saying(/Second.*no open ticket yet/s));
	});

	test('is not told again for another host, but is when it comes back', () => {
		const first = flaw('Open door');
		tables.append([first, filed(first, Infinity)]);
		runAfter();
		tables.append(flaw('Open door', 'Critical', 'mail'));
		tables.append(flaw('Open door', 'Critical', 'web', { status: 'resolved' }));
		expect(runAfter()).toEqual([]);
		tables.append(flaw('Open door', 'Critical', 'mail', { status: 'resolved' }));
		expect(runAfter()).toEqual([]);
		tables.append(flaw('Open door', 'Critical', 'web', { status: 'reopened' }));
		expect(runAfter()).toHaveLength(1);
	});

	test('is told when a case rises to it', () => {
		tables.append(flaw('Open door', 'High'));
		expect(runAfter(HOUR_MS)).toEqual([]);
		tables.append(flaw('Open door', 'Critical', 'web', { status: 'escalated' }));
		expect(runAfter(HOUR_MS)).toHaveLength(1);
	});

	test('is told for each further card of a BIN', () => {
		for (const cardnumber of ['4111111111111111', '4111112200000005']) {
			tables.append(found('card', { cardid: cardnumber.slice(-4), cardnumber, cvv: '123' }));
			expect([runAfter(HOUR_MS).length, runAfter().length]).toEqual([1, 0]);
		}
		expect(tables.cases()).toHaveLength(1);
	});

	test('is not told once it is fixed or accepted', () => {
		tables.append([flaw('Fixed'), flaw('Accepted')]);
		tables.append(
			accept(tables.cases()[1], 'owner', { kind: 'risk', reason: 'Known', until: Date.now() + DAY_MS }),
		);
		tables.append(flaw('Fixed', 'Critical', 'web', { status: 'resolved' }));
		expect(runAfter(HOUR_MS)).toEqual([]);
		expect(runAfter(DAY_MS)).toEqual(saying(/Accepted/));
	});

	test('reaches each channel, also after the working memory is lost', () => {
		tables.append(flaw('Open door'));
		runAfter(HOUR_MS);
		tables.clear('memory');
		expect([runAfter(), runAfter(0, { channel: 'mail' }).length]).toEqual([[], 1]);
	});
});

test('a case is stuck from its second refusal on, and told again only if it sticks anew', () => {
	const one = flaw('Loose latch', 'Medium');
	tables.append([one, refused(one)]);
	expect(runAfter()).toEqual([]);
	tables.append(refused(one));
	expect(runAfter()).toEqual(saying(/Stuck: P3.*Jira refuses it: Team is required.*Correct that/s));
	tables.append(refused(one));
	expect(runAfter()).toEqual([]);
	tables.append([filed(one), refused(one), refused(one)]);
	expect(runAfter()).toEqual(saying(/Stuck.*SEC-1/s));
});

test('an open ticket is told once when it is overdue, and again after a new date', () => {
	const [open, closed] = [flaw('Open', 'High'), flaw('Closed', 'High')];
	tables.append([open, closed, filed(open, Date.parse('2026-03-04T02:00:00Z')), filed(closed)]);
	tables.append(CLOSED.make(closed.caseId, 'Jira', { ...JIRA, how: 'done', settles: [closed.key] }));
	expect(runAfter(DAY_MS)).toEqual([]);
	expect(runAfter(DAY_MS)).toEqual(saying(/Overdue: P2.*Open.*due on 2026-03-03.*SEC-1/s));
	tables.append(UPDATED.make(open.caseId, 'Jira', { ...JIRA, writes: { dueAt: Date.now() + 2 * DAY_MS } }));
	expect([runAfter(DAY_MS).length, runAfter(DAY_MS).length]).toEqual([0, 1]);
});

describe('the watch', () => {
	test('is told once for each cause, whatever its counts, and again after a relapse', () => {
		tables.append(status('12 lists: The key was rejected. Paste a current key. Request ID: a'));
		expect(runAfter()).toEqual(saying(/may be missing findings.*Paste a current key/s));
		tables.append(status('1,300 lists: The key was rejected. Paste a current key. Request ID: b'));
		expect([runAfter(), runAfter()]).toEqual([[], []]);
		tables.append(status());
		expect(runAfter()).toEqual([]);
		tables.append(status('12 lists: The key was rejected. Paste a current key'));
		expect(runAfter()).toHaveLength(1);
	});

	test('is told once when it goes silent, and if it never speaks', () => {
		const after = (hours) => runAfter(hours * HOUR_MS, { silenceMs: 3 * HOUR_MS });
		expect([after(0), after(2), after(1), after(5)]).toEqual([[], [], saying(/silent.*recorded yet/s), []]);
		tables.append(status());
		expect([after(2), after(1), after(5)]).toEqual([[], saying(/since 2026-03-02 15:00.*published/s), []]);
	});

	test('a ticket system that is down is told, unless it is soon back', () => {
		const outage = (reason) => OUTAGE.make(WATCH, 'Jira', { system: 'Jira', reason });
		tables.append(outage('HTTP 503'));
		runAfter();
		tables.append(outage(null));
		runAfter(HOUR_MS);
		tables.append(outage('HTTP 401'));
		expect([sent.length, runAfter(), runAfter(HOUR_MS)]).toEqual([0, [], saying(/Jira is failing.*401/s)]);
	});

	test('a gap is told once if it is not filled', () => {
		const gap = (since) => STATUS.make(WATCH, WATCH, { healthy: true, gap: { since, missing: 2 } });
		tables.append([gap(1), FILLED.make(WATCH, WATCH, { recorded: 2, unfilled: 0 })]);
		expect(runAfter(HOUR_MS)).toEqual([]);
		tables.append(gap(2));
		expect([runAfter(), runAfter(HOUR_MS)]).toEqual([[], saying(/has a gap.*List findings/s)]);
		tables.append(gap(2));
		expect(runAfter(HOUR_MS)).toEqual([]);
	});

	test.each(SYSTEM_NAMES)(
		'the workflow for %s is told once when it stops, and not while it is quiet',
		(system) => {
			const file = new TicketFile(system);
			Object.assign(file.tables.nodes, tables.nodes);
			tables = file.tables;
			for (let hours = 0; hours < 5; hours++) {
				file.run();
				expect(runAfter(HOUR_MS)).toEqual([]);
			}
			expect([runAfter(3 * HOUR_MS), runAfter(DAY_MS)]).toEqual([saying(`${system} has stopped`), []]);
		},
	);

	test.each([
		[() => SWEPT.make(WATCH, WATCH, { bytes: 750 }), /nearly full.*75%/s],
		[() => DAMAGED.make(WATCH, 'Jira', { count: 1, firstRowIds: [7] }), /damaged rows.*: 7/s],
		[() => FILLED.make(WATCH, WATCH, { recorded: 1, unfilled: 2 }), /2 could not be recovered/],
	])('trouble with the log is told once (%#)', (entry, words) => {
		tables.append([SWEPT.make(WATCH, WATCH, { bytes: 600 }), FILLED.make(WATCH, WATCH, { unfilled: 0 })]);
		expect(runAfter()).toEqual([]);
		tables.append(entry());
		expect([runAfter(), runAfter(HOUR_MS)]).toEqual([saying(words), []]);
	});
});

test.each([
	[10, 10],
	[11, 1],
	[300, 1],
])('%i alerts make %i messages, and none is told again', (count, messages) => {
	tables.append(Array.from({ length: count - 1 }, (_, index) => flaw(`Flaw ${index}`)));
	tables.append(status('The key was rejected. Paste a current key'));
	const texts = runAfter(HOUR_MS);
	expect([texts.length, runAfter()]).toEqual([messages, []]);
	expect([texts[0], texts[0].length < 4000]).toEqual([expect.stringContaining('Paste a current key'), true]);
	expect(/And \d+ more/.test(texts[0])).toBe(count === 300);
});

test('outside text stays text', () => {
	const one = flaw(HOSTILE_TEXT);
	tables.append([
		one,
		refused(one, HOSTILE_TEXT),
		refused(one, HOSTILE_TEXT),
		status('Run Service > Diagnose'),
	]);
	const texts = runAfter();
	expect(texts).toHaveLength(3);
	expect(texts.join()).not.toMatch(LIVE_MARKUP);
	expect(texts.join()).not.toMatch(/[<>]/);
});

test.each([
	['an error', () => ({ error: 'channel_not_found' })],
	['its input', (item) => item],
])('a message whose node gives %s holds no other back, and comes later', (_, fail) => {
	const { Send } = tables.nodes;
	tables.nodes.Send = (item) => (item.text.includes('First') ? fail(item) : Send(item));
	tables.append([flaw('First'), flaw('Second')]);
	expect(() => runAfter(HOUR_MS)).toThrow('An alert could not be sent');
	tables.nodes.Send = Send;
	expect([sent.length, runAfter(), runAfter(5 * MINUTE_MS)]).toEqual([1, [], saying(/First/)]);
});

test('a full log is noticed by a quiet file and told once a day, and what waited comes afterwards', () => {
	runAfter();
	tables.isFull = true;
	expect(runAfter(15 * MINUTE_MS)).toEqual(saying(/log is full.*N8N_DATA_TABLES_MAX_SIZE_BYTES/s));
	tables.append(flaw('Open door'));
	expect([runAfter(HOUR_MS), runAfter(DAY_MS)]).toEqual([[], saying(/log is full/)]);
	tables.isFull = false;
	expect(runAfter()).toEqual(saying(/Open door/));
});

test('a quiet run only reads', () => {
	tables.append([status(), flaw('Open door')]);
	for (const ms of [HOUR_MS, 0, 0]) runAfter(ms);
	tables.steps.length = 0;
	runAfter();
	expect(tables.steps).toEqual(['List tables', 'Read memory', 'Read log']);
});
