import {
	NodeConnectionTypes,
	type INodeType,
	type INodeTypeDescription,
	type ITriggerFunctions,
	type ITriggerResponse,
} from 'n8n-workflow';
import { testCasesCredential } from '../../src/case-node/credentialTest';
import { CASES_CREDENTIAL_FIELD } from '../../src/database/credential';
import { TRIGGER_PROPERTIES } from '../../src/delivery/parameters';
import { startCaseTrigger } from '../../src/delivery/trigger';

export class ThreatIntelCaseTrigger implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Threat Intel Case Trigger',
		name: 'threatIntelCaseTrigger',
		icon: { light: 'file:../../icons/threatIntel.svg', dark: 'file:../../icons/threatIntel.dark.svg' },
		group: ['trigger'],
		version: 1,
		subtitle: '={{ $parameter.name }}',
		description:
			'Starts the workflow on case events, findings, alerts or ticket tasks, until it has succeeded',
		defaults: { name: 'Threat Intel Case Trigger' },
		eventTriggerDescription: 'A test run gives a made-up item under example.com',
		activationMessage: 'Each item now comes within seconds, and again until its execution has succeeded.',
		inputs: [],
		outputs: [NodeConnectionTypes.Main],
		credentials: [{ ...CASES_CREDENTIAL_FIELD, testedBy: 'testCasesCredential' }],
		properties: TRIGGER_PROPERTIES,
	};

	methods = { credentialTest: { testCasesCredential } };

	async trigger(this: ITriggerFunctions): Promise<ITriggerResponse> {
		return await startCaseTrigger(this);
	}
}
