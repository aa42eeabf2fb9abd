import type { IHttpRequestOptions, IN8nHttpFullResponse } from 'n8n-workflow';
import type { SandboxCore } from '../sandbox';
import type { Outcome } from '../sandbox/responder';

export type Send = (request: IHttpRequestOptions) => Promise<IN8nHttpFullResponse>;

const reset = () => Object.assign(new Error('socket hang up'), { code: 'ECONNRESET' });

async function* chunksOf(body: Buffer, isCutOff: boolean): AsyncGenerator<Buffer> {
	yield isCutOff ? body.subarray(0, body.length >> 1) : body;
	if (isCutOff) throw reset();
}

/** What n8n's HTTP client makes of what happens on the wire. */
export async function toResponse(outcome: Outcome): Promise<IN8nHttpFullResponse> {
	if (outcome.type === 'reset') throw reset();
	if (!('body' in outcome)) return await new Promise(() => {});
	const stream = Object.assign(chunksOf(outcome.body, outcome.type === 'cutOff'), { destroy() {} });
	return { statusCode: outcome.status, headers: outcome.headers, body: stream };
}

/** Sends to the sandbox's routes with no socket between. */
export function sendTo(sandbox: SandboxCore): Send {
	return async ({ method, url, qs = {}, body, headers }) => {
		const { outcome } = sandbox.respond({
			method: method ?? 'GET',
			path: new URL(url).pathname,
			query: Object.fromEntries(Object.entries(qs).map(([name, value]) => [name, String(value)])),
			body,
			authorization: headers?.Authorization?.toString(),
		});
		return await toResponse(await outcome);
	};
}
