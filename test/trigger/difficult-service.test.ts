import { CUSTOMER, errorsOf, itemsOf, numbered, OLD, story } from '../support/story';

const UNDATED = { created_at: undefined };

describe.each([1, 2])('in version %i', (typeVersion) => {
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
					const trigger = world.publish({ events: ['card'] }, { typeVersion });
					await poll(trigger, 2);
					settings.requestsPerMinute = 60;
					for (const bin of bins) records.add('card', bin);
					expect(
						itemsOf(await poll(trigger, 6))
							.map(({ target }) => target)
							.sort(),
					).toEqual(bins);
				},
			)(),
	);

	test(
		'a look-up that outlasts several polls goes on where it stopped, and what leaks meanwhile comes',
		story(
			{ pageSize: 10, latencyMs: 300, paging: 'hasMore' },
			async ({ world, watchlists, records, poll }) => {
				const domains = numbered(500, (index) => `d${index}.example`);
				for (const domain of domains) watchlists.watch('domain', domain);
				const trigger = world.publish(
					{ events: ['credential'], options: { maxConcurrency: 1 } },
					{ typeVersion },
				);
				await poll(trigger);
				const leaked = [domains[0], domains[499]];
				for (const domain of leaked) records.add('credential', domain);
				// 67 requests fit in a poll. The look-up takes 52 and each of the 501 lists two, so 16 polls in all.
				expect(
					itemsOf(await poll(trigger, 15))
						.map(({ target }) => target)
						.sort(),
				).toEqual(leaked);
			},
		),
	);

	test.each([7000, 11_000])(
		'news at the end of a list comes from a service that takes %i ms a reply',
		(latencyMs) =>
			story(
				{ pageSize: 10, order: 'oldestFirst', paging: 'hasMore' },
				async ({ world, settings, add, poll }) => {
					add('credential', 35, OLD);
					const trigger = world.publish(
						{ events: ['credential'], options: { fullScanMinutes: 1440 } },
						{ typeVersion },
					);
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
			const trigger = world.publish({ events: ['credential'] }, { typeVersion });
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
			[
				'a page that always fails',
				3,
				({ faults }) => faults.inject({ type: 'status', status: 500, page: 3 }),
			],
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
				const trigger = world.publish({ events: ['credential'] }, { typeVersion });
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
				const trigger = world.publish({ events: ['vulnerability'] }, { typeVersion });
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
			const trigger = world.publish({ events: ['vulnerability'] }, { typeVersion });
			expect(errorsOf(await poll(trigger, 2))).toEqual([expect.stringContaining('cut off at 1,000 records')]);
		}),
	);

	test(
		'a clamped total past which pages go on hides nothing, at the far end either',
		story({ clampTotalAt: 200, order: 'oldestFirst' }, async ({ world, add, poll }) => {
			add('vulnerability', 350);
			const trigger = world.publish({ events: ['vulnerability'] }, { typeVersion });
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
			const trigger = world.publish({ events: ['vulnerability'] }, { typeVersion });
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
			const trigger = world.publish({ events: ['vulnerability'] }, { typeVersion });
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
			const trigger = world.publish({ events: ['credential'] }, { typeVersion });
			await poll(trigger);
			const [{ id }] = add('credential', 1, { victim_type: 'employee', severity: 'Critical' });
			add('credential', 5000, CUSTOMER);
			expect(itemsOf(await poll(trigger))[0]).toMatchObject({ priority: 'P1', record: { id } });
			requests.length = 0;
			expect(itemsOf(await poll(trigger, 3))).toHaveLength(600);
			expect(requests.length).toBeLessThanOrEqual(6);
		}),
	);
});

