import { Fault } from '../core/fault';
import type { ListKey } from './learnedLimit';

/** A wrong header must not blind a trigger for days. */
const LONGEST_HOLD_MS = 60 * 60_000;

/** By list: the `Retry-After` that it last got. It outlives a run, whose time may be shorter than the wait. */
export class Holds {
	private readonly byList = new Map<string, { until: number; fault: Fault }>();

	constructor(private readonly now: () => number) {}

	note(list: ListKey, fault: Fault): void {
		const { retryAfterMs } = fault.details;
		if (!fault.isTransient || !retryAfterMs) return;
		const now = this.now();
		for (const [key, { until }] of this.byList) if (until <= now) this.byList.delete(key);
		this.byList.set(list.join(), { until: now + Math.min(retryAfterMs, LONGEST_HOLD_MS), fault });
	}

	/** Until a list's wait is over, its requests fail again without being sent. Other lists go on. */
	on(list: ListKey): Fault | undefined {
		const hold = this.byList.get(list.join());
		const retryAfterMs = hold ? hold.until - this.now() : 0;
		if (!hold || retryAfterMs <= 0) return undefined;
		const { code, message, cure, details } = hold.fault;
		return new Fault(code, message, cure, { ...details, retryAfterMs });
	}
}
