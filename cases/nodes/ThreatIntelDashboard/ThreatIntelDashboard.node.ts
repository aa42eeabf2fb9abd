import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type IHookFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
	type IWebhookFunctions,
	type IWebhookResponseData,
} from 'n8n-workflow';
import { attempt, Fault } from '../../../nodes/ThreatIntel/core/fault';
import { toNodeError } from '../../../nodes/ThreatIntel/n8n/nodeError';
import { WEBHOOK_PATH } from '../../src/dashboard/addresses';
import { DASHBOARD_PROPERTIES } from '../../src/dashboard/settings';
import { signIn } from '../../src/dashboard/signIn';
import { answerRequest, checkSetup } from '../../src/dashboard/webhook';
import { CASES_CREDENTIAL_FIELD } from '../../src/database/credential';

const CREDENTIALS = [CASES_CREDENTIAL_FIELD];

/** It has two jobs. As a step after n8n's form it signs a person in, and as a webhook it serves the pages. */
export class ThreatIntelDashboard implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Threat Intel Dashboard',
		name: 'threatIntelDashboard',
		icon: { light: 'file:../../icons/threatIntel.svg', dark: 'file:../../icons/threatIntel.dark.svg' },
		group: ['output'],
		version: 1,
		description: "Serve the cases, approvals and audit export as web pages, behind n8n's sign-in",
		defaults: { name: 'Threat Intel Dashboard' },
		inputs: [NodeConnectionTypes.Main],
		outputs: [NodeConnectionTypes.Main],
		credentials: CREDENTIALS,
		webhooks: [
			{ name: 'default', httpMethod: 'GET', path: WEBHOOK_PATH, isFullPath: true, ndvHideUrl: true },
			{ name: 'default', httpMethod: 'POST', path: WEBHOOK_PATH, isFullPath: true, ndvHideUrl: true },
		],
		properties: DASHBOARD_PROPERTIES,
	};

	/** n8n calls these when the workflow is published. Nothing has to be registered elsewhere. */
	webhookMethods = {
		default: {
			async checkExists(this: IHookFunctions): Promise<boolean> {
				await checkSetup(this);
				return true;
			},
			create: async () => true,
			delete: async () => true,
		},
	};

	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		const json = await attempt(async () => await signIn(this));
		if (json instanceof Fault) throw toNodeError(this.getNode(), json);
		return [[{ json, pairedItem: { item: 0 } }]];
	}

	async webhook(this: IWebhookFunctions): Promise<IWebhookResponseData> {
		await answerRequest(this);
		return { noWebhookResponse: true };
	}
}
