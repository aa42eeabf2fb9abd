import { faultOfReply } from './errors';
import { Fault } from '../core/fault';
import type { Transport } from './call';

/** By list: the `Retry-After` that it last got. It outlives a poll, whose time may be shorter than the wait. */
export type Holds = Map<string, { since: number; waitMs: number; fault: Fault }>;

/** A wrong header must not blind a trigger for days. */
const LONGEST_HOLD_MS = 60 * 60_000;

/** Until a list's wait is over, its requests fail again without being sent. Other lists go on. */
export function withHolds(transport: Transport, account: string, holds: Holds): Transport {
	return async (call, signal) => {
		const list = JSON.stringify([account, call.path, { ...call.query, page: undefined }]);
		const hold = holds.get(list);
		if (hold) {
			// The distance, since a clock that was set back must not prolong the wait.
			const retryAfterMs = hold.waitMs - Math.abs(Date.now() - hold.since);
			const { code, message, cure, details } = hold.fault;
			if (retryAfterMs > 0) throw new Fault(code, message, cure, { ...details, retryAfterMs });
			holds.delete(list);
		}

		const reply = await transport(call, signal);
		const fault = reply.status >= 400 ? faultOfReply(reply) : undefined;
		if (fault?.isTransient && fault.details.retryAfterMs) {
			const waitMs = Math.min(fault.details.retryAfterMs, LONGEST_HOLD_MS);
			holds.set(list, { since: Date.now(), waitMs, fault });
		}
		return reply;
	};
}
