import type { IPollFunctions } from 'n8n-workflow';
import { MINUTE_MS } from '../core/time';
import { budgetOf } from './plan';
import type { Host } from './poller';

/** A node can tell n8n's durable scheduler only by its budget, which is otherwise five minutes. */
const DURABLE_SCHEDULER_BUDGET_BELOW_MS = 300_000;
/** Soon after its start n8n may register a trigger again by itself, in a way that looks like publishing. */
const START_UP_MS = 5 * MINUTE_MS;

export const isDurablyScheduled = (context: IPollFunctions): boolean =>
	budgetOf(context) < DURABLE_SCHEDULER_BUDGET_BELOW_MS;

export const isActivatedByUser = (context: IPollFunctions): boolean =>
	['activate', 'update'].includes(context.getActivationMode());

/** Tells a trigger's first poll after n8n has registered it from the later ones, which n8n itself does not. */
export class Registration {
	/** n8n loads the static data anew whenever it registers the trigger. */
	private staticData?: WeakRef<object>;

	/** Call it once for each poll. */
	activationOf(context: IPollFunctions): Host['activation'] {
		const before = this.staticData;
		const staticData = context.getWorkflowStaticData('global');
		this.staticData = new WeakRef(staticData);
		if (isDurablyScheduled(context) || before?.deref() === staticData) return undefined;
		return isActivatedByUser(context) && (before || performance.now() > START_UP_MS) ? 'publish' : 'start';
	}
}
