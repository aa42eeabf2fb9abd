import { Random } from '../../dev/sandbox/random';
import { connectionFault } from '../../nodes/ThreatIntel/api/network';
import { faultOfReply } from '../../nodes/ThreatIntel/api/errors';
import { Fault } from '../../nodes/ThreatIntel/core/fault';
import { createGate } from '../../nodes/ThreatIntel/core/gate';
import { tagOf } from '../../nodes/ThreatIntel/trigger/state/seenSet';
import { Ledger } from './ledger';
import { N8n } from './n8n';
import { Planner, START } from './plan';
import { isExposure } from './records';
import { Service } from './service';

const MINUTE = 60_000;

const FAULTY_BODIES = { notAList: { message: 'Try again' }, errorIn200: { status: 'error', data: [] } };

/** One history: a service, an n8n with the real engine in it, and a ledger that watches both. */
export class World {
	readonly service;
	readonly ledger;
	readonly n8n;
	readonly watched;
	private now = START;
	private readonly planner;
	private readonly random;
	private readonly ids;
	/** By kind: when a poll first asked for its targets, until they have been looked up. */
	private readonly askedAt = new Map();
	/** Noticed inside a request, where the trigger would swallow an error. */
	private brokenRule;
	private wasSuperseded = false;

	constructor(private readonly history) {
		this.service = new Service(history, this.now);
		this.planner = new Planner(history);
		this.ledger = new Ledger(this.service, history, this.planner);
		this.n8n = new N8n(history.storage, () => this.now);
		this.random = new Random(history.seed);
		this.watched = new Set(history.lists.flatMap(({ isWatched }, target) => (isWatched ? target : [])));
		this.ids = history.lists.map((_, target) => target);
	}

	async play(step) {
		const { n8n } = this;
		this.now += 10;
		if (step.type === 'poll') await this.poll(step);
		else if (step.type === 'restart') n8n.restart();
		else if (step.type === 'siblingSaves') n8n.saveSibling();
		else if (step.type === 'toggleTarget') this.toggle(step);
		else if (step.type === 'republish' || step.type === 'rename') {
			if (step.type === 'rename') n8n.name += ' renamed';
			n8n.republish();
			if (step.pollsAtOnce) await this.overlap();
		} else this.ledger.noteChange(this.service.apply(step, this.now));
	}

	/** Polls a healed service until several full scans have passed without a find. */
	async settle() {
		const { lastingBudget: budget, floodLimit } = this.history;
		const { lists } = this.service;
		for (const list of lists) list.shape.ailment = undefined;
		const pages = lists.reduce((sum, { entries, shape }) => sum + 3 + entries.length / shape.pageSize, 0);
		const pollsPerScan = budget === Infinity ? 1 : Math.ceil(pages / 2);
		// Long enough for a list that has collapsed, and for the flood brake to let go.
		const hours = floodLimit === Infinity ? 4 : 25;
		for (let calmScans = 0, scans = 0; calmScans < 4; scans++) {
			if (scans > 300) throw new Error('The trigger never came to rest');
			calmScans++;
			for (let polls = 0; polls < pollsPerScan; polls++) {
				const outcome = await this.poll({ minutesLater: polls === 0 ? hours * 60 : 1, budget, during: [] });
				if (outcome && !(outcome instanceof Fault)) calmScans = 0;
			}
		}
	}

