// Every request to another system goes through here. n8n stores errors with the execution, and a raw HTTP error holds
// the request's headers, so only a `Fault` that is built from chosen words ever leaves this file.
import {
	sleep,
	type ICredentialDataDecryptedObject,
	type IExecuteFunctions,
	type IHttpRequestMethods,
	type IHttpRequestOptions,
	type ILoadOptionsFunctions,
	type IN8nHttpFullResponse,
} from 'n8n-workflow';
import { Fault } from '../../nodes/ThreatIntel/core/fault';
import { parseJson, textOf, type Json } from '../../nodes/ThreatIntel/core/json';
import { faultOfError, faultOfReply, rateLimitFault, unreadableFault, waitAskedFor } from './httpFaults';

/** For one request with its repeats. Two requests in a row still end before a lock does (`LOCK_MS`). */
export const REQUEST_TIMEOUT_MS = 25_000;
/** A longer wait is handed to the caller as `retryAfterMs`, so that no execution sits it out. */
const MAX_WAIT_MS = 5000;
const MAX_ATTEMPTS = 3;

const SECRET_FIELD = /password|secret|token$|key$/i;
/** Hiding a shorter one would garble ordinary words. */
const MIN_SECRET_LENGTH = 6;

/** One of n8n's credentials, and the means to send a request that is signed with it. Tests bring their own `send`. */
export interface Login {
	credential: ICredentialDataDecryptedObject;
	send(request: IHttpRequestOptions & { abortSignal: AbortSignal }): Promise<IN8nHttpFullResponse>;
}

export async function loginOf(
	context: IExecuteFunctions | ILoadOptionsFunctions,
	credentialType: string,
): Promise<Login> {
	const credential = await context.getCredentials(credentialType);
	// Handing the credential over spares n8n a database read and a decryption for each request.
	const credentialsDecrypted = { id: '', name: '', type: credentialType, data: credential };
	return {
		credential,
		async send(request) {
			// n8n replaces `abortSignal` with the execution's, which would leave a timed-out request open.
			const getExecutionCancelSignal = { value: () => request.abortSignal };
			const caller: typeof context = Object.create(context, { getExecutionCancelSignal });
			return await context.helpers.httpRequestWithAuthentication.call(caller, credentialType, request, {
				credentialsDecrypted,
			});
		},
	};
}

export interface HttpTarget {
	/** As errors name it, such as Jira. */
	system: string;
	/** What each path is appended to, without a slash at its end. */
	baseUrl: string;
	headers?: Record<string, string>;
	/** Whether to accept any certificate, where the credential has such a switch. */
	skipsCertificateCheck?: boolean;
}

export interface HttpOptions {
	query?: Record<string, string | number>;
	body?: object;
	/** Statuses of failure that `exchange` hands back in place of throwing their fault. */
	expect?: number[];
}

export interface HttpReply<Body = Json> {
	status: number;
	headers: IN8nHttpFullResponse['headers'];
	/** Its shape is taken on trust. An empty body reads as `{}`. */
	body: Body;
}

function secretsOf(credential: object): string[] {
	return Object.entries(credential).flatMap(([name, value]: [string, unknown]) => {
		if (typeof value === 'object' && value !== null) return secretsOf(value);
		const isSecret = SECRET_FIELD.test(name) && typeof value === 'string';
		return isSecret && value.length >= MIN_SECRET_LENGTH ? [value] : [];
	});
}

/**
 * A JSON API. Make one client for a run: after a 429 it holds back all of its requests until the wait is over.
 *
 * A fault's code says what happened: `key` (401), `scope` (403), `notFound` (404), `rejected` (another 4xx),
 * `rateLimited` (429, always with `retryAfterMs`), `unavailable` (5xx, or no proper reply), `redirect` or `blocked`.
 */
export class HttpClient {
	private heldUntil = 0;

	constructor(
		private readonly login: Login,
		private readonly target: HttpTarget,
	) {}

	/** Gives the reply's body. `path` starts with a slash, and any outside text in it must be encoded. */
	async request<Body = Json>(
		method: IHttpRequestMethods,
		path: string,
		options?: HttpOptions,
	): Promise<Body> {
		return (await this.exchange<Body>(method, path, options)).body;
	}

	async exchange<Body = Json>(
		method: IHttpRequestMethods,
		path: string,
		options: HttpOptions = {},
	): Promise<HttpReply<Body>> {
		const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
		for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
			const waitMs = this.heldUntil - Date.now();
			if (waitMs > MAX_WAIT_MS) break;
			if (waitMs > 0) await sleep(waitMs);

			const reply = await this.send(method, path, options, signal);
			if (reply.status < 300 || options.expect?.includes(reply.status)) return reply as HttpReply<Body>;
			if (reply.status !== 429) throw this.faultOf(reply);
			this.heldUntil = Math.max(this.heldUntil, Date.now() + waitAskedFor(reply));
		}
		throw rateLimitFault(this.target.system, Math.max(0, this.heldUntil - Date.now()));
	}

	/** For a failure that was expected, and has turned out to be one all the same. */
	faultOf(reply: HttpReply<unknown>): Fault {
		return faultOfReply(this.target.system, reply);
	}

	private async send(
		method: IHttpRequestMethods,
		path: string,
		{ query, body }: HttpOptions,
		abortSignal: AbortSignal,
	): Promise<HttpReply> {
		const { system, baseUrl, headers, skipsCertificateCheck } = this.target;
		const response = await this.login
			.send({
				method,
				url: baseUrl + path,
				qs: query,
				body: body && JSON.stringify(body),
				headers: { Accept: 'application/json', 'Content-Type': 'application/json', ...headers },
				encoding: 'text',
				returnFullResponse: true,
				// n8n renews an OAuth token only when a 401 is thrown.
				ignoreHttpStatusErrors: { ignore: true, except: [401] },
				// n8n would send the credential on to wherever a redirect leads.
				disableFollowRedirect: true,
				skipSslCertificateValidation: skipsCertificateCheck,
				timeout: REQUEST_TIMEOUT_MS,
				abortSignal,
			})
			.catch((error: unknown) => {
				throw faultOfError(system, error, (text) => this.withoutSecrets(text));
			});

		const status = response.statusCode;
		const text = textOf(response.body) ?? '{}';
		const json = parseJson(status < 300 ? text : this.withoutSecrets(text));
		if (status < 300 && (typeof json !== 'object' || json === null)) throw unreadableFault(system);
		return { status, headers: response.headers, body: json ?? {} };
	}

	/** A gateway can echo the request in an error. */
	private withoutSecrets(text: string): string {
		return secretsOf(this.login.credential)
			.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)])
			.reduce((rest, secret) => rest.replaceAll(secret, '(secret)'), text)
			.replace(/\b(Basic|Bearer|SSWS) [\w.~+/=-]{16,}/g, '$1 (secret)');
	}
}

/** Whether a write that ended in this fault may have happened all the same. */
export function isUncertain({ code, details }: Fault): boolean {
	return code === 'unavailable' ? details.status !== 503 : code === 'unreadable' || code === 'unexpected';
}

/** Gives undefined in place of a 404. */
export async function unlessMissing<Result>(request: Promise<Result>): Promise<Result | undefined> {
	try {
		return await request;
	} catch (error) {
		if (error instanceof Fault && error.code === 'notFound') return undefined;
		throw error;
	}
}
