import { sleep } from 'n8n-workflow';
import { cleanApiKey, cleanBaseUrl, cleanRequestsPerMinute } from '../core/credential';
import { Client, type ClientOptions } from '../api/client';
import { accountOf } from '../api/account';
import { textOf } from '../core/json';
import { createTransport, CREDENTIAL_TYPE, type NodeContext } from './transport';
import { hexId, type FieldOverrides } from '../findings/record';
import { versionOf, type Version } from '../versions';
import { parseFieldOverrides } from './overrides';

/** The credential, read and ready for use. The key stays inside the client. */
export interface Connection {
	client: Client;
	version: Version;
	baseUrl: string;
	overrides: FieldOverrides;
	fingerprintSecret?: string;
}

/** Runs a task against the service, and leaves no request behind. */
export async function withConnection<T>(
	context: NodeContext,
	options: ClientOptions,
	task: (connection: Connection) => Promise<T>,
): Promise<T> {
	const credential = await context.getCredentials(CREDENTIAL_TYPE);
	const overrides = parseFieldOverrides(credential.fieldOverrides);
	const baseUrl = cleanBaseUrl(credential.baseUrl);
	const line = {
		transport: createTransport(context, credential),
		account: accountOf(hexId(baseUrl, cleanApiKey(credential.apiKey)), sleep),
		caller: `${context.getWorkflow().id} ${context.getNode().id}`,
		requestsPerMinute: cleanRequestsPerMinute(credential.requestsPerMinute),
	};
	const client = new Client(line, options);
	try {
		return await task({
			client,
			version: versionOf(context.getNode()),
			overrides,
			baseUrl,
			fingerprintSecret: textOf(credential.fingerprintSecret),
		});
	} finally {
		client.close();
	}
}
