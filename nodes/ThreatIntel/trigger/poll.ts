import type { IPollFunctions } from 'n8n-workflow';
import { Fault } from '../core/fault';
import type { JsonRecord } from '../core/json';
import { toNodeError } from '../n8n/nodeError';
import { DAY_MS } from '../core/time';
import { Poller } from './scan/poller';
import { hostBudgetMs, withPlan } from './targets';

const FORGET_TRIGGER_AFTER_MS = 45 * DAY_MS;
/** A node can tell n8n's durable scheduler only by its budget, which is otherwise five minutes. */
const DURABLE_SCHEDULER_BUDGET_BELOW_MS = 300_000;

/** What a trigger keeps in this process between polls, outside n8n's state. */
interface Kept {
	poller: Poller;
	usedAt: number;
}

const triggers = new Map<string, Kept>();

function keptFor(context: IPollFunctions, now: number): Kept {
	// n8n does not tell a node that its workflow is gone. The wait allows for a monthly schedule.
	for (const [key, { usedAt }] of triggers) if (now - usedAt > FORGET_TRIGGER_AFTER_MS) triggers.delete(key);
	const { id, name } = context.getNode();
	const key = JSON.stringify([context.getWorkflow().id, id, name]);
	const kept = { ...(triggers.get(key) ?? { poller: new Poller() }), usedAt: now };
	triggers.set(key, kept);
	return kept;
}

export function warn(context: IPollFunctions, message: string): void {
	context.logger.warn(`${context.getNode().name}: ${message}`, { workflowId: context.getWorkflow().id });
}

/** Gives the items to emit, an empty list to make n8n save the state, or null. */
export async function poll(context: IPollFunctions): Promise<JsonRecord[] | null> {
	const now = Date.now();
	const staticData = context.getWorkflowStaticData('node');
	const { poller } = keptFor(context, now);
	const outcome = await poller.poll({
		now,
		loadsAhead: hostBudgetMs(context) < DURABLE_SCHEDULER_BUDGET_BELOW_MS,
		load: () => staticData.state,
		// Only an assignment tells n8n that the data has changed.
		save: (state) => (staticData.state = state),
		warn: (message) => warn(context, message),
		withPlan: async (task) => await withPlan(context, task),
	});
	if (outcome instanceof Fault) throw toNodeError(context.getNode(), outcome);
	return outcome;
}
