import { DAY_MS } from '../core/time';
import type { Sleep } from './call';
import { Holds } from './holds';
import { Limiter } from './limiter';

/** What all runs with one key share within a process. */
export interface Account {
	limiter: Limiter;
	holds: Holds;
	/** The lengths of the lists that actions have read, so that the next read can ask for their pages at once. */
	lengths: Map<string, { pages?: number }>;
	sleep: Sleep;
}

const FORGET_AFTER_MS = 2 * DAY_MS;
const SMALLEST_JUMP_MS = 2000;

/** Never runs backwards as the wall clock can, and counts the time that the machine was suspended. */
function createClock(): () => number {
	let skew = Date.now() - performance.now();
	let missedMs = 0;
	return () => {
		const jump = Date.now() - performance.now() - skew;
		if (jump > SMALLEST_JUMP_MS) missedMs += jump;
		skew += jump;
		return performance.now() + missedMs;
	};
}

function createAccount(sleep: Sleep): Account {
	const now = createClock();
	return { limiter: new Limiter(sleep, now), holds: new Holds(now), lengths: new Map(), sleep };
}

const accounts = new Map<string, { account: Account; usedAt: number }>();

export function accountOf(id: string, sleep: Sleep): Account {
	const now = performance.now();
	const account = accounts.get(id)?.account ?? createAccount(sleep);
	accounts.set(id, { account, usedAt: now });
	for (const [other, { usedAt }] of accounts) if (now - usedAt > FORGET_AFTER_MS) accounts.delete(other);
	return account;
}
