import { attempt, Fault } from '../core/fault';
import { isRecord, type JsonRecord } from '../core/json';
import type { Failure } from '../n8n/scope';
import { Alarm, byCause, type Report } from './health/alarm';
import {
	emptyTally,
	incidentsAfter,
	isStatusDue,
	signatureOfIncidents,
	toStatusItem,
	withPoll,
} from './health/status';
import { openState } from './open';
import type { Plan } from './plan';
import { runPoll, type PendingPoll, type Snapshot } from './run';
import { Scheduler } from './schedule/scheduler';
import { StateCache, type Delivery } from './state/cache';
import { migrate } from './state/migration';
import type { State } from './state/schema';

/** What a poll needs of n8n. */
export interface Host {
	delivery: Delivery;
	/** Set for the first poll after n8n has registered the trigger. An error in that poll switches it off. */
	activation?: 'publish' | 'start';
	load(): unknown;
	save(state: State): void;
	warn(message: string): void;
	readStatusInterval(): number;
	withPlan<T>(task: (plan: Plan) => Promise<T>): Promise<T>;
}

/** What n8n is handed. An output without items still makes n8n save the state. */
export type Output = { items: JsonRecord[]; statusItem?: JsonRecord };

/** Null for a quiet poll. */
export type Outcome = Output | null | Fault;

/**
 * What a poll begins with. `stored` is n8n's copy of the state, and `cached` is this process's copy, if that is the
 * newer.
 */
interface Start {
	host: Host;
	stored: unknown;
	cached?: Snapshot;
	now: number;
}

const WHOLE_POLL = 'the whole poll';

/**
 * Compares as JSON would, without writing it. The long texts are mostly the same string, which costs nothing to
 * compare.
 */
function isSame(a: unknown, b: unknown): boolean {
	if (a === b) return true;
	if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return false;
	return Object.keys({ ...a, ...b }).every((key) => isSame(Reflect.get(a, key), Reflect.get(b, key)));
}

/**
 * Whether a failure should stop the workflow from being published. A trigger that has run before is stopped only by
 * what the user must correct.
 */
function stopsPublishing(
	{ key, fault, isTyped, isMistyped }: Failure,
	{ hasReadAnything }: Report,
	hasSucceeded: boolean,
): boolean {
	if (fault.isTransient || fault.code === 'pagingIgnored') return false;
	if (fault.isAccountWide || key === WHOLE_POLL || fault.code === 'noTargets' || isMistyped) return true;
	return !hasSucceeded && (isTyped === true || !hasReadAnything);
}

const reportOfFault = (fault: Fault): Report => ({
	failures: [{ key: WHOLE_POLL, fault }],
	hasFailed: true,
	hasReadAnything: false,
	isUntried: () => true,
});

/** A poll that failed as a whole changes only the tally, if there is a state to keep that in. */
async function pendingAfterFailure(
	report: Report,
	{ stored, cached, now }: Start,
): Promise<PendingPoll | undefined> {
	const state =
		cached?.state ?? (await attempt(() => (stored === undefined ? undefined : migrate(stored, now))));
	if (!state || state instanceof Fault) return undefined;
	const { waiting = [], setAside } = cached?.unstored?.backlog ?? {};
	const counts = {
		requests: 0,
		emitted: 0,
		filtered: 0,
		waiting: waiting.length + (setAside?.size ?? 0),
		notices: [],
	};
	const emit = async () => ({ snapshot: { ...cached, state }, items: [], counts });
	return { state, report, warnings: [], hasFindings: false, mustSave: false, emit };
}

/** One trigger's life in one process: it runs a poll at a time, and decides what n8n gets of it. */
export class Poller {
	readonly cache = new StateCache<Snapshot>();
	private readonly alarm = new Alarm();
	private readonly scheduler = new Scheduler();
	private running?: { isSuperseded: boolean };
	private hasPolled = false;
	/** Stays set until a poll succeeds, since n8n retries a failed publishing with ordinary polls. */
	private isPublishing = false;
	/** An error took the place of an execution that would have saved the state. */
	private isUnsaved = false;
	private savedIncidents?: string;

	async poll(host: Host): Promise<Outcome> {
		if (this.running) {
			// The poll under way belongs to a registration that n8n has replaced, and may or may not deliver.
			if (host.activation) this.running.isSuperseded = true;
			return null;
		}
		if (host.activation) this.isPublishing = host.activation === 'publish';
		this.running = { isSuperseded: false };
		try {
			return await this.pollAlone(host, Date.now());
		} finally {
			this.running = undefined;
			this.hasPolled = true;
		}
	}

