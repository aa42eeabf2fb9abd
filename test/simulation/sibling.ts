import { VirtualTrigger } from '../../dev/virtual/trigger';
import { onePage } from './exchange';

/** A second trigger in the workflow. n8n loads its copy of the static data only at a start, and saves it whole. */
export class Sibling {
	private readonly cards = [];
	private readonly trigger;

	constructor(workflow, credential) {
		const setup = {
			parameters: { events: ['card'], scope: 'custom', bins: '555555', output: 'record' },
			credential: { ...credential, apiKey: 'key-of-the-other-trigger' },
			settings: { nodeId: 'sibling', name: 'Other' },
			send: async ({ qs }) => await onePage(qs?.bin ? this.cards : []),
		};
		this.trigger = new VirtualTrigger(setup, workflow);
	}

	async activate() {
		await this.trigger.poll();
	}

	async emit() {
		this.cards.push({ cardid: `card-${this.cards.length}` });
		await this.trigger.poll({ isLoadedEarly: true });
	}
}
