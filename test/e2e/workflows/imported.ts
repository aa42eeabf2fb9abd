import type { INodeParameters } from 'n8n-workflow';
import { waitFor, type Execution, type N8n } from '../../../dev/n8n';

const PATIENCE = { timeoutMs: 60_000, intervalMs: 150 };

/** A workflow in the running n8n. */
export class Imported {
	private readonly handedOut = new Set<string>();
	private isPublished = false;

	constructor(
		private readonly n8n: N8n,
		readonly id: string,
	) {}

	async publish(): Promise<void> {
		await this.n8n.workflows.publish(this.id);
		this.isPublished = true;
	}

	async unpublish(): Promise<void> {
		if (!this.isPublished) return;
		await this.n8n.workflows.unpublish(this.id);
		await waitFor('its last run to end', async () => !(await this.n8n.executions.isBusy(this.id)), PATIENCE);
		this.isPublished = false;
	}

	run(trigger?: string): Promise<Execution> {
		return this.n8n.workflows.run(this.id, { trigger });
	}

	/** The oldest finished execution of that mode which this has not returned yet. */
	async next(mode: 'trigger' | 'error' | 'integrated' = 'trigger'): Promise<Execution> {
		const isNext = (execution: Execution) => execution.mode === mode && !this.handedOut.has(execution.id);
		const execution = await waitFor(
			`an execution in mode "${mode}"`,
			async () => (await this.n8n.executions.list(this.id)).find(isNext),
			PATIENCE,
		);
		this.handedOut.add(execution.id);
		return execution;
	}

	/** The next execution in which the trigger had something, and did not just save its state. */
	async nextDelivery(): Promise<Execution> {
		const execution = await this.next();
		const isEmpty = execution.status === 'success' && Object.keys(execution.runData).length === 1;
		return isEmpty ? this.nextDelivery() : execution;
	}

	/** Changes a node as a user would. */
	async edit(nodeName: string, change: (parameters: INodeParameters) => INodeParameters): Promise<void> {
		const { nodes } = await this.n8n.workflows.get(this.id);
		for (const node of nodes) if (node.name === nodeName) node.parameters = change(node.parameters);
		await this.n8n.workflows.update(this.id, { nodes });
		if (this.isPublished) await this.publish();
	}
}

/** Compares the error too, so that a failure shows it. */
export function expectSuccess({ status, error }: Execution): void {
	expect({ status, error: error && `${error.message} ${error.description}` }).toEqual({ status: 'success' });
}

export function expectFailure({ status, error }: Execution, message: string | RegExp): void {
	expect(status).toBe('error');
	expect(error?.message).toMatch(message);
}
