import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { INode, INodeParameters } from 'n8n-workflow';
import { JIRA } from '../stand-ins/jira';
import { CASES_WORKFLOWS as FOLDER } from '../n8n/workflow-files';
import type { Credential, N8n, WorkflowDefinition } from '../n8n';
import { POLL_SECONDS, type Source } from './source';

export const dashboardUrlOf = ({ url }: N8n) => `${url}/form/threat-intel-main`;

/** What a user fills in after the import, by the node's name. */
type Entries = Record<string, { parameters?: INodeParameters; credential?: Credential }>;

function fillIn(node: INode, { parameters = {}, credential }: Entries[string] = {}): INode {
	const options = { ...(node.parameters.options as object), ...(parameters.options as object) };
	return {
		...node,
		parameters: { ...node.parameters, ...parameters, ...(parameters.options ? { options } : {}) },
		...(credential && { credentials: { [credential.type]: { id: credential.id, name: credential.name } } }),
	};
}

async function publish(n8n: N8n, file: string, entries: Entries): Promise<string> {
	const shipped = JSON.parse(readFileSync(join(FOLDER, file), 'utf8')) as WorkflowDefinition;
	const missing = Object.keys(entries).find((name) => !shipped.nodes.some((node) => node.name === name));
	if (missing) throw new Error(`${file} has no node "${missing}"`);
	const nodes = shipped.nodes.map((node) => fillIn(node, entries[node.name]));
	const { id } = await n8n.workflows.create({ ...shipped, nodes });
	await n8n.workflows.publish(id);
	return id;
}

export async function publishWatch(n8n: N8n, source: Source, events?: string): Promise<string> {
	const { baseUrl, apiKey, triggerParameters } = source;
	const credential = await n8n.credentials.create('threatIntelApi', { baseUrl, apiKey }, 'Threat Intel');
	const { status, message } = await n8n.credentials.test(credential);
	if (status !== 'OK') throw new Error(`The credential's test failed: ${message}`);
	const chosen = events ? { events: events.split(',') } : undefined;
	return await publish(n8n, 'watch.json', {
		Findings: { credential, parameters: { ...triggerParameters, ...chosen } },
		'List findings': { credential, parameters: chosen },
	});
}

export async function publishJira(n8n: N8n, domain: string): Promise<string> {
	const { email, apiToken, projectId, issueTypeId } = JIRA;
	const credential = await n8n.credentials.create(
		'jiraSoftwareCloudApi',
		{ domain, email, apiToken },
		'Jira',
	);
	const byId = (value: string) => ({ __rl: true, mode: 'id', value });
	return await publish(n8n, 'jira.json', {
		'Every minute': {
			parameters: { rule: { interval: [{ field: 'seconds', secondsInterval: POLL_SECONDS }] } },
		},
		'Project and issue type': {
			credential,
			parameters: { project: byId(projectId), issueType: byId(issueTypeId) },
		},
		Tickets: { parameters: { options: { dashboardUrl: dashboardUrlOf(n8n) } } },
		'Find site': { credential },
		Request: { credential },
	});
}

export const publishDashboard = async (n8n: N8n): Promise<string> =>
	await publish(n8n, 'dashboard.json', { Serve: { parameters: { deciders: n8n.owner.email } } });
