import { randomUUID } from 'node:crypto';
import { ExecutionLifecycleHooks, WorkflowExecute } from 'n8n-core';
import {
	createRunExecutionData,
	type IDataObject,
	type IExecuteFunctions,
	type INodeType,
	type IRun,
	type IWorkflowBase,
} from 'n8n-workflow';
import { ACTION, additionalDataOf, connect, loadWorkflow, nodeOf, type NodeSetup } from './workflow';

/** Starts the action node in n8n-core's own engine. The promise can be cancelled as n8n cancels an execution. */
export function startAction(setup: NodeSetup, items: IDataObject[]) {
	const type: INodeType = {
		description: ACTION.description,
		async execute(this: IExecuteFunctions) {
			connect(this, setup);
			return await ACTION.execute.call(this);
		},
	};
	const node = nodeOf(type, setup);
	const saved = { id: randomUUID(), nodes: [node], timezone: setup.settings.timezone };
	const input = { main: [items.map((json) => ({ json }))] };
	const data = createRunExecutionData({
		executionData: { nodeExecutionStack: [{ node, data: input, source: null }] },
	});
	const hooks = new ExecutionLifecycleHooks('manual', '1', saved as unknown as IWorkflowBase);
	const execution = new WorkflowExecute({ ...additionalDataOf(setup), hooks }, 'manual', data);
	return execution.processRunExecutionData(loadWorkflow(type, saved));
}

export function resultOf({ data: { resultData } }: IRun) {
	const [items, errorItems] = Object.values(resultData.runData)[0]?.[0]?.data?.main ?? [];
	const output = items?.map(({ json }) => json) ?? [];
	return { items: items ?? [], errorItems: errorItems ?? [], output, error: resultData.error, resultData };
}

/** Gives the action node's output, or throws its error. */
export async function runAction(setup: NodeSetup, items: IDataObject[] = [{}]): Promise<IDataObject[]> {
	const { output, error } = resultOf(await startAction(setup, items));
	// n8n keeps an error's fields, and not the error.
	if (error) throw Object.assign(new Error(), error);
	return output;
}
