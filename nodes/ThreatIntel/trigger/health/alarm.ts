import { Fault, type FaultCode } from '../../core/fault';
import { HOUR_MS, MINUTE_MS } from '../../core/time';
import type { Failure } from '../../n8n/scope';

const PATIENCE_MS = 15 * MINUTE_MS;
const WAIT_FOR_IDLE_POLL_MS = 5 * MINUTE_MS;
/** Where polls are further apart, an error never takes the place of items. */
const FAST_POLL_MS = 3 * MINUTE_MS;

/** One fault for each cause: the first, with the number of others like it. */
export function byCause(failures: Failure[]): Fault[] {
	const codes = new Set(failures.map(({ fault }) => fault.code));
	return [...codes].flatMap((code) => {
		const [first, ...others] = failures.filter(({ fault }) => fault.code === code);
		if (!first || others.length === 0) return first?.fault ?? [];
		const { message, cure, details } = first.fault;
		return new Fault(code, `${message} (and ${others.length} more with the same cause)`, cure, details);
	});
}

/** How a poll's reads have gone. */
export interface Report {
	failures: Failure[];
	/** Whether a look-up or a read failed, as opposed to a list that was read and has something wrong with it. */
	hasFailed: boolean;
	hasReadAnything: boolean;
	/** Whether the poll did not try the target with this key, so that an earlier failure of it still stands. */
	isUntried(key: string): boolean;
}

/** Decides when a failure becomes a poll's error, which starts the user's error workflow. */
export class Alarm {
	private failing = new Map<string, Failure & { since: number }>();
	private readonly raisedAt = new Map<FaultCode, number>();
	private dueSince?: number;
	private polledAt = { now: 0, before: 0 };

	/** What is wrong now, also with targets that this poll did not try. */
	get failures(): Failure[] {
		return [...this.failing.values()];
	}

	/** Whether the next poll is near enough for an error to be left to it. */
	get canWait(): boolean {
		return Math.abs(this.polledAt.now - this.polledAt.before) <= PATIENCE_MS;
	}

	/**
	 * Brings the failures up to date. One ends when its target is read without it, and a failure of the account ends
	 * with any good reply.
	 */
	note({ failures, isUntried, hasReadAnything }: Report, now: number): void {
		const renewed = new Set(failures.map(({ key }) => key));
		const lasts = ({ key, fault }: Failure) =>
			!renewed.has(key) && isUntried(key) && !(fault.isAccountWide && hasReadAnything);
		const dated = (failure: Failure) => ({ ...failure, since: this.failing.get(failure.key)?.since ?? now });
		this.failing = new Map(
			[...failures, ...this.failures.filter(lasts)].map((failure) => [failure.key, dated(failure)]),
		);

		// A cause that has gone is news if it comes back.
		const causes = new Set(this.failures.map(({ fault }) => fault.code));
		for (const code of this.raisedAt.keys()) if (!causes.has(code)) this.raisedAt.delete(code);
		this.polledAt = { now, before: this.polledAt.now };
	}

	/** An error takes the place of a poll's items, so it waits a little for a poll that has none. */
	raise(failures: Failure[], isIdle: boolean, now: number): Fault | undefined {
		// The absolute difference is taken, since a clock that was set back must not silence the alarm.
		const ageOf = (time: number) => Math.abs(now - time);
		const isDue = ({ key, fault }: Failure) =>
			ageOf(this.raisedAt.get(fault.code) ?? Infinity) >= HOUR_MS &&
			(!fault.isTransient || ageOf(this.failing.get(key)?.since ?? now) >= PATIENCE_MS);
		const [fault] = byCause(failures.filter(isDue));
		this.dueSince = fault && (this.dueSince ?? now);
		const hasWaited = ageOf(this.dueSince ?? now) >= WAIT_FOR_IDLE_POLL_MS;
		if (!fault || !(isIdle || (hasWaited && ageOf(this.polledAt.before) <= FAST_POLL_MS))) return undefined;
		this.raisedAt.set(fault.code, now);
		this.dueSince = undefined;
		return fault;
	}
}
