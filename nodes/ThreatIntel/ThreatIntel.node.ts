import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
} from 'n8n-workflow';
import { ACTION_OUTPUTS } from './actions/case';
import { runCaseOperation } from './actions/case/run';
import { ACTION_PROPERTIES, ACTION_SUBTITLE } from './actions/resources';
import { route } from './actions/router';
import { searchDomains, searchEntries, searchWatchlists } from './n8n/pickers';

export class ThreatIntel implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Threat Intel',
		name: 'threatIntel',
		icon: { light: 'file:../../icons/threatIntel.svg', dark: 'file:../../icons/threatIntel.dark.svg' },
		group: ['transform'],
		version: [1, 2, 2.1],
		defaultVersion: 2.1,
		subtitle: ACTION_SUBTITLE,
		description: 'Look up leaked credentials, cards and exposed systems, and manage what is watched',
		defaults: { name: 'Threat Intel' },
		usableAsTool: true,
		inputs: [NodeConnectionTypes.Main],
		outputs: ACTION_OUTPUTS,
		credentials: [
			{ name: 'threatIntelApi', required: true, displayOptions: { hide: { resource: ['case'] } } },
		],
		properties: ACTION_PROPERTIES,
	};

	methods = { listSearch: { searchDomains, searchEntries, searchWatchlists } };

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		return this.getNode().parameters.resource === 'case' ? await runCaseOperation(this) : [await route(this)];
	}
}
