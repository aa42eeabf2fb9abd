import { LOG_COLUMNS, toRow, type Entry } from '../../nodes/ThreatIntel/cases/entry';
import { FOUND, type Found } from '../../nodes/ThreatIntel/cases/found';
import { createTable, deleteTables, findTable } from '../../test/e2e/workflows/tables';
import { byId } from '../../workflows/builders/canvas';
import { chain, everySeconds, waitFor, type Execution, type WorkflowDefinition } from '../n8n';
import { BACKLOG, PATIENCE, PICKED, withBench, type CaseBench } from './case-bench';
import { count, duration, expectCount, median, repeat, times, versus, type Row } from './report';

const FINDINGS = 5000;

/** From the start of a node's first run to the end of its last, with all that ran in between. */
function spanOf({ runData, error }: Execution, node: string): number {
	const [first, last] = [runData[node]?.[0], runData[node]?.at(-1)];
	if (error || !first || !last) throw new Error(`"${node}" failed: ${error?.message}`);
	return last.startTime + last.executionTime - first.startTime;
}

async function copyLog(bench: CaseBench): Promise<number> {
	const [from, to] = [
		await findTable(bench.n8n, bench.log.name),
		await createTable(bench.n8n, [...LOG_COLUMNS]),
	];
	const table = { type: 'n8n-nodes-base.dataTable', typeVersion: 1.1 };
	const columns = { mappingMode: 'autoMapInputData', value: {} };
	const { id } = await bench.n8n.workflows.create(
		chain('Bare insert', [
			{ name: 'Start', type: 'n8n-nodes-base.manualTrigger' },
			{
				...table,
				name: 'Get',
				parameters: { operation: 'get', dataTableId: byId(from.id), returnAll: true },
			},
			{
				...table,
				name: 'Insert',
				parameters: { dataTableId: byId(to.id), columns, options: { optimizeBulk: true } },
			},
		]),
	);
	return spanOf(await bench.n8n.workflows.run(id, PATIENCE), 'Insert');
}

/** Gives the findings that were recorded too. */
async function record(bench: CaseBench): Promise<[Row, Array<Entry<Found>>]> {
	bench.leak('example.com', FINDINGS);
	const watch = bench.fillIn('workflows/watch.json', { Record: { recordTests: true } });
	const source = watch.nodes
		.filter(({ name }) => name === 'List findings')
		.map((node) => ({ ...node, id: 'source', name: 'Source' }));
	const to = (node: string) => ({ main: [[{ node, type: 'main' as const, index: 0 }]] });
	const connections = { ...watch.connections, 'Day one': to('Source'), Source: to('Record') };
	const { id } = await bench.n8n.workflows.create({
		...watch,
		nodes: [...watch.nodes, ...source],
		connections,
	});

	const pairs = await repeat(3, async () => {
		await deleteTables(bench.n8n, '');
		await createTable(bench.n8n, [...LOG_COLUMNS], [], bench.log.name);
		const ours = spanOf(await bench.n8n.workflows.run(id, { trigger: 'Day one', ...PATIENCE }), 'Record');
		return { ours, bare: await copyLog(bench) };
	});
	const found = FOUND.in(await bench.log.entries());
	expectCount('entries', found.length, FINDINGS);
	const [ours, bare] = [median(pairs.map((pair) => pair.ours)), median(pairs.map((pair) => pair.bare))];
	const measure = `Recording ${count(FINDINGS)} findings, against n8n's bare bulk insert of their rows`;
	return [{ measure, measured: `${duration(ours)} against ${duration(bare)}: ${times(ours / bare)}` }, found];
}

/** From the first new ticket to the last. */
async function timeFiling(bench: CaseBench, workflow: WorkflowDefinition): Promise<number> {
	const { issues } = bench.jira;
	issues.length = 0;
	const { id } = await bench.n8n.workflows.create(workflow);
	await bench.n8n.workflows.publish(id);
	await waitFor('the backlog', () => issues.length >= BACKLOG, PATIENCE);
	await bench.stop(id);
	expectCount('tickets', issues.length, BACKLOG);
	return (issues.at(-1)?.createdAt ?? NaN) - (issues[0]?.createdAt ?? NaN);
}

async function backlog(bench: CaseBench, found: Array<Entry<Found>>): Promise<Row[]> {
	await deleteTables(bench.n8n, '');
	await bench.log.append(found.slice(0, BACKLOG));
	const ours = await timeFiling(bench, bench.ticketFile(5));
	const rows = (await bench.log.entries()).map((entry) => Object.values(toRow(entry)).join('').length);
	const sizes = `${count(Math.round(rows.reduce((sum, bytes) => sum + bytes) / rows.length))} bytes, and ${count(median(found.map((entry) => Object.values(toRow(entry)).join('').length)))} for a finding`;

	bench.leak('example.org', BACKLOG);
	const filer = await bench.n8n.workflows.create(
		bench.fillIn('test/fixtures/workflows-v2/1a-file-in-jira.json', { 'Create ticket': PICKED }),
	);
	await bench.n8n.workflows.publish(filer.id);
	const trigger = {
		events: ['credential'],
		scope: 'custom',
		domains: 'example.org',
		firstRun: 'emitExisting',
	};
	const options = { textFormat: 'jira', maxPerPoll: BACKLOG, requestsPerHour: 0 };
	const released = await timeFiling(
		bench,
		bench.fillIn('test/fixtures/workflows-v2/1b-findings-to-jira.json', {
			'Findings by group': { ...trigger, options, pollTimes: everySeconds(30) },
			'File group': { workflowId: byId(filer.id) },
		}),
	);
	return [
		{
			measure: `Filing a backlog of ${BACKLOG} cases in Jira, against the numbered workflows`,
			measured: versus(ours, released),
		},
		{ measure: 'The average entry of that log', measured: sizes },
	];
}

export const measureCases = () =>
	withBench(async (bench) => {
		const [recording, found] = await record(bench);
		return [recording, ...(await backlog(bench, found))];
	});
