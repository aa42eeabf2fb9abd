import { errorsOf, itemsOf, numbered, OLD, story } from '../support/story';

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
