import type { INodeParameters } from 'n8n-workflow';
import {
	byId,
	CASES_WORKFLOWS,
	fillIn,
	readWorkflowFile,
	type Credential,
	type Entries,
	type N8n,
} from '../n8n';
import type { CasesDatabase } from '../n8n/cases-database';
import { JIRA } from '../stand-ins/jira';
import type { Source } from './source';

export const dashboardUrlOf = ({ url }: N8n) => `${url}/form/threat-intel-main`;

/** The three credentials that the files ask for. */
export async function createCredentials(
	n8n: N8n,
	{ baseUrl, apiKey }: Source,
	database: CasesDatabase,
	jiraUrl: string,
): Promise<Credential[]> {
	const service = await n8n.credentials.create('threatIntelApi', { baseUrl, apiKey }, 'Threat Intel');
	const { status, message } = await n8n.credentials.test(service);
	if (status !== 'OK') throw new Error(`The credential's test failed: ${message}`);
	const jira = { domain: jiraUrl, email: JIRA.email, apiToken: JIRA.apiToken };
	return [
		service,
		await n8n.credentials.create('threatIntelCasesApi', database.credentialData(n8n.owner.password), 'Cases'),
		await n8n.credentials.create('jiraSoftwareCloudApi', jira, 'Jira'),
	];
}

/** Gives the workflows' IDs. The watch comes first, since it makes the tenant. */
export async function publishWorkflows(
	n8n: N8n,
	credentials: Credential[],
	watch: INodeParameters,
): Promise<string[]> {
	const files: Record<string, Entries['parameters']> = {
		'watch.json': { threatIntelWatchTrigger: watch },
		'jira.json': { threatIntelCase: { project: byId(JIRA.projectId) } },
		'dashboard.json': { threatIntelDashboard: { deciders: n8n.owner.email } },
	};
	const ids: string[] = [];
	for (const [file, parameters] of Object.entries(files)) {
		const workflow = await fillIn(n8n, readWorkflowFile(CASES_WORKFLOWS, file), { credentials, parameters });
		const { id } = await n8n.workflows.create(workflow);
		await n8n.workflows.publish(id);
		ids.push(id);
	}
	return ids;
}
