import { setTimeout as sleep } from 'node:timers/promises';
import { chain, outputOf } from '../../../dev/n8n';
import { seeded, type Sandbox } from '../../../dev/sandbox';
import { isN8n1 } from '../support/version';
import type { Watch } from '../support/watch';
import type { Scenario, Stage } from './stage';

const [DOMAIN] = seeded.domains;
const [BIN] = seeded.bins;
const LIST = '/vulnerabilities';

export const leak = ({ records }: Sandbox, domain: string = DOMAIN) => [
	...records.addMany('credential', domain, 2),
	records.add('card', BIN),
	records.add('vulnerability', domain),
];

const hasServed = ({ requests }: Sandbox, page: number) =>
	requests.some(
		({ path, query, status }) => path.endsWith(LIST) && Number(query.page) === page && status === 200,
	);

/** Vulnerabilities have no date, so only the state can tell the old ones from the new. */
function watchLongList({ sandbox, watch }: Stage, pages: number): Promise<Watch> {
	sandbox.settings.pageSize = 10;
	sandbox.watchlists.unwatch('domain', seeded.domains[1]);
	const missing = pages * 10 - sandbox.records.list('vulnerability', DOMAIN).length;
	sandbox.records.addMany('vulnerability', DOMAIN, missing);
	return watch({
		parameters: { events: ['vulnerability'], options: { maxConcurrency: 1 } },
	});
}

/** A wait just longer than a poll, so that the poll ends there. */
const RATE_LIMIT = { type: 'status', status: 429, headers: { 'retry-after': '21' } } as const;
const rateLimitAt = (page: number, times?: number) => ({ ...RATE_LIMIT, path: LIST, page, times });

/** A failing look-up is tried four times, so the fifth try is another poll's. */
async function awaitFailedPoll(watch: Watch): Promise<void> {
	const before = watch.pollsBegun();
	await watch.until('a failed poll', () => watch.pollsBegun() >= before + 5);
}

async function awaitBaselineOver(watch: Watch, sandbox: Sandbox, pages: number): Promise<void> {
	const numbers = Array.from({ length: pages }, (_, index) => index + 1);
	await watch.until('every page', () => numbers.every((page) => hasServed(sandbox, page)));
	await watch.wholePoll();
}

/** What must hold however n8n keeps a trigger's state. */
export const ALWAYS: Record<string, Scenario> = {
	async 'existing records stay silent, new ones come once, and a restart brings just those it missed'({
		sandbox,
		watch,
		restart,
	}) {
		const trigger = await watch();
		await trigger.publishAndAwaitBaseline();
		await trigger.expectEmitted([]);

		const first = leak(sandbox);
		await trigger.expectEmitted(first);
		const second = leak(sandbox);
		await trigger.expectOnlyEmitted([...first, ...second]);

		const missed = await restart(() => leak(sandbox));
		await trigger.expectOnlyEmitted([...first, ...second, ...missed]);
	},

	async 'a baseline that took several polls survives a restart'(stage) {
		const { sandbox, restart } = stage;
		const trigger = await watchLongList(stage, 14);
		for (const page of [4, 9]) sandbox.faults.inject(rateLimitAt(page, 1));
		await trigger.publish();
		await awaitBaselineOver(trigger, sandbox, 14);
		expect((await trigger.executions()).length).toBeGreaterThanOrEqual(3);

		const missed = await restart(() => sandbox.records.addMany('vulnerability', DOMAIN, 3));
		await trigger.expectOnlyEmitted(missed);
	},

	async 'a baseline that a restart interrupts goes on afterwards'(stage) {
		const { sandbox, restart } = stage;
		const trigger = await watchLongList(stage, 8);
		const liftLimit = sandbox.faults.inject(rateLimitAt(4));
		await trigger.publishAndAwaitBaseline();

		await restart(liftLimit);
		await awaitBaselineOver(trigger, sandbox, 8);
		await trigger.expectOnlyEmitted([sandbox.records.add('vulnerability', DOMAIN)]);
	},

	async 'a target added later gets a baseline of its own, which survives a restart'({
		sandbox,
		watch,
		restart,
	}) {
		const trigger = await watch();
		await trigger.publishAndAwaitBaseline();

		// Dated now, they would rightly count as new to a poll that is already under way.
		sandbox.records.addMany('credential', 'later.example', 5, { created_at: '2020-01-01T00:00:00Z' });
		sandbox.records.addMany('vulnerability', 'later.example', 5);
		sandbox.watchlists.watch('domain', 'later.example');
		// Nothing is emitted before the restart, so only the baseline itself can have saved the state.
		await trigger.wholePoll();

		const missed = await restart(() => leak(sandbox, 'later.example'));
		await trigger.expectOnlyEmitted(missed);
	},

	async 'a restart during an outage loses and repeats nothing'({ sandbox, watch, restart }) {
		const trigger = await watch();
		await trigger.publishAndAwaitBaseline();
		const before = leak(sandbox);
		await trigger.expectEmitted(before);

		const endOutage = sandbox.faults.inject({ type: 'status', status: 503 });
		const during = leak(sandbox);
		await awaitFailedPoll(trigger);
		const whileDown = await restart(() => leak(sandbox));
		await awaitFailedPoll(trigger);
		await trigger.expectEmitted(before);

		endOutage();
		await trigger.expectOnlyEmitted([...before, ...during, ...whileDown]);
	},

	async 'a revoked key starts the error workflow, and the key is not stored'({ n8n, sandbox, watch }) {
		const { id } = await n8n.workflows.create(
			chain('On failure', [{ name: 'Failure', type: 'n8n-nodes-base.errorTrigger' }]),
		);
		// n8n 2 runs only a published error workflow, and n8n 1 can't publish one.
		if (!isN8n1) await n8n.workflows.publish(id);
		const trigger = await watch({ settings: { errorWorkflow: id } });
		await trigger.publishAndAwaitBaseline();

		sandbox.settings.acceptedKey = 'a-newer-key';
		const alert = await trigger.until('the error workflow', async () => (await n8n.executions.list(id))[0]);
		expect(JSON.stringify(outputOf(alert, 'Failure'))).toContain('The service rejected the API key');
		expect(JSON.stringify([alert, await trigger.executions()])).not.toContain(sandbox.apiKey);
	},

	async 'a wrong key fails publishing, also of a workflow that has run'({ n8n, sandbox, watch }) {
		const veteran = await watch();
		await veteran.publishAndAwaitBaseline();
		await n8n.workflows.unpublish(veteran.id);
		await sleep(2000);
		sandbox.settings.acceptedKey = 'another-key';
		for (const trigger of [veteran, await watch()])
			await expect(trigger.publish()).rejects.toThrow('The service rejected the API key');
	},

	async 'a 429 does not fail publishing, and the baseline follows it'({ sandbox, watch }) {
		const liftLimit = sandbox.faults.inject(RATE_LIMIT);
		const trigger = await watch();
		await trigger.publish();
		expect(sandbox.requests[0]).toMatchObject({ status: 429 });

		liftLimit();
		await trigger.wholePoll();
		const [refused, next] = sandbox.requests.filter(({ path }) => path === sandbox.requests[0].path);
		expect(next.startedAt - refused.startedAt).toBeGreaterThan(20_000);
		await trigger.expectOnlyEmitted(leak(sandbox));
	},
};

