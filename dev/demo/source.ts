import type { INodeParameters } from 'n8n-workflow';
import { everySeconds } from '../n8n';
import { startSandbox, type Sandbox } from '../sandbox';
import { CREDENTIAL_SHAPES } from '../sandbox/shapes';

/** The service that the demo watches. */
export interface Source {
	baseUrl: string;
	apiKey: string;
	triggerParameters: INodeParameters;
	/** Only the sandbox can be made to leak. */
	sandbox?: Sandbox;
}

export const POLL_SECONDS = 2;

export async function openSource(env: NodeJS.ProcessEnv, shape = 'flat'): Promise<Source> {
	const { THREAT_INTEL_BASE_URL: baseUrl, THREAT_INTEL_API_KEY: apiKey } = env;
	if (baseUrl && apiKey) {
		// A real service gets n8n's usual pace, and its existing records stand in for new ones.
		const triggerParameters = { pollTimes: everySeconds(60), dayOne: true };
		return { baseUrl, apiKey, triggerParameters };
	}
	if (baseUrl || apiKey) {
		throw new Error(
			'Set both THREAT_INTEL_BASE_URL and THREAT_INTEL_API_KEY, or neither to use the sandbox.',
		);
	}
	const credentialShape = CREDENTIAL_SHAPES.find((name) => name === shape);
	if (!credentialShape) throw new Error(`--shape takes one of: ${CREDENTIAL_SHAPES.join(', ')}.`);
	const sandbox = await startSandbox({ credentialShape });
	return {
		baseUrl: sandbox.url,
		apiKey: sandbox.apiKey,
		triggerParameters: {
			pollTimes: everySeconds(POLL_SECONDS),
			// A day passes in seconds: every poll reads everything, and a flaw that two reads miss is resolved.
			options: { fullScanMinutes: 0, resolveAfterHours: 0, requestsPerHour: 0 },
		},
		sandbox,
	};
}
