import type { INodeParameters, IWorkflowSettings } from 'n8n-workflow';
import {
	chain,
	everySeconds,
	outputOf,
	waitFor,
	type Execution,
	type N8n,
	type WorkflowDefinition,
} from '../../../dev/n8n';
import type { Fields, Sandbox } from '../../../dev/sandbox';
import { credentialFor, TRIGGER_TYPE } from './nodes';

export const TRIGGER_NAME = 'New finding';
export const LAST_NODE = 'Ticket';

/** Each look at the executions costs n8n several requests, and many workflows are watched at once. */
const PATIENTLY = { timeoutMs: 120_000, intervalMs: 1000 };

/** Any record that the state has lost then repeats at once, and every poll shows at the service by its look-up. */
const READ_EVERYTHING = { fullScanMinutes: 0, requestsPerHour: 0 };

export interface WatchOptions {
	pollSeconds?: number;
	parameters?: INodeParameters;
	settings?: IWorkflowSettings;
	typeVersion?: number;
}

/** The sandbox numbers all its records in one series. */
const serialsOf = (records: Fields[]) => records.map(({ cardid, id }) => String(cardid ?? id)).sort();

/** A workflow whose trigger watches a sandbox of its own, and what can be seen of it from outside. */
export class Watch {
	private constructor(
		private readonly n8n: N8n,
		private readonly sandbox: Sandbox,
		readonly id: string,
	) {}

	static async create(
		n8n: N8n,
		sandbox: Sandbox,
		{ pollSeconds = 2, parameters, settings, typeVersion = 3 }: WatchOptions = {},
	) {
		const workflow = chain(`Watching ${sandbox.url}`, [
			{
				name: TRIGGER_NAME,
				type: TRIGGER_TYPE,
				typeVersion,
				credential: await credentialFor(n8n, sandbox),
				parameters: {
					pollTimes: everySeconds(pollSeconds),
					output: 'finding',
					...parameters,
					options: { ...READ_EVERYTHING, ...(parameters?.options as object) },
				},
			},
			{ name: LAST_NODE, type: 'n8n-nodes-base.noOp' },
		]);
		return new Watch(n8n, sandbox, (await n8n.workflows.create({ ...workflow, settings })).id);
	}

	publish(): Promise<void> {
		return this.n8n.workflows.publish(this.id);
	}

	/** Changes the workflow as the editor would, and publishes it again. */
	async edit(change: (workflow: WorkflowDefinition) => Partial<WorkflowDefinition>): Promise<void> {
		await this.n8n.workflows.update(this.id, change(await this.n8n.workflows.get(this.id)));
		await this.publish();
	}

	/** Records that are added before the baseline's execution may count as old. */
	async publishAndAwaitBaseline(): Promise<void> {
		await this.publish();
		await this.until('the baseline', async () => (await this.executions()).length > 0);
	}

	async executions(): Promise<Execution[]> {
		await this.until('executions to finish', async () => !(await this.n8n.executions.isBusy(this.id)));
		return this.n8n.executions.list(this.id);
	}

	until<Result>(what: string, check: Parameters<typeof waitFor<Result>>[1]): Promise<Result> {
		return waitFor(what, check, PATIENTLY);
	}

	/** A quiet poll shows only at the service: each begins by looking up the watched domains. */
	pollsBegun(): number {
		return this.sandbox.requests.filter(({ path }) => path.endsWith('/watchlists/domain')).length;
	}

	/** Waits until a poll has begun and ended, which the start of the next one proves. */
	async wholePoll(): Promise<void> {
		const before = this.pollsBegun();
		await this.until('a whole poll', () => this.pollsBegun() >= before + 2);
	}

	/** All that has been emitted so far is exactly these records. */
	async expectEmitted(records: Fields[]): Promise<void> {
		// The comparison below says more than a timeout would.
		await this.until('findings', async () => (await this.emitted()).length >= records.length).catch(() => {});
		expect(await this.emitted()).toEqual(serialsOf(records));
	}

	/** The same, and a further poll adds nothing. */
	async expectOnlyEmitted(records: Fields[]): Promise<void> {
		await this.expectEmitted(records);
		await this.wholePoll();
		await this.expectEmitted(records);
	}

	private async emitted(): Promise<string[]> {
		const findings = (await this.executions()).flatMap((execution) => outputOf(execution, LAST_NODE));
		return serialsOf(findings.map(({ record }) => record as Fields));
	}
}
