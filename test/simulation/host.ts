import { Fault } from '../../nodes/ThreatIntel/core/fault';
import { Poller } from '../../nodes/ThreatIntel/trigger/scan/poller';

const copy = (state) => state && JSON.parse(JSON.stringify(state));

/** When each of n8n's three ways of keeping state writes it to the database. */
const SAVES = {
	default: ({ emitted, isActivation }) => emitted || isActivation,
	durableScheduler: ({ emitted }) => emitted,
	durableCursors: ({ emitted, isActivation }) => emitted || !isActivation,
};

/** n8n, as far as a polling node can tell. */
export class Host {
	saved;
	private savedBefore;
	private live;
	private poller = new Poller();
	private generation = 0;
	private isActivation = true;
	isFirstPollOfProcess = true;

	constructor(private readonly storage) {}

	/** n8n discards the result of a poll that was under way. */
	republish() {
		this.generation++;
		this.live = { state: copy(this.saved) };
		this.isActivation = true;
	}

	restart() {
		this.republish();
		this.poller = new Poller();
		this.isFirstPollOfProcess = true;
	}

	/** Gives the poll's outcome, or undefined if n8n discarded it. */
	async poll(now, withPlan, { isLoadedEarly = false } = {}) {
		const { generation, isActivation } = this;
		[this.isActivation, this.isFirstPollOfProcess] = [false, false];
		const loadsAhead = this.storage !== 'default';
		const loaded = copy(isLoadedEarly && !isActivation ? this.savedBefore : this.saved);
		const data = loadsAhead ? { state: loaded } : (this.live ??= {});
		const savedBefore = this.saved;
		const outcome = await this.poller.poll({
			now,
			withPlan,
			loadsAhead,
			load: () => data.state,
			save: (state) => (data.state = state),
			warn: () => {},
		});
		if (generation !== this.generation) return undefined;
		const isSaved =
			!(outcome instanceof Fault) && SAVES[this.storage]({ emitted: outcome !== null, isActivation });
		this.savedBefore = savedBefore;
		if (isSaved && data.state !== loaded) this.saved = copy(data.state);
		return outcome;
	}
}
