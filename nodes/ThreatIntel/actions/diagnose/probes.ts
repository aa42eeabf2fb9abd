import type { Call } from '../../api/call';
import { queryFor, type Dataset } from '../../api/datasets';
import { toPage } from '../../api/envelope';
import type { Reply } from '../../api/errors';
import { openList } from '../../api/lists';
import { readList } from '../../api/paging';
import type { EntryRoute } from '../../api/watchlists';
import { attempt, Fault } from '../../core/fault';
import type { JsonRecord } from '../../core/json';
import { maskRecord, maskVictim, secretFieldsOf } from '../../records/mask';
import { ParsedRecord } from '../../records/record';
import { isOfDomain } from '../../n8n/scope';
import type { Run } from '../operation';
import { describeFacts } from './facts';
import type { Problem } from './problem';
import { describeFields, describeRecords, listShape, resourceShape, type Pair, type Shape } from './shape';

/** What one route answered. */
export interface Probe extends Shape {
	route: string;
	problems?: Problem[];
}

type Question = Omit<Call, 'method'>;

/** A failure is told by its status and our own code, since the service's words may repeat what was asked. */
async function probe(
	{ client }: Run,
	call: Question,
	shapeOf: (reply: Reply) => Omit<Probe, 'route'> | Promise<Omit<Probe, 'route'>>,
): Promise<Probe> {
	const route = `GET ${call.path}`;
	const outcome = await attempt(async () => {
		const reply = await client.request({ method: 'GET', ...call });
		const shape = await shapeOf(reply);
		return { ...shape, report: { status: reply.status, ...shape.report } };
	});
	const found = outcome instanceof Fault ? { records: [], report: {}, fault: outcome } : outcome;
	const { fault } = found;
	const { status = null, requestId = null } = fault?.details ?? {};
	const failure = fault && { problem: fault.code, requestId };
	return { ...found, route, report: { route, ok: !fault, status, ...found.report, ...failure } };
}

export function skipped(path: string, missing: string): Probe {
	const route = `GET ${path}`;
	return { route, records: [], report: { route, skipped: `There is no ${missing} to ask about.` } };
}

function withFields(shape: Shape, run: Run, isVictim = false): Shape {
	const rules = { isLeak: isVictim, secretFields: secretFieldsOf(run.overrides) };
	const mask = (record: JsonRecord) =>
		isVictim ? maskVictim(record, run.overrides) : maskRecord(record, rules);
	const pairs = shape.records.map((record): Pair => [record, mask(record)]);
	return { ...shape, report: { ...shape.report, ...describeFields(pairs, rules) } };
}

export const probeResource = async (run: Run, call: Question, isVictim = false): Promise<Probe> =>
	await probe(run, call, (reply) => withFields(resourceShape(reply), run, isVictim));

export const probeEntries = async (run: Run, { path, listKey }: EntryRoute): Promise<Probe> =>
	await probe(run, { path }, (reply) => withFields(listShape(reply, listKey), run));

/** Gives the fault that a node would meet on its way to the second page. */
async function faultPastFirstPage(run: Run, dataset: Dataset, query: JsonRecord, reply: Reply) {
	const from = toPage(reply, dataset.listKey, 1);
	if (!from.hasMore) return undefined;
	return (await readList(openList(run.client, dataset, query), { from }, () => 'stop')).fault;
}

export async function probeDataset(run: Run, dataset: Dataset, value: string | undefined): Promise<Probe> {
	const { kind, source, path, listKey } = dataset;
	if (value === undefined && kind !== 'cve') return skipped(path, source);
	const overrides = run.overrides[kind];
	const query = { ...overrides?.query, ...(value && queryFor(dataset, value)) };

	return await probe(run, { path, query: { ...query, page: 1 } }, async (reply) => {
		const shape = listShape(reply, listKey);
		if (shape.fault) return shape;
		const domain = isOfDomain(dataset) && source !== 'domainId' ? value : undefined;
		const parse = (record: JsonRecord) => new ParsedRecord(kind, record, { overrides, domain });
		const parsed = shape.records.map(parse);
		const described = describeRecords(kind, parsed, overrides);
		const { report, problems } = describeFacts(kind, parsed, described.fields, run);
		const fault = await faultPastFirstPage(run, dataset, query, reply);
		return { records: shape.records, report: { ...shape.report, ...described, ...report }, problems, fault };
	});
}
