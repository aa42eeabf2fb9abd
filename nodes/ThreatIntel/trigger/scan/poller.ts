import { attempt, Fault } from '../../core/fault';
import { isRecord, type JsonRecord } from '../../core/json';
import { formatCount, LIMITS } from '../../core/limits';
import { Alarm, byCause } from './alarm';
import { Lineage } from './lineage';
import { playRound, type Priorities, type Round } from './round';
import { State } from './state';
import type { StoredState } from './stored';
import type { Failure, Plan } from './types';

/** n8n, or a simulation of it. */
export interface Host {
	now: number;
	/** The state is read some time before the poll starts, and saved some time after it ends. */
	loadsAhead: boolean;
	load(): unknown;
	save(state: StoredState): void;
	warn(message: string): void;
	withPlan<T>(task: (plan: Plan) => Promise<T>): Promise<T>;
}

/** Items to emit, an empty list to have the state saved, null for a quiet poll, or the poll's error. */
export type Outcome = JsonRecord[] | null | Fault;

interface Result extends Omit<Round, 'finds'> {
	items: JsonRecord[];
	state?: StoredState;
}

const memoryFull = () =>
	new Fault(
		'limit',
		`The trigger remembers more than ${formatCount(LIMITS.rememberedRecords)} records and has stopped`,
		'Replace it with several new triggers, split by watchlist or by event. To fill the gap, use the Threat Intel node.',
	);

/** Whether a failure of the very first poll should stop the workflow from being published. */
function stopsPublishing({ fault, isTyped }: Failure, { hasReadAnything }: Result): boolean {
	if (fault.isTransient || fault.code === 'pagingIgnored') return false;
	return isTyped === true || fault.isAccountWide || !hasReadAnything;
}

/** One trigger's life in one process: it runs a poll at a time, and keeps what n8n's state cannot. */
export class Poller {
	private isRunning = false;
	private hasPolled = false;
	private readonly alarm = new Alarm();
	private readonly priorities: Priorities = new Map();
	private readonly targetKeys = new Set<string>();
	private readonly lineage = new Lineage();

	async poll(host: Host): Promise<Outcome> {
		if (this.isRunning) return null;
		this.isRunning = true;
		try {
			return await this.pollAlone(host);
		} finally {
			[this.isRunning, this.hasPolled] = [false, true];
		}
	}

	private async pollAlone(host: Host): Promise<Outcome> {
		const stored = host.load();
		if (host.loadsAhead && this.lineage.isSuperseded(stored, host.now)) return null;
		const latest = this.lineage.latest(stored, host.now);
		const hasSucceeded = latest !== undefined && !(isRecord(latest) && latest.hasSucceeded === false);

		const result = await this.read(host, latest);
		const { items, state, failures, hasMovedBaseline } = result;
		for (const fault of byCause(failures)) host.warn(fault.withCure);
		// A target is healed only once it is read. Whatever else did not fail this time has worked.
		const healthy = new Set(result.healthy);
		this.alarm.note(failures, (key) => healthy.has(key) || (!!state && !this.targetKeys.has(key)), host.now);

		const [blocker] = hasSucceeded
			? []
			: byCause(failures.filter((failure) => stopsPublishing(failure, result)));
		if (blocker) return blocker;

		const isIdle = items.length === 0 && !hasMovedBaseline;
		// n8n switches a trigger off if the poll at its start fails.
		const error = this.hasPolled ? this.alarm.raise(failures, isIdle, host.now) : undefined;
		if (error && !isIdle) return error;

		if (state && state !== stored) {
			if (isIdle) this.lineage.noteQuiet(stored, state);
			else this.lineage.noteEmitted();
			host.save(state);
		}
		return error ?? (isIdle ? null : items);
	}

	private async read({ withPlan, now, warn }: Host, latest: unknown): Promise<Result> {
		const readTargets = async (plan: Plan): Promise<Result> => {
			const state = State.open(latest, plan, now, warn);
			if (state.memory.size > LIMITS.rememberedRecords) throw memoryFull();
			for (const { key } of plan.targets) this.targetKeys.add(key);
			const { finds, ...round } = await playRound(state, plan, this.priorities, now);
			if (round.hasReadAnything) state.markSucceeded();
			return { ...round, items: finds.map(plan.present), state: state.seal() };
		};
		const result = await attempt(async () => await withPlan(readTargets));
		if (!(result instanceof Fault)) return result;
		const failures = [{ key: 'the whole poll', fault: result }];
		return { items: [], failures, healthy: [], hasReadAnything: false, hasMovedBaseline: false };
	}
}
