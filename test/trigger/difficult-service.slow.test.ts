import { CUSTOMER, errorsOf, itemsOf, numbered, OLD, story } from '../support/story';

const UNDATED = { created_at: undefined };
const targetsOf = (results) =>
	itemsOf(results)
		.map(({ target }) => target)
		.sort();

test.each([true, false])(
	'80 new cards come within 6 minutes under a limit of 60 a minute, Retry-After %s',
	(sendsRetryAfter) =>
		story(
			{ pageSize: 5, latencyMs: 50, sendsRetryAfter },
			async ({ world, watchlists, records, settings, poll }) => {
				const bins = numbered(80, (index) => String(400_000 + index));
				for (const bin of bins) {
					watchlists.watch('bin', bin);
					records.addMany('card', bin, 8, OLD);
				}
				const trigger = world.publish({ events: ['card'] });
				await poll(trigger, 2);
				settings.requestsPerMinute = 60;
				for (const bin of bins) records.add('card', bin);
				expect(targetsOf(await poll(trigger, 6))).toEqual(bins);
			},
		)(),
);

test(
	'a look-up that outlasts several polls goes on where it stopped, and what leaks meanwhile comes',
	story({ pageSize: 10, latencyMs: 300, paging: 'hasMore' }, async ({ world, watchlists, records, poll }) => {
		const domains = numbered(500, (index) => `d${index}.example`);
		for (const domain of domains) watchlists.watch('domain', domain);
		const trigger = world.publish({ events: ['credential'], options: { maxConcurrency: 1 } });
		await poll(trigger);
		const leaked = [domains[0], domains[499]];
		for (const domain of leaked) records.add('credential', domain);
		// 67 requests fit in a poll. The look-up takes 52 and each of the 501 lists two, so 16 polls in all.
		expect(targetsOf(await poll(trigger, 15))).toEqual(leaked);
	}),
);

test.each([7000, 11_000])(
	'news at the end of a list comes from a service that takes %i ms a reply',
	(latencyMs) =>
		story(
			{ pageSize: 10, order: 'oldestFirst', paging: 'hasMore' },
			async ({ world, settings, add, poll }) => {
				add('credential', 35, OLD);
				const trigger = world.publish({ events: ['credential'], options: { fullScanMinutes: 1440 } });
				await poll(trigger, 2);
				settings.latencyMs = latencyMs;
				add('credential', 12);
				expect(itemsOf(await poll(trigger, 15))).toHaveLength(12);
			},
		)(),
);

test(
	'what leaks after publishing during an outage comes, across a restart',
	story({}, async ({ world, faults, add, poll }) => {
		add('credential', 5, OLD);
		const heal = faults.inject({ type: 'status', status: 503 });
		const trigger = world.publish({ events: ['credential'] });
		await poll(trigger);
		const [{ id }] = add('credential', 1);
		trigger.restart();
		await poll(trigger, 2);
		heal();
		expect(itemsOf(await poll(trigger, 2))).toMatchObject([{ record: { id } }]);
	}),
);

describe.each(['hasMore', 'totals'])('with paging by %s', (paging) => {
	test.each([
		['a page that always fails', 3, ({ faults }) => faults.inject({ type: 'status', status: 500, page: 3 })],
		[
			'a page that is empty though it was promised',
			3,
			({ faults }) => faults.inject({ type: 'status', status: 200, body: { data: [] }, page: 3 }),
		],
		[
			'a refusal of deep pages',
			5,
			({ settings }) => {
				settings.deepestRecord = 40;
				return () => (settings.deepestRecord = Infinity);
			},
		],
	])('%s is reported, hides no new record, and floods nothing when it ends', (_, page, spoil) =>
		story({ pageSize: 10, paging }, async (stage) => {
			const { world, add, poll } = stage;
			add('credential', 75, UNDATED);
			const heal = spoil(stage);
			const trigger = world.publish({ events: ['credential'] });
			expect(errorsOf(await poll(trigger, 8))).toContainEqual(
				expect.stringContaining(`does not send page ${page}`),
			);
			add('credential', 3, UNDATED);
			expect(itemsOf(await poll(trigger, 2))).toHaveLength(3);
			heal();
			expect(itemsOf(await poll(trigger, 4, 40 * 60_000))).toEqual([]);
			expect(errorsOf(await poll(trigger, 3, 40 * 60_000))).toEqual([]);
		})(),
	);

	test.each([
		['an order that changes with each request', ({ settings }) => (settings.order = 'unstable')],
		[
			'a page size that grows',
			({ settings }) =>
				(settings.beforeAnswer = ({ query }) => Number(query.page) === 3 && (settings.pageSize = 125)),
		],
	])('%s during a baseline emits no old record', (_, spoil) =>
		story({ pageSize: 50, paging }, async (stage) => {
			const { world, add, poll, settings } = stage;
			add('vulnerability', 1010);
			spoil(stage);
			const trigger = world.publish({ events: ['vulnerability'] });
			const results = await poll(trigger, 2);
			settings.order = 'newestFirst';
			expect(itemsOf([...results, ...(await poll(trigger, 3, 40 * 60_000))])).toEqual([]);
		})(),
	);
});

