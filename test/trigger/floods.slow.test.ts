import { LIMITS } from '../../nodes/ThreatIntel/core/limits';
import { CUSTOMER, errorsOf, itemsOf, OLD, statusOf, story } from '../support/story';

describe('floods', () => {
	test(
		'a rescan that renumbers 3,500 vulnerabilities emits nothing',
		story({}, async ({ world, records, add, poll }) => {
			const flaws = add('vulnerability', 3500);
			const trigger = world.publish({ events: ['vulnerability'] });
			await poll(trigger);
			for (const flaw of flaws) records.alter(flaw, { id: flaw.id + 10_000 });
			const results = await poll(trigger, 3, 40 * 60_000);
			expect([itemsOf(results), errorsOf(results)]).toEqual([[], []]);
		}),
	);

	test(
		'a re-index of 20,000 credentials emits nothing, and hides no new one',
		story({}, async ({ world, records, add, poll }) => {
			const logins = add('credential', 20_000, OLD);
			const trigger = world.publish({ events: ['credential'] });
			await poll(trigger);
			for (const login of logins)
				records.alter(login, { id: login.id + 100_000, created_at: new Date().toISOString() });
			records.alter(logins[9000], { password: 'Never-Seen-1' });
			const results = await poll(trigger, 2);
			expect([itemsOf(results), errorsOf(results)]).toMatchObject([
				[{ record: { id: logins[9000].id } }],
				[],
			]);
		}),
		120_000,
	);

	test.each([
		['credential', 'id', false],
		['credential', 'id', true],
		['card', 'cardid', false],
	])('a re-index of a %s’s %s behind a backlog repeats nothing (restart: %s)', (kind, id, restarts) =>
		story({}, async ({ world, watchlists, records, poll }) => {
			watchlists.watch('bin', '411111');
			const trigger = world.publish({ events: [kind], options: { fullScanMinutes: 1 } });
			await poll(trigger);
			const rows = records.addMany(kind, kind === 'card' ? '411111' : 'example.com', 1000, {
				source: 'Combo list',
			});
			const results = await poll(trigger);
			rows.forEach((row, index) => records.alter(row, { [id]: 100_000 + index }));
			if (restarts) trigger.restart();
			results.push(...(await poll(trigger, 14)));
			expect(itemsOf(results)).toHaveLength(1000);
		})(),
	);

	const lateLoad = (play) =>
		story({}, async (stage) => {
			const trigger = stage.world.publish({ events: ['credential'] });
			await stage.poll(trigger);
			stage.add('credential', 1, { ...OLD, victim_type: 'executive' });
			stage.add('credential', 1300, { ...OLD, ...CUSTOMER });
			const results = await stage.poll(trigger, 5);
			expect(errorsOf(results)).toEqual([
				expect.stringContaining('800 records that may be old are held back'),
			]);
			expect([itemsOf(results).length, itemsOf(results)[0].priority]).toEqual([501, 'P1']);
			await play({ ...stage, trigger, emitted: itemsOf(results) });
		});

	test(
		'old records that are loaded late are braked, cost no requests meanwhile, and hold no news back',
		lateLoad(async ({ trigger, requests, add, poll }) => {
			add('credential', 2, CUSTOMER);
			requests.length = 0;
			expect(itemsOf(await poll(trigger, 2))).toHaveLength(2);
			expect(requests.length).toBeLessThan(12);
		}),
	);

	test(
		'braked records come day by day, across a restart, and each once',
		lateLoad(async ({ trigger, poll, emitted }) => {
			trigger.restart();
			const days = [];
			for (let day = 0; day < 3; day++) {
				days.push(itemsOf([...(await poll(trigger, 8)), ...(await poll(trigger, 1, 24 * 3_600_000))]));
			}
			expect(days.map(({ length }) => length)).toEqual([0, 500, 300]);
			expect(new Set([...emitted, ...days.flat()].map(({ id }) => id)).size).toBe(1301);
		}),
	);

	test.each([
		['lifting the limit brings them', { floodLimit: 0 }, 800],
		['a strict filter skips them', { minPriority: 'P1' }, 0],
	])('as the error says, %s', (_, options, count) =>
		lateLoad(async ({ trigger, poll }) => {
			trigger.republish({ options });
			const results = await poll(trigger, count ? 5 : 1);
			trigger.republish({ options: {} });
			trigger.restart();
			results.push(...(await poll(trigger, 3, 13 * 3_600_000)));
			expect([itemsOf(results).length, errorsOf(results)]).toEqual([count, []]);
		})(),
	);

	test(
		'the 1,537 records that were asked for on day one are not braked, and the worst come first',
		story({}, async ({ world, add, poll }) => {
			add('credential', 1037, OLD);
			add('vulnerability', 500);
			const trigger = world.publish({ events: ['credential', 'vulnerability'], firstRun: 'emitExisting' });
			const priorities = itemsOf(await poll(trigger, 9)).map(({ priority }) => priority);
			expect([priorities.length, new Set(priorities).size]).toEqual([1537, 4]);
			expect(priorities).toEqual(priorities.toSorted());
		}),
	);
});

test(
	'a group that fits into a poll is not split',
	story({}, async ({ world, add, poll }) => {
		const trigger = world.publish({
			events: ['vulnerability'],
			output: 'group',
			options: { maxPerPoll: 10 },
		});
		await poll(trigger);
		for (const [name, count, severity] of [
			['A', 6, 'critical'],
			['B', 7, 'high'],
			['C', 12, 'low'],
		])
			add('vulnerability', count, { name, severity, type: 'http' });
		const counts = (await poll(trigger, 4)).map(({ items }) => items?.map(({ count }) => count));
		expect(counts).toEqual([[6], [7, 3], [9], undefined]);
	}),
);

describe('a dump that is larger than the queue', () => {
	const PADDING = 'x'.repeat(20_000);
	const rows = Math.ceil((1.5 * LIMITS.waitingMegabytes * 2 ** 20) / PADDING.length);

	test.each(['newestFirst', 'oldestFirst'])(
		'gives its P1 first, counts all that waits, and comes whole and once, in %s order',
		(order) =>
			story({ order }, async ({ world, add, poll }) => {
				const trigger = world.publish({
					events: ['credential'],
					output: 'record',
					options: { heartbeatHours: 0.01, maxPerPoll: 400 },
				});
				await poll(trigger);
				const dump = add('credential', rows, (index) => ({
					...CUSTOMER,
					note: PADDING,
					...(index % (rows - 100) === 50 && { victim_type: 'executive' }),
				}));
				const results = await poll(trigger, Math.ceil(rows / 400) + 1);
				const ids = itemsOf(results).map(({ id }) => id);
				expect(new Set(ids.slice(0, 2))).toEqual(new Set([dump[50].id, dump[rows - 50].id]));
				expect(statusOf(results)[0].findings).toEqual({ emitted: 400, filtered: 0, waiting: rows - 400 });
				expect([ids.length, new Set(ids).size]).toEqual([rows, rows]);
			})(),
	);
});
