import { randomUUID } from 'node:crypto';
import { Random } from '../../dev/sandbox/random';
import { REAL_CLOCK } from '../../dev/virtual/clock';
import { VirtualTrigger, VirtualWorkflow } from '../../dev/virtual/trigger';
import { toFault } from '../../nodes/ThreatIntel/core/fault';
import { LIMITS } from '../../nodes/ThreatIntel/core/limits';
import { tagOf } from '../../nodes/ThreatIntel/trigger/state/seenSet';
import { Exchange } from './exchange';
import { Ledger } from './ledger';
import { serialOf } from './records';
import { Service } from './service';
import { parametersOf } from './settings';
import { Sibling } from './sibling';
import { sourceOf, watchlistOf, Watchlists } from './watchlists';

const { sleep } = REAL_CLOCK;
const MINUTE = 60_000;
const SLOWED_MS = 3 * MINUTE;
/** What the node advises after an error that it did not expect. */
const CURE_OF_BUG = toFault(new Error()).cure;

const tookLong = ({ startedAt, endedAt }) => endedAt - startedAt >= LIMITS.pollMs / 2;

/** One history under the fake clock: a service, an n8n with the real trigger in it, and a ledger that watches both. */
export class World {
	readonly service;
	readonly watchlists;
	readonly ledger;
	readonly random;
	readonly trigger;
	/** By watchlist: the targets that it held when the running trigger last looked it up. */
	readonly lookedUp = new Map();
	/** The watchlists whose last look-up failed. */
	readonly failedLookUps = new Set();
	private readonly sibling;
	private exchange;
	/** By kind: when a poll first asked for its targets, until they have been looked up. */
	private readonly askedAt = new Map();
	private readonly foundEmpty = new Set();
	private isFirstPollOfProcess = true;
	private wasSuperseded = false;
	private limitedAt = -Infinity;
	/** Noticed inside a request, where the trigger would swallow an error. */
	private brokenRule;

	constructor(readonly history) {
		this.service = new Service(history, Date.now());
		this.watchlists = new Watchlists(history);
		this.ledger = new Ledger(this.service, history);
		this.random = new Random(history.seed);
		const workflow = new VirtualWorkflow(history.storage);
		const setup = {
			parameters: parametersOf(history),
			credential: { baseUrl: `https://${randomUUID()}.invalid`, apiKey: 'key-of-the-simulation' },
			settings: { nodeId: 'trigger', name: 'Trigger' },
			send: (request) => this.exchange.send(request),
		};
		this.trigger = new VirtualTrigger(setup, workflow);
		const hasSibling = history.steps.some(({ type }) => type === 'siblingSaves');
		if (hasSibling) this.sibling = new Sibling(workflow, setup.credential);
	}

	get savedState() {
		const { staticData, cursors } = this.trigger.workflow.database;
		return cursors?.trigger?.state ?? staticData?.global?.threatIntelTriggers?.trigger?.state;
	}

	async play(step) {
		const { trigger } = this;
		const { settings } = trigger.setup;
		switch (step.type) {
			case 'poll':
				return void (await this.poll(step));
			case 'overlap':
				return await this.overlap();
			case 'restart':
				trigger.restart();
				this.isFirstPollOfProcess = true;
				return await this.sibling?.activate();
			case 'siblingSaves':
				// n8n runs a trigger's first poll as it registers it, so nothing comes between the two.
				if (!trigger.isActivationDue) await this.sibling.emit();
				return;
			case 'toggleTarget':
				return this.watchlists.toggle(step);
			case 'rename':
				settings.name += ' renamed';
				return trigger.republish();
			case 'republish':
				trigger.republish();
				if (step.pollsAtOnce) await this.overlap();
				return;
			default:
				// Later than the poll that may be under way began.
				await sleep(10);
				this.ledger.noteChange(this.service.apply(step, Date.now()));
				this.ledger.noteEdits(this.service.edited);
		}
	}

	/** Polls a healed service until several full scans have passed without a find. */
	async settle() {
		const { lastingBudget: budget, floodLimit } = this.history;
		for (const list of this.service.lists) list.shape.ailment = undefined;
		// Long enough for a list that has collapsed, and for the flood brake to let go.
		const hours = floodLimit === Infinity ? 4 : 25;
		const pages = this.service.lists.reduce(
			(sum, { entries, shape }) => sum + 3 + entries.length / shape.pageSize,
			0,
		);
		// A service that stalls in every poll disturbs some scans.
		const needed = budget === Infinity ? 4 : 8;
		for (let calmScans = 0, scans = 0; calmScans < needed; scans++) {
			if (scans > 300) throw new Error('The trigger never came to rest');
			calmScans++;
			for (let polls = 0, isBusy = true; isBusy && polls < pages / 2; polls++) {
				const result = await this.poll({ minutesLater: polls === 0 ? hours * 60 : 1, budget, during: [] });
				if (result.items) calmScans = 0;
				isBusy = result.items?.length > 0 || tookLong(result);
			}
		}
	}

