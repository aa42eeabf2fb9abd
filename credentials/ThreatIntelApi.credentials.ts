import {
	UserError,
	type Icon,
	type ICredentialDataDecryptedObject,
	type ICredentialTestRequest,
	type ICredentialType,
	type IHttpRequestOptions,
	type INodeProperties,
} from 'n8n-workflow';
import { ROUTES } from '../nodes/ThreatIntel/api/datasets';
import { ransomwareDatasetOf } from '../nodes/ThreatIntel/api/ransomwareRoute';
import { attempt, Fault } from '../nodes/ThreatIntel/core/fault';
import { parseFieldOverrides } from '../nodes/ThreatIntel/n8n/overrides';
import {
	cleanApiKey,
	cleanBaseUrl,
	cleanRequestsPerMinute,
	weakSecretFault,
} from '../nodes/ThreatIntel/core/credential';
import { faultOfReply } from '../nodes/ThreatIntel/api/errors';

const TEST_TIMEOUT_MS = 15_000;

/** Where the nodes' own words would mislead, since the test asks for no ID and no watched value. */
const OWN_WORDS: Record<number, string> = {
	403: "The service denied access. Check your workspace's subscription, and the key's rights.",
	404: 'There is no API at that Base URL. Check its host and path.',
};

const STATUS_RULES = [301, 302, 303, 307, 308, 401, 402, 403, 404, 407, 429, 500, 502, 503, 504].map(
	(status) => ({
		type: 'responseCode',
		properties: {
			value: status,
			message: OWN_WORDS[status] ?? faultOfReply({ status, body: undefined }).withCure,
		},
	}),
);

const bodyRule = (key: string, value: string | undefined, message: string) => ({
	type: 'responseSuccessBody',
	properties: { key, value, message },
});

/** Checks what was typed, and gives what the test's request needs and could not get from an expression. */
function prepareTest(credential: ICredentialDataDecryptedObject): Partial<IHttpRequestOptions> {
	parseFieldOverrides(credential.fieldOverrides);
	cleanRequestsPerMinute(credential.requestsPerMinute);
	const weakSecret = weakSecretFault(credential.fingerprintSecret);
	if (weakSecret) throw weakSecret;
	const ransomware = ransomwareDatasetOf(credential);
	if (ransomware instanceof Fault && ransomware.code !== 'noTargets') throw ransomware;
	return {
		baseURL: cleanBaseUrl(credential.baseUrl),
		// By now n8n has replaced a test's own timeout with five minutes.
		timeout: TEST_TIMEOUT_MS,
		// The timeout ends at the headers, and a body can trickle.
		abortSignal: AbortSignal.timeout(TEST_TIMEOUT_MS + 2000),
	};
}

function sign(credential: ICredentialDataDecryptedObject, request: IHttpRequestOptions): IHttpRequestOptions {
	const isOwnTest = request.url === ROUTES.watchlists && !request.baseURL;
	return {
		...request,
		...(isOwnTest && prepareTest(credential)),
		headers: { ...request.headers, Authorization: `Bearer ${cleanApiKey(credential.apiKey)}` },
		sendCredentialsOnCrossOriginRedirect: false,
	};
}

export class ThreatIntelApi implements ICredentialType {
	name = 'threatIntelApi';

	displayName = 'Threat Intel API';

	icon: Icon = { light: 'file:../icons/threatIntel.svg', dark: 'file:../icons/threatIntel.dark.svg' };

	documentationUrl = 'https://example.com/n8n-nodes-threat-intel';

	properties: INodeProperties[] = [
		// First, so that it stands right under the test's result, which for a network error is only a code.
		{
			displayName:
				'If the test fails with only a code: <ul>' +
				'<li>ECONNREFUSED, ENOTFOUND: nothing answers there. Check the host and port in the Base URL. </li>' +
				'<li>EPROTO: no secure connection. Check the port, and https:// or http://. </li>' +
				'<li>ECONNRESET, ECONNABORTED, ETIMEDOUT, ERR_CANCELED: check the firewall or proxy. </li>' +
				'<li>CERT, VERIFY: n8n does not trust the certificate. Service > Diagnose gives the cure.</li></ul>',
			name: 'testNotice',
			type: 'notice',
			default: '',
		},
		{
			displayName: 'Base URL',
			name: 'baseUrl',
			type: 'string',
			required: true,
			default: '',
			placeholder: 'e.g. https://api.example.com',
			description: "The address of your provider's API",
		},
		{
			displayName: 'API Key',
			name: 'apiKey',
			type: 'string',
			typeOptions: { password: true },
			required: true,
			default: '',
			description: 'The bearer key that your provider issued',
		},
		{
			displayName: 'Fingerprint Secret',
			name: 'fingerprintSecret',
			type: 'string',
			typeOptions: { password: true },
			default: '',
			hint: 'Optional. For matching leaked cards and passwords to your records. At least 16 random characters, such as from "openssl rand -hex 32".',
			description:
				'Adds a keyed hash (HMAC-SHA-256) of each leaked card number and password, so that you can match your own records without seeing the secret',
		},
		{
			displayName: 'Requests per Minute',
			name: 'requestsPerMinute',
			type: 'number',
			typeOptions: { minValue: 0, numberPrecision: 0 },
			default: 0,
			hint: "Optional. Your provider's rate limit, if you know it. At 0 the nodes learn it from the service.",
			description: 'A hard cap that all Threat Intel nodes with this key share, in each n8n process',
		},
		{
			displayName: 'Ransomware Route',
			name: 'ransomwareRoute',
			type: 'string',
			default: '',
			hint: "Optional. The path that lists ransomware victims, from your provider's API reference. Service > Diagnose tries it.",
			description:
				'A path under the Base URL. Its query may hold one of {domain}, {keyword} or {group}, and it is then asked once for each such entry of your watchlists.',
		},
		{
			displayName: 'Field Overrides',
			name: 'fieldOverrides',
			type: 'string',
			typeOptions: { rows: 3 },
			default: '',
			placeholder: 'e.g. { "credential": { "id": "leak_id", "secrets": ["answer"] } }',
			hint: 'Optional. Needed only if Service > Diagnose shows that a field is misread.',
			description:
				'JSON by kind of record. It names the field of a fact, such as "account", "site", "device" or "time", and the fields to hide ("secrets") or to show ("shown").',
		},
	];

	// A function, since an expression could not clean what was pasted.
	authenticate = async (credential: ICredentialDataDecryptedObject, request: IHttpRequestOptions) => {
		const signed = await attempt(() => sign(credential, request));
		// n8n's credential test shows only the code of an error that has one.
		if (signed instanceof Fault) throw new UserError(signed.withCure);
		return signed;
	};

	test: ICredentialTestRequest = {
		request: { url: ROUTES.watchlists, disableFollowRedirect: true },
		// n8n applies both types of rule, though its types allow only one of them in a list.
		rules: [
			bodyRule(
				'status',
				'error',
				'The service answered with an error. Run Service > Diagnose to learn more.',
			),
			bodyRule(
				'data',
				undefined,
				"That address answers, but not as the API does. Check that the Base URL isn't a web page.",
			),
			...STATUS_RULES,
		] as ICredentialTestRequest['rules'],
	};
}
