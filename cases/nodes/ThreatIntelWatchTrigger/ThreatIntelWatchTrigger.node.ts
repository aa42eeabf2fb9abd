import {
	NodeConnectionTypes,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
	type IPollFunctions,
} from 'n8n-workflow';
import { searchWatchlists } from '../../../nodes/ThreatIntel/n8n/pickers';
import { EVENTS } from '../../../nodes/ThreatIntel/n8n/scope/parameters';
import { labelsOf } from '../../../nodes/ThreatIntel/n8n/subtitle';
import { WATCH_CREDENTIALS, WATCH_PROPERTIES } from '../../src/watch/parameters';
import { pollWatch } from '../../src/watch/poll';
import { sampleWatch } from '../../src/watch/sample';

export class ThreatIntelWatchTrigger implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Threat Intel Watch Trigger',
		name: 'threatIntelWatchTrigger',
		icon: { light: 'file:../../icons/threatIntel.svg', dark: 'file:../../icons/threatIntel.dark.svg' },
		group: ['trigger'],
		version: 1,
		subtitle: `=${labelsOf('events', EVENTS.options)}`,
		description: 'Record leaked credentials, leaked cards and exposed systems as cases',
		defaults: { name: 'Threat Intel Watch Trigger' },
		polling: true,
		inputs: [],
		outputs: [NodeConnectionTypes.Main],
		credentials: WATCH_CREDENTIALS,
		properties: WATCH_PROPERTIES,
	};

	methods = { listSearch: { searchWatchlists } };

	async poll(this: IPollFunctions): Promise<INodeExecutionData[][] | null> {
		if (this.getMode() === 'manual') return await sampleWatch(this);
		await pollWatch(this);
		return null;
	}
}
