import { createHash, randomUUID } from 'node:crypto';
import { DURABLE_CURSORS, DURABLE_SCHEDULER, outputOf } from '../../../dev/n8n';
import { seeded } from '../../../dev/sandbox';
import { isN8n1 } from '../support/version';
import { LAST_NODE, TRIGGER_NAME } from '../support/watch';
import released from '../../fixtures/states-v1.json';
import { leak } from './scenarios';
import { testAll, type Scenario } from './stage';

const [FIRST_BIN, SECOND_BIN] = seeded.bins;
const TO_LAST_NODE = [{ node: LAST_NODE, type: 'main', index: 0 }];

const renameTo =
	(name) =>
	({ nodes: [trigger, ...others] }) => ({
		nodes: [{ ...trigger, name }, ...others],
		connections: { [name]: { main: [TO_LAST_NODE] } },
	});

/** n8n 2 registers a trigger again only if its parameters have changed. */
function touch({ nodes }) {
	nodes[0].parameters.options.maxPerPoll = 100;
	return { nodes };
}

const EDITS: Record<string, Scenario> = {
	async 'a rename loses nothing, and renaming back repeats nothing'({ n8n, sandbox, watch, restart }) {
		const trigger = await watch();
		await trigger.publishAndAwaitBaseline();
		await trigger.edit(renameTo('Renamed'));
		const leaked = leak(sandbox);
		await trigger.expectEmitted(leaked);

		// No process has seen this one under both names.
		await n8n.workflows.unpublish(trigger.id);
		await n8n.workflows.update(trigger.id, renameTo(TRIGGER_NAME)(await n8n.workflows.get(trigger.id)));
		leaked.push(...(await restart(() => leak(sandbox))));
		await trigger.publish();
		await trigger.expectOnlyEmitted(leaked);
	},

	async 'two triggers in one workflow, published one after the other, keep their states'({
		sandbox,
		watch,
		restart,
	}) {
		const trigger = await watch({ parameters: { events: ['card'], scope: 'custom', bins: FIRST_BIN } });
		await trigger.publishAndAwaitBaseline();
		await trigger.edit(({ nodes, connections }) => ({
			nodes: [
				...nodes,
				{
					...nodes[0],
					id: randomUUID(),
					name: 'Second',
					parameters: { ...nodes[0].parameters, bins: SECOND_BIN },
				},
			],
			connections: { ...connections, Second: { main: [TO_LAST_NODE] } },
		}));
		await trigger.until('the second baseline', async () => (await trigger.executions()).length >= 2);

		const addCard = (bin) => sandbox.records.add('card', bin, { created_at: undefined });
		const leaked = [];
		for (const bin of [SECOND_BIN, FIRST_BIN]) {
			leaked.push(addCard(bin));
			await trigger.expectEmitted(leaked);
		}
		leaked.push(...(await restart(() => seeded.bins.map(addCard))));
		await trigger.expectOnlyEmitted(leaked);
		await trigger.expectOnlyEmitted(leaked);
	},

	async 'saving the workflow during a poll delivers its batch once'({ sandbox, watch }) {
		const trigger = await watch({ parameters: { events: ['card'], scope: 'custom', bins: FIRST_BIN } });
		await trigger.publishAndAwaitBaseline();

		// The list's reply is held back until the workflow has been saved.
		const { settings, records, requests } = sandbox;
		settings.beforeAnswer = ({ path }) => {
			if (!path.endsWith('/watchlists')) return;
			[settings.latencyMs, settings.beforeAnswer] = [9000, undefined];
		};
		const isSlow = ({ path, startedAt, endedAt }) =>
			path.endsWith('/bins') && !endedAt && Date.now() - startedAt > 200;
		await trigger.until('a slow poll', () => settings.latencyMs > 0 && requests.some(isSlow));
		const leaked = records.addMany('card', FIRST_BIN, 3);
		settings.latencyMs = 0;
		await trigger.edit(touch);
		await trigger.expectOnlyEmitted(leaked);
	},

	async 'what leaks after publishing during an outage comes, across a restart'({ sandbox, watch, restart }) {
		const endOutage = sandbox.faults.inject({ type: 'status', status: 503 });
		const trigger = await watch({ parameters: { events: ['credential', 'card'] } });
		await trigger.publishAndAwaitBaseline();
		const leaked = [
			sandbox.records.add('credential', seeded.domains[0]),
			sandbox.records.add('card', FIRST_BIN),
		];
		await restart(endOutage);
		await trigger.expectOnlyEmitted(leaked);
	},
};

