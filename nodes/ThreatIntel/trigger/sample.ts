import type { IPollFunctions } from 'n8n-workflow';
import { attempt, Fault } from '../core/fault';
import type { JsonRecord } from '../core/json';
import { toNodeError } from '../n8n/nodeError';
import { walkPages } from '../api/paging';
import { warn } from './poll';
import { failureOf, type Failure, type Find, type Plan, type Target } from './scan/types';
import { withPlan } from './targets';

const RECORDS_PER_EVENT = 5;
/** A strict filter should not turn a test into a full scan. */
const MAX_PAGES_PER_TARGET = 10;

async function sampleEvent(targets: Target[], plan: Plan, failures: Failure[]): Promise<Find[]> {
	const finds = new Map<string, Find>();
	for (const target of targets) {
		const outcome = await attempt(async () => {
			for await (const { records, number } of walkPages(target.list)) {
				for (const reading of records.map(target.read).filter(plan.isWanted)) {
					finds.set(reading.key, { reading, target, status: 'new' });
				}
				if (finds.size >= RECORDS_PER_EVENT || number >= MAX_PAGES_PER_TARGET) return;
			}
		});
		if (outcome instanceof Fault) failures.push(failureOf(target, outcome));
		if (finds.size >= RECORDS_PER_EVENT || (outcome instanceof Fault && outcome.code === 'stopped')) break;
	}
	return [...finds.values()].slice(0, RECORDS_PER_EVENT);
}

/** A few current records of each event, for building the workflow. It neither reads nor writes the state. */
export async function sample(context: IPollFunctions): Promise<JsonRecord[] | null> {
	const failures: Failure[] = [];
	const sampleAll = async (plan: Plan) => {
		failures.push(...plan.failures);
		const events = [...new Set(plan.targets.map(({ kind }) => kind))];
		const targetsOf = (event: string) => plan.targets.filter(({ kind }) => kind === event);
		const finds = await Promise.all(
			events.map(async (event) => await sampleEvent(targetsOf(event), plan, failures)),
		);
		return finds.flat().map(plan.present);
	};
	const items = await attempt(async () => await withPlan(context, sampleAll));
	if (items instanceof Fault) throw toNodeError(context.getNode(), items);

	// A test shows what would stop the publishing, and never passes a failure off as "no records".
	const fault = failures.find(
		({ fault: { isTransient }, isTyped }) => items.length === 0 || (isTyped && !isTransient),
	)?.fault;
	if (fault) throw toNodeError(context.getNode(), fault);
	if (failures[0]) warn(context, failures[0].fault.withCure);
	return items.length > 0 ? items : null;
}
