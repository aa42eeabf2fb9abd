import type { Reply } from './http';
import type { Settings } from './settings';

/** Gives the 429 for a request that arrives now, or counts it in. Refused requests don't count. */
export function createRateLimit(settings: Settings): (now: number) => Reply | undefined {
	const admittedAt: number[] = [];

	function waitMs(limit: number, windowMs: number, now: number): number {
		const oldest = limit === 0 ? now : admittedAt[admittedAt.length - limit];
		if (oldest === undefined) return 0;
		const windowStart = settings.rateWindow === 'fixed' ? oldest - (oldest % windowMs) : oldest;
		return windowStart + windowMs - now;
	}

	return (now) => {
		admittedAt.splice(0, admittedAt.findLastIndex((time) => time <= now - 60_000) + 1);
		const wait = Math.max(
			waitMs(settings.requestsPerSecond, 1000, now),
			waitMs(settings.requestsPerMinute, 60_000, now),
		);
		if (wait <= 0) return void admittedAt.push(now);
		const headers = settings.sendsRetryAfter ? { 'retry-after': String(Math.ceil(wait / 1000)) } : undefined;
		return { status: 429, headers, body: { error: 'Rate limited' } };
	};
}
