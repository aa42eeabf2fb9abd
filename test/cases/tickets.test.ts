import { accept, mute } from '../../nodes/ThreatIntel/cases/case';
import { entryType } from '../../nodes/ThreatIntel/cases/entry';
import { REVOKED } from '../../nodes/ThreatIntel/cases/exceptions';
import { ESCALATED } from '../../nodes/ThreatIntel/cases/found';
import { OUTAGE } from '../../nodes/ThreatIntel/cases/watch/entries';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../nodes/ThreatIntel/core/time';
import { HOSTILE_TEXT, LIVE_MARKUP } from '../e2e/workflows/hostile';
import { PERSON, REQUIRED_FIELD } from '../e2e/workflows/stand-ins/desk';
import { flawOn, found, password } from './findings';
import { SYSTEM_NAMES, TicketFile } from './ticket-file';

const START = Date.UTC(2026, 5, 15, 12);
const REMARK = entryType('remark');

let file;
let desk;

beforeEach(() => vi.useFakeTimers({ now: START }));
afterEach(() => {
	vi.useRealTimers();
	expect(desk.refusals).toEqual([]);
});

function open(system, policy = {}) {
	file = new TicketFile(system, policy);
	desk = file.desk;
}

const wait = (ms) => vi.setSystemTime(Date.now() + ms);
const leak = (name, secret = undefined) => found('credential', password(name, secret));
const flaw = (host, severity = 'High', context = {}) =>
	found('vulnerability', flawOn(host, severity), context);
const fixed = (host, open) => (wait(1), flaw(host, 'High', { status: 'resolved', open }));
const ticket = (priority, isOpen, comments) => ({ priority, isOpen, comments: { length: comments } });
const theCase = () => file.tables.cases()[0];

/** Records these, lets a minute pass, and gives the tickets after that minute's run. */
function after(...entries) {
	file.tables.append(entries);
	wait(MINUTE_MS);
	file.run();
	wait(MINUTE_MS);
	return desk.tickets();
}

