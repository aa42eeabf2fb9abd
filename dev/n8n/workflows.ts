import type { IConnections, IDataObject, INode, IWorkflowSettings } from 'n8n-workflow';
import type { Execution, Executions } from './executions';
import type { Rest } from './rest';
import { waitFor } from './wait';

/** n8n gives up on a trigger's activation after 84 s. */
const PUBLICATION_TIMEOUT_MS = 120_000;

export interface WorkflowDefinition {
	name: string;
	nodes: INode[];
	connections: IConnections;
	settings?: IWorkflowSettings;
}

export interface SavedWorkflow extends WorkflowDefinition {
	id: string;
	versionId: string;
	active: boolean;
	staticData: IDataObject | null;
}

interface Publication {
	status: 'in_progress' | 'published' | 'partial' | 'failed' | 'not_published';
	triggers: Array<{ errorMessage: string | null }>;
}

export class Workflows {
	constructor(
		private readonly rest: Rest,
		private readonly executions: Executions,
		/** n8n 2 activates triggers after it has answered, and n8n 1 before. */
		private readonly publishesInBackground: boolean,
	) {}

	create({ name, nodes, connections, settings }: WorkflowDefinition): Promise<SavedWorkflow> {
		const workflow = {
			name,
			nodes,
			connections,
			settings: { executionOrder: 'v1', ...settings },
			active: false,
		};
		return this.rest.request('POST', '/workflows', workflow);
	}

	get(id: string): Promise<SavedWorkflow> {
		return this.rest.request('GET', `/workflows/${id}`);
	}

	/** Publish again to be sure that a published workflow runs with the changes. */
	async update(id: string, changes: Partial<WorkflowDefinition>): Promise<SavedWorkflow> {
		const { name, nodes, connections, settings, versionId } = await this.get(id);
		return this.rest.request('PATCH', `/workflows/${id}`, {
			name,
			nodes,
			connections,
			settings,
			versionId,
			...changes,
		});
	}

	/** Resolves once the triggers are active, and rejects with their error if they aren't. */
	async publish(id: string): Promise<void> {
		const { versionId } = await this.get(id);
		await this.rest.request('POST', `/workflows/${id}/activate`, { versionId });
		const errors = await this.publicationErrors(id);
		if (errors.length > 0) throw new Error(`Publishing failed: ${errors.join('; ')}`);
	}

	async unpublish(id: string): Promise<void> {
		await this.rest.request('POST', `/workflows/${id}/deactivate`, {});
		await this.publicationErrors(id);
	}

	/** A manual run, as from the editor's button. It starts at the first trigger node unless told otherwise. */
	async run(id: string, options: { trigger?: string; timeoutMs?: number } = {}): Promise<Execution> {
		const workflowData = await this.get(id);
		const name = options.trigger ?? workflowData.nodes.find(({ type }) => /trigger$/i.test(type))?.name;
		if (!name) throw new Error(`The workflow "${workflowData.name}" has no trigger to start from`);
		const { executionId } = await this.rest.request<{ executionId: string }>('POST', `/workflows/${id}/run`, {
			workflowData,
			triggerToStartFrom: { name },
		});
		return this.executions.finished(executionId, options.timeoutMs);
	}

	private async publicationErrors(id: string): Promise<string[]> {
		if (!this.publishesInBackground) return [];
		const { triggers } = await waitFor(
			'the publication to settle',
			async () => {
				const publication = await this.rest.request<Publication>(
					'GET',
					`/workflows/${id}/publication-status`,
				);
				return publication.status !== 'in_progress' && publication;
			},
			{ timeoutMs: PUBLICATION_TIMEOUT_MS },
		);
		return triggers.flatMap(({ errorMessage }) => errorMessage ?? []);
	}
}
