import type { INodeParameters } from 'n8n-workflow';
import { outputOf, releasedTarball, startN8n, waitFor, type N8n, type WorkflowDefinition } from '../n8n';
import { startSandbox, type LoggedRequest, type Sandbox } from '../sandbox';
import { fill, PAGE_SIZE, SERVICE, type List } from './lists';
import type { Both } from './release';
import { expectCount, median, repeat } from './report';
import { POLL_SECONDS, RECORDS, triggerWorkflow, type Source } from './workflows';

const PATIENCE = { timeoutMs: 5 * 60_000, intervalMs: 500 };

let started: Promise<Both<N8n>> | undefined;

/** One n8n has this checkout installed, and one the last release. Only one of them works at a time. */
async function startBoth(): Promise<Both<N8n>> {
	const packages = [await releasedTarball()];
	return { today: await startN8n(), release: await startN8n({ packages }) };
}

/** Stops the n8n that the sections shared, and gives its version. */
export async function closeN8n(): Promise<string | undefined> {
	const both = await started;
	await both?.today.close();
	await both?.release.close();
	return both?.today.release.version;
}

const pageOf = ({ query }: LoggedRequest) => Number(query.page);
const spanOf = (requests: LoggedRequest[]) =>
	Math.max(...requests.map(({ endedAt = NaN }) => endedAt)) - (requests[0]?.startedAt ?? NaN);

/** A quiet poll makes no execution, so polls are told apart by the silence between them. */
function quietPolls(log: LoggedRequest[]): LoggedRequest[][] {
	const isAfterSilence = ({ startedAt }: LoggedRequest, index: number) =>
		startedAt - (log[index - 1]?.startedAt ?? startedAt) > POLL_SECONDS * 500;
	const starts = log.flatMap((request, index) => (isAfterSilence(request, index) ? index : []));
	return starts.slice(1).map((end, index) => log.slice(starts[index], end));
}

/** Only a full scan reads the middle page. It runs from the page 1 before that to the last page after it. */
function fullScans(log: LoggedRequest[], pages: number): LoggedRequest[][] {
	return log.flatMap((request, middle) => {
		if (pageOf(request) !== pages / 2) return [];
		const first = log.findLastIndex((other, index) => index < middle && pageOf(other) === 1);
		const last = log.findIndex((other, index) => index > middle && pageOf(other) === pages);
		const scan = first < 0 || last < 0 ? [] : log.slice(first, last + 1);
		return scan.length > 0 && scan.every(({ endedAt }) => endedAt) ? [scan] : [];
	});
}

/** One list in a sandbox of its own, and the workflows that read it in a real n8n. */
export class Bench {
	private constructor(
		private readonly n8n: N8n,
		readonly sandbox: Sandbox,
		readonly source: Source,
		private readonly size: number,
	) {}

	static async with<T>(list: List, size: number, task: (benches: Both<Bench>) => Promise<T>): Promise<T> {
		const { today, release } = await (started ??= startBoth());
		console.error(`  ${size} ${list.plural}`);
		const sandbox = await startSandbox(SERVICE);
		fill(sandbox, list, size);
		const { url, apiKey } = sandbox;
		const benchIn = async (n8n: N8n) => {
			const credential = await n8n.credentials.create('threatIntelApi', { baseUrl: url, apiKey });
			return new Bench(n8n, sandbox, { url, list, credential }, size);
		};
		return await task({ today: await benchIn(today), release: await benchIn(release) }).finally(
			sandbox.close,
		);
	}

	/** Whole executions, by n8n's own record of them. The sandbox's log then holds the last one's requests. */
	async timeRuns(definition: WorkflowDefinition, runs: number): Promise<number[]> {
		const { id } = await this.n8n.workflows.create(definition);
		return await repeat(runs, async () => {
			this.sandbox.requests.length = 0;
			const execution = await this.n8n.workflows.run(id, PATIENCE);
			if (execution.error) throw new Error(`${definition.name} failed: ${execution.error.message}`);
			expectCount('records', outputOf(execution, RECORDS).length, this.size);
			const ms = Date.parse(execution.stoppedAt) - Date.parse(execution.startedAt);
			console.error(`    ${definition.name}: ${ms} ms`);
			return ms;
		});
	}

	async timeQuietPoll(): Promise<number> {
		return await this.timePolls({}, 5, quietPolls);
	}

	async timeFullScan(scans: number): Promise<number> {
		return await this.timePolls({ fullScanMinutes: 0 }, scans, (log) =>
			fullScans(log, this.size / PAGE_SIZE),
		);
	}

	private async timePolls(
		options: INodeParameters,
		count: number,
		divide: (log: LoggedRequest[]) => LoggedRequest[][],
	): Promise<number> {
		const { workflows, executions } = this.n8n;
		const { requests } = this.sandbox;
		const { id } = await workflows.create(triggerWorkflow(this.source, options));
		requests.length = 0;
		await workflows.publish(id);
		await waitFor('the baseline', () => fullScans(requests, this.size / PAGE_SIZE).length > 0, PATIENCE);
		await waitFor('its execution', async () => (await executions.list(id)).length > 0, PATIENCE);
		requests.length = 0;
		await waitFor(`${count} polls`, () => divide(requests).length >= count, PATIENCE);
		await workflows.unpublish(id);
		const emitted = (await executions.list(id)).flatMap((execution) => outputOf(execution, 'Trigger'));
		expectCount('findings', emitted.length, 0);
		return median(divide(requests).map(spanOf));
	}
}