describe.each(SYSTEM_NAMES)('%s', (system) => {
	beforeEach(() => open(system));

	test("a flaw's ticket follows its hosts, closes with the last and reopens with the first", () => {
		const watchlists = [{ id: '1', name: 'Head Office' }];
		expect(after(flaw('a', 'High', { watchlists }), flaw('b'))).toMatchObject([
			{ ...ticket('P2', true, 0), title: expect.stringContaining('on 2 hosts') },
		]);
		expect(desk.tickets()[0].labels).toEqual(
			expect.arrayContaining(['vulnerability', 'watchlist-Head-Office']),
		);
		expect(desk.tickets()[0].description).toContain('Due 2026-06-18');

		const [raised] = after(flaw('c', 'Critical'));
		expect(raised).toMatchObject({ ...ticket('P1', true, 1), title: expect.stringContaining('on 3 hosts') });
		expect(raised.description).toContain('Due 2026-06-16');

		expect(after(fixed('a', 2), fixed('c', 1))).toMatchObject([
			{ ...ticket('P1', true, 2), title: expect.stringMatching(/on b\.example\.com$/) },
		]);
		expect(after(fixed('b', 0))).toMatchObject([ticket('P1', false, 3)]);
		expect(theCase()).toMatchObject({
			exceptions: [],
			tickets: [{ closed: { how: 'done', byPerson: false } }],
		});

		wait(10 * DAY_MS);
		const [reopened] = after(flaw('a', 'High', { status: 'reopened' }));
		expect(reopened).toMatchObject(ticket('P1', true, 4));
		expect(reopened.description).toContain('Due 2026-06-28');
	});

	test('hosts that the trigger counts and never emitted keep a ticket open', () => {
		after(flaw('a'));
		expect(after(fixed('a', 1))[0]).toMatchObject({
			isOpen: true,
			comments: [expect.stringContaining('other hosts')],
		});
		expect(after(fixed('silent', 0))).toMatchObject([ticket('P2', false, 2)]);
	});

	test('after an outage the most urgent come first, and a flaw that came and went leaves no ticket', () => {
		desk.goDown();
		file.tables.append([leak('ann'), flaw('a'), found('credential')]);
		expect(() => file.run()).toThrow(`${system} cannot be reached: HTTP 503. Down for maintenance`);
		expect(after(fixed('a', 0))).toEqual([]);
		desk.recover();
		expect(after()).toMatchObject([{ priority: 'P1' }, { priority: 'P2' }]);
		expect(OUTAGE.in(file.tables.entries()).map(({ data }) => data.reason === null)).toEqual([false, true]);
	});

	test('a refused case holds no other back, and is tried at growing intervals', () => {
		desk.refusesTitles = /ann@/;
		expect(after(leak('ann'), leak('bob'))).toHaveLength(1);
		expect(theCase().filings[0].refusal.reason).toMatch(new RegExp(`^HTTP 400.*${REQUIRED_FIELD}$`));
		for (let minutes = 0; minutes < 60; minutes += 2) after();
		expect(desk.refusals.splice(0)).toHaveLength(4);

		desk.refusesTitles = undefined;
		expect(after()).toHaveLength(1);
		file.run(true);
		expect(desk.tickets()).toHaveLength(2);
		expect(theCase().filings[0].refusal).toBeUndefined();
	});

	test('a lost reply under a lagging search makes one ticket and one comment', () => {
		desk.searchLagMs = 7 * MINUTE_MS;
		desk.fail({ type: 'replyLost', times: 1 });
		after(leak('ann'));
		for (let minutes = 0; minutes < 30; minutes += 2) after();
		expect(desk.tickets()).toMatchObject([ticket('P2', true, 0)]);

		desk.fail({ type: 'replyLost', times: 1 });
		after(leak('ann', 'Marked-Second'));
		expect(after()).toMatchObject([{ ...ticket('P2', true, 1), title: expect.stringContaining('2 logins') }]);
	});

	test("a title whose edit lost its reply is not taken for a person's", () => {
		after(flaw('a'));
		desk.fail({ type: 'replyLost', afterWrites: 1, times: 1 });
		expect(after(flaw('b'))[0].title).toContain('2 hosts');
		expect(after(fixed('b', 1))[0].title).toMatch(/on a\.example\.com$/);
	});

	test("the workflow's own closing is no exception, though its reply was lost", () => {
		after(flaw('a'));
		desk.fail({ type: 'replyLost', afterWrites: 1, times: 1 });
		after(fixed('a', 0));
		expect(after(flaw('b'))).toMatchObject([ticket('P2', true, 2)]);
		expect(theCase().exceptions).toEqual([]);
	});

	test('the log learns of a closing, which stands until there is news', () => {
		after(leak('ann'));
		const at = Date.now();
		desk.closeTicket(0, 'done');
		expect(after(leak('ann'))).toMatchObject([ticket('P2', false, 0)]);
		expect(theCase()).toMatchObject({ open: [], closedAt: at });
		expect(theCase().entries.at(-1)).toMatchObject({
			type: 'closed',
			actor: PERSON,
			at,
			data: { how: 'done' },
		});

		expect(after(leak('ann', 'Marked-Second'))).toMatchObject([ticket('P2', true, 1)]);
		desk.closeTicket(0, 'forGood');
		expect(after(leak('ann', 'Marked-Third'))).toMatchObject([ticket('P2', false, 1), ticket('P2', true, 0)]);
	});

	test("won't do covers further hosts, and ends with who had decided it", () => {
		after(flaw('a'));
		desk.closeTicket(0, 'wontDo');
		expect(after(flaw('b'))).toMatchObject([ticket('P2', false, 0)]);
		wait(89 * DAY_MS);
		expect(after(flaw('c'), fixed('a', 2))).toMatchObject([ticket('P2', false, 0)]);
		wait(DAY_MS);
		const [back] = after();
		expect(back).toMatchObject({ isOpen: true, title: expect.stringContaining('2 hosts') });
		expect(back.comments).toEqual([
			expect.stringContaining(`has ended. Won't do, by ${PERSON} on 2026-06-15`),
		]);
	});

	test("a ticket that is corrected from done to won't do stays closed for a further host", () => {
		after(flaw('a'));
		desk.closeTicket(0, 'done');
		after();
		desk.closeTicket(0, 'wontDo');
		expect(after(flaw('b'))).toMatchObject([ticket('P2', false, 0)]);
		expect(theCase().findings).toMatchObject([{ state: 'accepted' }, { state: 'accepted' }]);
	});

	test('a ticket that a person reopens stays open, and a title of theirs stays too', () => {
		after(flaw('a'));
		after(fixed('a', 0));
		desk.reopenTicket(0);
		desk.retitleTicket(0, 'Mine');
		expect(after()).toMatchObject([ticket('P2', true, 1)]);
		expect(theCase().tickets[0].closed).toBeUndefined();
		expect(after(flaw('b'))).toMatchObject([
			{ title: 'Mine', description: expect.stringContaining('b.example.com') },
		]);
	});

	test('outside text stays text, and fits', () => {
		const hostile = (host, context = {}) =>
			found('vulnerability', { name: HOSTILE_TEXT, description: HOSTILE_TEXT, host }, context);
		const watchlists = [{ id: '1', name: HOSTILE_TEXT }];
		const first = hostile(HOSTILE_TEXT, { watchlists });
		after(first, found('card', { bank_name: HOSTILE_TEXT }));
		after(
			hostile(HOSTILE_TEXT, { status: 'resolved' }),
			hostile('b'),
			REMARK.make(first.caseId, 'test', { note: HOSTILE_TEXT }),
		);
		after(
			accept(theCase(), HOSTILE_TEXT, { kind: 'risk', reason: HOSTILE_TEXT, until: Date.now() + DAY_MS }),
		);
		expect(desk.tickets()[0].comments.at(-1)).toContain('channel');
		expect(JSON.stringify(desk.received)).not.toMatch(LIVE_MARKUP);
	});
});

