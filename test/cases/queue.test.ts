import { entryType } from '../../nodes/ThreatIntel/cases/entry';
import { Queue } from '../../nodes/ThreatIntel/cases/queue';
import { DAMAGED } from '../../nodes/ThreatIntel/cases/watch/entries';
import { HOUR_MS, MINUTE_MS } from '../../nodes/ThreatIntel/core/time';
import { found, password } from './findings';
import { Tables } from './tables';

const FILLER = entryType('filler');

let tables;

beforeEach(() => {
	vi.useFakeTimers({ now: Date.UTC(2026, 5, 15, 12) });
	tables = new Tables();
	tables.nodes.Work = (item) => item;
});
afterEach(() => vi.useRealTimers());

const wait = (ms) => vi.setSystemTime(Date.now() + ms);
const leak = (name, secret = undefined) => found('credential', password(name, secret));

/** Gives each case that is handed out, as its name and its number of entries. */
function* take({ settings = {}, wakeAt = undefined } = {}) {
	const queue = yield* Queue.open(tables.log(), 'test', settings);
	if (!queue || queue.isQuiet) return [];
	function* act(cases) {
		yield { to: 'Work', items: [{ done: true }] };
		yield* queue.append([]);
		return cases.map(({ group, entries }) => `${group.name.split('@')[0]} ${entries.length}`);
	}
	return (yield* queue.work(act, () => ({ wakeAt }))) ?? [];
}

const run = (options = {}) => tables.run(take(options));

/** Starts a run, and gives the way to finish it. */
function pauseAt(step) {
	const task = take();
	let state = task.next();
	while (state.value.to !== step) state = task.next(tables.answer(state.value));
	return () => {
		while (!state.done) state = task.next(tables.answer(state.value));
		return state.value;
	};
}

test('a case comes whole for a new entry, at its time and with new settings, and otherwise not', () => {
	tables.append([leak('ann'), leak('bob')]);
	expect(run()).toEqual(['ann 1', 'bob 1']);
	expect(run()).toEqual([]);
	tables.append(leak('ann', 'Marked-Second'));
	expect(run({ wakeAt: Date.now() + HOUR_MS })).toEqual(['ann 2']);
	expect(run()).toEqual([]);
	wait(HOUR_MS);
	expect(run()).toEqual(['ann 2']);
	expect(run({ settings: { changed: true } })).toEqual(['ann 2', 'bob 1']);
});

test('a long log is read in pages, and an old case by itself', () => {
	const first = leak('ann');
	tables.append([first, ...Array.from({ length: 2500 }, () => FILLER.make(first.caseId, 'test', {}))]);
	expect(run()).toEqual(['ann 2501']);
	tables.append(leak('ann', 'Marked-Second'));
	tables.steps = [];
	expect(run()).toEqual(['ann 2502']);
	expect(tables.steps.filter((step) => step === 'Read case')).toHaveLength(3);
});

test('a row that commits late is not passed over, and an ID that never comes is given up', () => {
	const [late, never] = tables.append([leak('ann'), leak('rolledback'), leak('bob')]);
	late.isUncommitted = never.isUncommitted = true;
	expect(run()).toEqual(['bob 1']);
	late.isUncommitted = false;
	expect(run()).toContain('ann 1');
	wait(10 * MINUTE_MS);
	run();
	expect(run()).toEqual([]);
});

test.each(['Add memory', 'Update memory', 'Work'])(
	'of two runs that meet at %s, one gets the case',
	(step) => {
		tables.append(leak('ann'));
		const finish = pauseAt(step);
		expect([...run(), ...finish()]).toEqual(['ann 1']);
	},
);

test('a run that stalls loses its lease, and stops', () => {
	tables.append(leak('ann'));
	const finish = pauseAt('Work');
	wait(5 * MINUTE_MS);
	expect(run()).toEqual(['ann 1']);
	expect(finish).toThrow('a later one took over');
});

test.each([
	['memory is cleared', () => tables.clear('memory'), ['ann 1', 'bob 1']],
	['index is damaged', () => (tables.rows('memory')[1].data = '{"cas'), ['ann 1', 'bob 1']],
	['log is cleared', () => tables.clear('log'), ['bob 1']],
])('it starts over after the %s', (_name, damage, expected) => {
	tables.append(leak('ann'));
	run();
	wait(MINUTE_MS);
	damage();
	tables.append(leak('bob'));
	expect(run()).toEqual(expected);
});

test('damaged, foreign and later rows are skipped, and reported once', () => {
	const rows = tables.append([leak('ann'), leak('edited'), leak('later'), leak('undated')]);
	rows[1].data = rows[1].data.replace('P2', 'P4');
	rows[2].format = '2';
	rows[3].at = 'yesterday';
	tables.insert({ caseId: null });
	expect(run()).toEqual(['ann 1']);
	run();
	expect(DAMAGED.in(tables.entries())).toMatchObject([{ data: { count: 4, firstRowIds: [2, 3, 4, 5] } }]);
});