	async poll({ minutesLater, budget, lookUpFails = false, during }) {
		const { ledger, n8n, service, history } = this;
		const startedAt = (this.now += minutesLater * MINUTE + 1);
		const failedKind = lookUpFails ? history.kinds[1] : undefined;
		const targets = [...this.watched].filter((target) => service.lists[target].kind !== failedKind);
		const seen = { troubled: new Set(), served: [] };
		const client = this.client(budget, during, seen);
		const plan = this.planner.plan(
			targets.map((target) => [target, this.ids[target]]),
			failedKind,
			client,
		);
		const mustNotThrow = n8n.isFirstPollOfProcess && n8n.savedState?.hasSucceeded;
		const listedBefore = new Map(targets.map((target) => [target, service.lists[target].entries.slice()]));
		for (const target of targets) ledger.noteBeginning(target);

		let hasRead = false;
		const withPlan = async (task) => {
			hasRead = true;
			// As in the node, pages that were fetched ahead end with the plan.
			return await task(plan).finally(client.end);
		};
		this.wasSuperseded = false;
		const outcome = await n8n.poll(withPlan, { isLoadedEarly: minutesLater === 0 });
		if (this.brokenRule) throw new Error(this.brokenRule);
		if (outcome instanceof Fault && (mustNotThrow || outcome.code === 'unexpected')) throw outcome;
		if (outcome?.items?.length > history.maxPerPoll) throw new Error('More items than maxPerPoll');

		if (hasRead && outcome !== undefined && !(outcome instanceof Fault) && !this.wasSuperseded) {
			const staysListed = ({ serial, target }) =>
				listedBefore
					.get(target)
					.some((entry) => entry.record.serial === serial && service.lists[target].entries.includes(entry));
			ledger.noteEmitted(outcome?.items ?? [], staysListed, startedAt);
			this.noteProgress(plan, seen.troubled, startedAt);
		}
		ledger.noteServed(seen.served);
		return outcome;
	}

	private noteProgress({ targets, datasets }, troubled, now) {
		const state = this.n8n.savedState;
		for (const { number, kind, key } of targets) {
			const askedAt = this.askedAt.get(kind);
			this.ledger.noteMet(number, askedAt === 'met' ? now : (askedAt ?? now));
			const progress = state?.targets[`${kind}:${tagOf(state.salt, key)}`]?.progress;
			// An untroubled poll must finish a baseline, whatever the state says.
			const isBaselined = !troubled.has(number) || progress?.mode === 'watching';
			this.ledger.noteProgress(number, { isBaselined, hasGaps: progress?.gaps !== undefined });
		}
		for (const { kind, isWhole } of datasets)
			this.askedAt.set(kind, isWhole ? 'met' : (this.askedAt.get(kind) ?? now));
	}

	private toggle({ target, getsNewId }) {
		if (this.watched.delete(target)) return;
		this.watched.add(target);
		if (!getsNewId || !isExposure(this.service.lists[target].kind)) return;
		this.ids[target] += this.ids.length;
		if (this.history.version === 1) this.ledger.noteNewTarget(target);
	}

	private client(budget, during, { troubled, served }) {
		const gate = createGate(this.history.concurrency);
		let [requests, hasEnded] = [0, false];
		const answer = async ({ query: { target, page } }) => {
			const number = requests++;
			if (number > 5000) [this.brokenRule, hasEnded] = ['A poll never ended', true];
			// Replies come back in any order.
			for (let turns = this.random.below(4); turns > 0; turns--) await null;
			if (number >= budget || hasEnded) {
				troubled.add(target);
				throw new Fault('stopped', 'Out of time', '');
			}
			let fault;
			for (const { mishap } of during.filter(({ atRequest }) => atRequest === number)) {
				if (hasEnded) break;
				if (mishap.type === 'fault') fault = mishap.fault;
				else if (mishap.type === 'overlap') await this.overlap();
				else await this.play(mishap);
			}
			if (fault) troubled.add(target);
			if (fault === 'reset' || fault === 'cutOff') throw connectionFault(fault);
			if (fault in FAULTY_BODIES) return { status: 200, body: FAULTY_BODIES[fault] };
			const reply = fault ? { status: fault, body: {} } : this.service.lists[target].reply(page);
			if (reply.status !== 200) {
				troubled.add(target);
				throw faultOfReply(reply);
			}
			served.push(...(reply.body.data ?? reply.body));
			return reply;
		};
		return {
			request: async (call) => await gate(async () => await answer(call)),
			end: () => (hasEnded = true),
		};
	}

	private async overlap() {
		if (this.n8n.isFirstPollOfProcess) return;
		this.wasSuperseded ||= this.n8n.isActivationDue;
		const outcome = await this.n8n.poll(() => (this.brokenRule = 'An overlapping poll read'));
		if (outcome) this.brokenRule = 'An overlapping poll returned items or an error';
	}
}
