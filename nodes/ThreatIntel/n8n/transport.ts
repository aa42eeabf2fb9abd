import type {
	ICredentialDataDecryptedObject,
	IExecuteFunctions,
	IHttpRequestOptions,
	ILoadOptionsFunctions,
	IN8nHttpFullResponse,
	IPollFunctions,
} from 'n8n-workflow';
import { cleanApiKey, cleanBaseUrl } from '../core/credential';
import { REQUEST_TIMEOUT_MS, type Transport } from '../api/call';
import { tellsOfFailure, unreadableReply, type Reply } from '../api/errors';
import { connectionFault } from '../api/network';
import { Fault } from '../core/fault';
import { isNestedDeeperThan, isRecord, parseJson, textOf, type Json } from '../core/json';
import { LIMITS } from '../core/limits';

export const CREDENTIAL_TYPE = 'threatIntelApi';

export type NodeContext = IExecuteFunctions | IPollFunctions | ILoadOptionsFunctions;

type BodyStream = AsyncIterable<Uint8Array> & { destroy(): void };

async function readText(stream: BodyStream, signal: AbortSignal): Promise<string> {
	if (signal.aborted) stream.destroy();
	signal.addEventListener('abort', () => stream.destroy());
	const chunks: Uint8Array[] = [];
	let bytes = 0;
	for await (const chunk of stream) {
		bytes += chunk.length;
		if (bytes > LIMITS.replyMegabytes * 2 ** 20) {
			throw new Fault(
				'limit',
				`The service's reply is larger than ${LIMITS.replyMegabytes} MB`,
				"Ask for less at a time, with a filter or a page-size parameter under 'query' in the credential's Field Overrides.",
			);
		}
		chunks.push(chunk);
	}
	return new TextDecoder().decode(Buffer.concat(chunks));
}

function toReply({ statusCode: status, headers }: IN8nHttpFullResponse, text: string): Reply {
	const reply: Reply = {
		status,
		body: parseJson(text),
		requestId: textOf(headers['x-request-id'])?.match(/^[\w.:=/+-]{1,100}$/)?.[0],
		retryAfter: textOf(headers['retry-after']),
	};
	if (status >= 300) return reply;
	if (reply.body === undefined && /^\s*[[{]/.test(text)) throw connectionFault('the JSON ends early');
	if (reply.body === undefined && text.trim()) throw unreadableReply(reply, 'JSON');
	if (isNestedDeeperThan(LIMITS.nesting, reply.body ?? null)) {
		throw new Fault(
			'limit',
			`The service's reply is nested more than ${LIMITS.nesting} levels deep`,
			'No record is known to need that. Report it to the provider.',
		);
	}
	return reply;
}

function rewriteTexts(value: Json, rewrite: (text: string) => string, depth: number): Json {
	if (typeof value === 'string') return rewrite(value);
	if (typeof value !== 'object' || value === null || depth === 0) return value;
	const rewritten = (inner: Json) => rewriteTexts(inner, rewrite, depth - 1);
	if (Array.isArray(value)) return value.map(rewritten);
	return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, rewritten(inner)]));
}

/** As deep as an error quotes: `data.errors[0].message`. */
const QUOTED_DEPTH = 4;

const isFailure = ({ status, body }: Reply): boolean =>
	status >= 300 || (isRecord(body) && [body, body.data].filter(isRecord).some(tellsOfFailure));

/** Takes only a code or a message from a raw error, whose other fields hold the request's headers. */
function causeOf(error: unknown): string {
	const { code, cause, message } = Object(error) as {
		code?: unknown;
		cause?: { code?: unknown };
		message?: unknown;
	};
	return textOf(code) ?? textOf(cause?.code) ?? textOf(message) ?? 'unknown';
}

export function createTransport(context: NodeContext, credential: ICredentialDataDecryptedObject): Transport {
	const baseUrl = cleanBaseUrl(credential.baseUrl);
	const apiKey = cleanApiKey(credential.apiKey);
	const withoutKey = (text: string) => text.replaceAll(apiKey, '(API key)');
	// A gateway can echo the key in an error.
	const withoutEcho = (reply: Reply): Reply =>
		isFailure(reply) ? { ...reply, body: rewriteTexts(reply.body ?? null, withoutKey, QUOTED_DEPTH) } : reply;
	// Handing the credential over spares n8n a database read and a decryption for each request.
	const credentialsDecrypted = { id: '', name: '', type: CREDENTIAL_TYPE, data: credential };

	const exchange: Transport = async ({ method, path, query, body, isPublic }, signal) => {
		const options: IHttpRequestOptions = {
			method,
			url: baseUrl + path,
			qs: query,
			body,
			json: true,
			// A stream lets an oversized reply be refused before it fills the memory.
			encoding: 'stream',
			returnFullResponse: true,
			ignoreHttpStatusErrors: true,
			disableFollowRedirect: true,
			timeout: REQUEST_TIMEOUT_MS,
			abortSignal: signal,
		};
		// In an action n8n replaces `abortSignal` with the execution's, which would leave a timed-out request open.
		const caller: NodeContext = Object.create(context, { getExecutionCancelSignal: { value: () => signal } });
		const response: IN8nHttpFullResponse = isPublic
			? await context.helpers.httpRequest(options)
			: await context.helpers.httpRequestWithAuthentication.call(caller, CREDENTIAL_TYPE, options, {
					credentialsDecrypted,
				});
		if (textOf(response.headers['x-request-id'])?.includes(apiKey)) delete response.headers['x-request-id'];
		const text = await readText(response.body as BodyStream, signal);
		return { status: response.statusCode, parse: () => withoutEcho(toReply(response, text)) };
	};

	return async (call, signal) =>
		await exchange(call, signal).catch((error: unknown) => {
			throw error instanceof Fault ? error : connectionFault(withoutKey(causeOf(error)));
		});
}
