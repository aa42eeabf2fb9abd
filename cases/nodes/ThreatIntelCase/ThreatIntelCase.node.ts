import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
} from 'n8n-workflow';
import { searchWatchlists } from '../../../nodes/ThreatIntel/n8n/pickers';
import { testCasesCredential } from '../../src/case-node/credentialTest';
import { CASE_CREDENTIALS, CASE_PROPERTIES, CASE_SUBTITLE } from '../../src/case-node/resources';
import { route } from '../../src/case-node/router';
import { TICKET_PICKERS } from '../../src/tickets/systems/table';

export class ThreatIntelCase implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Threat Intel Case',
		name: 'threatIntelCase',
		icon: { light: 'file:../../icons/threatIntel.svg', dark: 'file:../../icons/threatIntel.dark.svg' },
		group: ['transform'],
		version: 1,
		subtitle: CASE_SUBTITLE,
		description: 'Read and change cases of leaks and flaws, file their tickets, and contain leaked accounts',
		defaults: { name: 'Threat Intel Case' },
		usableAsTool: true,
		inputs: [NodeConnectionTypes.Main],
		outputs: [NodeConnectionTypes.Main],
		credentials: CASE_CREDENTIALS,
		properties: CASE_PROPERTIES,
	};

	methods = { credentialTest: { testCasesCredential }, listSearch: { searchWatchlists, ...TICKET_PICKERS } };

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		return [await route(this)];
	}
}
