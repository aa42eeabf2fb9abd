import { createHmac } from 'node:crypto';
import { sleep } from 'n8n-workflow';
import { cleanApiKey, cleanBaseUrl, cleanRequestsPerMinute, weakSecretFault } from '../core/credential';
import { Client, type ClientOptions, type Line } from '../api/client';
import { accountOf } from '../api/account';
import type { Dataset } from '../api/datasets';
import { ransomwareDatasetOf } from '../api/ransomwareRoute';
import type { Fault } from '../core/fault';
import { textOf } from '../core/json';
import { createTransport, CREDENTIAL_TYPE, type NodeContext } from './transport';
import { hexId } from '../core/hexId';
import type { FieldOverrides } from '../records/record';
import { parseFieldOverrides } from './overrides';

/** The credential, read and ready for use. The key stays inside the client. */
export interface Connection {
	client: Client;
	/** So far, with retries and look-ups. */
	sent: { requests: number };
	baseUrl: string;
	overrides: FieldOverrides;
	/** The dataset at the user's Ransomware Route, or why there is none. */
	ransomware: Dataset | Fault;
	fingerprintSecret?: string;
	/** A hash that only someone with the credential can make: keyed with the Fingerprint Secret, else the API key. */
	keyedHash(text: string): Buffer;
	/** Shows a message beside an action's output, once. A warning goes to n8n's log too. */
	notify(type: 'info' | 'warning', message: string): void;
}

/** What each node last wrote to the log, which a trigger would otherwise fill. */
const lastLogged = new Map<string, string>();

function notifierOf(context: NodeContext, caller: string): Connection['notify'] {
	const shown = new Set<string>();
	return (type, message) => {
		if (shown.has(message)) return;
		shown.add(message);
		if ('addExecutionHints' in context) context.addExecutionHints({ message, type, location: 'outputPane' });
		if (type === 'info' || lastLogged.get(caller) === message) return;
		lastLogged.set(caller, message);
		context.logger.warn(`${context.getNode().name}: ${message}`, { workflowId: context.getWorkflow().id });
	};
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
	const weakSecret = weakSecretFault(credential.fingerprintSecret);
	if (weakSecret) throw weakSecret;
	const notify = notifierOf(context, line.caller);

	const client = new Client(line, options);
	try {
		return await task({
			client,
			sent,
			notify,
			overrides,
			baseUrl,
			ransomware: ransomwareDatasetOf(credential),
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
