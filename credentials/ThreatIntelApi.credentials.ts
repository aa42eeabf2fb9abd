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
import { attempt, Fault } from '../nodes/ThreatIntel/core/fault';
import { parseFieldOverrides } from '../nodes/ThreatIntel/n8n/overrides';
import { cleanApiKey, cleanBaseUrl } from '../nodes/ThreatIntel/core/credential';

const TEST_FAILURES: Array<[statuses: number[], message: string]> = [
	[[301, 302, 303, 307, 308], "The Base URL redirects elsewhere. Enter the API's final address."],
	[[401], 'The service rejected the API key. Paste a current one.'],
	[[403], "The service denied access. Check your workspace's subscription."],
	[[404], 'There is no API at that Base URL. Check its host and path.'],
];

function sign(credential: ICredentialDataDecryptedObject, request: IHttpRequestOptions): IHttpRequestOptions {
	const isOwnTest = request.url === ROUTES.watchlists && !request.baseURL;
	if (isOwnTest) parseFieldOverrides(credential.fieldOverrides);
	return {
		...request,
		...(isOwnTest && { baseURL: cleanBaseUrl(credential.baseUrl) }),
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
			hint: 'Optional. A long random value of your own, for matching leaked cards and passwords to your records.',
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
			displayName: 'Field Overrides',
			name: 'fieldOverrides',
			type: 'string',
			typeOptions: { rows: 3 },
			default: '',
			placeholder: 'e.g. { "credential": { "id": "leak_id", "secrets": ["answer"] } }',
			hint: 'Optional. Needed only if Service > Diagnose shows that a field is misread.',
			description:
				'JSON by kind of record. Each kind takes "id", "subject", "role", "time", "severity", "secrets" and "query".',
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
		request: { url: ROUTES.watchlists, disableFollowRedirect: true, timeout: 20_000 },
		// n8n applies both types of rule, though its types allow only one of them in a list.
		rules: [
			{
				type: 'responseSuccessBody',
				properties: {
					key: 'data',
					value: undefined,
					message: "That address answers, but not as the API does. Check that the Base URL isn't a web page.",
				},
			},
			...TEST_FAILURES.flatMap(([statuses, message]) =>
				statuses.map((value) => ({ type: 'responseCode', properties: { value, message } })),
			),
		] as ICredentialTestRequest['rules'],
	};
}
