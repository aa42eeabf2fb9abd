import { accept } from '../../nodes/ThreatIntel/cases/case';
import { FOUND } from '../../nodes/ThreatIntel/cases/found';
import { FILLED, STATUS, SWEPT } from '../../nodes/ThreatIntel/cases/watch/entries';
import { record } from '../../nodes/ThreatIntel/cases/watch/record';
import { DAY_MS, HOUR_MS, toIso } from '../../nodes/ThreatIntel/core/time';
import { outputOf, RECORDS } from '../support/findings';
import { flawOn, groupOf, password } from './findings';
import { TicketFile } from './ticket-file';

const START = Date.UTC(2026, 5, 15, 12);

let file;
let tables;
/** What Finding > Get Many gives. */
let listed;
let lastStatusAt;

beforeEach(() => {
	vi.useFakeTimers({ now: START });
	file = new TicketFile();
	tables = file.tables;
	tables.nodes['List findings'] = () => listed;
	[listed, lastStatusAt] = [[], START];
});
afterEach(() => vi.useRealTimers());

const wait = (ms) => vi.setSystemTime(Date.now() + ms);
const run = (items, settings = {}) =>
	tables.run(
		record(tables.log(), items, {
			keepDays: 400,
			dayOnePriority: 'P2',
			isTest: false,
			recordsTests: false,
			...settings,
		}),
	);
const dayOne = () => run([{}], { isTest: true })[0].recorded;

const leak = (name, secret = undefined, fields = {}) =>
	groupOf('credential', { ...password(name, secret), created_at: toIso(Date.now()), ...fields });
const flaw = (host, context = {}) => groupOf('vulnerability', flawOn(host), context);
const titles = () => tables.cases().flatMap(({ open }) => open.map(({ subject }) => subject.name));

/** As the trigger's item is under another API key. */
const rekeyed = (group) => ({
	...group,
	findings: group.findings.map((one) => ({ ...one, emissionId: [...one.emissionId].reverse().join('') })),
});

function status(emitted) {
	const item = {
		healthy: true,
		from: toIso(lastStatusAt),
		to: toIso(Date.now()),
		findings: { emitted },
		problems: [],
	};
	lastStatusAt = Date.now();
	return item;
}

test('an emission counts once however often it is recorded, and a second password counts too', () => {
	run([leak('ann'), leak('ann')]);
	run([leak('ann'), leak('ann', 'Marked-Second')]);
	const [{ findings }] = tables.cases();
	expect(findings).toHaveLength(2);
	expect(findings[0].id).toBe(findings[1].id);
});

