import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { INodeParameters } from 'n8n-workflow';
import { caseOf } from '../../nodes/ThreatIntel/cases/case';
import { digestOf, LOG_COLUMNS, toRow, type Entry } from '../../nodes/ThreatIntel/cases/entry';
import { FOUND, type Found } from '../../nodes/ThreatIntel/cases/found';
import { DEFAULT_TENANT, tableName } from '../../nodes/ThreatIntel/cases/log';
import { inBatches } from '../../nodes/ThreatIntel/cases/task';
import { CLOSED } from '../../nodes/ThreatIntel/cases/tickets/entries';
import { filed } from '../../nodes/ThreatIntel/cases/tickets/learn';
import { jobsOf, showsOf } from '../../nodes/ThreatIntel/cases/tickets/needs';
import { CaseLog } from '../../test/e2e/workflows/log';
import { Jira, JIRA } from '../../test/e2e/workflows/stand-ins/jira';
import { createTable, deleteTables, findTable } from '../../test/e2e/workflows/tables';
import { byId } from '../../workflows/builders/canvas';
import {
	chain,
	everySeconds,
	startN8n,
	waitFor,
	type Credential,
	type Execution,
	type N8n,
	type WorkflowDefinition,
} from '../n8n';
import { startSandbox, type Sandbox } from '../sandbox';
import { count, duration, expectCount, median, repeat, times, versus, type Row } from './report';

const [FINDINGS, BACKLOG, OPEN_CASES] = [5000, 500, 5000];
const [SMALL_LOG, LARGE_LOG] = [1000, 100_000];
const PATIENCE = { timeoutMs: 15 * 60_000, intervalMs: 500 };
const PICKED = { project: byId(JIRA.projectId), issueType: byId(JIRA.issueTypeId) };

const wallTime = ({ startedAt, stoppedAt }: Execution) => Date.parse(stoppedAt) - Date.parse(startedAt);

/** From the start of a node's first run to the end of its last, with all that ran in between. */
function spanOf({ runData, error }: Execution, node: string): number {
	const [first, last] = [runData[node]?.[0], runData[node]?.at(-1)];
	if (error || !first || !last) throw new Error(`"${node}" failed: ${error?.message}`);
	return last.startTime + last.executionTime - first.startTime;
}

/** The entries of a case like this one, whose ticket is open or was closed. */
function filedCase({ data }: Entry<Found>, serial: number, isOpen: boolean): Entry[] {
	const id = digestOf(serial).repeat(2);
	const found = FOUND.make(id, 'watch', { ...data, group: { ...data.group, id } });
	const one = caseOf([found], [], Date.now());
	const [job] = one ? jobsOf(one, 'Jira', []) : [];
	if (!job) throw new Error('A finding gave no case');
	const writes = { title: data.title, priority: data.priority, dueAt: Date.now(), shows: showsOf(job) };
	const effect = { writes, tells: job.findings.map(({ revision }) => revision) };
	const ticket = filed(job, { id, name: id, url: '' }, effect, Date.UTC(2020, 0));
	const closing = CLOSED.make(id, 'a person', {
		...job.place,
		how: 'done',
		byPerson: true,
		settles: [found.key],
	});
	return isOpen ? [found, ticket] : [found, ticket, closing];
}

class CaseBench {
	private serial = 0;

	constructor(
		private readonly n8n: N8n,
		private readonly sandbox: Sandbox,
		private readonly jira: Jira,
		private readonly credentials: Record<'ours' | 'jira', Credential>,
		private readonly log = new CaseLog(n8n),
	) {}

