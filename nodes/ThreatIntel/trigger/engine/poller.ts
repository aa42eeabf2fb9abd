import { attempt, Fault } from '../../core/fault';
import { isRecord, type JsonRecord } from '../../core/json';
import { StateCache, type Delivery } from '../state/cache';
import type { State } from '../state/schema';
import { Alarm, byCause, type Report } from './alarm';
import { openState } from './open';
import { playRound, type Round } from './round';
import { Scheduler } from './schedule';
import type { Carried, Failure, Plan, Snapshot } from './types';

/** n8n, or a simulation of it. */
export interface Runtime {
	clock(): number;
	delivery: Delivery;
	/** Set for the first poll after n8n has registered the trigger. An error in that poll switches it off. */
	activation?: 'publish' | 'start';
	load(): unknown;
	save(state: State): void;
	warn(message: string): void;
	withPlan<T>(task: (plan: Plan) => Promise<T>): Promise<T>;
}

/** It may hold nothing, which makes n8n save the state. */
export type Output = { items: JsonRecord[]; statusItem?: JsonRecord };

/** Null for a quiet poll. */
export type Outcome = Output | null | Fault;

const WHOLE_POLL = 'the whole poll';

const nothingCarried = (signature: string): Carried => ({
	signature,
	waiting: [],
	held: new Map(),
	censuses: new Map(),
});

/** As JSON would have them. Long texts are mostly the very same, and so cost nothing to compare. */
function isSame(a: unknown, b: unknown): boolean {
	if (a === b) return true;
	if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return false;
	const [first, second] = [a, b] as Array<Record<string, unknown>>;
	return Object.keys({ ...first, ...second }).every((key) => isSame(first?.[key], second?.[key]));
}

/** Whether a failure should stop the workflow from being published. One that has run before is given more leeway. */
function stopsPublishing(
	{ key, fault, isTyped }: Failure,
	{ hasReadAnything }: Report,
	hasSucceeded: boolean,
): boolean {
	if (fault.isTransient || fault.code === 'pagingIgnored') return false;
	if (fault.isAccountWide || key === WHOLE_POLL || fault.code === 'noTargets') return true;
	return !hasSucceeded && (isTyped === true || !hasReadAnything);
}

/** One trigger's life in one process: it runs a poll at a time, and keeps what n8n's state cannot. */
export class Poller {
	readonly cache = new StateCache<Snapshot>();
	private readonly alarm = new Alarm();
	private readonly scheduler = new Scheduler();
	private running?: { isSuperseded: boolean };
	private hasPolled = false;
	/** It lasts until a poll goes through, since n8n tries a failed publication again. */
	private isPublishing = false;

	async poll(runtime: Runtime): Promise<Outcome> {
		if (this.running) {
			// The poll under way belongs to a registration that n8n has replaced, and may or may not deliver.
			if (runtime.activation) this.running.isSuperseded = true;
			return null;
		}
		if (runtime.activation) this.isPublishing = runtime.activation === 'publish';
		const running = (this.running = { isSuperseded: false });
		try {
			return await this.pollAlone(runtime, running);
		} finally {
			[this.running, this.hasPolled] = [undefined, true];
		}
	}

	private async pollAlone(runtime: Runtime, running: { isSuperseded: boolean }): Promise<Outcome> {
		const now = runtime.clock();
		const stored = runtime.load();
		if (runtime.activation) {
			this.cache.doubt();
			this.scheduler.resume();
		}
		if (runtime.delivery === 'loadsAhead' && this.cache.isLagging(stored, now)) return null;
		const cached = this.cache.open(stored, runtime.delivery);
		const latest: unknown = cached?.state ?? stored;
		const hasSucceeded = latest !== undefined && !(isRecord(latest) && latest.hasSucceeded === false);

		const round = await attempt(
			async () => await runtime.withPlan(async (plan) => await this.play(cached, stored, plan, now, runtime)),
		);
		if (running.isSuperseded) return null;
		const report: Report =
			round instanceof Fault
				? { failures: [{ key: WHOLE_POLL, fault: round }], hasReadAnything: false, isUntried: () => true }
				: round;
		const { failures } = report;
		for (const fault of byCause(failures)) runtime.warn(fault.withCure);
		this.alarm.note(report, now);

		// A trigger that was published during an outage runs, and one bad target must not hold up its others.
		const hasNeverWorked = !hasSucceeded && !report.hasReadAnything && this.hasPolled;
		const mayBlock = this.isPublishing || latest === undefined || hasNeverWorked;
		const [blocker] = byCause(
			failures.filter((failure) => mayBlock && stopsPublishing(failure, report, hasSucceeded)),
		);
		if (blocker) return blocker;
		this.isPublishing = false;

		const isIdle =
			round instanceof Fault || (round.items.length === 0 && !round.statusItem && !round.mustSave);
		const error = this.hasPolled && !runtime.activation ? this.alarm.raise(failures, isIdle, now) : undefined;
		if (round instanceof Fault || (error && !isIdle)) return error ?? null;

		const { state, carried } = round.snapshot;
		const sealed =
			isIdle && isSame(state, latest)
				? (cached?.state ?? state)
				: { ...state, revision: this.cache.nextRevision(now) };
		this.cache.keep({ state: sealed, carried }, !isIdle, runtime.clock());
		runtime.save(sealed);
		return error ?? (isIdle ? null : { items: round.items, statusItem: round.statusItem });
	}

	private async play(
		cached: Snapshot | undefined,
		stored: unknown,
		plan: Plan,
		now: number,
		{ warn, activation }: Runtime,
	): Promise<Round> {
		const { state, warnings } = openState(cached?.state, stored, plan, now);
		const carried =
			cached?.carried.signature === plan.signature ? cached.carried : nothingCarried(plan.signature);
		const round = await playRound(
			{ state, carried },
			plan,
			{ scheduler: this.scheduler, alarm: this.alarm },
			now,
		);
		for (const warning of [...warnings, ...(activation ? plan.warnings : []), ...round.warnings])
			warn(warning);
		return { ...round, mustSave: round.mustSave || warnings.length > 0 };
	}
}
