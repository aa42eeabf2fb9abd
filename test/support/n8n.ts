import { randomUUID } from 'node:crypto';
import { LoadOptionsContext } from 'n8n-core';
import * as action from '../../dev/virtual/action';
import { VirtualTrigger, VirtualWorkflow } from '../../dev/virtual/trigger';
import { ACTION, additionalDataOf, loadWorkflow, nodeOf } from '../../dev/virtual/workflow';

/** The options are `items` and the node's settings. The promise can be cancelled as n8n cancels an execution. */
export const startAction = (credential, parameters, { items = [{}], send = undefined, ...settings } = {}) =>
	action.startAction({ credential, parameters, settings, send }, items);

export const runAction = async (credential, parameters, options = {}) =>
	action.resultOf(await startAction(credential, parameters, options));

export async function runPicker(credential, method, filter = undefined, parameters = {}) {
	const setup = { credential, parameters, settings: {} };
	const node = nodeOf(ACTION, setup);
	const workflow = loadWorkflow(ACTION, { id: randomUUID(), nodes: [node] });
	const context = new LoadOptionsContext(workflow, node, additionalDataOf(setup), '');
	return (await ACTION.methods.listSearch[method].call(context, filter)).results;
}

/** A trigger for tests that follow it poll by poll: a poll gives its items or throws, and its state is at hand. */
export class PublishedTrigger extends VirtualTrigger {
	statusItems = [];

	/** `saved` is the workflow's static data in n8n's database. */
	constructor(
		credential,
		parameters = {},
		saved = undefined,
		{ send = undefined, workflow = undefined, ...settings } = {},
	) {
		super(
			{ credential, parameters, settings, send },
			workflow ?? new VirtualWorkflow('default', { staticData: saved }),
		);
	}

	get credential() {
		return this.setup.credential;
	}

	set credential(credential) {
		this.setup.credential = credential;
	}

	/** A change counts from the next publishing or restart. */
	get settings() {
		return this.setup.settings;
	}

	get saved() {
		return this.workflow.database.staticData;
	}

	set saved(staticData) {
		this.workflow.database = { staticData };
	}

	/** The state that the running trigger holds. */
	get state() {
		return this.slotIn(this.staticData)?.state;
	}

	/** Another trigger in the same workflow, published later and so with a copy of the data of its own. */
	addSibling(parameters, settings) {
		const { workflow, setup } = this;
		return new PublishedTrigger(this.credential, parameters, undefined, {
			...settings,
			workflow,
			send: setup.send,
		});
	}

	/** Replaces the saved state, as damage or another release would. */
	rewrite(change) {
		const slot = this.slotIn(this.saved);
		slot.state = change(slot.state);
		this.restart();
	}

	/** Gives the items' JSON, or null. */
	async poll(mode = 'trigger') {
		const { items, status, error } = await super.poll({ mode });
		if (error) throw error;
		this.statusItems.push(...status);
		return items;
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

	private slotIn(staticData) {
		return staticData.global?.threatIntelTriggers?.[this.settings.nodeId ?? 'node'];
	}
}
