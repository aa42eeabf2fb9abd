import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
} from 'n8n-workflow';
import { ACTION_PROPERTIES, ACTION_SUBTITLE } from './actions/resources';
import { route } from './actions/router';
import { searchDomains, searchEntries, searchWatchlists } from './n8n/pickers';

export class ThreatIntel implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Threat Intel',
		name: 'threatIntel',
		icon: { light: 'file:../../icons/threatIntel.svg', dark: 'file:../../icons/threatIntel.dark.svg' },
		group: ['transform'],
		version: [1, 2, 2.1, 3],
		defaultVersion: 3,
		subtitle: ACTION_SUBTITLE,
		description: 'Look up leaked credentials, cards and exposed systems, and manage what is watched',
		defaults: { name: 'Threat Intel' },
		usableAsTool: true,
		inputs: [NodeConnectionTypes.Main],
		outputs: [NodeConnectionTypes.Main],
		credentials: [{ name: 'threatIntelApi', required: true }],
		properties: ACTION_PROPERTIES,
	};

	methods = { listSearch: { searchDomains, searchEntries, searchWatchlists } };

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		return [await route(this)];
	}
}
