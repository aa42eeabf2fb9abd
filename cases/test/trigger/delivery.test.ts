import { ManualExecutionCancelledError, TimeoutExecutionCancelledError } from 'n8n-workflow';
import { HOUR_MS, MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { countParked, listParked, retryParked, skipParked } from '../../src/delivery/parked';
import { closeCase } from '../../src/store/decisions';
import { describeEntry } from '../../src/store/describe';
import { otherProcess, runOf, useTriggers } from '../support/case-trigger';
import { card, found, infection } from '../support/findings';
import { useClock, useTenant } from '../support/tenant';

const tenant = useTenant();
const clock = useClock();
const { publish, settle, run } = useTriggers(tenant, clock);

const BLOCK = { name: 'Block cards', on: 'findings' };
const ALERTS = { name: 'Chat', on: 'alerts', alertTypes: ['failing', 'parked'] };
const PERSON = { actor: 'kim@example.com' };

const addCards = (count, first = 1) =>
	tenant.record(Array.from({ length: count }, (_, index) => found('card', card(first + index))));
const cardsOf = (items) => items.map(({ cardId }) => cardId);
const fail = (message = 'HTTP 503') => {
	throw new Error(message);
};
const refusing =
	(...cardIds) =>
	(items) => {
		if (items.some(({ cardId }) => cardIds.includes(cardId))) fail('Unknown card');
	};
const attemptsAt = ({ executions }, cardId) =>
	executions.flat().flatMap((item) => (item.cardId === cardId ? item.attempt : []));

async function history() {
	const entries = await tenant.rows('entries');
	return entries
		.filter(({ type }) => type === 'delivery')
		.sort((a, b) => a.revision - b.revision)
		.map(describeEntry);
}

/** A step that ends when the test says so. */
function heldStep() {
	const held = { step: () => new Promise((resolve) => (held.end ??= resolve)) };
	return held;
}

describe('what counts as delivered', () => {
	test('success and waiting do, and the history tells them apart without changing the case', async () => {
		const step = ([{ cardId }]) => runOf(cardId === 'c-1' ? 'success' : 'waiting');
		const trigger = await publish(BLOCK, { step });
		await addCards(2);
		const before = await tenant.cases();
		await run(HOUR_MS);
		expect(cardsOf(trigger.executions.flat())).toEqual(['c-1', 'c-2']);
		expect(await history()).toEqual(['Block cards: done', 'Block cards: handed over']);
		expect([await tenant.cases(), await tenant.rows('deliveries')]).toEqual([before, []]);
	});

	test.each([
		['a crash', () => runOf('crashed')],
		['a timeout', () => Promise.reject(new TimeoutExecutionCancelledError('1'))],
		['a connection that was cut after publishing', () => runOf('success', { lastNodeExecuted: 'Trigger' })],
	])('%s does not', async (_, step) => {
		const trigger = await publish(BLOCK, { step });
		await addCards(1);
		await run(5000);
		expect([attemptsAt(trigger, 'c-1'), await history()]).toEqual([[1, 2], []]);
	});

	test('Batch Size is 1 unless it is raised', async () => {
		const single = await publish(BLOCK);
		const batched = await publish({ ...BLOCK, name: 'Batched', batchSize: 2 });
		await addCards(3);
		await settle();
		const sizesOf = ({ executions }) => executions.map(({ length }) => length);
		expect([sizesOf(single), sizesOf(batched)]).toEqual([
			[1, 1, 1],
			[2, 1],
		]);
		expect(await history()).toContain('Batched: done (2 items)');
	});
});

describe('an item that fails', () => {
	test('comes again at growing intervals with the same eventId, also after the clock has gone back', async () => {
		const times = [];
		const trigger = await publish(BLOCK, { step: () => fail(times.push(Date.now())) });
		await addCards(1);
		await run(2 * MINUTE_MS, { every: 5000 });
		expect(times.slice(1).map((time, index) => (time - times[index]) / 1000)).toEqual([5, 15, 30, 60]);
		clock.pass(-2 * HOUR_MS);
		await settle();
		expect(attemptsAt(trigger, 'c-1')).toEqual([1, 2, 3, 4, 5, 6]);
		expect(new Set(trigger.executions.flat().map(({ eventId }) => eventId)).size).toBe(1);
	});

	test('in a batch comes again as single items', async () => {
		const trigger = await publish({ ...BLOCK, batchSize: 10 }, { step: refusing('c-2') });
		await addCards(3);
		await settle();
		expect(trigger.executions.map(cardsOf)).toEqual([['c-1', 'c-2', 'c-3'], ['c-1'], ['c-2'], ['c-3']]);
	});

	test.each(['c-1', 'c-2', 'c-3'])('is parked after five times while others succeed (%s)', async (bad) => {
		const trigger = await publish(BLOCK, { step: refusing(bad) });
		const channel = await publish(ALERTS);
		await addCards(3);
		await run(HOUR_MS);
		expect([attemptsAt(trigger, bad), trigger.delivered.length]).toEqual([[1, 2, 3, 4, 5], 2]);
		expect(await listParked(tenant.store.db, 10)).toMatchObject([
			{ name: 'Block cards', attempts: 5, error: 'Step: Unknown card' },
		]);
		expect(channel.delivered).toMatchObject([
			{ type: 'parked', text: expect.stringMatching(/Unknown card/) },
		]);
	});

	test('is parked at once when a person stops its execution, until someone retries or skips it', async () => {
		const trigger = await publish(BLOCK, {
			step: () => Promise.reject(new ManualExecutionCancelledError('1')),
		});
		await addCards(2);
		await run(HOUR_MS);
		const [first, second] = await listParked(tenant.store.db, 10);
		expect(trigger.executions).toHaveLength(2);

		trigger.step = () => undefined;
		const decide = (decision, item) => tenant.store.write(PERSON, (tx) => decision(tx, item));
		expect([await decide(retryParked, first), await decide(skipParked, second)]).toEqual([true, true]);
		expect([await decide(skipParked, first), await decide(retryParked, second)]).toEqual([false, false]);
		await run(HOUR_MS);
		expect(trigger.delivered).toMatchObject([{ eventId: first.eventId, attempt: 2 }]);
		expect((await history()).slice(2)).toEqual(
			['retried', 'skipped', 'done'].map((word) => `Block cards: ${word}`),
		);
	});
});

describe('when all fail', () => {
	test.each([1, 50])(
		'six hours cost under 30 executions and one alert, and then 149 of 150 go unaided (Batch Size %i)',
		async (batchSize) => {
			const trigger = await publish({ ...BLOCK, batchSize }, { step: () => fail() });
			const channel = await publish(ALERTS);
			for (let first = 1; first <= 150; first += 10) {
				await addCards(10, first);
				await run(MINUTE_MS, { every: 15_000 });
			}
			await run(5.75 * HOUR_MS, { every: 5 * MINUTE_MS });
			expect(trigger.executions.length).toBeLessThan(30);
			expect(await countParked(tenant.store.db)).toBe(0);
			expect(channel.delivered).toMatchObject([{ type: 'failing', text: expect.stringMatching(/HTTP 503/) }]);

			trigger.step = refusing('c-77');
			await run(2 * HOUR_MS, { every: 5 * MINUTE_MS });
			expect([trigger.delivered.length, new Set(cardsOf(trigger.delivered)).size]).toEqual([149, 149]);
			expect(channel.delivered.map(({ type }) => type)).toEqual(['failing', 'parked']);
		},
	);

	test('an outage that starts among others parks nothing', async () => {
		const trigger = await publish(BLOCK, { step: ([{ cardId }]) => (cardId > 'c-2' ? fail() : undefined) });
		await addCards(4);
		await run(6 * HOUR_MS);
		trigger.step = () => undefined;
		await run(HOUR_MS);
		expect(cardsOf(trigger.delivered).sort()).toEqual(['c-1', 'c-2', 'c-3', 'c-4']);
	});

	test('publishing again tries at once, and a restart does not', async () => {
		const broken = await publish(BLOCK, { step: () => fail() });
		await addCards(3);
		await run(HOUR_MS);
		await broken.unpublish();
		const restarted = await publish(BLOCK, { activation: 'init' });
		await settle();
		await restarted.unpublish();
		const mended = await publish(BLOCK);
		await settle();
		expect([restarted.delivered.length, mended.delivered.length]).toEqual([0, 3]);
	});

	test('an undelivered alert raises no further one', async () => {
		const step = ([{ subject }]) => (subject.includes('BAD') ? fail() : undefined);
		await publish({ name: 'Partly down', on: 'alerts' }, { step });
		await publish({ name: 'Down', on: 'alerts' }, { step: () => fail() });
		const channel = await publish(ALERTS);
		await tenant.record([
			found('credential', infection('a', 'BAD')),
			found('credential', infection('b', 'GOOD')),
		]);
		await run(HOUR_MS);
		expect([await countParked(tenant.store.db), channel.executions]).toEqual([1, []]);
	});
});

describe('what waits for what', () => {
	test("a case's events keep their order, also behind a parked one, and other cases go on", async () => {
		const step = ([{ device, event }]) => (device === 'A' && event === 'opened' ? fail() : undefined);
		const trigger = await publish(
			{ name: 'Sync', on: 'events', events: ['opened', 'closed'], batchSize: 5 },
			{ step: (items) => items.forEach((item) => step([item])) },
		);
		await tenant.record([found('credential', infection('a', 'A')), found('credential', infection('b', 'B'))]);
		for (const { id } of await tenant.cases())
			await tenant.store.write(PERSON, (tx) => closeCase(tx, id, { reason: 'Wiped' }));
		await run(HOUR_MS);
		const sequence = () => trigger.delivered.map(({ device, event }) => `${device} ${event}`);
		expect(sequence()).toEqual(['B opened', 'B closed']);

		const [parked] = await listParked(tenant.store.db, 1);
		await tenant.store.write(PERSON, (tx) => skipParked(tx, parked));
		await settle();
		expect(sequence().at(-1)).toBe('A closed');
	});

	test('findings that keep failing do not hold a new one back', async () => {
		const trigger = await publish(BLOCK, { step: refusing('c-1', 'c-3', 'c-5') });
		await addCards(6);
		await run(MINUTE_MS);
		await addCards(1, 7);
		await settle();
		expect(cardsOf(trigger.delivered)).toEqual(['c-2', 'c-4', 'c-6', 'c-7']);
	});

	test('nor does a long run of them', async () => {
		const trigger = await publish(BLOCK, {
			step: ([{ cardId }]) => (Number(cardId.slice(2)) <= 20 ? fail() : undefined),
		});
		await addCards(22);
		await run(20_000);
		expect(cardsOf(trigger.delivered)).toEqual(['c-22', 'c-21']);
	});

	test('nor does a slow execution', async () => {
		const held = heldStep();
		const trigger = await publish(BLOCK, {
			step: ([{ cardId }]) => (cardId === 'c-1' ? held.step() : undefined),
		});
		await addCards(3);
		await run(2000);
		expect(cardsOf(trigger.delivered)).toEqual(['c-2', 'c-3']);
		held.end();
		await settle();
	});

	test('a P1 overtakes what waits', async () => {
		const trigger = await publish(BLOCK);
		await addCards(3);
		await tenant.record(found('credential', infection('kim')));
		await settle();
		expect(trigger.delivered.map(({ priority }) => priority)).toEqual(['P1', 'P2', 'P2', 'P2']);
	});
});

describe('an item that is out', () => {
	test('stays leased through a new publishing, however long it runs, and its end still counts', async () => {
		const held = heldStep();
		const old = await publish(BLOCK, held);
		await addCards(1);
		await settle();
		await old.unpublish();
		const next = await publish(BLOCK);
		await run(2 * HOUR_MS);
		clock.pass(-2 * HOUR_MS);
		await settle();
		held.end();
		await run(HOUR_MS);
		expect([next.executions, await history()]).toEqual([[], ['Block cards: done']]);
	});

	test('stays leased through a restart, and comes again when the lease has run out', async () => {
		const killed = await publish(BLOCK, { ...heldStep(), process: otherProcess() });
		await addCards(1);
		await run(20 * MINUTE_MS);
		killed.abandon();
		const restarted = await publish(BLOCK, { activation: 'init' });
		await run(4 * MINUTE_MS);
		expect(restarted.executions).toEqual([]);
		await run(MINUTE_MS);
		expect(restarted.delivered).toMatchObject([{ eventId: killed.executions[0][0].eventId, attempt: 2 }]);
	});
});
