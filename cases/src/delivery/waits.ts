import { MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';

/** They grow so that a wait is a fraction of the outage so far, and eight hours cost under thirty executions. */
const WAITS_IN_SECONDS = [5, 15, 30, 60, 120, 120, 300, 300, 600, 600, 900, 900, 900, 900];
const LONGEST_WAIT_MS = 30 * MINUTE_MS;

/** One or two failures in a row may be the items' own fault. */
export const FAILURES_UNTIL_BACKOFF = 3;

/** A time that lies further ahead than this was noted before the clock went back. */
export const CLOCK_TOLERANCE_MS = MINUTE_MS;

export function waitAfter(failures: number): number {
	if (failures < 1) return 0;
	const seconds = WAITS_IN_SECONDS[failures - 1];
	return seconds === undefined ? LONGEST_WAIT_MS : seconds * 1000;
}

/** How long a whole Name waits. */
export const backoffAfter = (failures: number): number => waitAfter(failures - FAILURES_UNTIL_BACKOFF + 1);

/** A clock that has gone back ends a wait, which would otherwise last that much longer. */
export function hasPassed(waitMs: number, since: number | null | undefined): boolean {
	if (waitMs === 0 || since === null || since === undefined) return true;
	const elapsed = Date.now() - since;
	return elapsed >= waitMs || elapsed < -CLOCK_TOLERANCE_MS;
}
