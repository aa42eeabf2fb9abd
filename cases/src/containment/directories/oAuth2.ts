import type { IExecuteFunctions, IN8nHttpFullResponse } from 'n8n-workflow';
import type { Login } from '../../http';

export const OAUTH2_CREDENTIAL = 'oAuth2Api';

/**
 * n8n's usual helper signs a request only with a credential type that extends this generic one, and would send it
 * unsigned. So this takes the helper that n8n's own HTTP Request node uses, which has other names for its options.
 */
export async function oAuth2LoginOf(context: IExecuteFunctions): Promise<Login> {
	return {
		credential: await context.getCredentials(OAUTH2_CREDENTIAL),
		async send({ method, url, qs, body, headers, timeout }) {
			const request = {
				method,
				uri: url,
				qs,
				body,
				headers,
				timeout,
				json: false,
				resolveWithFullResponse: true,
				simple: false,
				followRedirect: false,
				followAllRedirects: false,
			};
			const options = { tokenType: 'Bearer' };
			return (await context.helpers.requestOAuth2.call(
				context,
				OAUTH2_CREDENTIAL,
				request,
				options,
			)) as IN8nHttpFullResponse;
		},
	};
}
