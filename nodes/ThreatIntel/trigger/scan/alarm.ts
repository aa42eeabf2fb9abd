import { Fault, type FaultCode } from '../../core/fault';
import type { Failure } from './types';

const MINUTE = 60_000;
const PATIENCE_MS = 15 * MINUTE;
const REPEAT_AFTER_MS = 60 * MINUTE;
const WAIT_FOR_IDLE_POLL_MS = 5 * MINUTE;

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

/** Decides when a failure becomes a poll's error, which starts the user's error workflow. */
export class Alarm {
	private readonly failingSince = new Map<string, number>();
	private readonly raisedAt = new Map<FaultCode, number>();
	private dueSince?: number;

	/** `isHealed` tells whether something that failed earlier is known to work now. */
	note(failures: Failure[], isHealed: (key: string) => boolean, now: number): void {
		const failing = new Set(failures.map(({ key }) => key));
		for (const key of this.failingSince.keys())
			if (!failing.has(key) && isHealed(key)) this.failingSince.delete(key);
		for (const key of failing) if (!this.failingSince.has(key)) this.failingSince.set(key, now);
	}

	/** An error takes the place of a poll's items, so it waits a little for a poll that has none. */
	raise(failures: Failure[], isIdle: boolean, now: number): Fault | undefined {
		const isDue = ({ key, fault }: Failure) =>
			now - (this.raisedAt.get(fault.code) ?? -Infinity) >= REPEAT_AFTER_MS &&
			(!fault.isTransient || now - (this.failingSince.get(key) ?? now) >= PATIENCE_MS);
		const [fault] = byCause(failures.filter(isDue));
		this.dueSince = fault && (this.dueSince ?? now);
		if (!fault || (!isIdle && now - (this.dueSince ?? now) < WAIT_FOR_IDLE_POLL_MS)) return undefined;
		this.raisedAt.set(fault.code, now);
		this.dueSince = undefined;
		return fault;
	}
}
