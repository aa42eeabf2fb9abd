import { execFileSync } from 'node:child_process';
import { CHECKOUT } from '../checkout';
import { LAST_RELEASE } from './community-package';
import type { Credential } from './credentials';
import type { N8n } from './instance';
import type { WorkflowDefinition } from './workflows';

/** A workflow file of release 0.2.0, from the project's git history. */
export function releasedWorkflow(file: string): WorkflowDefinition {
	const text = execFileSync('git', ['show', `${LAST_RELEASE}:workflows/${file}`], {
		cwd: CHECKOUT,
		encoding: 'utf8',
	});
	return JSON.parse(text) as WorkflowDefinition;
}

/** The credential with which Case > Import reads that release's log. Its key may only list tables and read rows. */
export async function publicApiCredential(n8n: N8n): Promise<Pick<Credential, 'type' | 'data'>> {
	const request = {
		label: `Import ${Date.now()}`,
		expiresAt: null,
		scopes: ['dataTable:list', 'dataTableRow:read'],
	};
	const { rawApiKey } = await n8n.rest.request<{ rawApiKey: string }>('POST', '/api-keys', request);
	return { type: 'n8nApi', data: { baseUrl: `${n8n.url}/api/v1`, apiKey: rawApiKey } };
}