/** n8n's durable scheduler gives overlapping polls a copy of the state each, so these aren't promised there. */
export const WITH_OVERLAPPING_POLLS: Record<string, Scenario> = {
	async 'polls that overlap on a slow service lose and repeat nothing'({ sandbox, watch }) {
		const trigger = await watch({ pollSeconds: 2, parameters: { events: ['credential'] } });
		await trigger.publishAndAwaitBaseline();

		// A look-up and then a list: two more polls fall due during each.
		sandbox.settings.latencyMs = 2200;
		const added = [];
		for (let round = 0; round < 3; round++) {
			const begun = trigger.pollsBegun();
			await trigger.until('the next poll', () => trigger.pollsBegun() > begun);
			added.push(...sandbox.records.addMany('credential', DOMAIN, 2));
		}
		await trigger.expectOnlyEmitted(added);
	},

	async "a baseline that outlasts a poll's time goes on in the next, and survives a restart"(stage) {
		const { sandbox, restart } = stage;
		const trigger = await watchLongList(stage, 24);
		sandbox.settings.latencyMs = 1000;
		await trigger.publishAndAwaitBaseline();
		expect(hasServed(sandbox, 22)).toBe(false);

		sandbox.settings.latencyMs = 0;
		await awaitBaselineOver(trigger, sandbox, 24);
		const missed = await restart(() => sandbox.records.addMany('vulnerability', DOMAIN, 3));
		await trigger.expectOnlyEmitted(missed);
	},
};

const storedState = expect.objectContaining({ version: 2, targets: expect.any(Object) });

export const IN_STATIC_DATA: Record<string, Scenario> = {
	async "the state is kept in the workflow's static data, under the node's ID"({ n8n, watch }) {
		const trigger = await watch();
		await trigger.publishAndAwaitBaseline();
		const { nodes } = await n8n.workflows.get(trigger.id);
		expect(
			await trigger.until('the state', async () => (await n8n.workflows.get(trigger.id)).staticData?.global),
		).toEqual({
			threatIntelTriggers: { [nodes[0].id]: { name: nodes[0].name, state: storedState } },
		});
	},
};

export const IN_CURSOR_TABLE: Record<string, Scenario> = {
	async "the state is kept in n8n's table of cursors, and not in static data"({ n8n, watch }) {
		const trigger = await watch();
		await trigger.publishAndAwaitBaseline();
		const rows = await n8n.query('SELECT cursor FROM poller_state WHERE workflowId = ?', [trigger.id]);
		expect(rows.map(({ cursor }) => JSON.parse(String(cursor)))).toEqual([{ state: storedState }]);
		expect(JSON.stringify((await n8n.workflows.get(trigger.id)).staticData)).not.toContain('salt');
	},
};
