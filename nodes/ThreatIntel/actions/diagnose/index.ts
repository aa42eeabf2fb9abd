import { DATASETS, ROUTES, type Dataset, type Source } from '../../api/datasets';
import type { Reply } from '../../api/errors';
import { attempt, Fault } from '../../core/fault';
import { textOf, type JsonRecord } from '../../core/json';
import type { Call } from '../../api/call';
import { ENTRY_ROUTES, idOf, readEntries, WATCHLIST_ROUTE, type EntryRoute } from '../../api/watchlists';
import { secretFieldsOf } from '../../findings/record';
import { tryParse } from '../../core/input';
import { WATCHED_DOMAIN } from '../../n8n/locators';
import { holding, MAX_CONCURRENCY, OPTIONS } from '../../n8n/output';
import type { Parameters } from '../../n8n/reader';
import { readGiven } from '../entryTypes';
import type { ItemOperation, Run } from '../operation';
import { VALUES } from '../values';
import { checkCredentialCount, checkExposureOwner } from './checks';
import { describeFields, describeRecords, listShape, resourceShape, type Shape } from './shape';

const SAMPLES = [VALUES.domain, VALUES.bin, VALUES.email];

/** A failure is told by its status and our own code, since the service's words may repeat what was asked. */
async function probe(
	{ client }: Run,
	call: Omit<Call, 'method'>,
	shapeOf: (reply: Reply) => Shape,
): Promise<Shape> {
	const route = `GET ${call.path}`;
	const outcome = await attempt(async () => {
		const reply = await client.request({ method: 'GET', ...call });
		const { records, report } = shapeOf(reply);
		return { records, report: { route, ok: true, status: reply.status, ...report } };
	});
	if (!(outcome instanceof Fault)) return outcome;
	const { status = null, requestId = null } = outcome.details;
	return { records: [], report: { route, ok: false, status, problem: outcome.code, requestId } };
}

const skipped = (path: string, missing: string): Shape => ({
	records: [],
	report: { route: `GET ${path}`, skipped: `There is no ${missing} to ask about.` },
});

function withFields({ records, report }: Shape, run: Run, isLeak = false): Shape {
	const secretFields = secretFieldsOf(run.overrides);
	return { records, report: { ...report, ...describeFields(records, { isLeak, secretFields }) } };
}

const probeResource = async (run: Run, call: Omit<Call, 'method'>, isLeak = false) =>
	await probe(run, call, (reply) => withFields(resourceShape(reply), run, isLeak));

const probeEntries = async (run: Run, { path, listKey }: EntryRoute) =>
	await probe(run, { path }, (reply) => withFields(listShape(reply, listKey), run));

async function probeDataset(
	run: Run,
	{ kind, source, path, listKey }: Dataset,
	value: string | undefined,
): Promise<Shape> {
	if (value === undefined && kind !== 'cve') return skipped(path, source);
	const overrides = run.overrides[kind];
	const query = { ...overrides?.query, ...(value && { [source]: value }), page: 1 };
	return await probe(run, { path, query }, (reply) => {
		const { records, report } = listShape(reply, listKey);
		return { records, report: { ...report, ...describeRecords(kind, records, run.version, overrides) } };
	});
}

/** The values that the user gave, and otherwise the first that are watched. */
async function chooseSamples(given: JsonRecord, { client }: Run): Promise<Partial<Record<Source, string>>> {
	const watched = async (route: EntryRoute) => {
		const entries = await attempt(async () => await readEntries(client, route));
		return entries instanceof Fault ? [] : entries;
	};
	const { domain: domainRoute, bin: binRoute, executive: executiveRoute } = ENTRY_ROUTES;
	const [domains, bins, executives] = await Promise.all([
		watched(domainRoute),
		watched(binRoute),
		watched(executiveRoute),
	]);
	const choose = (name: 'domain' | 'bin' | 'email', entries: JsonRecord[]) =>
		[given, ...entries].map((entry) => tryParse(VALUES[name].parse, entry[name])).find(Boolean);
	const domain = choose('domain', domains);
	const entry = domains.find((candidate) => domain && WATCHED_DOMAIN.nameOf(candidate) === domain);
	return {
		domain,
		domainId: entry && idOf(entry),
		bin: choose('bin', bins),
		email: choose('email', executives),
	};
}

async function examine(parameters: Parameters, run: Run): Promise<JsonRecord> {
	const samples = await chooseSamples(readGiven(parameters, SAMPLES), run);
	const { domain, domainId } = samples;
	const datasets: Dataset[] = Object.values(DATASETS);

	const [general, lists, stats] = await Promise.all([
		Promise.all([
			probeResource(run, { path: ROUTES.health, isPublic: true }),
			probeResource(run, { path: `${ROUTES.watchlists}/stats` }),
			...[WATCHLIST_ROUTE, ...Object.values(ENTRY_ROUTES)].map(
				async (route) => await probeEntries(run, route),
			),
		]),
		Promise.all(datasets.map(async (dataset) => await probeDataset(run, dataset, samples[dataset.source]))),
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
	return {
		checks: [
			await checkCredentialCount(run, domain, stats.records[0]),
			checkExposureOwner(exposed, domainId, domain),
		],
		routes: [...general, ...lists, stats, user].map(({ report }) => report),
	};
}

export const diagnose: ItemOperation = {
	choice: {
		name: 'Diagnose',
		action: 'Diagnose the service',
		description:
			'Try every read route and report how it answers. It changes nothing, and the report holds no leaked value, so it is safe to share.',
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