test(
	'a clamped total behind which pages are refused is reported',
	story({ clampTotalAt: 1000, deepestRecord: 1000 }, async ({ world, add, poll }) => {
		add('vulnerability', 1200);
		const trigger = world.publish({ events: ['vulnerability'] });
		expect(errorsOf(await poll(trigger, 2))).toEqual([expect.stringContaining('cut off at 1,000 records')]);
	}),
);

test(
	'a clamped total past which pages go on hides nothing, at the far end either',
	story({ clampTotalAt: 200, order: 'oldestFirst' }, async ({ world, add, poll }) => {
		add('vulnerability', 350);
		const trigger = world.publish({ events: ['vulnerability'] });
		await poll(trigger);
		add('vulnerability', 2);
		expect([itemsOf(await poll(trigger)).length, trigger.warnings]).toEqual([
			2,
			[expect.stringContaining('counts fewer')],
		]);
	}),
);

test(
	'50 domains whose row IDs each start at 1 give 50 findings',
	story({ idsRestartPerTarget: true }, async ({ world, watchlists, records, poll }) => {
		const domains = numbered(50, (index) => `d${index}.example`);
		for (const domain of domains) watchlists.watch('domain', domain);
		const trigger = world.publish({ events: ['vulnerability'] });
		await poll(trigger);
		const findings = [];
		for (const half of [domains.slice(0, 25), domains.slice(25)]) {
			for (const domain of half) records.add('vulnerability', domain);
			findings.push(...itemsOf(await poll(trigger, 2)));
		}
		expect([findings.length, new Set(findings.map(({ record }) => record.id))]).toEqual([50, new Set([1])]);
	}),
);

test(
	'a domain that is removed, added again under a new ID and filled late repeats nothing',
	story({}, async ({ world, watchlists, records, add, poll }) => {
		watchlists.watch('domain', 'example.org');
		const flaws = add('vulnerability', 500);
		const trigger = world.publish({ events: ['vulnerability'] });
		await poll(trigger);
		watchlists.unwatch('domain', 'example.com');
		records.remove(flaws);
		const results = await poll(trigger, 6);
		watchlists.watch('domain', { domain: 'example.com', id: 999 });
		results.push(...(await poll(trigger, 6)));
		records.addRaw(
			'vulnerability',
			'example.com',
			flaws.map((flaw) => ({ ...flaw, domainid: 999 })),
		);
		add('vulnerability', 1, { name: 'A new one' });
		results.push(...(await poll(trigger, 3, 40 * 60_000)));
		expect([itemsOf(results), errorsOf(results)]).toMatchObject([[{ record: { name: 'A new one' } }], []]);
	}),
);

test(
	'a critical leak behind 5,000 medium ones comes in the first poll, and the backlog is not read again',
	story({ latencyMs: 50 }, async ({ world, requests, add, poll }) => {
		const trigger = world.publish({ events: ['credential'] });
		await poll(trigger);
		const [{ id }] = add('credential', 1, { victim_type: 'employee', severity: 'Critical' });
		add('credential', 5000, CUSTOMER);
		expect(itemsOf(await poll(trigger))[0]).toMatchObject({ priority: 'P1', record: { id } });
		requests.length = 0;
		expect(itemsOf(await poll(trigger, 3))).toHaveLength(600);
		expect(requests.length).toBeLessThanOrEqual(6);
	}),
);
