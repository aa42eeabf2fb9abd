import type { IPollFunctions } from 'n8n-workflow';
import { readList } from '../api/paging';
import { attempt, Fault } from '../core/fault';
import { createGate } from '../core/gate';
import { toNodeError } from '../n8n/nodeError';
import type { Failure } from '../n8n/scope';
import { byCause } from './health/alarm';
import { failureOf } from './health/faults';
import { emptyTally, toStatusItem, withPoll } from './health/status';
import { withPlan, type Emission, type Plan, type Target } from './plan';
import type { Output } from './poller';
import { warn } from './poll';

const RECORDS_PER_EVENT = 5;
/** A strict filter should not turn a test into a full scan. */
const MAX_PAGES_PER_TARGET = 10;

/** How the reads of one test went. */
interface Attempts {
	failures: Failure[];
	read: Set<Target>;
}

async function sampleEvent(targets: Target[], plan: Plan, { failures, read }: Attempts): Promise<Emission[]> {
	const finds = new Map<string, Emission>();
	const isFull = () => finds.size >= RECORDS_PER_EVENT;
	const sampleTarget = async (target: Target) => {
		const { type, fault } = await readList(target.list, { trustsTotal: true }, ({ records, number }) => {
			for (const record of records.map(target.parse))
				if (record.isFinding && plan.isWanted(record, plan.assess(record, target)))
					finds.set(record.key, { record, target, status: 'new' });
			return isFull() || number >= MAX_PAGES_PER_TARGET ? 'stop' : 'on';
		});
		if (fault && type === 'failed') failures.push(failureOf(target, fault));
		else read.add(target);
		return fault;
	};

	let tried = 0;
	for (const target of targets) {
		const fault = await sampleTarget(target);
		tried++;
		if (isFull() || fault?.code === 'stopped') break;
	}
	// Only the service can tell that a typed value is wrong, so each is tried though there are records enough.
	const typed = targets.slice(tried).filter(({ isTyped }) => isTyped);
	const gate = createGate(plan.policy.concurrency);
	await Promise.all(typed.map(async (target) => await gate(async () => await sampleTarget(target))));
	return [...finds.values()].slice(0, RECORDS_PER_EVENT);
}

/** The status item of this very test, so that its output can be wired up too. */
function statusOf(
	finds: Emission[],
	{ failures, read }: Attempts,
	{ targets, policy, sent, notices }: Plan,
): Output['statusItem'] {
	if (policy.statusIntervalMs === Infinity) return undefined;
	const now = Date.now();
	const summary = {
		requests: sent.requests,
		emitted: finds.length,
		filtered: 0,
		waiting: 0,
		failures,
		notices,
		hasFailed: failures.length > 0,
		targets: new Map(
			targets.map((target) => [target.key, { readAt: read.has(target) ? now : undefined, waitedMs: 0 }]),
		),
	};
	return toStatusItem(withPoll(emptyTally(now), summary, now), summary, now);
}

/** A few current records of each event, for building the workflow. It neither reads nor writes the state. */
export async function sample(context: IPollFunctions): Promise<Output | null> {
	const attempts: Attempts = { failures: [], read: new Set() };
	const sampleAll = async (plan: Plan): Promise<Output> => {
		attempts.failures.push(...plan.failures);
		const events = [...new Set(plan.targets.map(({ kind }) => kind))];
		const targetsOf = (event: string) => plan.targets.filter(({ kind }) => kind === event);
		const finds = (
			await Promise.all(events.map(async (event) => await sampleEvent(targetsOf(event), plan, attempts)))
		).flat();
		return { items: await plan.present(finds), statusItem: statusOf(finds, attempts, plan) };
	};
	const output = await attempt(async () => await withPlan(context, { lists: new Map() }, sampleAll));
	if (output instanceof Fault) throw toNodeError(context.getNode(), output);

	// A test shows what would stop the publishing, and never passes a failure off as "no records".
	const { failures } = attempts;
	const isEmpty = output.items.length === 0;
	const [fault] = byCause(
		failures.filter(({ fault: { isTransient }, isTyped }) => isEmpty || (isTyped && !isTransient)),
	);
	if (fault) throw toNodeError(context.getNode(), fault);
	if (failures[0]) warn(context, failures[0].fault.withCure);
	return isEmpty && !output.statusItem ? null : output;
}
