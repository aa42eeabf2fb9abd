import { constants } from 'node:os';
import { parseArgs } from 'node:util';
import { packedTarball, startN8n, waitFor, type N8n } from '../n8n';
import { leakOneOfEach } from '../sandbox';
import { prepareScenes } from './scenes';
import { openSource, type Source } from './source';
import { Desk, formatEntry } from './tickets';
import { groupsToTickets } from './workflow';

const LEAK_INTERVAL_SECONDS = 30;
/** A real service is polled once a minute, and its first read may be long. */
const PATIENCE_WITH_REAL_SERVICE_MS = 200_000;

async function publishWorkflow(
	n8n: N8n,
	source: Source,
	ticketUrl: string,
	events?: string,
): Promise<string> {
	const { baseUrl, apiKey, triggerParameters } = source;
	const credential = await n8n.credentials.create('threatIntelApi', { baseUrl, apiKey }, 'Threat Intel');
	const { status, message } = await n8n.credentials.test(credential);
	if (status !== 'OK') throw new Error(`The credential's test failed: ${message}`);
	const parameters = events ? { ...triggerParameters, events: events.split(',') } : triggerParameters;
	const { id } = await n8n.workflows.create(groupsToTickets(credential, parameters, ticketUrl));
	await n8n.workflows.publish(id);
	return id;
}

/** Adds to a failure what the workflow itself reported. */
async function explained(n8n: N8n, workflowId: string, task: () => Promise<unknown>): Promise<void> {
	try {
		await task();
	} catch (failure) {
		const errors = (await n8n.executions.list(workflowId)).flatMap(({ error }) => error?.message ?? []);
		throw new Error([(failure as Error).message, ...new Set(errors)].join('\n'));
	}
}

async function main(): Promise<void> {
	const { once, shape, events } = parseArgs({
		options: { once: { type: 'boolean' }, shape: { type: 'string' }, events: { type: 'string' } },
	}).values;
	const source = await openSource(process.env, shape);
	const { sandbox } = source;
	if (sandbox && events) throw new Error('--events is for a real service. The scenes need their own.');
	const desk = new Desk();
	const ticketUrl = await desk.listen((entry) => console.log(formatEntry(entry)));
	const playScenes = sandbox && prepareScenes(sandbox, desk);

	console.log('Building and packing the package');
	const tarball = await packedTarball();
	console.log('Starting n8n with the package installed');
	const n8n = await startN8n({ packages: [tarball] });
	console.log(`Publishing a workflow in n8n ${n8n.release.version} that watches ${source.baseUrl}`);
	const workflowId = await publishWorkflow(n8n, source, ticketUrl, events);
	console.log(`\n  Editor    ${n8n.url}/workflow/${workflowId}`);
	console.log(`  Email     ${n8n.owner.email}\n  Password  ${n8n.owner.password}\n`);

	await explained(n8n, workflowId, async () => {
		if (playScenes) {
			// A record that arrived before the baseline's empty execution would count as old.
			await waitFor('the baseline', async () => (await n8n.executions.list(workflowId)).length > 0);
			console.log('The existing records made no ticket.');
			await playScenes();
			console.log('\nOne P1 for the laptop, silence for old news, and a ticket that closed and reopened.');
		} else if (once) {
			await waitFor('a ticket', () => desk.log.length > 0, { timeoutMs: PATIENCE_WITH_REAL_SERVICE_MS });
		}
	});
	if (once) process.exit(0);
	if (sandbox) {
		console.log(`A credential, a card and a vulnerability now leak every ${LEAK_INTERVAL_SECONDS} s.`);
		setInterval(() => leakOneOfEach(sandbox), LEAK_INTERVAL_SECONDS * 1000);
	}
	console.log('Ctrl-C stops everything.');
}

// Exiting ends n8n and deletes its folder, which a signal's default action would skip.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
	process.on(signal, () => process.exit(128 + constants.signals[signal]));
}

main().catch((error: Error) => {
	console.error(`\nThe demo failed. ${error.message}`);
	process.exit(1);
});
