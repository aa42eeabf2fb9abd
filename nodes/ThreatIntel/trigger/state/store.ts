import { isRecord } from '../../core/json';
import type { StateCache } from './cache';
import { revisionOf, type State } from './schema';

const STORE_KEY = 'threatIntelTriggers';

type Slot = { name: string; state: unknown };

/** A trigger of the same workflow that has polled in this process. */
export interface Sibling {
	id: string;
	name: string;
	cache: Pick<StateCache<{ state: State }>, 'newerThan'>;
}

export interface StaticData {
	workflow: Record<string, unknown>;
	node: Record<string, unknown>;
	/** The IDs of the workflow's nodes. */
	nodeIds: string[];
	/** When n8n read the workflow's data from its database, at the earliest. */
	loadedAt: number;
}

/** n8n watches static data through a proxy with this property. A durable cursor is a plain copy. */
export const isCursor = (nodeData: object): boolean => !('__dataChanged' in nodeData);

/**
 * Where a trigger's state lies in n8n's static data. n8n keys node data by name, so the state is kept in the
 * workflow's data under the node's ID. Durable cursors are keyed by ID already, and carry node data alone.
 */
export class Store {
	constructor(
		private readonly data: StaticData,
		private readonly node: { id: string; name: string },
		private readonly siblings: () => Sibling[],
	) {}

	load(): unknown {
		const { slots, node } = this;
		const slot = slots[node.id] ?? Object.entries(slots).find((entry) => this.isPredecessor(entry))?.[1];
		const inNodeData = this.data.node.state;
		return revisionOf(inNodeData) > revisionOf(slot?.state) ? inNodeData : slot?.state;
	}

	/** Only an assignment tells n8n that the data has changed, and none is made if it has not. */
	save(state: State): void {
		const { data, slots, node } = this;
		if (isCursor(data.node)) {
			if (revisionOf(data.node.state) !== state.revision) data.node.state = state;
			return;
		}
		const own = slots[node.id];
		if (own?.name === node.name && revisionOf(own.state) === state.revision) return;

		const next = { ...slots };
		// n8n saves a workflow's data whole, from copies that each trigger holds, so each brings the others' up to date.
		for (const { id, name, cache } of this.siblings()) {
			const newer = cache.newerThan(next[id]?.state, data.loadedAt);
			if (newer) next[id] = { name, state: newer };
		}
		const others = Object.entries(next).filter((entry) => !this.isPredecessor(entry));
		data.workflow[STORE_KEY] = { ...Object.fromEntries(others), [node.id]: { name: node.name, state } };
		if ('state' in data.node) delete data.node.state;
	}

	/** A node takes over from a deleted one of its name, as it would take over node data. A renamed one keeps its own. */
	private isPredecessor([id, { name }]: [string, Slot]): boolean {
		const isRenamed = this.siblings().some((sibling) => sibling.id === id && sibling.name !== name);
		return name === this.node.name && !this.data.nodeIds.includes(id) && !isRenamed;
	}

	private get slots(): Record<string, Slot> {
		const slots = this.data.workflow[STORE_KEY];
		return isRecord(slots) ? (slots as Record<string, Slot>) : {};
	}
}
