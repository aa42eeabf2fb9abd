import { DATASETS, ROUTES, type Dataset } from '../../api/datasets';
import { DENIED, SERVICE_SAID } from '../../api/errors';
import { SIGNS_OF_WRONG_ROUTE } from '../../api/lists';
import { ENTRY_ROUTES } from '../../api/watchlists';
import { weakSecretFault } from '../../core/credential';
import { Fault, type FaultCode } from '../../core/fault';
import type { JsonRecord } from '../../core/json';
import type { Run } from '../operation';
import type { CrossCheck } from './checks';
import type { Probe } from './probes';
import { merge, TELL_PROVIDER, WIDEN_PAGES, type Problem } from './problem';
import { isKnownUnwatched, NOUNS, type Samples } from './samples';

const routeOf = ({ path }: { path: string }) => `GET ${path}`;
const DATASET_ROUTES = new Map(
	Object.values<Dataset>(DATASETS).map((dataset) => [routeOf(dataset), dataset]),
);
const LOOK_UPS = [{ path: ROUTES.watchlists }, ENTRY_ROUTES.domain, ENTRY_ROUTES.bin, ENTRY_ROUTES.executive];
/** Without one of these a trigger misses findings. */
const VITAL_ROUTES = new Set([...DATASET_ROUTES.keys(), ...LOOK_UPS.map(routeOf)]);

/** Cures for the faults whose usual cure speaks of a node's parameters, or says to run Diagnose. */
const CURES: Partial<Record<FaultCode, string>> = {
	notFound: `If all routes fail, check the host and path of the credential's Base URL. If only some do, your plan may not include them. ${TELL_PROVIDER}`,
	rejected: `Check any "query" in the credential's Field Overrides. ${TELL_PROVIDER}`,
	unreadable: `If all routes fail, check that the credential's Base URL is the API's address and not a web page. Otherwise try again later. ${TELL_PROVIDER}`,
	stopped:
		"The service is slow or silent, or the credential's 'Requests per Minute' is low. Check the network, and run this again.",
	pagingIgnored: `Only the first page of a list can be watched. ${WIDEN_PAGES} ${TELL_PROVIDER}`,
};

function problemOfFault(route: string, fault: Fault, samples: Samples, { ransomware }: Run): Problem {
	const usersOwn = !(ransomware instanceof Fault) && route === routeOf(ransomware) ? ransomware : undefined;
	const level = VITAL_ROUTES.has(route) || usersOwn ? 'broken' : 'attention';
	if (usersOwn && SIGNS_OF_WRONG_ROUTE.includes(fault.code)) {
		const cure = `Check it against your provider's API reference. This report's "routes" show what it answered.`;
		return {
			level,
			cause: "The credential's Ransomware Route gives no list of victims.",
			cure,
			routes: [route],
		};
	}
	const source = route.endsWith(ROUTES.leakStats) ? 'domain' : DATASET_ROUTES.get(route)?.source;
	if (fault.code === 'scope') {
		const [cause, cure] =
			source && isKnownUnwatched(samples, source)
				? [
						`The ${NOUNS[source]} is on none of your watchlists`,
						'Check its spelling. If that is right, add it to a watchlist.',
					]
				: DENIED;
		return { level, cause: `${cause}.`, cure, routes: [route] };
	}
	// What follows a colon, or stands in brackets and is no status, are the service's words.
	const [message] = fault.message.split(/:| \((?!HTTP)/);
	const [ownCure = ''] = fault.cure.split(SERVICE_SAID)[0]?.split(' Request ID') ?? [];
	const isOutage = fault.code === 'unavailable' && fault.details.status !== undefined;
	const cure = CURES[fault.code] ?? (isOutage ? `${ownCure} ${TELL_PROVIDER}` : ownCure);
	return { level, cause: `${message}.`, cure, routes: [route] };
}

function problemsOfScope({ values, failures }: Samples, probes: Probe[]): Problem[] {
	if (failures.length > 0) return [];
	if (!values.domain && !values.bin && !values.email) {
		const cure = 'Add a domain, BIN or executive to a watchlist, and run this again.';
		return [
			{ level: 'attention', cause: 'Your watchlists hold nothing that findings could be about.', cure },
		];
	}
	const ofDomain = probes.filter(({ route }) => {
		const dataset = DATASET_ROUTES.get(route);
		// Without a domain's ID the CVEs are those of all domains.
		return dataset?.source === 'domain' || (dataset?.source === 'domainId' && values.domainId);
	});
	if (!values.domain || ofDomain.some(({ records, fault }) => fault || records.length > 0)) return [];
	return [
		{
			level: 'attention',
			cause: 'The service knows nothing of the domain: no leak, no host and no subdomain.',
			cure: 'Check its spelling, here and on the watchlist. If it was added only just now, give the service time to scan it.',
		},
	];
}

function problemsOfCredential({ baseUrl, fingerprintSecret }: Run): Problem[] {
	const weakSecret = weakSecretFault(fingerprintSecret);
	const isInClear = /^http:\/\/(?!(localhost|127\.[\d.]+|\[::1\])(:|\/|$))/.test(baseUrl);
	return [
		weakSecret && { cause: `${weakSecret.message}.`, cure: weakSecret.cure },
		isInClear && {
			cause: 'The API key and the leaked records travel unencrypted.',
			cure: "Begin the credential's Base URL with https://.",
		},
	].flatMap((problem) => (problem ? { level: 'attention' as const, ...problem } : []));
}

/** Having no route is no problem. */
function problemsOfRoute({ ransomware }: Run): Problem[] {
	if (!(ransomware instanceof Fault) || ransomware.code === 'noTargets') return [];
	return [{ level: 'broken', cause: `${ransomware.message}.`, cure: ransomware.cure }];
}

/** The head of the report. */
export function judge(run: Run, samples: Samples, probes: Probe[], checks: CrossCheck[]): JsonRecord {
	const problems = merge([
		...[...probes, ...samples.failures, ...checks.flatMap(({ failure }) => failure ?? [])].flatMap(
			({ route, fault }) => (fault ? problemOfFault(route, fault, samples, run) : []),
		),
		...probes.flatMap(({ route, problems: own = [] }) =>
			own.map((problem) => ({ ...problem, routes: [route] })),
		),
		...problemsOfScope(samples, probes),
		...checks.flatMap(({ problem }) => problem ?? []),
		...problemsOfRoute(run),
		...problemsOfCredential(run),
	]);
	return { verdict: problems[0]?.level ?? 'ready', problems };
}