	/** Gives the findings that were recorded too. */
	async record(): Promise<[Row, Array<Entry<Found>>]> {
		this.leak('example.com', FINDINGS);
		const watch = this.fillIn('workflows/watch.json', { Record: { recordTests: true } });
		const source = watch.nodes
			.filter(({ name }) => name === 'List findings')
			.map((node) => ({ ...node, id: 'source', name: 'Source' }));
		const to = (node: string) => ({ main: [[{ node, type: 'main' as const, index: 0 }]] });
		const connections = { ...watch.connections, 'Day one': to('Source'), Source: to('Record') };
		const { id } = await this.n8n.workflows.create({
			...watch,
			nodes: [...watch.nodes, ...source],
			connections,
		});

		const pairs = await repeat(3, async () => {
			await deleteTables(this.n8n, '');
			await createTable(this.n8n, [...LOG_COLUMNS], [], this.log.name);
			const ours = spanOf(await this.n8n.workflows.run(id, { trigger: 'Day one', ...PATIENCE }), 'Record');
			return { ours, bare: await this.copyLog() };
		});
		const found = FOUND.in(await this.log.entries());
		expectCount('entries', found.length, FINDINGS);
		const [ours, bare] = [median(pairs.map((pair) => pair.ours)), median(pairs.map((pair) => pair.bare))];
		const measure = `Recording ${count(FINDINGS)} findings, against n8n's bare bulk insert of their rows`;
		return [
			{ measure, measured: `${duration(ours)} against ${duration(bare)}: ${times(ours / bare)}` },
			found,
		];
	}

