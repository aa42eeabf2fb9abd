import { join } from 'node:path';
import {
	Workflow,
	type ICredentialDataDecryptedObject,
	type IDataObject,
	type IHttpRequestOptions,
	type INode,
	type INodeParameters,
	type INodeType,
	type IWorkflowExecuteAdditionalData,
} from 'n8n-workflow';
import { ThreatIntelApi } from '../../credentials/ThreatIntelApi.credentials';
// With the extension, since tsx would take the codex file `.node.json` for the module.
import { ThreatIntel } from '../../nodes/ThreatIntel/ThreatIntel.node.ts';
import { ThreatIntelTrigger } from '../../nodes/ThreatIntel/ThreatIntelTrigger.node.ts';
import type { Send } from './http';

/** A node as a user has set it up. */
export interface NodeSetup {
	parameters: INodeParameters;
	/** With a field `servedBy`, requests go there, so that a saved state can keep its base URL. */
	credential: ICredentialDataDecryptedObject;
	settings: NodeSettings;
	/** Takes the place of n8n's HTTP client. */
	send?: Send;
}

export interface NodeSettings extends Partial<Pick<INode, 'name' | 'typeVersion' | 'onError'>> {
	nodeId?: string;
	/** The workflow's. */
	timezone?: string;
}

// n8n-core reads or makes a settings file, which must not be that of an n8n on this machine.
process.env.N8N_USER_FOLDER = join(__dirname, '../../node_modules/.cache');

export const ACTION = new ThreatIntel();
export const TRIGGER = new ThreatIntelTrigger();
const API = new ThreatIntelApi();

export function nodeOf({ description }: INodeType, { parameters, settings }: NodeSetup): INode {
	const { nodeId: id = 'node', name = 'Node', typeVersion = 1, onError } = settings;
	return {
		id,
		name,
		type: description.name,
		typeVersion,
		onError,
		position: [0, 0],
		parameters: structuredClone(parameters),
		credentials: { [API.name]: { id: '1', name: 'Test' } },
	};
}

/** n8n's own `Workflow`, which fills in the defaults and watches the static data. Its nodes are all of one type. */
export function loadWorkflow(
	type: INodeType,
	saved: { id: string; nodes: INode[]; staticData?: IDataObject; timezone?: string },
): Workflow {
	const { timezone = 'UTC', ...parts } = saved;
	const nodeTypes = { getByName: () => type, getByNameAndVersion: () => type, getKnownTypes: () => ({}) };
	return new Workflow({ ...parts, connections: {}, active: true, nodeTypes, settings: { timezone } });
}

async function authenticate(credential: ICredentialDataDecryptedObject, request: IHttpRequestOptions) {
	const { baseUrl, servedBy } = credential;
	const url = servedBy ? request.url.replace(String(baseUrl), String(servedBy)) : request.url;
	return await API.authenticate(credential, { ...request, url });
}

/** The one part that lives in n8n's server and not in n8n-core: where credentials are kept. */
export function additionalDataOf({ credential }: NodeSetup): IWorkflowExecuteAdditionalData {
	return {
		credentialsHelper: {
			getDecrypted: async () => ({ ...credential }),
			getParentTypes: () => [],
			getCredentialsProperties: () => API.properties,
			preAuthentication: async () => undefined,
			isCredentialUsableByNode: () => true,
			authenticate: async (data: typeof credential, _type: string, request: IHttpRequestOptions) =>
				await authenticate(data, request),
		},
		webhookWaitingBaseUrl: 'http://127.0.0.1/waiting',
		formWaitingBaseUrl: 'http://127.0.0.1/form',
	} as unknown as IWorkflowExecuteAdditionalData;
}

/** Puts the setup's way of sending, if it has one, behind n8n's two request helpers. */
export function connect({ helpers }: { helpers: object }, { send, credential }: NodeSetup): void {
	if (!send) return;
	Object.assign(helpers, {
		httpRequest: send,
		httpRequestWithAuthentication: async (_type: string, request: IHttpRequestOptions) =>
			await send(await authenticate(credential, request)),
	});
}
