import { CUSTOMER, errorsOf, HOUR, itemsOf, numbered, OLD, statusOf, story } from '../support/story';

const HOURLY = { events: ['credential'], options: { heartbeatHours: 1 } };
const FIVE_MINUTES = HOUR / 12;

test.each([false, true])('a key that was dead for 7 of 12 polls is on record (restart: %s)', (restarts) =>
	story({}, async ({ world, settings, apiKey, poll }) => {
		const trigger = world.publish(HOURLY);
		await poll(trigger, 2, FIVE_MINUTES);
		settings.acceptedKey = 'another';
		await poll(trigger, 7, FIVE_MINUTES);
		settings.acceptedKey = apiKey;
		await poll(trigger, 1, FIVE_MINUTES);
		if (restarts) trigger.restart();
		expect(statusOf(await poll(trigger, 15, FIVE_MINUTES))).toMatchObject([
			{
				healthy: true,
				polls: 12,
				failedPolls: 7,
				incidents: [
					{
						code: 'key',
						cause: 'The service rejected the API key',
						from: '2026-03-02T08:10:00.000Z',
						to: '2026-03-02T08:45:00.000Z',
					},
				],
			},
			{ failedPolls: 0, incidents: [] },
		]);
	})(),
);

test.each([401, 503])('a period with nothing but %i has read no target, and counts every request', (status) =>
	story({}, async ({ world, watchlists, faults, requests, poll }) => {
		watchlists.watch('domain', 'example.org');
		const trigger = world.publish(HOURLY);
		await poll(trigger, 1, FIVE_MINUTES);
		faults.inject({ type: 'status', status });
		requests.length = 0;
		expect(statusOf(await poll(trigger, 12, FIVE_MINUTES))).toMatchObject([
			{
				healthy: false,
				polls: 12,
				failedPolls: 12,
				requests: requests.length,
				targets: { watched: 2, read: 0, failing: 2 },
				incidents: [{ to: null }],
			},
		]);
	})(),
);

test(
	'leaks that vanish for a week are a fault, and no news when they come back',
	story({}, async ({ world, records, add, poll }) => {
		const rows = add('credential', 130, OLD);
		const trigger = world.publish({ events: ['credential'] });
		await poll(trigger, 1, HOUR);
		records.remove(rows.slice(5));
		expect(errorsOf(await poll(trigger, 7, 24 * HOUR))).toEqual(
			Array(7).fill(expect.stringContaining('125 of its 130 records have vanished at once')),
		);
		records.addRaw('credential', 'example.com', rows.slice(5));
		const results = await poll(trigger, 3, HOUR);
		expect([itemsOf(results), errorsOf(results)]).toEqual([[], []]);
	}),
);

test(
	'with hourly polls, a refused BIN holds back no finding, and is thrown by a poll that has none',
	story({}, async ({ world, watchlists, faults, add, poll }) => {
		for (const bin of ['411111', '555555']) watchlists.watch('bin', bin);
		const trigger = world.publish({ events: ['card'] });
		await poll(trigger, 1, HOUR);
		faults.inject({ type: 'status', status: 403, query: { bin: '555555' } });
		for (let hours = 0; hours < 4; hours++) {
			add('card', 1, { cvv: '123' });
			expect(itemsOf(await poll(trigger, 1, HOUR))).toHaveLength(1);
		}
		expect(errorsOf(await poll(trigger))).toEqual([expect.stringContaining('for 555555')]);
	}),
);

test(
	'the default events can be published with no BIN, which is a notice',
	story({}, async ({ world, add, poll }) => {
		const trigger = world.publish({ options: { heartbeatHours: 1 } });
		const notices = [expect.stringContaining("nothing to watch for the event 'Leaked Card'")];
		expect([statusOf(await poll(trigger)), trigger.warnings]).toMatchObject([
			[{ healthy: true, notices }],
			notices,
		]);
		add('credential', 1);
		expect(itemsOf(await poll(trigger))).toHaveLength(1);
	}),
);

test(
	'an error that fails publishing has its cure in its message',
	story({}, async ({ world, settings, poll }) => {
		settings.acceptedKey = 'another';
		expect(errorsOf(await poll(world.publish({})))).toEqual([
			expect.stringMatching(/rejected the API key.*Paste a current key/),
		]);
	}),
);

test(
	'watchlists that answer empty for a day lose none of 1,100 targets, and Status goes on',
	story({ pageSize: 1100 }, async ({ world, watchlists, records, faults, poll }) => {
		const domains = numbered(1099, (index) => `d${index}.example`);
		for (const domain of domains) watchlists.watch('domain', domain);
		const trigger = world.publish({
			events: ['credential'],
			options: { heartbeatHours: 6, requestsPerHour: 0 },
		});
		await poll(trigger, 1, 6 * HOUR);
		const heal = faults.inject({
			type: 'status',
			status: 200,
			body: { data: [] },
			path: '/watchlists/domain',
		});
		const leaked = [domains[0], domains[1098]];
		for (const domain of leaked) records.add('credential', domain, { created_at: undefined });
		expect(statusOf(await poll(trigger, 4, 6 * HOUR))).toMatchObject(
			Array(4).fill({ healthy: false, failedPolls: 1, incidents: [{ code: 'noTargets' }] }),
		);
		heal();
		trigger.restart();
		expect(
			itemsOf(await poll(trigger))
				.map(({ target }) => target)
				.sort(),
		).toEqual(leaked.sort());
	}),
);

test(
	'Status goes on while the credential is not valid',
	story({}, async ({ world, poll }) => {
		const trigger = world.publish(HOURLY);
		await poll(trigger, 1, HOUR);
		trigger.setup.credential.fieldOverrides = '{';
		expect(statusOf(await poll(trigger))).toMatchObject([
			{ healthy: false, failedPolls: 1, problems: [expect.stringContaining('Field Overrides')] },
		]);
	}),
);

test(
	'daily polls have a whole day of the allowance',
	story({ pageSize: 1 }, async ({ world, records, add, poll }) => {
		const rows = add('credential', 100, OLD);
		const trigger = world.publish({ events: ['credential'], options: { requestsPerHour: 10 } });
		await poll(trigger, 1, 24 * HOUR);
		records.alter(rows[10], { password: 'Another-2' });
		expect(itemsOf(await poll(trigger))).toHaveLength(1);
	}),
);

describe('the status output', () => {
	test(
		'is not healthy merely because a failing target had no turn',
		story({}, async ({ world, watchlists, faults, poll }) => {
			for (const domain of numbered(9, (index) => `d${index}.example`)) watchlists.watch('domain', domain);
			const options = { heartbeatHours: 1, requestsPerHour: 60 };
			const trigger = world.publish({ events: ['credential'], options });
			await poll(trigger, 2);
			faults.inject({ type: 'status', status: 500, path: '/credentials', query: { domain: 'd3.example' } });
			const hours = statusOf(await poll(trigger, 240));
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
			expect(statusOf(days)).toMatchObject([
				{ healthy: true, polls: 1 },
				{
					healthy: true,
					polls: 24,
					longestWaitMinutes: 60,
					problems: [],
					from: '2026-03-02T08:00:00.000Z',
					to: '2026-03-03T08:00:00.000Z',
					targets: { watched: 1, read: 1, failing: 0 },
					findings: { emitted: 1, filtered: 2, waiting: 0 },
				},
				{ healthy: false, targets: { failing: 1 }, problems: [expect.stringContaining('HTTP 503')] },
			]);
		}),
	);
});