/** A format 1 state names its service by a salted digest of the address, and a sandbox's port is not fixed. */
function servedBy(url, { state }) {
	const digest =
		createHash('sha256')
			.update(state.salt + url)
			.digest()
			.readBigUInt64LE() & ~7n;
	return { state: { ...state, service: digest.toString(36) } };
}

const RELEASED_STATE: Record<string, Scenario> = {
	async 'a workflow of version 1 goes on from a half-drained state of format 1'({
		n8n,
		sandbox,
		watch,
		restart,
	}) {
		const { lists, owed, parameters, staticData } = released['half-drained'];
		const { records, watchlists, settings } = sandbox;
		for (const kind of ['credential', 'card', 'vulnerability'] as const)
			records.remove(records.storedForAllTargets(kind).map(({ fields }) => fields));
		for (const [kind, target, list] of lists) records.addRaw(kind, target, structuredClone(list));
		for (const entry of watchlists.entries('executive')) watchlists.unwatch('executive', entry);
		settings.pageSize = 3;

		const trigger = await watch({ typeVersion: 1, parameters });
		const saved = JSON.stringify({ [`node:${TRIGGER_NAME}`]: servedBy(sandbox.url, staticData) });
		await n8n.query('UPDATE workflow_entity SET staticData = ? WHERE id = ?', [saved, trigger.id]);
		await trigger.publish();
		const emitted = owed.map((id) => ({ id }));
		await trigger.expectEmitted(emitted);
		await trigger.expectOnlyEmitted([...emitted, ...(await restart(() => leak(sandbox)))]);
	},
};

const STATUS_OUTPUT: Record<string, Scenario> = {
	async 'status items go down the second output alone'({ n8n, sandbox, watch }) {
		const trigger = await watch({ parameters: { options: { heartbeatHours: 0.003 } } });
		const { nodes } = await n8n.workflows.get(trigger.id);
		await trigger.edit(() => ({
			nodes: [...nodes, { ...nodes[1], id: randomUUID(), name: 'Audit log' }],
			connections: {
				[TRIGGER_NAME]: { main: [TO_LAST_NODE, [{ node: 'Audit log', type: 'main', index: 0 }]] },
			},
		}));
		const statusItems = async () =>
			(await trigger.executions()).flatMap((execution) => outputOf(execution, 'Audit log'));
		await trigger.until('two status items', async () => (await statusItems()).length >= 2);
		await trigger.expectEmitted([]);

		await trigger.expectEmitted(leak(sandbox));
		await trigger.until('a status item that counts them', async () =>
			(await statusItems()).some(({ findings }) => findings.emitted > 0),
		);
		for (const item of await statusItems())
			expect(item).toMatchObject({ healthy: true, targets: { watched: 7, read: 7 } });
	},
};

// n8n 1 has neither of the durable ways.
testAll({
	'default settings': { pollSeconds: 4, scenarios: { ...EDITS, ...RELEASED_STATE, ...STATUS_OUTPUT } },
	...(!isN8n1 && {
		'the durable scheduler': { env: DURABLE_SCHEDULER, pollSeconds: 5, scenarios: EDITS },
		'durable cursors': { env: DURABLE_CURSORS, pollSeconds: 5, scenarios: { ...EDITS, ...RELEASED_STATE } },
	}),
});