describe('in any system', () => {
	beforeEach(() => open('Jira'));
	const until = () => Date.now() + 30 * DAY_MS;

	test.each([
		['a higher priority', () => flaw('a'), () => flaw('b', 'Critical')],
		[
			'a session on a P1',
			() => found('credential'),
			() =>
				found('credential', { cookies: [{ name: 'sid', value: 'Marked-Cookie' }] }, { status: 'escalated' }),
		],
		['a new password', () => leak('ann'), () => leak('ann', 'Marked-Second')],
		[
			'a new card',
			() => found('card', { expirydate: '05/40' }),
			() => found('card', { cardid: 'c-2', expirydate: '06/40' }),
		],
		[
			'a KEV listing',
			() => flaw('a'),
			() => ESCALATED.make(theCase().id, 'test', { priority: 'P1', note: 'Exploited' }),
		],
	])('an exception is broken by %s', (_name, first, news) => {
		after(first());
		desk.closeTicket(0, 'wontDo');
		after();
		expect(theCase().exception).toMatchObject({ kind: 'wontDo', author: PERSON });
		expect(after(news())).toMatchObject([
			{ isOpen: true, comments: [expect.stringContaining('does not cover')] },
		]);
		expect(theCase().open).toHaveLength(theCase().findings.length);
	});

	test('an exception from elsewhere closes the ticket, and its early end reopens it', () => {
		after(flaw('a'));
		const entry = accept(theCase(), 'ciso@example.com', {
			kind: 'risk',
			reason: 'Goes in May',
			until: until(),
		});
		expect(after(entry)).toMatchObject([
			{
				isOpen: false,
				comments: [expect.stringContaining('by ciso@example.com on 2026-06-15: Goes in May')],
			},
		]);
		expect(after(REVOKED.make(entry.caseId, 'test', { exception: entry.key }))).toMatchObject([
			ticket('P2', true, 2),
		]);
	});

	test('a mute covers all about its account but an infection', () => {
		after(leak('test'));
		expect(after(mute('Test@example.com', 'ciso', { reason: 'Test account', until: until() }))).toMatchObject(
			[{ isOpen: false }],
		);
		expect(after(leak('test', 'Marked-Second'), leak('ann'))).toMatchObject([
			ticket('P2', false, 1),
			{ isOpen: true },
		]);
		expect(after(found('credential', { email: 'test@example.com' }))[2]).toMatchObject({
			priority: 'P1',
			isOpen: true,
		});
		wait(30 * DAY_MS);
		expect(after()[0]).toMatchObject(ticket('P2', true, 2));
	});

	test('a mute leaves an infection that came before it', () => {
		after(found('credential', { email: 'test@example.com' }));
		expect(after(mute('test@example.com', 'ciso', { reason: '', until: until() }))).toMatchObject([
			ticket('P1', true, 0),
		]);
	});

	test('news does not wait for a refused edit, and gets a new ticket where reopening is refused', () => {
		const isForbidden = ({ method, url }) =>
			method === 'PUT' || (method === 'POST' && url.endsWith('/transitions'));
		file.tables.nodes.Request = (item) => (isForbidden(item) ? { statusCode: 403 } : file.request(item));
		after(leak('ann'));
		after(leak('ann', 'Marked-Second'));
		for (let hours = 0; hours < 12; hours++) {
			wait(HOUR_MS);
			after();
		}
		expect(after(leak('ann', 'Marked-Third'))).toMatchObject([ticket('P2', true, 2)]);
		desk.closeTicket(0, 'done');
		after(leak('ann', 'Marked-Fourth'));
		expect(after()).toMatchObject([ticket('P2', false, 2), ticket('P2', true, 0)]);
	});

	test('a note is one comment and reopens nothing, and settling all findings closes the ticket', () => {
		const [first, second] = [leak('ann'), leak('ann', 'Marked-Second')];
		const remark = (data) => REMARK.make(first.caseId, 'test', data);
		expect(after(first, second, remark({ note: 'Asked' }))).toMatchObject([ticket('P2', true, 1)]);
		expect(after(remark({ settles: [first.key] }))).toMatchObject([{ isOpen: true }]);
		expect(after(remark({ note: 'Contained', settles: [second.key] }))).toMatchObject([
			ticket('P2', false, 3),
		]);
		expect(after(remark({ note: 'Mailed' }))).toMatchObject([ticket('P2', false, 4)]);
	});

	test('an escalation passes the lowest priority, and sets the due date', () => {
		expect(after(flaw('a', 'Low'))).toEqual([]);
		after(
			ESCALATED.make(theCase().id, 'test', { priority: 'P1', dueAt: START + 21 * DAY_MS, note: 'Exploited' }),
		);
		expect(desk.issues).toMatchObject([
			{ fields: { priority: { id: '1' }, duedate: '2026-07-06' }, comments: { length: 1 } },
		]);
	});

	test('routes split a case, and a finding stays on its ticket when they change', () => {
		file.policy.routes = [
			{ by: 'kind', value: 'card', project: 'fraud' },
			{ by: 'watchlist', value: 'retail', assignee: 'retail-lead' },
			{ by: 'domain', value: 'example.org', assignee: 'org-lead' },
		];
		const login = (url, context) => found('credential', { url }, context);
		after(
			login('https://one.example.com', { watchlists: [{ id: '7', name: 'Retail' }] }),
			login('https://two.example.com', { target: 'boss@mail.example.org' }),
			found('card', { expirydate: '05/40' }),
		);
		const placed = () =>
			desk.issues.map(({ key, fields }) => [
				key,
				fields.assignee?.id,
				fields.description.match(/one\.|two\b/g)?.length,
			]);
		expect(file.tables.cases()).toHaveLength(2);
		expect(placed()).toEqual([
			['SEC-1', 'retail-lead', 1],
			['SEC-2', 'org-lead', 1],
			['FRAUD-3', undefined, undefined],
		]);
		file.policy = { ...file.policy, routes: [] };
		expect(after()).toMatchObject(Array(3).fill({ comments: [] }));
	});

	test('behind the cap the rest wait, the most urgent first, and comments do not', () => {
		file.policy.ticketsPerHour = 2;
		after(flaw('a', 'Medium'), leak('ann'), leak('bob'), found('credential'));
		expect(after(leak('ann', 'Marked-Second'))).toMatchObject([ticket('P1', true, 0), ticket('P2', true, 1)]);
		file.tables.clear('memory');
		expect(after()).toHaveLength(2);
		wait(HOUR_MS);
		expect(after().map(({ priority }) => priority)).toEqual(['P1', 'P2', 'P2', 'P3']);
	});

	test('two tenants share no ticket in one project', () => {
		const other = new TicketFile('Jira', { tenant: 'acme', desk });
		other.tables.append(found('credential', { email: 'other@example.com' }));
		after(found('credential'));
		other.run();
		expect(other.tables.cases()[0].id).toBe(theCase().id);
		expect(desk.tickets()).toMatchObject(Array(2).fill({ comments: [] }));
	});

	test('a quiet run writes nothing, and reads only the end of the log', () => {
		after(leak('ann'));
		wait(20 * MINUTE_MS);
		after();
		file.tables.steps = [];
		after();
		expect(file.tables.steps).toEqual(['List tables', 'Read memory', 'Read log', 'Request', 'Request']);
	});

	test('news that lands just after a person has closed the ticket reopens it', () => {
		after(leak('ann'));
		file.tables.nodes.Request = (item) => {
			if (item.url.endsWith('/comment')) desk.closeTicket(0, 'done');
			return file.request(item);
		};
		expect(after(leak('ann', 'Marked-Second'))).toMatchObject([ticket('P2', true, 1)]);
	});
});

