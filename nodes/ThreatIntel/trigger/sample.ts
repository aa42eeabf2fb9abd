import type { IPollFunctions } from 'n8n-workflow';
import { readList } from '../api/paging';
import { attempt, Fault } from '../core/fault';
import { toNodeError } from '../n8n/nodeError';
import { failureOf } from './engine/failures';
import { beat } from './engine/heartbeat';
import type { Output } from './engine/poller';
import type { Failure, Find, Plan, Target } from './engine/types';
import { withPlan } from './plan';
import { warn } from './poll';

const RECORDS_PER_EVENT = 5;
/** A strict filter should not turn a test into a full scan. */
const MAX_PAGES_PER_TARGET = 10;

interface Sample {
	finds: Find[];
	failures: Failure[];
	/** By target that was read, its pages. */
	pages: Map<Target, number>;
}

async function sampleEvent(
	targets: Target[],
	plan: Plan,
	{ failures, pages }: Omit<Sample, 'finds'>,
): Promise<Find[]> {
	const finds = new Map<string, Find>();
	for (const target of targets) {
		const { type, fault } = await readList(target.list, { trustsTotal: true }, ({ records, number }) => {
			pages.set(target, number);
			for (const record of records.map(target.parse))
				if (record.isFinding && plan.isWanted(record, plan.assess(record, false)))
					finds.set(record.key, { record, target, status: 'new' });
			return finds.size >= RECORDS_PER_EVENT || number >= MAX_PAGES_PER_TARGET ? 'stop' : 'on';
		});
		if (fault && type === 'failed') failures.push(failureOf(target, fault));
		else pages.set(target, pages.get(target) ?? 1);
		if (finds.size >= RECORDS_PER_EVENT || fault?.code === 'stopped') break;
	}
	return [...finds.values()].slice(0, RECORDS_PER_EVENT);
}

/** The status item of this very test, so that its output can be wired up too. */
function statusOf(
	{ finds, failures, pages }: Sample,
	{ targets, policy, lookUpRequests }: Plan,
): Output['statusItem'] {
	const now = Date.now();
	const pulse = {
		...{ emitted: finds.length, filtered: 0, waiting: 0, longestWaitMs: 0, failures },
		requests: [...pages.values()].reduce((sum, count) => sum + count, lookUpRequests),
		readAt: targets.map((target) => (pages.has(target) ? now : undefined)),
		failing: targets.filter((target) => failures.some(({ key }) => key === target.key)).length,
	};
	return beat(undefined, pulse, policy.heartbeatMs, now).item;
}

/** A few current records of each event, for building the workflow. It neither reads nor writes the state. */
export async function sample(context: IPollFunctions): Promise<Output | null> {
	const seen = { failures: [] as Failure[], pages: new Map<Target, number>() };
	const sampleAll = async (plan: Plan): Promise<Output> => {
		seen.failures.push(...plan.failures);
		const events = [...new Set(plan.targets.map(({ kind }) => kind))];
		const targetsOf = (event: string) => plan.targets.filter(({ kind }) => kind === event);
		const finds = (
			await Promise.all(events.map(async (event) => await sampleEvent(targetsOf(event), plan, seen)))
		).flat();
		return { items: await plan.present(finds), statusItem: statusOf({ ...seen, finds }, plan) };
	};
	const output = await attempt(async () => await withPlan(context, { lists: new Map() }, sampleAll));
	if (output instanceof Fault) throw toNodeError(context.getNode(), output);

	// A test shows what would stop the publishing, and never passes a failure off as "no records".
	const { failures } = seen;
	const isEmpty = output.items.length === 0;
	const fault = failures.find(
		({ fault: { isTransient }, isTyped }) => isEmpty || (isTyped && !isTransient),
	)?.fault;
	if (fault) throw toNodeError(context.getNode(), fault);
	if (failures[0]) warn(context, failures[0].fault.withCure);
	return isEmpty && !output.statusItem ? null : output;
}
