import { createHmac } from 'node:crypto';
import { sleep } from 'n8n-workflow';
import { cleanApiKey, cleanBaseUrl, cleanRequestsPerMinute, weakSecretFault } from '../core/credential';
import type { Fault } from '../core/fault';
import { Client, type ClientOptions, type Line } from '../api/client';
import { accountOf } from '../api/account';
import { textOf } from '../core/json';
import { createTransport, CREDENTIAL_TYPE, type NodeContext } from './transport';
import { hexId, type FieldOverrides } from '../records/record';
import { versionOf, type Version } from '../versions';
import { parseFieldOverrides } from './overrides';

/** The credential, read and ready for use. The key stays inside the client. */
export interface Connection {
	client: Client;
	/** So far, with retries and look-ups. */
	sent: { requests: number };
	version: Version;
	baseUrl: string;
	overrides: FieldOverrides;
	fingerprintSecret?: string;
	/** A hash that only someone with the credential can make: keyed with the Fingerprint Secret, else the API key. */
	keyedHash(text: string): Buffer;
}

const warnedCallers = new Set<string>();

/** Beside each output of an action, and in the log once, since a trigger would fill it. */
function warn(context: NodeContext, caller: string, { withCure: message }: Fault): void {
	if ('addExecutionHints' in context)
		context.addExecutionHints({ message, type: 'warning', location: 'outputPane' });
	if (warnedCallers.has(caller)) return;
	warnedCallers.add(caller);
	context.logger.warn(`${context.getNode().name}: ${message}`, { workflowId: context.getWorkflow().id });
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
	const apiKey = cleanApiKey(credential.apiKey);
	const fingerprintSecret = textOf(credential.fingerprintSecret);
	const send = createTransport(context, credential);
	const sent = { requests: 0 };
	const line: Line = {
		async transport(call, signal) {
			sent.requests++;
			return await send(call, signal);
		},
		account: accountOf(hexId(baseUrl, apiKey), sleep),
		caller: `${context.getWorkflow().id} ${context.getNode().id}`,
		requestsPerMinute: cleanRequestsPerMinute(credential.requestsPerMinute),
	};
	const version = versionOf(context.getNode());
	const weakSecret = weakSecretFault(credential.fingerprintSecret);
	if (weakSecret && version.onDoubtfulSetup === 'error') throw weakSecret;
	if (weakSecret) warn(context, line.caller, weakSecret);

	const client = new Client(line, options);
	try {
		return await task({
			client,
			sent,
			version,
			overrides,
			baseUrl,
			fingerprintSecret,
			keyedHash: (text) =>
				createHmac('sha256', fingerprintSecret ?? apiKey)
					.update(text)
					.digest(),
		});
	} finally {
		client.close();
	}
}
