import type { IPollFunctions, Workflow } from 'n8n-workflow';
import { Fault } from '../core/fault';
import { DAY_MS } from '../core/time';
import { toNodeError } from '../n8n/nodeError';
import { Parameters } from '../n8n/reader';
import { Poller, type Output } from './poller';
import { budgetOf, withPlan, type KeptLookUps } from './plan';
import { isDurablyScheduled, Registration } from './registration';
import { readStatusInterval } from './settings';
import { COMMIT_WINDOW_MS, type Delivery } from './state/cache';
import { isCursor, Store } from './state/store';

/** n8n does not tell a node that its workflow is gone. The wait allows for a monthly schedule. */
const FORGET_TRIGGER_AFTER_MS = 45 * DAY_MS;

/** What a trigger keeps in this process between polls, outside n8n's state. */
interface Kept {
	workflowId?: string;
	nodeId: string;
	name: string;
	poller: Poller;
	lookUps: KeptLookUps;
	registration: Registration;
	/** Whether n8n's durable scheduler is on. The poll at publishing does not show it, but can race with a scheduled one. */
	isDurable?: boolean;
	usedAt: number;
}

const triggers = new Map<string, Kept>();
const loadedAt = new WeakMap<object, number>();

function keptFor(context: IPollFunctions, now: number): Kept {
	for (const [key, { usedAt }] of triggers) if (now - usedAt > FORGET_TRIGGER_AFTER_MS) triggers.delete(key);
	const { id: workflowId } = context.getWorkflow();
	const { id: nodeId, name } = context.getNode();
	const key = JSON.stringify([workflowId, nodeId]);
	const kept = triggers.get(key) ?? {
		workflowId,
		nodeId,
		poller: new Poller(),
		registration: new Registration(),
		lookUps: { lists: new Map() },
	};
	const current = { ...kept, name, usedAt: now };
	triggers.set(key, current);
	return current;
}

function deliveryOf(context: IPollFunctions, { isDurable }: Kept): Delivery {
	if (isDurable) return 'loadsAhead';
	return budgetOf(context) === Infinity ? 'certain' : 'mayDiscard';
}

/** n8n's poll context holds its workflow, and has no method that lists the nodes. */
function nodeIdsOf(context: IPollFunctions & { workflow?: Workflow }): string[] {
	return Object.values(context.workflow?.nodes ?? {}).map(({ id }) => id);
}

export function warn(context: IPollFunctions, message: string): void {
	context.logger.warn(`${context.getNode().name}: ${message}`, { workflowId: context.getWorkflow().id });
}

/** Gives what to emit, which is nothing where n8n is merely to save the state, or null. */
export async function poll(context: IPollFunctions): Promise<Output | null> {
	const now = Date.now();
	const kept = keptFor(context, now);
	const workflowData = context.getWorkflowStaticData('global');
	const nodeData = context.getWorkflowStaticData('node');
	const isByDurableScheduler = isDurablyScheduled(context);
	kept.isDurable ||= isByDurableScheduler || isCursor(nodeData);
	const delivery = deliveryOf(context, kept);
	if (!loadedAt.has(workflowData))
		loadedAt.set(workflowData, isByDurableScheduler ? now - COMMIT_WINDOW_MS : now);

	const activation = kept.registration.activationOf(context);
	if (activation) kept.lookUps.signature = undefined;

	const data = {
		workflow: workflowData,
		node: nodeData,
		nodeIds: nodeIdsOf(context),
		loadedAt: loadedAt.get(workflowData) ?? now,
	};
	const siblings = () =>
		[...triggers.values()]
			.filter(({ workflowId }) => workflowId === kept.workflowId)
			.map(({ nodeId: id, name, poller: { cache } }) => ({ id, name, cache }));
	const store = new Store(data, { id: kept.nodeId, name: kept.name }, siblings);

	const outcome = await kept.poller.poll({
		delivery,
		activation,
		load: () => store.load(),
		save: (state) => store.save(state),
		warn: (message) => warn(context, message),
		readStatusInterval: () => readStatusInterval(Parameters.ofTrigger(context)),
		withPlan: async (task) => await withPlan(context, kept.lookUps, task),
	});
	if (outcome instanceof Fault) throw toNodeError(context.getNode(), outcome);
	return outcome;
}
