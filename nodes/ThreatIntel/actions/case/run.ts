import { sleep, type IExecuteFunctions, type INodeExecutionData } from 'n8n-workflow';
import { Log } from '../../cases/log';
import type { Task } from '../../cases/task';
import { attempt, Fault } from '../../core/fault';
import { oneOf, parseText } from '../../core/input';
import type { JsonRecord } from '../../core/json';
import { toNodeError } from '../../n8n/nodeError';
import { Parameters } from '../../n8n/reader';
import { CASE_OPERATIONS } from './index';
import { BULK_TABLE, parseTenant, TENANT, type CaseOperation } from './operation';

interface Started {
	task: Task<JsonRecord[]>;
	steps: string[];
	log: Log;
}

/** By the node's context, which lasts as long as its execution. A retried execution therefore starts afresh. */
const started = new WeakMap<object, Started>();

function start(context: IExecuteFunctions, input: JsonRecord[]): Started {
	const parameters = Parameters.ofItem(context, 0);
	const name = parameters.required(
		{ name: 'operation', displayName: 'Operation' },
		oneOf(Object.keys(CASE_OPERATIONS)),
	);
	const operation = CASE_OPERATIONS[name] as CaseOperation;
	const log = new Log(parameters.required(TENANT, parseTenant), parameters.optional(BULK_TABLE, parseText));
	const isTest = context.getMode() === 'manual';
	const n8nUrl = context.getInstanceBaseUrl();
	const staticData = context.getWorkflowStaticData('node') as JsonRecord;
	const task = operation.start(parameters, { log, input, isTest, n8nUrl, staticData });
	return { task, steps: operation.steps, log };
}

function reportDamage(context: IExecuteFunctions, { damaged, name }: Log): void {
	if (damaged.size === 0) return;
	const ids = [...damaged].slice(0, 20).join(', ');
	const message = `Skipped ${damaged.size} damaged or foreign rows of "${name}", such as those with the ID ${ids}. Restore or delete them.`;
	context.logger.warn(message, { workflowId: context.getWorkflow().id });
	context.addExecutionHints({ message, type: 'warning', location: 'outputPane' });
}

async function advance(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const key = context.getContext('node');
	const input = context.getInputData().map(({ json }) => json as JsonRecord);
	const run = started.get(key) ?? start(context, input);
	started.delete(key);

	const { done, value } = run.task.next(input);
	if (done) reportDamage(context, run.log);
	else started.set(key, run);
	if (!done && value.afterMs) await sleep(value.afterMs);

	const outputs: INodeExecutionData[][] = ['Done', ...run.steps].map(() => []);
	const [output, items] = done ? [0, value] : [1 + run.steps.indexOf(value.to), value.items];
	outputs[output] = items.map((json) => ({ json, pairedItem: { item: 0 } }));
	return outputs;
}

/** Each run of the node takes the result of the last step, and hands out the next. */
export async function runCaseOperation(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const outputs = await attempt(async () => await advance(context));
	if (outputs instanceof Fault) throw toNodeError(context.getNode(), outputs);
	return outputs;
}