test('the log holds no secret and no record, even with Reveal Secrets on', () => {
	const items = Object.entries(RECORDS).map(([kind, fields]) =>
		outputOf(kind, fields, { version: 2.1, revealSecrets: true }),
	);
	expect(JSON.stringify(items)).toMatch(/Marked-Secret.*4111111111111111/);
	run(items);
	expect(tables.rows()).toHaveLength(items.length);
	expect(JSON.stringify(tables.rows())).not.toMatch(/Marked-Secret|4111111111111111|TEST HOLDER|"record/);
});

test('a test run only shows what it would record, and other items are refused', () => {
	expect(run([leak('ann')], { isTest: true })).toMatchObject([
		{ wouldRecord: expect.stringContaining('ann@') },
	]);
	expect(run([{}])).toEqual([]);
	expect(tables.steps).toEqual([]);
	expect(() => run([RECORDS.card])).toThrow('An input item is no finding');
});

test('an append that fails is tried again', () => {
	const task = record(tables.log(), [leak('ann')], {});
	let state = task.next();
	while (!state.value.to.startsWith('Append')) state = task.next(tables.answer(state.value));
	state = task.next(state.value.items);
	expect(state.value).toMatchObject({ to: 'Append in bulk', afterMs: 1000 });
	expect(task.next(tables.answer(state.value))).toEqual({ done: true, value: [{ recorded: 1, cases: 1 }] });
});

describe('day one', () => {
	test("adds nothing the second time, whatever a new API key or a provider's edit has changed", () => {
		listed = [
			leak('ann'),
			leak('bob'),
			flaw('a'),
			groupOf('vulnerability', flawOn('a', 'Medium', 'Can wait')),
		];
		expect(dayOne()).toBe(3);
		listed = [rekeyed(listed[0]), leak('bob', undefined, { source: 'Renamed list' }), rekeyed(listed[2])];
		expect(dayOne()).toBe(0);
	});

	test('tells a second password from the first, and a flaw that is back from one that stayed', () => {
		const first = leak('ann');
		run([first, flaw('a'), flaw('b'), flaw('b', { status: 'resolved', open: 1 })]);
		wait(HOUR_MS);
		listed = [leak('ann', 'Marked-Second'), rekeyed(first), flaw('a'), flaw('b')];
		expect(dayOne()).toBe(2);
		expect(titles()).toEqual(['ann@example.com', 'ann@example.com', 'a.example.com', 'b.example.com']);
	});
});

describe('a gap', () => {
	beforeEach(() => {
		listed = [flaw('old'), leak('old', undefined, { created_at: toIso(START - HOUR_MS) })];
		run([status(0)]);
		wait(HOUR_MS);
	});

	test('is not seen where all has arrived', () => {
		run([leak('ann')]);
		tables.steps = [];
		run([leak('bob'), status(2)]);
		expect(tables.steps).not.toContain('List findings');
	});

	test('is filled with what was lost, and not with what was there before the watch', () => {
		listed.push(leak('ann'), leak('ann', 'Marked-Second'), flaw('new'));
		run([listed[2], status(4)]);
		expect(titles()).toEqual(['ann@example.com', 'ann@example.com', 'new.example.com']);
		expect(FILLED.in(tables.entries())).toMatchObject([{ data: { recorded: 2, unfilled: 1 } }]);
	});

	test('is seen after a lost Status, and stays until the service answers', () => {
		const lost = leak('ann');
		status(1);
		wait(HOUR_MS);
		listed = [{ error: 'The service is down' }];
		expect(() => run([status(0)])).toThrow('Not all current findings could be listed');
		wait(HOUR_MS);
		listed = [lost];
		run([status(0)]);
		expect(titles()).toEqual(['ann@example.com']);
		wait(HOUR_MS);
		run([status(0)]);
		expect(STATUS.in(tables.entries()).map(({ data }) => !!data.gap)).toEqual([false, true, true, false]);
	});

	test('resolves a flaw that two listings lack, unless its whole target is gone', () => {
		const elsewhere = groupOf('vulnerability', { host: 'c.example.org' }, { target: 'example.org' });
		run([flaw('a'), flaw('b'), elsewhere]);
		status(5);
		wait(HOUR_MS);
		run([status(0)]);
		expect(titles()).toHaveLength(3);
		listed.push(flaw('b'));
		wait(HOUR_MS);
		run([status(0)]);
		expect(titles().sort()).toEqual(['b.example.com', 'c.example.org']);
		wait(HOUR_MS);
		tables.steps = [];
		run([status(0)]);
		expect(tables.steps).not.toContain('List findings');
	});
});

describe('after Keep Days', () => {
	test('a closed case goes, and one with an open ticket, an open flaw or a live exception stays', () => {
		run([leak('closed'), leak('open'), leak('accepted'), flaw('a'), status(4)]);
		wait(1000);
		file.run();
		for (const index of [0, 3]) file.desk.closeTicket(index, 'done');
		tables.append(
			accept(tables.cases()[2], 'ciso', { kind: 'risk', reason: '', until: START + 500 * DAY_MS }),
		);
		file.run();

		wait(399 * DAY_MS);
		run([status(0)]);
		expect(tables.cases()).toHaveLength(4);
		wait(2 * DAY_MS);
		run([status(0)]);
		expect(FOUND.in(tables.entries()).map(({ data }) => data.subject.name)).toEqual([
			'open@example.com',
			'accepted@example.com',
			'a.example.com',
		]);
		expect(STATUS.in(tables.entries())).toHaveLength(2);
		expect(SWEPT.in(tables.entries()).at(-1).data).toMatchObject({
			deletedCases: 1,
			rows: tables.rows().length - 1,
		});
	});

	test('cases go even while the tables are full', () => {
		run([leak('ann')]);
		wait(401 * DAY_MS);
		tables.isFull = true;
		expect(() => run([status(0)])).toThrow("n8n's data tables are full");
		expect(tables.cases()).toEqual([]);
	});
});
