import { randomUUID } from 'node:crypto';
import { ExecutionLifecycleHooks, LoadOptionsContext, PollContext, WorkflowExecute } from 'n8n-core';
import { createRunExecutionData, Workflow } from 'n8n-workflow';
import { ThreatIntelApi } from '../../credentials/ThreatIntelApi.credentials';
import { ThreatIntel } from '../../nodes/ThreatIntel/ThreatIntel.node';
import { ThreatIntelTrigger } from '../../nodes/ThreatIntel/ThreatIntelTrigger.node';

const TYPES = { threatIntel: new ThreatIntel(), threatIntelTrigger: new ThreatIntelTrigger() };
const nodeTypes = { getByName: (name) => TYPES[name], getByNameAndVersion: (name) => TYPES[name] };

/** The one part that lives in n8n's server and not in n8n-core: where credentials are kept. */
function additionalDataFor(credential) {
	return {
		credentialsHelper: {
			getDecrypted: async () => ({ ...credential }),
			getParentTypes: () => [],
			getCredentialsProperties: () => new ThreatIntelApi().properties,
			preAuthentication: async () => undefined,
			isCredentialUsableByNode: () => true,
			authenticate: async (data, _type, request) => {
				// `servedBy` lets a saved state keep its base URL while the sandbox's port changes.
				const url = request.url.replace(data.baseUrl, data.servedBy ?? data.baseUrl);
				return await new ThreatIntelApi().authenticate(data, { ...request, url });
			},
		},
		webhookWaitingBaseUrl: 'http://127.0.0.1/waiting',
		formWaitingBaseUrl: 'http://127.0.0.1/form',
	};
}

function workflowWith(
	type,
	parameters,
	{ id = randomUUID(), nodeId = 'node', staticData = undefined, timezone = 'UTC', ...settings } = {},
) {
	const credentials = { threatIntelApi: { id: '1', name: 'Test' } };
	const draft = {
		id: nodeId,
		name: 'Node',
		type,
		typeVersion: 1,
		position: [0, 0],
		parameters,
		credentials,
		...settings,
	};
	const workflow = new Workflow({
		id,
		nodes: [draft],
		connections: {},
		active: true,
		nodeTypes,
		staticData,
		settings: { timezone },
	});
	return { workflow, node: workflow.getNode(draft.name) };
}

/** Starts the action node in n8n's own engine. The promise can be cancelled as n8n cancels an execution. */
export function startAction(
	credential,
	parameters,
	{ items = [{}], onError = undefined, typeVersion = 1, timezone = 'UTC' } = {},
) {
	const { workflow, node } = workflowWith('threatIntel', parameters, { onError, typeVersion, timezone });
	const input = { main: [items.map((json) => ({ json }))] };
	const data = createRunExecutionData({
		executionData: { nodeExecutionStack: [{ node, data: input, source: null }] },
	});
	const hooks = new ExecutionLifecycleHooks('manual', '1', {
		id: workflow.id,
		nodes: [node],
		connections: {},
	});
	return new WorkflowExecute(
		{ ...additionalDataFor(credential), hooks },
		'manual',
		data,
	).processRunExecutionData(workflow);
}

export async function runAction(credential, parameters, options = {}) {
	const { resultData } = (await startAction(credential, parameters, options)).data;
	const [items = [], errorItems = []] = resultData.runData.Node?.[0]?.data?.main ?? [];
	return { items, errorItems, output: items.map(({ json }) => json), error: resultData.error, resultData };
}

export async function runPicker(credential, method, filter = undefined, parameters = {}) {
	const { workflow, node } = workflowWith('threatIntel', parameters);
	const context = new LoadOptionsContext(workflow, node, additionalDataFor(credential), '');
	return (await TYPES.threatIntel.methods.listSearch[method].call(context, filter)).results;
}

/** A published trigger in n8n's default mode, where only a poll that returns a list gets its state saved. */
export class PublishedTrigger {
	warnings = [];
	statusItems = [];
	/** Undefined as in n8n 1.x. */
	budgetMs = 300_000;
	private id = randomUUID();
	private activationMode;
	private host;

	/** `saved` is the workflow's static data in n8n's database. */
	constructor(
		public credential,
		private parameters = {},
		public saved = undefined,
		public settings = {},
	) {
		this.republish();
	}

	get staticData() {
		return this.host.workflow.staticData;
	}

	/** The state that the running trigger holds. */
	get state() {
		return this.staticData.global?.threatIntelTriggers?.[this.host.node.id]?.state;
	}

	/** Another trigger in the same workflow, published later and so with a copy of the data of its own. */
	addSibling(parameters, settings) {
		const sibling = new PublishedTrigger(this.credential, parameters, this.saved, settings);
		sibling.id = this.id;
		sibling.republish();
		return sibling;
	}

	/** Replaces the saved state, as damage or another release would. */
	rewrite(change) {
		const slot = this.saved.global.threatIntelTriggers[this.host.node.id];
		slot.state = change(slot.state);
		this.restart();
	}

	republish(changes = {}) {
		this.parameters = { ...this.parameters, ...changes };
		this.activationMode = 'update';
		this.host = workflowWith('threatIntelTrigger', structuredClone(this.parameters), {
			id: this.id,
			staticData: this.saved && JSON.parse(JSON.stringify(this.saved)),
			...this.settings,
		});
	}

	/** A new workflow ID leaves behind all that the node keeps in the process. */
	restart() {
		this.id = randomUUID();
		this.republish();
		this.activationMode = 'init';
	}

	/** Gives the items' JSON, or null. */
	async poll(mode = 'trigger') {
		const { workflow, node } = this.host;
		const context = new PollContext(
			workflow,
			node,
			additionalDataFor(this.credential),
			mode,
			this.activationMode,
		);
		context.getPollBudgetMs = this.budgetMs && (() => this.budgetMs);
		Object.defineProperty(context, 'logger', { value: { warn: (message) => this.warnings.push(message) } });
		const result = await TYPES.threatIntelTrigger.poll.call(context);
		if (result && mode !== 'manual') this.saved = JSON.parse(JSON.stringify(workflow.staticData));
		this.statusItems.push(...(result?.[1] ?? []).map(({ json }) => json));
		return result && result[0].map(({ json }) => json);
	}

	/** Polls until a poll is quiet, and gives all items. */
	async drain() {
		const items = [];
		for (let polls = 0; polls < 100; polls++) {
			const result = await this.poll();
			if (!result) return items;
			items.push(...result);
		}
		throw new Error('The trigger never came to rest');
	}
}
