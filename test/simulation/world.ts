import { Random } from '../../dev/sandbox/random';
import { connectionFault, faultOfReply } from '../../nodes/ThreatIntel/api/errors';
import { Fault } from '../../nodes/ThreatIntel/core/fault';
import { createGate } from '../../nodes/ThreatIntel/core/gate';
import { openList } from '../../nodes/ThreatIntel/api/lists';
import { ParsedRecord } from '../../nodes/ThreatIntel/findings/record';
import { VERSIONS } from '../../nodes/ThreatIntel/versions';
import { State } from '../../nodes/ThreatIntel/trigger/scan/state';
import { Host } from './host';
import { Ledger } from './ledger';
import { Service } from './service';

const MINUTE = 60_000;
/** The last target is an executive's address, whose look-up can fail on its own. */
const sourceOf = (target) => (target === 3 ? 'email' : 'domain');
const read = (record) => new ParsedRecord('credential', record, { rules: VERSIONS[1] });

/** Plays a history against the real scan logic, paging and identity code. */
export class World {
	now = Date.UTC(2030, 0, 1);
	readonly service;
	readonly ledger;
	readonly host;
	readonly watched;
	private readonly random;
	/** Set from inside a request, where the trigger would swallow an error. */
	private brokenRule;

	constructor(private readonly history) {
		this.service = new Service(history.lists, history.seed, this.now);
		this.ledger = new Ledger(this.service, history.firstRun === 'emitExisting');
		this.host = new Host(history.storage);
		this.random = new Random(history.seed);
		this.watched = new Set(history.lists.flatMap(({ isWatched }, target) => (isWatched ? target : [])));
	}

	async play(step) {
		if (step.type === 'poll') await this.poll(step);
		else if (step.type === 'restart' || step.type === 'crash') this.host.restart();
		else if (step.type === 'republish') this.host.republish();
		else if (step.type === 'toggleTarget')
			void (this.watched.delete(step.target) || this.watched.add(step.target));
		else this.ledger.noteArrivals(this.service.apply(step, (this.now += 10)));
	}

	/** Polls without faults until two full scans have passed without a find. */
	async settle() {
		const budget = this.history.lastingBudget;
		const pages = this.service.lists.reduce(
			(sum, { entries, shape }) => sum + 3 + entries.length / shape.pageSize,
			0,
		);
		const pollsPerScan = budget === Infinity ? 2 : Math.ceil(pages);
		for (let calmPolls = 0, polls = 0; calmPolls < 2 * pollsPerScan; polls++) {
			if (polls > 5000) throw new Error('The trigger never came to rest');
			const minutesLater = polls % pollsPerScan === 0 ? 61 : 0.01;
			const outcome = await this.poll({ minutesLater, budget, during: [] });
			calmPolls = Array.isArray(outcome) ? 0 : calmPolls + 1;
		}
	}

	async poll({ minutesLater, budget, lookUpFails = false, during }) {
		const startedAt = (this.now += minutesLater * MINUTE + 1);
		const targets = [...this.watched].filter((target) => !(lookUpFails && sourceOf(target) === 'email'));
		const troubled = new Set();
		const client = this.client(budget, during, troubled);
		const plan = this.plan(targets, lookUpFails, client);
		const mustNotThrow = this.host.isFirstPollOfProcess && this.host.saved?.hasSucceeded;
		const hasOpenBaseline = targets.some((target) => !this.ledger.isBaselined(target));
		for (const target of targets) this.ledger.noteBeginning(target);

		let hasRead = false;
		const outcome = await this.host.poll(
			startedAt,
			async (task) => {
				hasRead = true;
				// As in the node, pages that were fetched ahead end with the plan.
				return await task(plan).finally(client.end);
			},
			{ isLoadedEarly: minutesLater === 0 },
		);
		if (this.brokenRule) throw new Error(this.brokenRule);
		if (outcome instanceof Fault && (mustNotThrow || outcome.code === 'unexpected')) throw outcome;
		if (outcome?.length === 0 && !hasOpenBaseline) throw new Error('An empty execution without a baseline');
		if (outcome?.length > this.history.maxPerPoll) throw new Error('More items than maxPerPoll');
		if (!hasRead || outcome === undefined || outcome instanceof Fault) return outcome;

		this.ledger.noteEmitted(outcome ?? []);
		const saved = State.open(this.host.saved, plan, startedAt, () => {});
		plan.targets.forEach((planned, index) => {
			const progress = saved.progressOf(planned);
			this.ledger.noteMet(targets[index], startedAt);
			// An untroubled poll must finish a baseline, whatever the state says.
			const isFinished = !troubled.has(targets[index]) || (progress && progress.baselineFrom === undefined);
			if (isFinished) this.ledger.noteBaselined(targets[index]);
		});
		return outcome;
	}

	private client(budget, during, troubled) {
		const gate = createGate(this.history.concurrency);
		let requests = 0;
		const answer = async ({ query: { target, page } }) => {
			const number = requests++;
			// Replies come back in any order.
			for (let turns = this.random.below(4); turns > 0; turns--) await null;
			if (number >= budget) {
				troubled.add(target);
				throw new Fault('stopped', 'Out of time', '');
			}
			let fault;
			for (const { mishap } of during.filter(({ atRequest }) => atRequest === number)) {
				if (number >= budget) break;
				if (mishap.type === 'fault') fault = mishap.fault;
				else if (mishap.type === 'overlap') await this.overlap();
				else await this.play(mishap);
			}
			if (fault) troubled.add(target);
			if (fault === 'reset' || fault === 'cutOff') throw connectionFault(fault);
			if (fault === 'notAList') return { status: 200, body: { message: 'Try again' } };
			const reply = fault ? { status: fault, body: {} } : this.service.lists[target].reply(page);
			if (reply.status === 404) troubled.add(target);
			if (reply.status !== 200) throw faultOfReply(reply);
			return reply;
		};
		return { request: async (call) => await gate(async () => await answer(call)), end: () => (budget = 0) };
	}

	private async overlap() {
		if (this.host.isFirstPollOfProcess) return;
		const outcome = await this.host.poll(this.now, () => (this.brokenRule = 'An overlapping poll read'));
		if (outcome) this.brokenRule = 'An overlapping poll returned items or an error';
	}

	private plan(targets, lookUpFails, client) {
		const { firstRun, maxPerPoll, concurrency } = this.history;
		return {
			policy: {
				firstRun,
				maxPerPoll,
				concurrency,
				fullScanMs: 60 * MINUTE,
				emitsExistingForNewTargets: false,
			},
			baseUrl: 'https://api.example.com',
			idFields: {},
			failures: lookUpFails ? [{ key: 'email', fault: connectionFault('reset') }] : [],
			unknownSources: lookUpFails ? ['email'] : [],
			targets: targets.map((target) => ({
				key: `credential ${target}`,
				kind: 'credential',
				source: sourceOf(target),
				name: target,
				read,
				list: openList(client, { path: '', listKey: 'data' }, { target }, (record) => read(record).key),
			})),
			isWanted: () => true,
			present: ({ reading, status, target }) => ({ ...reading.raw.record, status, target: target.name }),
		};
	}
}
