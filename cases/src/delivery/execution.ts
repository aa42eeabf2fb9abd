import type { IRun, ITriggerFunctions } from 'n8n-workflow';
import type { JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import { oneLine } from '../../../nodes/ThreatIntel/core/text';

const MAX_ERROR_LENGTH = 500;

/** How an execution has ended. */
export type Ending = { status: 'done' | 'handedOver' } | { status: 'failed' | 'stopped'; error: string };

export const CONNECTED_TO_NOTHING = {
	problem: 'The trigger is connected to nothing',
	cure: 'Connect the step that acts on its items, or they would count as delivered.',
};

export const failedWith = (error: string): Ending => ({
	status: 'failed',
	error: oneLine(error, MAX_ERROR_LENGTH),
});

/** In queue mode a run has only its status, its error and the name of its last node. */
function endingOf(run: IRun | undefined, triggerName: string): Ending {
	if (!run) return failedWith('n8n did not say how the execution ended');
	const { error, lastNodeExecuted } = run.data.resultData;
	if (error) return failedWith(lastNodeExecuted ? `${lastNodeExecuted}: ${error.message}` : error.message);
	if (run.status === 'waiting' || run.waitTill) return { status: 'handedOver' };
	if (run.status !== 'success') return failedWith(`The execution ended as '${run.status}'`);
	// n8n does not start a trigger anew when a later version of its workflow only cuts its connection.
	if (lastNodeExecuted === triggerName)
		return failedWith(`${CONNECTED_TO_NOTHING.problem}. ${CONNECTED_TO_NOTHING.cure}`);
	return { status: 'done' };
}

/** Starts an execution with these items, and waits for its end. */
export async function execute(context: ITriggerFunctions, items: JsonRecord[]): Promise<Ending> {
	try {
		const done = context.helpers.createDeferredPromise<IRun>();
		context.emit([items.map((json) => ({ json }))], undefined, done);
		return endingOf(await done.promise, context.getNode().name);
	} catch (error) {
		// n8n also cancels an execution when it times out or shuts down, which is nobody's decision.
		const { reason, message } = Object(error) as { reason?: string; message?: string };
		if (reason === 'manual') return { status: 'stopped', error: 'Someone stopped its execution' };
		return failedWith(message ?? 'The execution did not start');
	}
}
