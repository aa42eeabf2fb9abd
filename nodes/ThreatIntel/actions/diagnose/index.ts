import { ROUTES, type Dataset } from '../../api/datasets';
import { ENTRY_ROUTES, WATCHLIST_ROUTE } from '../../api/watchlists';
import { textOf, type JsonRecord } from '../../core/json';
import { holding, MAX_CONCURRENCY, OPTIONS } from '../../n8n/output';
import type { Parameters } from '../../n8n/reader';
import { datasetsOf } from '../../n8n/scope';
import { readGiven } from '../entryTypes';
import type { ItemOperation, Run } from '../operation';
import { VALUES } from '../values';
import { checkCredentialCount, checkExposureOwner } from './checks';
import { probeDataset, probeEntries, probeResource, skipped } from './probes';
import { chooseSamples, describeSamples, type Samples } from './samples';
import { judge } from './verdict';

const SAMPLES = [VALUES.domain, VALUES.bin, VALUES.email];
/** For the look-ups, and again for the routes. It outlasts a limit by the minute, and not a silent service's retries. */
const STEP_MS = 80_000;

async function probeRoutes(run: Run, { values }: Samples) {
	const { domain } = values;
	const datasets = datasetsOf(run);
	const [general, lists, stats] = await Promise.all([
		Promise.all([
			probeResource(run, { path: ROUTES.health, isPublic: true }),
			probeResource(run, { path: `${ROUTES.watchlists}/stats` }),
			...[WATCHLIST_ROUTE, ...Object.values(ENTRY_ROUTES)].map(
				async (route) => await probeEntries(run, route),
			),
		]),
		Promise.all(datasets.map(async (dataset) => await probeDataset(run, dataset, values[dataset.source]))),
		domain
			? probeResource(run, { path: ROUTES.leakStats, query: { domain } })
			: skipped(ROUTES.leakStats, 'domain'),
	]);
	const recordsOf = (isWanted: (dataset: Dataset) => boolean) =>
		datasets.flatMap((dataset, index) => (isWanted(dataset) ? (lists[index]?.records ?? []) : []));

	const id = recordsOf(({ source }) => source !== 'domainId')
		.map(({ userid }) => textOf(userid))
		.find(Boolean);
	const user = id
		? await probeResource(run, { path: ROUTES.leakUser, query: { id } }, true)
		: skipped(ROUTES.leakUser, 'user');
	const exposed = recordsOf(({ source, kind }) => source === 'domainId' && kind !== 'cve');
	return { probes: [...general, ...lists, stats, user], stats: stats.records[0], exposed };
}

async function examine(parameters: Parameters, run: Run): Promise<JsonRecord> {
	const given = readGiven(parameters, SAMPLES);
	const { source } = datasetsOf(run).find(({ kind }) => kind === 'ransomware') ?? {};
	const samples = await run.client.within(
		STEP_MS,
		async (client) => await chooseSamples(given, client, source),
	);
	const { probes, stats, exposed } = await run.client.within(
		STEP_MS,
		async (client) => await probeRoutes({ ...run, client }, samples),
	);
	const { domain, domainId } = samples.values;
	const checks = [
		await checkCredentialCount(run, domain, stats),
		checkExposureOwner(exposed, domainId, domain),
	];
	return {
		...judge(run, samples, probes, checks),
		tried: describeSamples(samples, given),
		checks: checks.map(({ check, result, detail }) => ({ check, result, detail })),
		routes: probes.map(({ report }) => report),
	};
}

export const diagnose: ItemOperation = {
	choice: {
		name: 'Diagnose',
		action: 'Diagnose the service',
		description:
			"Check the set-up and get a verdict, with each problem's cause and cure. It changes nothing, and the report holds no leaked value, so it is safe to share.",
	},
	fields: [
		...SAMPLES.map(({ field }) => ({
			...field,
			hint: 'Optional. Leave empty to try the first that you watch.',
		})),
		holding(OPTIONS, MAX_CONCURRENCY),
	],
	run: async (parameters, run) => [await examine(parameters, run)],
};
