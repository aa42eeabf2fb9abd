import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { revisionReadByAll } from '../../src/names/retention';
import { otherProcess, useTriggers } from '../support/case-trigger';
import { found, infection } from '../support/findings';
import { useClock, useTenant } from '../support/tenant';
import { emptyService, WatchWorkflow } from '../support/watch';

const tenant = useTenant();
const clock = useClock();
const { publish, settle, run } = useTriggers(tenant, clock);

const ISOLATE = { name: 'Isolate device', on: 'events' };
const infect = (device) => tenant.record(found('credential', infection(device.toLowerCase(), device)));
const devicesOf = ({ delivered }) => delivered.map(({ device }) => device);

describe('who owns its place', () => {
	test('a second node fails publishing and names the holder, however the Name is typed', async () => {
		const first = await publish(ISOLATE, { workflowId: 'one', workflowName: 'EDR' });
		await expect(publish({ ...ISOLATE, name: ' isolate  DEVICE ' }, { workflowId: 'two' })).rejects.toThrow(
			/'Isolate device' is held by the node 'Trigger' of the workflow 'EDR' \(one\).*another Name/,
		);
		await infect('A');
		await settle();
		expect(devicesOf(first)).toEqual(['A']);
	});

	test('a new import goes on where the old one stopped', async () => {
		const old = await publish(ISOLATE, { workflowId: 'old' });
		await infect('A');
		await settle();
		await old.unpublish();
		await infect('B');
		const imported = await publish(ISOLATE, { workflowId: 'new' });
		await settle();
		expect([devicesOf(old), devicesOf(imported)]).toEqual([['A'], ['B']]);
	});

	test('a new import takes over from a workflow that was deleted after a crash', async () => {
		(await publish(ISOLATE, { workflowId: 'old', process: otherProcess() })).abandon();
		await infect('A');
		const imported = await publish(ISOLATE, { workflowId: 'new' });
		await settle();
		expect(devicesOf(imported)).toEqual(['A']);
	});

	test('a restart keeps the holder, though a node that had failed publishing starts first', async () => {
		await (await publish(ISOLATE, { workflowId: 'one' })).unpublish();
		const second = await publish(ISOLATE, { workflowId: 'two', activation: 'init' });
		await infect('A');
		await run(10_000);
		const holder = await publish(ISOLATE, { workflowId: 'one', activation: 'init' });
		await run(5 * MINUTE_MS);
		expect([devicesOf(holder), devicesOf(second)]).toEqual([['A'], []]);
		expect(second.errors.map(({ message }) => message)).toEqual([expect.stringContaining('is held by')]);
	});

	test('a holder in another n8n counts until it has been silent for three hours', async () => {
		(await publish(ISOLATE, { instanceId: 'staging', process: otherProcess() })).abandon();
		await expect(publish(ISOLATE)).rejects.toThrow('in another n8n');
		clock.pass(3 * HOUR_MS);
		await expect(publish(ISOLATE)).resolves.toBeDefined();
	});

	test('a Watch Trigger holds its Name however rarely it polls, until n8n stops its schedules', async () => {
		const service = emptyService();
		const watchOf = () => new WatchWorkflow(tenant, service, clock, { name: 'Watch', events: ['card'] });
		const first = await watchOf().publish();
		clock.pass(7 * DAY_MS);
		first.runSchedules();
		await expect(watchOf().publish()).rejects.toThrow(new RegExp(`'Watch' is held by .*${first.id}`));

		clock.pass(5000);
		const second = await watchOf().publish();
		expect(await tenant.rows('names')).toMatchObject([{ holder: `${second.id}/${second.nodeId}` }]);
	});
});

describe('an abandoned Name', () => {
	test('holds retention back for 30 days, and then expires with one alert', async () => {
		await (await publish(ISOLATE)).unpublish();
		await infect('A');
		const channel = await publish({ name: 'Chat', on: 'alerts', alertTypes: ['notice'] });
		await run(29 * DAY_MS, { every: 29 * DAY_MS });
		expect([channel.delivered, await revisionReadByAll(tenant.store.db)]).toEqual([[], 0]);

		await run(3 * DAY_MS, { every: DAY_MS });
		expect(channel.delivered.map(({ subject }) => subject)).toEqual([
			expect.stringContaining("The Name 'Isolate device' has expired"),
		]);
		const [{ revision }] = await tenant.cases();
		expect(await revisionReadByAll(tenant.store.db)).toBeGreaterThanOrEqual(revision);
	});

	test('is not one whose n8n was merely off for a month', async () => {
		const other = { name: 'Other', on: 'events' };
		for (const parameters of [ISOLATE, other]) await (await publish(parameters)).unpublish();
		await infect('A');
		clock.pass(40 * DAY_MS);
		await publish(other, { activation: 'init' });
		await run(10_000);
		const isolate = await publish(ISOLATE, { activation: 'init' });
		await settle();
		expect(devicesOf(isolate)).toEqual(['A']);
	});
});

describe('publishing fails with the cure in the message', () => {
	test.each([
		[{ name: ' ' }, {}, /'Name' is empty/],
		[{ name: 'x'.repeat(61) }, {}, /'Name' is too long. Shorten it to 60/],
		[{ events: [] }, {}, /'Events' is empty. Choose/],
		[{ batchSize: 0 }, {}, /'Batch Size'.*1,?000/],
		[{ filters: { kinds: ['cards'] } }, {}, /'Kinds'.*card/],
		[{}, { isConnected: false }, /connected to nothing. Connect the step/],
		[{}, { credential: { tenant: 'typo' } }, /no tenant 'typo'.*publish a Watch Trigger/],
	])('%j %j', async (parameters, options, message) => {
		await expect(publish({ ...ISOLATE, ...parameters }, options)).rejects.toThrow(message);
		expect(await tenant.rows('names')).toEqual([]);
	});
});