describe('floods in version 2', () => {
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

describe('the allowance', () => {
	const HOURS = 4;

	test(
		'is not tied up by a long list that keeps failing',
		story({ pageSize: 1 }, async ({ world, watchlists, records, faults, add, poll }) => {
			watchlists.watch('bin', '411111');
			records.addMany('card', '411111', 60, OLD);
			const trigger = world.publish({ events: ['credential', 'card'], options: { requestsPerHour: 300 } });
			await poll(trigger);
			faults.inject({ type: 'status', status: 500, path: '/bins' });
			await poll(trigger, 150);
			add('credential', 1);
			expect(itemsOf(await poll(trigger, 2))).toHaveLength(1);
		}),
	);

	test(
		'is kept, goes to leaks before exposure, starves no list and leaves full scans a quarter',
		story({ pageSize: 5 }, async ({ world, watchlists, records, requests, poll }) => {
			for (const domain of numbered(9, (index) => `d${index}.example`)) watchlists.watch('domain', domain);
			for (const { domain } of watchlists.entries('domain'))
				for (const kind of ['credential', 'vulnerability']) records.addMany(kind, domain, 48, OLD);
			const trigger = world.publish({
				events: ['credential', 'vulnerability'],
				options: { requestsPerHour: 240 },
			});
			await poll(trigger, 60);
			requests.length = 0;
			await poll(trigger, HOURS * 60);

			const firstPages = (end) =>
				requests.filter(({ path, query }) => path.endsWith(end) && query.page === '1');
			const lists = (end) => new Set(firstPages(end).map(({ query }) => query.domain ?? query.domainId)).size;
			const middlePages = requests.filter(({ query }) => query.page > 1 && query.page < 10).length;
			expect(requests.length / HOURS).toBeLessThanOrEqual(245);
			expect([lists('/credentials'), lists('/vulnerabilities')]).toEqual([10, 10]);
			expect(firstPages('/credentials').length).toBeGreaterThan(2 * firstPages('/vulnerabilities').length);
			expect((middlePages * 10) / 8).toBeGreaterThan(0.22 * 240 * HOURS);
		}),
	);

	test(
		'that is too small for a full scan in a day is a fault',
		story({ pageSize: 1 }, async ({ world, add, poll }) => {
			add('credential', 200, OLD);
			const trigger = world.publish({ events: ['credential'], options: { requestsPerHour: 4 } });
			const errors = errorsOf(await poll(trigger, 27, 3_600_000));
			expect(errors).toEqual([expect.stringContaining('more than a day overdue')]);
		}),
	);

	test(
		'that is too small is a fault even where the list fails every half hour',
		story({ pageSize: 1 }, async ({ world, add, faults, poll }) => {
			add('credential', 1200, OLD);
			const trigger = world.publish({ events: ['credential'], options: { requestsPerHour: 24 } });
			const errors = [];
			for (let halfHours = 0; halfHours < 56; halfHours++) {
				errors.push(...errorsOf(await poll(trigger, 2, 600_000)));
				faults.inject({ type: 'status', status: 503, path: '/credentials' });
				await poll(trigger, 1, 600_000);
				faults.clear();
			}
			expect(errors).toContainEqual(expect.stringContaining('more than a day overdue'));
		}),
	);

	const WEEKEND_MS = 60 * 3_600_000;
	const PAUSES = {
		async 'n8n was down'({ world }, trigger) {
			await world.clock.sleep(WEEKEND_MS);
			trigger.restart();
		},
		async 'the workflow was unpublished'({ world }, trigger) {
			await world.clock.sleep(WEEKEND_MS);
			trigger.republish();
		},
		async 'the service was down'({ faults, poll }, trigger) {
			faults.inject({ type: 'status', status: 503, path: '/credentials' });
			await poll(trigger, 30, WEEKEND_MS / 30);
			faults.clear();
		},
	};

	async function afterPause(stage, pause, pages) {
		stage.add('credential', pages, OLD);
		const trigger = stage.world.publish({ events: ['credential'], options: { requestsPerHour: 240 } });
		await stage.poll(trigger, 5);
		await PAUSES[pause](stage, trigger);
		return trigger;
	}

	test.each(Object.keys(PAUSES))('is not blamed for the scans that were missed while %s', (pause) =>
		story({ pageSize: 1 }, async (stage) => {
			const trigger = await afterPause(stage, pause, 60);
			expect(errorsOf(await stage.poll(trigger, 90))).toEqual([]);
			expect(trigger.warnings.filter((warning) => warning.includes('overdue'))).toEqual([]);
		})(),
	);

	test.each(Object.keys(PAUSES))('is blamed if it cannot catch up in an hour after %s', (pause) =>
		story({ pageSize: 1 }, async (stage) => {
			const trigger = await afterPause(stage, pause, 600);
			expect(errorsOf(await stage.poll(trigger, 55))).toEqual([]);
			const errors = errorsOf(await stage.poll(trigger, 15));
			expect(errors).toEqual([expect.stringContaining('more than a day overdue')]);
		})(),
	);
});

describe('the status output', () => {
	test(
		'is not healthy merely because a failing target had no turn',
		story({}, async ({ world, watchlists, faults, poll }) => {
			for (const domain of numbered(9, (index) => `d${index}.example`)) watchlists.watch('domain', domain);
			const options = { heartbeatHours: 1, requestsPerHour: 60 };
			const trigger = world.publish({ events: ['credential'], options });
			await poll(trigger, 2);
			faults.inject({ type: 'status', status: 500, path: '/credentials', query: { domain: 'd3.example' } });
			const hours = (await poll(trigger, 240)).flatMap(({ status }) => status);
			expect(hours.map(({ healthy, targets }) => [healthy, targets.failing])).toEqual(
				Array(4).fill([false, 1]),
			);
		}),
	);

	test(
		'gives one item a day, also across a restart and an outage, and nothing on the findings output',
		story({}, async ({ world, faults, add, poll }) => {
			const trigger = world.publish({
				events: ['credential'],
				options: { heartbeatHours: 24, minPriority: 'P2' },
			});
			const results = await poll(trigger, 12, 3_600_000);
			add('credential', 2, CUSTOMER);
			add('credential', 1, { victim_type: 'employee' });
			results.push(...(await poll(trigger, 1, 3_600_000)));
			trigger.restart();
			results.push(...(await poll(trigger, 35, 3_600_000)));
			faults.inject({ type: 'status', status: 503 });
			results.push(...(await poll(trigger, 1)));

			const days = results.filter(({ status }) => status.length > 0);
			expect(days.map(({ items }) => items)).toEqual([[], [], []]);
			expect(days.flatMap(({ status }) => status)).toMatchObject([
				{ healthy: true, polls: 1 },
				{
					...{ healthy: true, polls: 24, longestWaitMinutes: 60, problems: [] },
					...{ from: '2026-03-02T08:00:00.000Z', to: '2026-03-03T08:00:00.000Z' },
					targets: { watched: 1, read: 1, failing: 0 },
					findings: { emitted: 1, filtered: 2, waiting: 0 },
				},
				{ healthy: false, targets: { failing: 1 }, problems: [expect.stringContaining('HTTP 503')] },
			]);
		}),
	);
});
