import { Random } from '../../dev/sandbox/random';
import { inVirtualTime } from '../../dev/virtual';

const SERVICE = { empty: true, pageSize: 1, latencyMs: 300 };
const listOf = (domain = 'example.com') => ({
	resource: 'dataLeak',
	operation: 'getCredentials',
	domain,
	returnAll: true,
});
const STATS = { resource: 'dataLeak', operation: 'getStats', domain: 'example.com' };

function addPages({ sandbox }, pages, domain = 'example.com') {
	sandbox.watchlists.watch('domain', domain);
	sandbox.records.addMany('credential', domain, pages);
}

const refusedShare = (requests) => requests.filter(({ status }) => status === 429).length / requests.length;
const laterHalf = (requests) => requests.slice(requests.length / 2);
const refuse = ({ sandbox }, conditions) =>
	sandbox.faults.inject({ type: 'status', status: 429, ...conditions });

async function secondsFor(task) {
	const start = Date.now();
	await task();
	return (Date.now() - start) / 1000;
}

describe.each([
	['sliding', false],
	['sliding', true],
	['fixed', false],
	['fixed', true],
])('under a %s window, where sending Retry-After is %s,', (rateWindow, sendsRetryAfter) => {
	test.each([
		[{ requestsPerMinute: 60 }, 300, 300],
		[{ requestsPerSecond: 5 }, 300, 72],
		[{ requestsPerSecond: 10, requestsPerMinute: 100 }, 1000, 600],
	])('Return All learns %j, and uses it nearly to the full', async (limit, pages, seconds) => {
		await inVirtualTime({ ...SERVICE, ...limit, rateWindow, sendsRetryAfter }, async (world) => {
			addPages(world, pages);
			await world.clock.sleep(47_000);
			expect(
				await secondsFor(async () => expect(await world.run(listOf())).toHaveLength(pages)),
			).toBeLessThan(seconds);
			expect(refusedShare(laterHalf(world.sandbox.requests))).toBeLessThan(0.05);
		});
	});
});

// A probe leaves just as the oldest requests fall out of our window, while the service still counts them.
test.each([
	[5, 20, 29],
	[15, 20, 29],
	[2, 150, 45],
])(
	'a limit of %i a second is not underrated where requests arrive up to %i ms late',
	async (limit, lateMs, seconds) => {
		for (const seed of [1, 2, 3, 4]) {
			const random = new Random(seed);
			const transitMs = () => random.below(lateMs);
			await inVirtualTime({ ...SERVICE, requestsPerSecond: limit, transitMs }, async (world) => {
				addPages(world, 20 * limit);
				expect(await secondsFor(() => world.run(listOf()))).toBeLessThan(seconds);
			});
		}
	},
);

test('Sync outlasts a limit by the minute that names no wait', async () => {
	await inVirtualTime({ ...SERVICE, requestsPerMinute: 10 }, async (world) => {
		const { id } = world.sandbox.watchlists.addGroup('Corporate');
		const domains = Array.from({ length: 30 }, (_, index) => `d${index}.example`);
		const watchlistId = { __rl: true, mode: 'id', value: id };
		await world.run({ resource: 'domain', operation: 'sync', watchlistId, domain: domains.join() });
		expect(world.sandbox.watchlists.entries('domain').map(({ domain }) => domain)).toEqual(domains);
	});
});

test('what one run learned spares the next three their refusals', async () => {
	await inVirtualTime({ ...SERVICE, requestsPerMinute: 60 }, async (world) => {
		const domains = ['a.example', 'b.example', 'c.example'];
		for (const domain of domains) addPages(world, 80, domain);
		await world.run(listOf('a.example'));
		world.sandbox.requests.length = 0;
		const outputs = await Promise.all(domains.map((domain) => world.run(listOf(domain))));
		expect(outputs.map(({ length }) => length)).toEqual([80, 80, 80]);
		expect(refusedShare(world.sandbox.requests)).toBeLessThan(0.05);
	});
});

test('a poll gets its share beside a run that would take every turn just before it', async () => {
	await inVirtualTime({ ...SERVICE, pageSize: 100, requestsPerMinute: 60 }, async (world) => {
		const bins = Array.from({ length: 200 }, (_, index) => String(400_000 + index));
		for (const bin of [...bins, '555555']) world.sandbox.watchlists.watch('bin', bin);
		const watching = (list) =>
			world.publish({ events: ['card'], scope: 'custom', bins: list, options: { requestsPerHour: 0 } });
		const greedy = world.poll(watching(bins.join()), { polls: 12 });
		await world.clock.sleep(30_000);
		const modest = watching('555555');
		await world.poll(modest, { polls: 4 });
		const { cardid } = world.sandbox.records.add('card', '555555');
		const polls = await world.poll(modest, { polls: 3 });
		await greedy;
		expect(polls.flatMap(({ items }) => items ?? [])).toMatchObject([{ record: { cardid } }]);
		expect(refusedShare(laterHalf(world.sandbox.requests))).toBeLessThan(0.05);
	});
});

