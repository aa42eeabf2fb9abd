import { setImmediate } from 'node:timers/promises';
import { TriggerContext } from 'n8n-core';
import { Workflow } from 'n8n-workflow';
import { ThreatIntelCaseTrigger } from '../../nodes/ThreatIntelCaseTrigger/ThreatIntelCaseTrigger.node.ts';
import { closeConnections } from '../../src/database/open';
import { PublishedTrigger } from '../../src/delivery/publishedTrigger';

const STEP = 'Step';
const NO_OP = { description: { name: 'noOp', properties: [], inputs: ['main'], outputs: ['main'] } };

/** The package as another n8n process has it, which shares only the database with this one. */
export function otherProcess() {
	const modules = {};
	jest.isolateModules(() => {
		Object.assign(
			modules,
			jest.requireActual('../../nodes/ThreatIntelCaseTrigger/ThreatIntelCaseTrigger.node.ts'),
			jest.requireActual('../../src/delivery/publishedTrigger'),
			jest.requireActual('../../src/database/open'),
		);
	});
	return modules;
}

/** A run as n8n gives it to a trigger. */
export const runOf = (status, resultData = {}) => ({
	status,
	data: { resultData: { lastNodeExecuted: STEP, ...resultData } },
});

function workflowOf(nodeType, parameters, { workflowId, workflowName, isConnected, timezone }) {
	const common = { typeVersion: 1, position: [0, 0] };
	const credentials = { threatIntelCasesApi: { id: 'cases', name: 'Cases' } };
	const nodes = [
		{ ...common, id: 'trigger', name: 'Trigger', type: 'trigger', parameters, credentials },
		{ ...common, id: 'step', name: STEP, type: 'noOp', parameters: {} },
	];
	const connections = isConnected ? { Trigger: { main: [[{ node: STEP, type: 'main', index: 0 }]] } } : {};
	const nodeTypes = { getByNameAndVersion: (type) => (type === 'trigger' ? nodeType : NO_OP) };
	const settings = { timezone };
	return new Workflow({
		id: workflowId,
		name: workflowName,
		nodes,
		connections,
		active: true,
		nodeTypes,
		settings,
	});
}

/**
 * Publishes Case Triggers in n8n-core's own context. Their timers do not run: `settle()` ticks until nothing is left
 * to do, and `run(ms)` does so while the clock moves on.
 *
 * A trigger's `step` stands for the rest of its workflow. It gets an execution's items, and may throw, wait, or give
 * a run of its own. `executions` has the items of each execution, and `delivered` those of the ones that succeeded.
 */
export function useTriggers(tenant, clock) {
	const published = new Set();
	const processes = new Set();
	afterEach(async () => {
		for (const trigger of published) await trigger.unpublish();
		for (const other of processes) await other.closeConnections();
		processes.clear();
	});

	async function publish(parameters, options = {}) {
		const { workflowId = `workflow of ${parameters.name}`, workflowName = parameters.name } = options;
		const { isConnected = true, timezone = 'UTC', mode = 'trigger', activation = 'activate' } = options;
		const { process: modules = { ThreatIntelCaseTrigger, PublishedTrigger, closeConnections } } = options;
		if (options.process) processes.add(options.process);
		const trigger = { step: options.step ?? (() => undefined), executions: [], delivered: [], errors: [] };

		async function execute(items) {
			trigger.executions.push(items);
			try {
				const run = (await trigger.step(items)) ?? runOf('success');
				if (run.status === 'success') trigger.delivered.push(...items);
				return run;
			} catch (error) {
				// n8n rejects only when it cancels an execution.
				if (error.reason) throw error;
				return runOf('error', { error });
			}
		}

		const nodeType = new modules.ThreatIntelCaseTrigger();
		const workflow = workflowOf(nodeType, structuredClone(parameters), {
			workflowId,
			workflowName,
			isConnected,
			timezone,
		});
		const credentialsHelper = {
			getDecrypted: async () => ({ ...tenant.credential, ...options.credential }),
			isCredentialUsableByNode: () => true,
		};
		const emit = ([items], _response, done) =>
			void execute(items.map(({ json }) => json)).then(done?.resolve, done?.reject);
		const context = new TriggerContext(
			workflow,
			workflow.getNode('Trigger'),
			{ credentialsHelper },
			mode,
			activation,
			emit,
			undefined,
			(error) => trigger.errors.push(error),
		);
		if (options.instanceId) context.getInstanceId = () => options.instanceId;

		const start = jest.spyOn(modules.PublishedTrigger.prototype, 'start');
		let response;
		try {
			response = await nodeType.trigger.call(context);
			[trigger.running] = start.mock.contexts;
		} finally {
			start.mockRestore();
		}
		clearInterval(trigger.running?.timer);
		await response.manualTriggerFunction?.();

		/** As when n8n is killed. */
		trigger.abandon = () => published.delete(trigger);
		trigger.unpublish = async () => {
			published.delete(trigger);
			await response.closeFunction();
		};
		if (response.closeFunction) published.add(trigger);
		return trigger;
	}

	async function settle() {
		const countExecutions = () => [...published].reduce((sum, { executions }) => sum + executions.length, 0);
		let before;
		do {
			before = countExecutions();
			for (const { running } of published) await running.tick();
			await setImmediate();
		} while (countExecutions() > before);
	}

	async function run(ms, { every = Math.max(1000, ms / 20) } = {}) {
		await settle();
		for (let passed = 0; passed < ms; passed += every) {
			clock.pass(Math.min(every, ms - passed));
			await settle();
		}
	}

	return { publish, settle, run };
}
