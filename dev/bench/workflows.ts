import type { INodeParameters } from 'n8n-workflow';
import { chain, everySeconds, type Credential, type NodeDraft, type WorkflowDefinition } from '../n8n';
import type { List } from './lists';

export interface Source {
	url: string;
	list: List;
	credential: Credential;
}

export const RECORDS = 'Records';
export const POLL_SECONDS = 3;

/** The latest that the last release has too. */
const NODE_VERSION = 2.1;

const START: NodeDraft = { name: 'Start', type: 'n8n-nodes-base.manualTrigger' };

function stockRead({ url, list, credential }: Source): NodeDraft[] {
	const pagination = {
		parameters: { parameters: [{ type: 'qs', name: 'page', value: '={{ $pageCount + 1 }}' }] },
		paginationCompleteWhen: 'other',
		completeExpression: `={{ ${list.isLastPage} }}`,
	};
	const parameters = {
		url: `${url}/api/v1/${list.route}`,
		authentication: 'predefinedCredentialType',
		nodeCredentialType: credential.type,
		options: { pagination: { pagination } },
	};
	return [
		START,
		{ name: 'Pages', type: 'n8n-nodes-base.httpRequest', typeVersion: 4.2, parameters, credential },
		{ name: RECORDS, type: 'n8n-nodes-base.splitOut', parameters: { fieldToSplitOut: list.listKey } },
	];
}

export const stockReadWorkflow = (source: Source): WorkflowDefinition =>
	chain('Stock read', stockRead(source));

export function stockWatchWorkflow(source: Source, size: number): WorkflowDefinition {
	const parameters = {
		operation: 'removeItemsSeenInPreviousExecutions',
		dedupeValue: '={{ $json.id }}',
		// It throws once its history and its input together pass this.
		options: { historySize: 3 * size },
	};
	return chain('Stock watch', [
		...stockRead(source),
		{ name: 'New', type: 'n8n-nodes-base.removeDuplicates', typeVersion: 2, parameters },
	]);
}

export function readWorkflow({ list: { parameters }, credential }: Source): WorkflowDefinition {
	const type = 'n8n-nodes-threat-intel.threatIntel';
	return chain('Read', [START, { name: RECORDS, type, typeVersion: NODE_VERSION, parameters, credential }]);
}

/** Without the allowance, which would spread what is to be timed over an hour. */
export function triggerWorkflow({ list, credential }: Source, options: INodeParameters): WorkflowDefinition {
	const parameters = {
		events: [list.kind],
		pollTimes: everySeconds(POLL_SECONDS),
		options: { requestsPerHour: 0, ...options },
	};
	const type = 'n8n-nodes-threat-intel.threatIntelTrigger';
	return chain('Watch', [{ name: 'Trigger', type, typeVersion: NODE_VERSION, parameters, credential }]);
}