test('three triggers on one key, each wanting more than the limit, get equal shares', async () => {
	await inVirtualTime({ ...SERVICE, requestsPerMinute: 60 }, async (world) => {
		const { watchlists, requests } = world.sandbox;
		const polling = ['4', '5', '6'].map(async (digit, index) => {
			const bins = Array.from({ length: 100 }, (_, number) => `${digit}${10_000 + number}`);
			for (const bin of bins) watchlists.watch('bin', bin);
			await world.clock.sleep(index * 20_000);
			const trigger = world.publish({
				events: ['card'],
				scope: 'custom',
				bins: bins.join(),
				options: { requestsPerHour: 0 },
			});
			await world.poll(trigger, { polls: 3 });
			const before = requests.length;
			await world.poll(trigger, { polls: 3 });
			return requests.slice(before).filter(({ query, status }) => query.bin?.[0] === digit && status === 200)
				.length;
		});
		expect(Math.min(...(await Promise.all(polling)))).toBeGreaterThanOrEqual(50);
		expect(refusedShare(laterHalf(requests))).toBeLessThan(0.05);
	});
});

test("the credential's cap holds for all runs together, in any minute", async () => {
	await inVirtualTime({ ...SERVICE, requestsPerMinute: 30 }, async (world) => {
		addPages(world, 40);
		const read = () => world.run(listOf(), { credential: { requestsPerMinute: 30 } });
		expect(await secondsFor(() => Promise.all([read(), read(), read()]))).toBeLessThan(5 * 60);
		expect(refusedShare(world.sandbox.requests)).toBe(0);
	});
});

test.each([-1, 0.5, 'many'])('a cap of %j is refused', async (requestsPerMinute) => {
	await inVirtualTime(SERVICE, async (world) => {
		await expect(world.run(STATS, { credential: { requestsPerMinute } })).rejects.toThrow(
			'Requests per Minute',
		);
	});
});

test('a poll whose turns would come too late ends soon, and sends nothing', async () => {
	await inVirtualTime({ latencyMs: 300 }, async (world) => {
		const credential = { requestsPerMinute: 1 };
		await world.run(STATS, { credential });
		const { startedAt, endedAt } = await world.publish({}, { credential }).poll();
		expect([endedAt - startedAt < 1000, world.sandbox.requests.length]).toEqual([true, 1]);
		expect(await secondsFor(() => world.run(STATS, { credential }))).toBeLessThan(62);
	});
});

describe('full speed, which reads 400 pages in 17 s, comes back', () => {
	test.each([
		[{ times: 1 }, 20],
		[{ times: 2 }, 24],
		[{ times: 1, headers: { 'retry-after': '5' } }, 30],
	])('after the stray 429s %j', async (stray, seconds) => {
		await inVirtualTime(SERVICE, async (world) => {
			addPages(world, 400);
			refuse(world, { page: 50, ...stray });
			expect(await secondsFor(() => world.run(listOf()))).toBeLessThan(seconds);
		});
	});

	test.each([[{ requestsPerMinute: 60 }], [{ requestsPerSecond: 2 }]])('when %j lifts', async (limit) => {
		await inVirtualTime({ ...SERVICE, ...limit }, async (world) => {
			addPages(world, 400);
			await world.run(listOf());
			Object.assign(world.sandbox.settings, { requestsPerMinute: Infinity, requestsPerSecond: Infinity });
			expect(await secondsFor(() => world.run(listOf()))).toBeLessThan(90);
			expect(await secondsFor(() => world.run(listOf()))).toBeLessThan(18);
		});
	});
});

test('a route that always answers 429 fails in the end, and does not halt the others', async () => {
	await inVirtualTime(SERVICE, async (world) => {
		addPages(world, 100);
		refuse(world, { path: '/stats' });
		const refused = expect(world.run(STATS)).rejects.toThrow('limiting the rate');
		await world.clock.sleep(40_000);
		expect(await secondsFor(() => world.run(listOf()))).toBeLessThan(12);
		await refused;
	});
});

test('a limit by the day fails a run within minutes, and is over with the first request that gets through', async () => {
	await inVirtualTime({ requestsPerMinute: 0 }, async (world) => {
		const items = Array(50).fill({});
		const failing = () => expect(world.run(STATS, { items })).rejects.toThrow('limiting the rate');
		expect(await secondsFor(failing)).toBeLessThan(240);
		expect(world.sandbox.requests.length).toBeLessThan(20);
		world.sandbox.settings.requestsPerMinute = Infinity;
		await world.clock.sleep(60_000);
		expect(await world.run(STATS, { items })).toHaveLength(50);
	});
});

test('a wall clock that is set back prolongs no wait', async () => {
	await inVirtualTime({}, async (world) => {
		refuse(world, { times: 1, headers: { 'retry-after': '120' } });
		await expect(world.run(STATS)).rejects.toThrow('limiting the rate');
		world.clock.setWallClock(Date.now() - 86_400_000);
		await world.clock.sleep(121_000);
		expect(await secondsFor(() => world.run(STATS))).toBe(0);
	});
});
