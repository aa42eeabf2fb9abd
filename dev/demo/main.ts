import '../sqlite/register';
import { constants } from 'node:os';
import { parseArgs } from 'node:util';
import { Jira } from '../stand-ins/jira';
import { startN8n, waitFor, type N8n } from '../n8n';
import { CasesDatabase } from '../n8n/cases-database';
import { ensureNode24 } from '../n8n/node24';
import { CURRENT_VERSION } from '../n8n/release';
import { leakOneOfEach } from '../sandbox';
import { prepareScenes } from './scenes';
import { openSource } from './source';
import { follow } from './tickets';
import { createCredentials, dashboardUrlOf, publishWorkflows } from './workflows';

const LEAK_INTERVAL_SECONDS = 30;
/** A real service is polled once a minute, and its first read may be long. */
const PATIENCE_WITH_REAL_SERVICE_MS = 200_000;

/** Adds to a failure what the workflows themselves reported. */
async function explained(n8n: N8n, workflowIds: string[], task: () => Promise<unknown>): Promise<void> {
	try {
		await task();
	} catch (failure) {
		const executions = await Promise.all(workflowIds.map(async (id) => await n8n.executions.list(id)));
		const errors = executions.flat().flatMap(({ error }) => error?.message ?? []);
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
	const jira = await new Jira().start();
	const changes = follow(jira);
	const playScenes = sandbox && prepareScenes(sandbox, jira, changes);

	await ensureNode24();
	console.log(`Building both packages, and starting n8n ${CURRENT_VERSION} with them`);
	const n8n = await startN8n({ withCases: true });
	const database = new CasesDatabase(n8n, 'main');
	const credentials = await createCredentials(n8n, source, database, jira.url);
	console.log(`Publishing watch.json for ${source.baseUrl}, jira.json for a stand-in, and dashboard.json`);
	const watch = { ...source.triggerParameters, ...(events && { events: events.split(',') }) };
	const workflowIds = await publishWorkflows(n8n, credentials, watch);

	await explained(n8n, workflowIds, async () => {
		if (playScenes) {
			// A record that arrived before the first poll's Status would count as old.
			await waitFor('the first poll', () => database.hasBaseline());
			console.log('The existing records made no ticket.');
			await playScenes(database);
			console.log(
				'\nOne P1 for the laptop, silence for old news, a ticket that closed and reopened, and an outage that lost nothing.',
			);
		} else if (once) {
			await waitFor('a ticket', () => changes.length > 0, { timeoutMs: PATIENCE_WITH_REAL_SERVICE_MS });
		}
	});
	const { status } = await fetch(dashboardUrlOf(n8n), { redirect: 'manual' });
	if (status >= 400) throw new Error(`The dashboard's address answers with HTTP ${status}`);
	console.log(`\n  Dashboard  ${dashboardUrlOf(n8n)}\n  Editor     ${n8n.url}`);
	console.log(`  Email      ${n8n.owner.email}\n  Password   ${n8n.owner.password}\n`);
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
