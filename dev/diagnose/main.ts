import { parseArgs } from 'node:util';
import axios from 'axios';
import type { IHttpRequestOptions, IN8nHttpFullResponse } from 'n8n-workflow';
import type { Problem } from '../../nodes/ThreatIntel/actions/diagnose/problem';
import { VERSIONS } from '../../nodes/ThreatIntel/versions';
import { runAction } from '../virtual/action';

async function send(request: IHttpRequestOptions): Promise<IN8nHttpFullResponse> {
	const { status, headers, data } = await axios.get(request.url, {
		params: request.qs,
		headers: request.headers as Record<string, string>,
		signal: request.abortSignal as AbortSignal,
		responseType: 'stream',
		maxRedirects: 0,
		validateStatus: null,
	});
	return { statusCode: status, headers: { ...headers }, body: data };
}

function describe({ level, cause, cure, routes, fieldOverrides }: Problem): string {
	const lines = [cure, routes && `Routes: ${routes.join(', ')}`, fieldOverrides].filter(Boolean);
	return [`${level}: ${cause}`, ...lines].join('\n  ');
}

/** Runs Service > Diagnose as the node would. It can only read, since `send` knows no other method. */
async function main({ env }: NodeJS.Process): Promise<boolean> {
	const text = { type: 'string', default: '' } as const;
	const { values } = parseArgs({
		options: { domain: text, bin: text, email: text, json: { type: 'boolean' } },
	});
	const { THREAT_INTEL_BASE_URL: baseUrl, THREAT_INTEL_API_KEY: apiKey } = env;
	if (!baseUrl || !apiKey) {
		throw new Error(
			'Set THREAT_INTEL_BASE_URL and THREAT_INTEL_API_KEY. "npm run sandbox" prints a pair to try.',
		);
	}
	const credential = {
		baseUrl,
		apiKey,
		ransomwareRoute: env.THREAT_INTEL_RANSOMWARE_ROUTE ?? '',
		fieldOverrides: env.THREAT_INTEL_FIELD_OVERRIDES ?? '',
	};
	const { json, ...samples } = values;
	const parameters = { resource: 'service', operation: 'diagnose', ...samples };
	const settings = { typeVersion: Math.max(...VERSIONS) };
	const [report = {}] = await runAction({ parameters, credential, settings, send });

	const summary = [
		...(report.problems as Problem[]).map(describe),
		report.tried,
		`Verdict: ${report.verdict}`,
	];
	console.log(json ? JSON.stringify(report, null, 2) : summary.join('\n\n'));
	return report.verdict === 'ready';
}

main(process).then(
	(isReady) => (process.exitCode = isReady ? 0 : 1),
	({ message, description }: Error & { description?: string }) => {
		console.error([message, description].filter(Boolean).join('\n'));
		process.exitCode = 2;
	},
);
