import {
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
	type IPollFunctions,
} from 'n8n-workflow';
import { searchWatchlists } from './n8n/pickers';
import { EVENTS } from './n8n/scope/parameters';
import { labelsOf } from './n8n/subtitle';
import { TRIGGER_OUTPUTS, TRIGGER_PROPERTIES } from './trigger/parameters';
import { poll } from './trigger/poll';
import { sample } from './trigger/sample';

export class ThreatIntelTrigger implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Threat Intel Trigger',
		name: 'threatIntelTrigger',
		icon: { light: 'file:../../icons/threatIntel.svg', dark: 'file:../../icons/threatIntel.dark.svg' },
		group: ['trigger'],
		version: [1, 2, 2.1, 3],
		defaultVersion: 3,
		subtitle: `=${labelsOf('events', EVENTS.options)}`,
		description: 'Watch for leaked credentials, leaked cards and exposed systems',
		defaults: { name: 'Threat Intel Trigger' },
		polling: true,
		inputs: [],
		outputs: TRIGGER_OUTPUTS,
		credentials: [{ name: 'threatIntelApi', required: true }],
		properties: TRIGGER_PROPERTIES,
	};

	methods = { listSearch: { searchWatchlists } };

	async poll(this: IPollFunctions): Promise<INodeExecutionData[][] | null> {
		const output = this.getMode() === 'manual' ? await sample(this) : await poll(this);
		if (!output) return null;
		const findings = output.items.map((json) => ({ json }));
		return output.statusItem ? [findings, [{ json: output.statusItem }]] : [findings];
	}
}
