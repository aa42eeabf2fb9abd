import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { INodeParameters } from 'n8n-workflow';
import { CaseLog } from '../../test/e2e/workflows/log';
import { Jira, JIRA } from '../../test/e2e/workflows/stand-ins/jira';
import { byId } from '../../workflows/builders/canvas';
import { startN8n, waitFor, type Credential, type N8n, type WorkflowDefinition } from '../n8n';
import { startSandbox, type Sandbox } from '../sandbox';
import type { Row } from './report';

export const BACKLOG = 500;
export const PATIENCE = { timeoutMs: 15 * 60_000, intervalMs: 500 };
export const PICKED = { project: byId(JIRA.projectId), issueType: byId(JIRA.issueTypeId) };

/** A real n8n with the sandbox and a Jira stand-in, for the shipped workflow files. */
export class CaseBench {
	constructor(
		readonly n8n: N8n,
		private readonly sandbox: Sandbox,
		readonly jira: Jira,
		private readonly credentials: Record<'ours' | 'jira', Credential>,
		readonly log = new CaseLog(n8n),
	) {}

	leak(domain: string, size: number): void {
		this.sandbox.watchlists.watch('domain', domain);
		this.sandbox.records.addMany('credential', domain, size, (index) => ({
			email: `test.person${index}@${domain}`,
			victim_type: 'employee',
		}));
	}

	fillIn(file: string, changes: Record<string, INodeParameters>): WorkflowDefinition {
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

	ticketFile(secondsInterval: number): WorkflowDefinition {
		return this.fillIn('workflows/jira.json', {
			'Every minute': { rule: { interval: [{ field: 'seconds', secondsInterval }] } },
			'Project and issue type': PICKED,
			Tickets: { ticketsPerHour: 2 * BACKLOG },
		});
	}

	async stop(id: string): Promise<void> {
		await this.n8n.workflows.unpublish(id);
		await waitFor('its last run', async () => !(await this.n8n.executions.isBusy(id)), PATIENCE);
	}
}

export async function withBench(measure: (bench: CaseBench) => Promise<Row[]>): Promise<Row[]> {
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