describe('Jira', () => {
	beforeEach(() => open('Jira'));

	test('an expired token is an outage, though the search answers', () => {
		after(leak('ann'));
		desk.isTokenExpired = true;
		expect(() => after(leak('ann', 'Marked-Second'))).toThrow('HTTP 401');
		desk.isTokenExpired = false;
		expect(after()).toMatchObject([ticket('P2', true, 1)]);
	});

	test('a project without Priority and Due date still gets its tickets', () => {
		desk.hiddenFields = ['priority', 'duedate'];
		expect(after(leak('ann'))).toHaveLength(1);
		expect(desk.refusals.splice(0)).toHaveLength(1);
	});

	test('closes with the resolution that it asks for, and asks a person once where no transition leads there', () => {
		desk.asksForResolution = true;
		desk.workflow['In Progress'] = ["Won't Do"];
		const other = (context = {}) => found('vulnerability', flawOn('a', 'High', 'Other flaw'), context);
		after(flaw('a'), other());
		desk.issues[1].status = 'In Progress';
		after(fixed('a', 0), other({ status: 'resolved', open: 0 }));
		after();
		expect(desk.issues).toMatchObject([
			{ status: 'Done', resolution: 'Done', comments: { length: 1 } },
			{ status: 'In Progress', comments: [expect.anything(), expect.stringContaining('Please close')] },
		]);
	});

	test('a deleted ticket gets a successor for news', () => {
		after(leak('ann'));
		desk.issues.pop();
		expect(after(leak('ann', 'Marked-Second'))).toMatchObject([ticket('P2', true, 0)]);
		expect(desk.refusals.splice(0)).not.toEqual([]);
	});
});

