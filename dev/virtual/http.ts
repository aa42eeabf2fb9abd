import type { ICredentialDataDecryptedObject, IHttpRequestOptions, IN8nHttpFullResponse } from 'n8n-workflow';
import { ThreatIntelApi } from '../../credentials/ThreatIntelApi.credentials';
import type { SandboxCore } from '../sandbox';

const reset = () => Object.assign(new Error('socket hang up'), { code: 'ECONNRESET' });

async function* chunksOf(body: Buffer, isCutOff: boolean): AsyncGenerator<Buffer> {
	yield isCutOff ? body.subarray(0, body.length >> 1) : body;
	if (isCutOff) throw reset();
}

/** n8n's two request helpers, around a way of sending. */
export function helpersAround(
	httpRequest: (request: IHttpRequestOptions) => Promise<IN8nHttpFullResponse>,
	credential: ICredentialDataDecryptedObject,
) {
	const { authenticate } = new ThreatIntelApi();
	return {
		httpRequest,
		httpRequestWithAuthentication: async (_type: string, request: IHttpRequestOptions) =>
			await httpRequest(await authenticate(credential, request)),
	};
}

/** The helpers, answered by the sandbox's routes with no socket between. */
export function requestHelpers(sandbox: SandboxCore, credential: ICredentialDataDecryptedObject) {
	async function httpRequest({
		method,
		url,
		qs = {},
		body,
		headers,
	}: IHttpRequestOptions): Promise<IN8nHttpFullResponse> {
		const outcome = await sandbox.respond({
			method: method ?? 'GET',
			path: new URL(url).pathname,
			query: Object.fromEntries(Object.entries(qs).map(([name, value]) => [name, String(value)])),
			body,
			authorization: headers?.Authorization?.toString(),
		}).outcome;
		if (outcome.type === 'reset') throw reset();
		if (!('body' in outcome)) return await new Promise(() => {});
		const stream = Object.assign(chunksOf(outcome.body, outcome.type === 'cutOff'), { destroy() {} });
		return { statusCode: outcome.status, headers: outcome.headers, body: stream };
	}

	return helpersAround(httpRequest, credential);
}
