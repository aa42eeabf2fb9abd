import infections from '../fixtures/state-infections.json';
import released from '../fixtures/state-v1.json';
import format2 from '../fixtures/state-v2.json';
import states from '../fixtures/states-v1.json';
import { PublishedTrigger } from '../support/n8n';
import { passMinutes, useSandbox } from '../support/service';
import { errorsOf, HOUR, itemsOf, story } from '../support/story';

const service = useSandbox({ empty: true, pageSize: 2, order: 'oldestFirst' });

// The fixture is what version 1 saved for these lists. Never regenerate it: users' workflows hold its like.
// It has baselined and emitted records, with and without IDs, and one baseline that is still under way.
test('a state of version 1 opens whole', async () => {
	const { watchlists, records, url } = service.sandbox;
	for (const [kind, value] of released.watched) watchlists.watch(kind, value);
	for (const [kind, target, list] of released.lists) records.addRaw(kind, target, structuredClone(list));
	const credential = { ...service.credential, ...released.credential, servedBy: url };
	const trigger = new PublishedTrigger(
		credential,
		{ ...released.parameters, options: { fullScanMinutes: 0 } },
		{ 'node:Node': released.staticData },
	);

	records.add('port', 'example.com', { id: 'arrived' });
	records.alter(records.list('vulnerability', 'example.com')[0], { severity: 'medium' });
	records.alter(records.list('credential', 'example.com').at(-1), { severity: 'high' });

	const findings = (await trigger.drain()).map(({ kind, status }) => `${kind} ${status}`);
	expect(findings.sort()).toEqual(['credential escalated', 'port new', 'vulnerability escalated']);
	expect(trigger.warnings).toEqual([]);
});

test.each(Object.entries(states))(
	'a %s state of version 1 goes on without loss or repeat',
	async (_, saved) => {
		const { watchlists, records, settings, url } = service.sandbox;
		Object.assign(settings, { pageSize: 3, order: 'newestFirst' });
		watchlists.watch('domain', 'example.com');
		watchlists.watch('bin', '411111');
		for (const [kind, target, list] of saved.lists) records.addRaw(kind, target, structuredClone(list));
		const credential = { ...service.credential, baseUrl: 'http://127.0.0.1:9', servedBy: url };
		const trigger = new PublishedTrigger(credential, saved.parameters, { 'node:Node': saved.staticData });
		const drained = async () =>
			(await trigger.drain()).map(({ record }) => String(record.cardid ?? record.id));

		expect((await drained()).sort()).toEqual(saved.owed);
		records.add('card', '411111', { cardid: 'arrived' });
		passMinutes(61);
		expect([await drained(), trigger.warnings]).toEqual([['arrived'], []]);
	},
);

// Saved by version 2 with findings waiting, and with flaws rated "Important", a word that it did not know.
test.each([2, 2.1])(
	'a state of format 2 goes on in version %s, and then tells edits and resolves flaws',
	(typeVersion) =>
		story({ pageSize: 3 }, async ({ world, watchlists, records, poll }) => {
			watchlists.watch('bin', '411111');
			const [logins, , flaws] = format2.lists.map(([kind, target, list]) =>
				records.addRaw(kind, target, structuredClone(list)),
			);
			await world.clock.sleep(HOUR / 4);
			const trigger = world.publish(format2.parameters, { typeVersion, credential: format2.credential });
			trigger.workflow.database = { staticData: format2.staticData };
			trigger.restart();
			const owed = itemsOf(await poll(trigger, 4)).map(({ record }) => String(record.cardid ?? record.id));
			expect(owed.sort()).toEqual(format2.owed);

			for (const login of logins) records.alter(login, { computer_name: login.cookies && 'LT-7' });
			records.remove(flaws[0]);
			const results = await poll(trigger, 5, 13 * HOUR);
			expect([itemsOf(results), errorsOf(results), trigger.warnings]).toMatchObject([
				[{ status: 'resolved' }],
				[],
				[],
			]);
		})(),
);

// Saved by release 0.2.0, whose entries for infected rows hold their time and not their ID.
test.each([
	['corrected', 1, () => ({ infected_at: '2019-11-24' })],
	['renumbered', 0, ({ id }) => ({ id: id + 5000 })],
])('infected rows in a released state are silent when they are %s after %i scans', (_, scans, change) =>
	story({}, async ({ world, records, poll }) => {
		const rows = records.addRaw('credential', 'example.com', structuredClone(infections.rows));
		await world.clock.sleep(2 * HOUR);
		const trigger = world.publish({ events: ['credential'] }, { credential: infections.credential });
		trigger.workflow.database = { staticData: infections.staticData };
		trigger.restart();
		const results = await poll(trigger, scans, HOUR);
		trigger.restart();
		for (const row of rows) records.alter(row, change(row));
		results.push(...(await poll(trigger, 3, HOUR)));
		expect([itemsOf(results), errorsOf(results), trigger.warnings]).toEqual([[], [], []]);
	})(),
);
