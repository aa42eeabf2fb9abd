import { Fault } from '../../nodes/ThreatIntel/core/fault';
import { Poller } from '../../nodes/ThreatIntel/trigger/engine/poller';
import { COMMIT_WINDOW_MS } from '../../nodes/ThreatIntel/trigger/state/cache';
import { Shelf } from '../../nodes/ThreatIntel/trigger/state/shelf';

const copy = (data) => JSON.parse(JSON.stringify(data));

/** n8n watches static data through a proxy with this property. */
const watched = (data) => Object.defineProperty(data, '__dataChanged', { value: false });

/** n8n's ways of keeping state: when each writes to the database, and what it does with an outdated poll. */
const STORAGES = {
	n8n1: { delivery: 'certain', savesQuiet: (isActivation) => isActivation },
	default: { delivery: 'mayDiscard', savesQuiet: (isActivation) => isActivation },
	durableScheduler: { delivery: 'loadsAhead', savesQuiet: (isActivation) => isActivation },
	durableCursors: { delivery: 'loadsAhead', savesQuiet: (isActivation) => !isActivation, hasCursor: true },
};

/** n8n, as far as a polling node can tell, with a second trigger in the same workflow. */
export class N8n {
	name = 'Trigger';
	isFirstPollOfProcess = true;
	private readonly storage;
	private database = { workflow: {}, cursor: {} };
	private databaseBefore = this.database;
	private poller;
	private registration;
	/** The other trigger's copy of the workflow's data. It is loaded only when n8n starts. */
	private siblingData;
	private siblingSaves = 0;

	constructor(
		storage,
		private readonly clock,
	) {
		this.storage = STORAGES[storage];
		this.restart();
	}

	get savedState() {
		const { workflow, cursor } = this.database;
		return this.storage.hasCursor ? cursor.state : workflow.threatIntelTriggers?.trigger?.state;
	}

	get liveState() {
		return this.registration.workflow.threatIntelTriggers.trigger.state;
	}

	get isActivationDue() {
		return this.registration.activation !== undefined;
	}

	republish(activation = 'publish') {
		this.registration = { activation, ...this.load(this.database, this.clock()) };
	}

	restart() {
		this.republish('start');
		this.databaseBefore = this.database;
		this.siblingData = this.load(this.database, this.clock());
		[this.poller, this.isFirstPollOfProcess] = [new Poller(), true];
	}

	/** The other trigger emits, and n8n saves the whole of its copy. */
	saveSibling() {
		// n8n runs a trigger's first poll as it registers it, so nothing comes between the two.
		if (this.storage.hasCursor || this.isActivationDue) return;
		const isFresh = this.storage.delivery === 'loadsAhead';
		const data = isFresh ? this.load(this.databaseBefore, this.clock() - COMMIT_WINDOW_MS) : this.siblingData;
		this.shelf(data, { id: 'sibling', name: 'Other' }).save({ revision: ++this.siblingSaves });
		this.database = this.databaseBefore = { ...this.database, workflow: copy(data.workflow) };
	}

	/** Gives the poll's outcome, or undefined if n8n discarded it. */
	async poll(withPlan, { isLoadedEarly = false } = {}) {
		const { registration, poller, storage, database } = this;
		const { activation } = registration;
		[registration.activation, this.isFirstPollOfProcess] = [undefined, false];
		const loadsAhead = storage.delivery === 'loadsAhead' && !activation;
		const data = loadsAhead
			? this.load(isLoadedEarly ? this.databaseBefore : database, this.clock() - COMMIT_WINDOW_MS)
			: registration;
		const shelf = this.shelf(data, { id: 'trigger', name: this.name });
		const loaded = shelf.load();

		const outcome = await poller.poll({
			clock: this.clock,
			delivery: storage.delivery,
			activation,
			withPlan,
			load: () => shelf.load(),
			save: (state) => shelf.save(state),
			warn: () => {},
		});
		if (poller !== this.poller || (registration !== this.registration && storage.delivery !== 'certain'))
			return undefined;

		this.databaseBefore = this.database;
		const isSaved = !(outcome instanceof Fault) && (outcome !== null || storage.savesQuiet(!!activation));
		if (isSaved && (outcome || shelf.load() !== loaded))
			this.database = copy({ workflow: data.workflow, cursor: data.node });
		return outcome;
	}

	private load(database, loadedAt) {
		const { workflow, cursor } = copy(database);
		return { workflow, node: this.storage.hasCursor ? cursor : watched({}), loadedAt };
	}

	private shelf(data, node) {
		return new Shelf(data, node, () => [{ id: 'trigger', name: this.name, cache: this.poller.cache }]);
	}
}
