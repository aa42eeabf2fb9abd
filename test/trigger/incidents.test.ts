import { errorsOf, statusOf, story } from '../support/story';

const HOURLY = { events: ['credential'], options: { heartbeatHours: 1 } };

const TROUBLES = {
	key: { type: 'status', status: 401 },
	billing: { type: 'status', status: 402 },
	scope: { type: 'status', status: 403, path: '/credentials' },
	unavailable: { type: 'status', status: 503 },
};

describe.each(Object.entries(TROUBLES))('a %s fault that lasts for one poll', (code, fault) => {
	test.each([0, 1, 5])('is in Status though n8n restarts %i polls later', (pollsBetween) =>
		story({}, async ({ world, faults, poll }) => {
			const trigger = world.publish(HOURLY);
			await poll(trigger, 3);
			const heal = faults.inject(fault);
			await poll(trigger);
			heal();
			await poll(trigger, pollsBetween);
			trigger.restart();
			expect(statusOf(await poll(trigger, 60))).toMatchObject([
				{
					healthy: true,
					failedPolls: 1,
					incidents: [{ code, from: '2026-03-02T08:03:00.000Z', to: '2026-03-02T08:04:00.000Z' }],
				},
			]);
		})(),
	);
});

test.each([
	['a minute', 60_000, [[], [expect.stringContaining('API key')]]],
	['half an hour', 1_800_000, [[expect.stringContaining('API key')], []]],
])('with polls %s apart, a dead key is thrown within minutes', (_, everyMs, errors) =>
	story({}, async ({ world, settings, poll }) => {
		const trigger = world.publish({ ...HOURLY, options: { heartbeatHours: 24 } });
		await poll(trigger, 2, everyMs);
		settings.acceptedKey = 'another';
		expect((await poll(trigger, 2, everyMs)).map((result) => errorsOf([result]))).toEqual(errors);
	})(),
);

test(
	'a service that fails in every other poll costs a bounded number of executions',
	story({}, async ({ world, faults, poll }) => {
		const trigger = world.publish({ ...HOURLY, options: { heartbeatHours: 24 } });
		await poll(trigger);
		const results = [];
		for (let flaps = 0; flaps < 120; flaps++) {
			const heal = faults.inject(TROUBLES.unavailable);
			results.push(...(await poll(trigger)));
			heal();
			results.push(...(await poll(trigger)));
		}
		expect(results.filter(({ items }) => items).length).toBeLessThanOrEqual(100);
	}),
);
