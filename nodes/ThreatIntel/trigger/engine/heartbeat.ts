import type { JsonRecord } from '../../core/json';
import { MINUTE_MS } from '../../core/time';
import type { Tally } from '../state/schema';
import { byCause } from './alarm';
import type { Failure } from './types';

/** Polls fire a little early or late, and a daily item should not slip by a poll each day. */
const LEEWAY = 1 / 3000;

/** What one poll adds to the tally, and how things stand after it. */
export interface Pulse extends Pick<Tally, 'requests' | 'emitted' | 'filtered'> {
	/** When each target was last read, in this process. */
	readAt: Array<number | undefined>;
	failing: number;
	longestWaitMs: number;
	waiting: number;
	failures: Failure[];
}

const emptyTally = (since: number): Tally => ({
	since,
	polls: 0,
	requests: 0,
	emitted: 0,
	filtered: 0,
	longestWaitMs: 0,
});

function toStatusItem(tally: Tally, { readAt, failing, waiting, failures }: Pulse, now: number): JsonRecord {
	const { since, polls, requests, emitted, filtered, longestWaitMs } = tally;
	return {
		healthy: failures.length === 0,
		from: new Date(since).toISOString(),
		to: new Date(now).toISOString(),
		polls,
		requests,
		targets: {
			watched: readAt.length,
			read: readAt.filter((time = -Infinity) => time >= since).length,
			failing,
		},
		longestWaitMinutes: Math.round(longestWaitMs / MINUTE_MS),
		findings: { emitted, filtered, waiting },
		problems: byCause(failures).map(({ withCure }) => withCure),
	};
}

/** Counts a poll in. The first poll gives a status item, and then one each interval. */
export function beat(
	before: Tally | undefined,
	pulse: Pulse,
	intervalMs: number,
	now: number,
): { tally?: Tally; item?: JsonRecord } {
	if (intervalMs === Infinity) return {};
	const { since, polls, requests, emitted, filtered, longestWaitMs } = before ?? emptyTally(now);
	const tally = {
		since,
		polls: polls + 1,
		requests: requests + pulse.requests,
		emitted: emitted + pulse.emitted,
		filtered: filtered + pulse.filtered,
		longestWaitMs: Math.max(longestWaitMs, pulse.longestWaitMs),
	};
	if (before && Math.abs(now - since) < intervalMs * (1 - LEEWAY)) return { tally };
	return { tally: emptyTally(now), item: toStatusItem(tally, pulse, now) };
}