	async poll(step) {
		const { ledger, trigger, service } = this;
		await sleep(step.minutesLater * MINUTE + 1);
		const mustNotThrow =
			this.isFirstPollOfProcess && trigger.activationMode === 'init' && this.savedState?.hasSucceeded;
		const listedBefore = service.lists.map(({ entries }) => entries.slice());
		const changesBefore = service.lists.map(({ changes }) => changes);
		if (trigger.isActivationDue || this.wasSuperseded) this.lookedUp.clear();
		this.isFirstPollOfProcess = this.wasSuperseded = false;

		const exchange = (this.exchange = new Exchange(this, step));
		const result = await trigger.poll({ isLoadedEarly: step.minutesLater === 0 });
		await exchange.end();
		if (result.error && mustNotThrow) throw result.error;
		this.checkForBugs(result);
		const findings = (result.items ?? []).flatMap((item) => item.findings ?? item);
		if (findings.length > this.history.maxPerPoll) throw new Error('More findings than maxPerPoll');

		// The trigger keeps to the limit that a 429 has shown, and so may leave a list unread in the next polls too.
		const isSlowed = result.startedAt - this.limitedAt < SLOWED_MS;
		if (exchange.wasLimited) this.limitedAt = result.endedAt;
		const isTroubled = (target) => exchange.troubled.has(target) || tookLong(result) || isSlowed;
		service.lists.forEach(({ changes, shape }, target) => {
			const holdsStill = changes === changesBefore[target] && shape.ailment !== 'unstableOrder';
			ledger.edits.notePoll(target, !holdsStill || isTroubled(target), result);
		});
		if (this.failedLookUps.size > 0) ledger.noteDoubt(exchange.served);
		if (!result.isDiscarded && !result.error && !this.wasSuperseded) {
			const staysListed = ({ serial, target }) =>
				listedBefore[target].some(
					(entry) => entry.record.serial === serial && service.lists[target].entries.includes(entry),
				);
			const items = findings.map((finding) => this.itemOf(finding));
			ledger.noteEmitted(items, staysListed, result.startedAt);
			if (exchange.requests > 0) this.noteProgress(exchange.targets ?? [], isTroubled, result.startedAt);
		}
		ledger.noteServed(exchange.served);
		return result;
	}

	/** Called at a poll's first request for a list, when its look-ups are done. Gives its targets. */
	beginReading() {
		const targets = [...this.lookedUp.values()].flat();
		for (const [target] of targets) this.ledger.noteBeginning(target);
		return targets;
	}

	breakRule(rule) {
		this.brokenRule = rule;
		throw new Error(rule);
	}

	private checkForBugs({ error }) {
		if (this.brokenRule) throw new Error(this.brokenRule);
		if (error && (error.description ?? CURE_OF_BUG) === CURE_OF_BUG) throw error;
		const warning = this.trigger.warnings.splice(0).find((message) => message.includes(CURE_OF_BUG));
		if (warning) throw new Error(warning);
	}

	private itemOf({ kind, status, priority, severity, target, record, details }) {
		const serial = serialOf(record ?? details);
		return {
			serial,
			status,
			priority,
			record,
			rank: severity,
			target: this.watchlists.targetNamed(kind, target),
		};
	}

	private noteProgress(targets, isTroubled, startedAt) {
		const { savedState: state, watchlists } = this;
		for (const [target, value] of targets) {
			const kind = watchlists.kindOf(target);
			const name = state && `${kind}:${tagOf(state.salt, `${kind} ${sourceOf(kind)} ${value}`)}`;
			const progress = state?.targets[name]?.progress;
			this.ledger.noteMet(target, this.metAt(kind, startedAt, progress));
			// An untroubled poll must finish a baseline, whatever the state says.
			const isUntroubled = !isTroubled(target) && watchlists.targetAskedFor(kind, value) === target;
			const isBaselined = isUntroubled || progress?.mode === 'watching';
			this.ledger.noteProgress(target, { isBaselined, hasGaps: progress?.gaps !== undefined });
		}
		for (const kind of this.history.kinds) {
			const known = this.lookedUp.get(watchlistOf(kind));
			if (known?.length === 0) this.foundEmpty.add(kind);
			this.askedAt.set(kind, known?.length > 0 ? 'met' : (this.askedAt.get(kind) ?? startedAt));
		}
	}

	/** A kind's first targets count from when they were asked for. After an empty watchlist, now is as right. */
	private metAt(kind, now, progress) {
		const askedAt = this.askedAt.get(kind) ?? now;
		if (askedAt === 'met') return now;
		return !this.foundEmpty.has(kind) || progress?.since < now ? askedAt : now;
	}

	private async overlap() {
		if (this.isFirstPollOfProcess) return;
		this.wasSuperseded ||= this.trigger.isActivationDue;
		const { items, error, startedAt, endedAt } = await this.trigger.poll();
		if (items || error || endedAt > startedAt)
			this.brokenRule = 'An overlapping poll did not return null at once';
	}
}