	async backlog(found: Array<Entry<Found>>): Promise<Row[]> {
		await deleteTables(this.n8n, '');
		await this.log.append(found.slice(0, BACKLOG));
		const ours = await this.timeFiling(this.ticketFile(5));
		const rows = (await this.log.entries()).map((entry) => Object.values(toRow(entry)).join('').length);
		const sizes = `${count(Math.round(rows.reduce((sum, bytes) => sum + bytes) / rows.length))} bytes, and ${count(median(found.map((entry) => Object.values(toRow(entry)).join('').length)))} for a finding`;

		this.leak('example.org', BACKLOG);
		const filer = await this.n8n.workflows.create(
			this.fillIn('test/fixtures/workflows-v2/1a-file-in-jira.json', { 'Create ticket': PICKED }),
		);
		await this.n8n.workflows.publish(filer.id);
		const trigger = {
			events: ['credential'],
			scope: 'custom',
			domains: 'example.org',
			firstRun: 'emitExisting',
		};
		const options = { textFormat: 'jira', maxPerPoll: BACKLOG, requestsPerHour: 0 };
		const released = await this.timeFiling(
			this.fillIn('test/fixtures/workflows-v2/1b-findings-to-jira.json', {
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

	async runs(): Promise<Row[]> {
		this.leak('example.com', 300);
		const watch = await this.n8n.workflows.create(this.fillIn('workflows/watch.json', {}));
		await this.n8n.workflows.run(watch.id, { trigger: 'Day one', ...PATIENCE });
		const [sample, ...spare] = FOUND.in(await this.log.entries());
		if (!sample) throw new Error('There is no finding');
		await deleteTables(this.n8n, '');
		const grow = async (cases: number, isOpen: boolean) => {
			const entries = Array.from({ length: cases }, () => filedCase(sample, ++this.serial, isOpen)).flat();
			for (const batch of inBatches(entries, 5000)) await this.log.append(batch);
		};
		await grow(Math.round(SMALL_LOG / 3), false);
		await this.timeFirstRun();
		const small = await this.timeRuns();
		await grow(Math.round((LARGE_LOG - SMALL_LOG - 2 * OPEN_CASES) / 3), false);
		await grow(OPEN_CASES, true);
		const first = await this.timeFirstRun();
		const large = await this.timeRuns();
		const busy = await this.timeRuns(() => this.log.append(spare.splice(0, 1)));
		return [
			{
				measure: `A quiet run with ${count(LARGE_LOG)} entries and ${count(OPEN_CASES)} open cases, against ${count(SMALL_LOG)} entries`,
				measured: `${duration(large)} against ${duration(small)}: ${times(large / small)}`,
			},
			{
				measure: 'A run on that log, while a writer adds a case each second',
				measured: duration(busy),
			},
			{ measure: 'Its first run, which reads it whole', measured: duration(first) },
		];
	}

	private leak(domain: string, size: number): void {
		this.sandbox.watchlists.watch('domain', domain);
		this.sandbox.records.addMany('credential', domain, size, (index) => ({
			email: `test.person${index}@${domain}`,
			victim_type: 'employee',
		}));
	}

	private fillIn(file: string, changes: Record<string, INodeParameters>): WorkflowDefinition {
		const workflow = JSON.parse(
			readFileSync(join(__dirname, '..', '..', file), 'utf8'),
		) as WorkflowDefinition;
		for (const node of workflow.nodes) {
			Object.assign(node.parameters, changes[node.name]);
			const { id, name, type } = this.credentials[node.type.includes('threat-intel') ? 'ours' : 'jira'];
			if (/threat-intel|jira|httpRequest/.test(node.type)) node.credentials = { [type]: { id, name } };
		}
		return workflow;
	}

	private ticketFile(secondsInterval: number): WorkflowDefinition {
		return this.fillIn('workflows/jira.json', {
			'Every minute': { rule: { interval: [{ field: 'seconds', secondsInterval }] } },
			'Project and issue type': PICKED,
			Tickets: { ticketsPerHour: 2 * BACKLOG },
		});
	}

	private async copyLog(): Promise<number> {
		const [from, to] = [
			await findTable(this.n8n, this.log.name),
			await createTable(this.n8n, [...LOG_COLUMNS]),
		];
		const table = { type: 'n8n-nodes-base.dataTable', typeVersion: 1.1 };
		const columns = { mappingMode: 'autoMapInputData', value: {} };
		const { id } = await this.n8n.workflows.create(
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
		return spanOf(await this.n8n.workflows.run(id, PATIENCE), 'Insert');
	}

	/** From the first new ticket to the last. */
	private async timeFiling(workflow: WorkflowDefinition): Promise<number> {
		const { issues } = this.jira;
		issues.length = 0;
		const { id } = await this.n8n.workflows.create(workflow);
		await this.n8n.workflows.publish(id);
		await waitFor('the backlog', () => issues.length >= BACKLOG, PATIENCE);
		await this.stop(id);
		expectCount('tickets', issues.length, BACKLOG);
		return (issues.at(-1)?.createdAt ?? NaN) - (issues[0]?.createdAt ?? NaN);
	}

	/** By the clock, since saving a run that has read the whole log would take longer than the run. */
	private async timeFirstRun(): Promise<number> {
		const { id } = await this.n8n.workflows.create(this.ticketFile(10));
		await deleteTables(this.n8n, tableName(DEFAULT_TENANT, 'memory'));
		await this.n8n.workflows.publish(id);
		await waitFor('its start', () => this.n8n.executions.isBusy(id), { intervalMs: 50 });
		const start = performance.now();
		await this.stop(id);
		return performance.now() - start;
	}

	/** Those that met another's lease are left out. */
	private async timeRuns(write?: () => Promise<void>): Promise<number> {
		const { id } = await this.n8n.workflows.create({ ...this.ticketFile(write ? 10 : 4), settings: {} });
		await this.n8n.workflows.publish(id);
		const writer = write && setInterval(write, 1000);
		const wallTimes = async () => {
			const runs = (await this.n8n.executions.list(id)).filter(({ runData }) => runData.Request);
			return runs.length >= 5 && runs.map(wallTime);
		};
		const all = await waitFor('five runs', wallTimes, { ...PATIENCE, intervalMs: 22_000 }).finally(() =>
			clearInterval(writer),
		);
		await this.stop(id);
		return median(all);
	}

	private async stop(id: string): Promise<void> {
		await this.n8n.workflows.unpublish(id);
		await waitFor('its last run', async () => !(await this.n8n.executions.isBusy(id)), PATIENCE);
	}
}

async function withBench(measure: (bench: CaseBench) => Promise<Row[]>): Promise<Row[]> {
	const [n8n, sandbox, jira] = await Promise.all([
		startN8n(),
		startSandbox({ empty: true }),
		new Jira().start(),
	]);
	try {
		const bench = new CaseBench(n8n, sandbox, jira, {
			ours: await n8n.credentials.create('threatIntelApi', { baseUrl: sandbox.url, apiKey: sandbox.apiKey }),
			jira: await n8n.credentials.create('jiraSoftwareCloudApi', {
				domain: jira.url,
				email: JIRA.email,
				apiToken: JIRA.apiToken,
			}),
		});
		return await measure(bench);
	} finally {
		await Promise.all([n8n.close(), sandbox.close(), jira.close()]);
	}
}

export const measureCases = () =>
	withBench(async (bench) => {
		const [recording, found] = await bench.record();
		return [recording, ...(await bench.backlog(found))];
	});

export const measureCaseRuns = () => withBench((bench) => bench.runs());