	private async pollAlone(host: Host, now: number): Promise<Outcome> {
		const stored = host.load();
		if (host.activation) {
			this.cache.doubt();
			this.scheduler.resume(now);
		}
		if (host.delivery === 'loadsAhead' && this.cache.isLagging(stored, now)) return null;
		const start = { host, stored, cached: this.cache.open(stored, host.delivery), now };

		const outcome = await attempt(
			async () => await host.withPlan(async (plan) => await this.read(plan, start)),
		);
		if (this.running?.isSuperseded) return null;
		const report = outcome instanceof Fault ? reportOfFault(outcome) : outcome.report;
		for (const fault of byCause(report.failures)) host.warn(fault.withCure);
		this.alarm.note(report, now);
		const blocker = this.blockerOf(report, start.cached?.state ?? stored);
		if (blocker) return blocker;
		this.isPublishing = false;

		const pending = outcome instanceof Fault ? await pendingAfterFailure(report, start) : outcome;
		return pending ? await this.deliver(pending, start) : (this.errorOf(report, true, start) ?? null);
	}

	private async read(plan: Plan, { host, stored, cached, now }: Start): Promise<PendingPoll> {
		const { state, warnings } = openState(cached?.state, stored, plan, now);
		const pending = await runPoll({ ...cached, state }, plan, this.scheduler, now);
		for (const warning of [...warnings, ...(host.activation ? plan.notices : []), ...pending.warnings])
			host.warn(warning);
		return { ...pending, mustSave: pending.mustSave || warnings.length > 0 };
	}

	/** n8n takes either items or an error from a poll, and saves the state only with items. */
	private async deliver(pending: PendingPoll, start: Start): Promise<Outcome> {
		const { host, now } = start;
		const { report, state } = pending;
		const interval = await attempt(() => host.readStatusInterval());
		const intervalMs = interval instanceof Fault ? Infinity : interval;
		const hasStatus = isStatusDue(state.tally, intervalMs, now);
		const mustSave = this.isUnsaved || pending.mustSave;
		const isIdle = !pending.hasFindings && !hasStatus && !mustSave;
		const { failures, canWait } = this.alarm;
		this.savedIncidents ??= signatureOfIncidents(state.tally?.incidents);
		const incidents = incidentsAfter(state.tally?.incidents ?? [], failures, now);
		const hasNewIncidents =
			intervalMs !== Infinity && signatureOfIncidents(incidents) !== this.savedIncidents;
		// A poll that throws saves nothing, so an incident is saved first and its error is left to the next poll.
		const error = this.errorOf(report, isIdle && !(hasNewIncidents && canWait), start);

		const { snapshot, items, counts } = await pending.emit({ takesFindings: !error });
		if (this.running?.isSuperseded) return null;
		const summary = { ...counts, hasFailed: report.hasFailed, failures, targets: this.scheduler.targets };
		let tally = intervalMs === Infinity ? undefined : withPoll(state.tally ?? emptyTally(now), summary, now);
		const statusItem = tally && hasStatus && !error ? toStatusItem(tally, summary, now) : undefined;
		if (statusItem) tally = emptyTally(now, tally?.incidents);

		const isSaved = !error && (!isIdle || hasNewIncidents);
		if (isSaved) this.savedIncidents = signatureOfIncidents(tally?.incidents);
		this.isUnsaved = mustSave && !isSaved;
		this.keep({ ...snapshot, state: { ...snapshot.state, tally } }, isSaved, start);
		return error ?? (isSaved ? { items, statusItem } : null);
	}

	private errorOf({ failures }: Report, isIdle: boolean, { host, now }: Start): Fault | undefined {
		return this.hasPolled && !host.activation ? this.alarm.raise(failures, isIdle, now) : undefined;
	}

	/** The fault that fails publishing. n8n's dialog shows only its message, so that holds the cure. */
	private blockerOf(report: Report, latest: unknown): Fault | undefined {
		const hasSucceeded = latest !== undefined && !(isRecord(latest) && latest.hasSucceeded === false);
		// A trigger that was published during an outage runs, and one bad target must not hold up its others.
		const hasNeverWorked = !hasSucceeded && !report.hasReadAnything && this.hasPolled;
		if (!this.isPublishing && latest !== undefined && !hasNeverWorked) return undefined;
		const [fault] = byCause(
			report.failures.filter((failure) => stopsPublishing(failure, report, hasSucceeded)),
		);
		return fault && new Fault(fault.code, fault.withCure, fault.cure, fault.details);
	}

	private keep(snapshot: Snapshot, isSaved: boolean, { host, stored, cached, now }: Start): void {
		const isUnchanged = !isSaved && isSame(snapshot.state, cached?.state ?? stored);
		const state = isUnchanged
			? (cached ?? snapshot).state
			: { ...snapshot.state, revision: this.cache.nextRevision(now) };
		this.cache.keep({ ...snapshot, state }, isSaved, Date.now());
		host.save(state);
	}
}