test.each([
	['SEC', []],
	['FRAUD', [{ by: 'kind', value: 'credential', project: 'fraud' }]],
])(
	'an issue in %s does not pass for deleted while the account may not browse that project',
	(project, routes) => {
		open('Jira', { routes });
		after(leak('ann'));
		desk.hiddenProjects = [project];
		after(leak('ann', 'Marked-Second'));
		expect(theCase().filings[0].refusal.reason).toContain(`No project could be found with key '${project}'`);
		expect(theCase().findings.map(({ state }) => state)).toEqual(['open', 'open']);
		desk.hiddenProjects = [];
		desk.refusals.length = 0;
		expect(after()).toMatchObject([ticket('P2', true, 1)]);
	},
);

test('ServiceNow gets another incident where an access rule keeps the first resolved', () => {
	open('ServiceNow');
	after(flaw('a'));
	desk.closeTicket(0, 'done');
	desk.ignoresState = true;
	expect(after(flaw('b'))).toMatchObject([ticket('P2', false, 0), ticket('P2', true, 0)]);
});

test("a ticket and its comments name days in the workflow's zone", () => {
	open('Jira', { timeZone: 'Asia/Tokyo' });
	const late = (secret) =>
		found('credential', { ...password('jdoe', secret), created_at: '2026-06-13T22:00:00Z' });
	after(late('First-Secret'));
	const [{ description, comments }] = after(late('Second-Secret'));
	expect(comments[0]).toContain('2026-06-14 (yesterday)');
	// It is read for weeks.
	expect(description).toMatch(/2026-06-14$/m);
	expect(description).not.toMatch(/today|yesterday|ago/);
});

test('a ticket names the last day of an exception, as its author chose it', () => {
	open('Jira', { timeZone: 'America/New_York' });
	after(flaw('web'));
	const until = Date.parse('2026-08-01T00:00:00-04:00');
	const [{ comments }] = after(
		accept(theCase(), 'ciso@example.com', { kind: 'risk', reason: 'Later', until }),
	);
	expect(comments[0]).toContain('Until 2026-07-31.');
});
