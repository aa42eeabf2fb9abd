import { MINUTE, type Window } from './learnedLimit';

export interface Sent {
	at: number;
	caller: string;
	isRefused: boolean;
}

/** How long the others leave room for a caller that was turned away. It outlasts the usual poll intervals. */
const CLAIM_MS = 6 * MINUTE.ms;

/** An account's requests of the last minutes, and when a limit leaves room for another. */
export class Traffic {
	private readonly log: Sent[] = [];
	private readonly turnedAwayAt = new Map<string, number>();

	add(caller: string, now: number): Sent {
		const sent = { at: now, caller, isRefused: false };
		this.log.push(sent);
		// Two minutes, since a refusal can take one to arrive.
		this.log.splice(
			0,
			this.log.findIndex(({ at }) => at > now - 2 * MINUTE.ms),
		);
		return sent;
	}

	noteTurnedAway(caller: string, now: number): void {
		this.turnedAwayAt.set(caller, now);
	}

	acceptedSince(time: number): number {
		return this.log.filter(({ at, isRefused }) => at > time && !isRefused).length;
	}

	/**
	 * When a limit of `count` requests next has room, for anyone and for `caller`. Only requests that pass `counts` are
	 * counted.
	 */
	roomAt(
		count: number,
		window: Window,
		caller: string,
		now: number,
		counts: (sent: Sent) => boolean,
	): { forAny: number; forCaller: number } {
		// Callers that were turned away get an equal share. A poll cannot wait long, and would otherwise always lose to
		// one that starts earlier.
		const share = window === MINUTE ? Math.ceil(count / (1 + this.rivalsOf(caller, now))) : count;
		const isOwn = (sent: Sent) => sent.caller === caller && counts(sent);
		const spanMs = window.ms + window.marginMs;
		const forAny = this.nthLatest(count, counts) + spanMs;
		return {
			forAny,
			forCaller: share < count ? Math.max(forAny, this.nthLatest(share, isOwn) + spanMs) : forAny,
		};
	}

	private nthLatest(nth: number, counts: (sent: Sent) => boolean): number {
		if (nth === 0) return Infinity;
		if (nth > this.log.length) return -Infinity;
		let found = 0;
		return this.log.findLast((sent) => counts(sent) && ++found === nth)?.at ?? -Infinity;
	}

	private rivalsOf(caller: string, now: number): number {
		for (const [rival, at] of this.turnedAwayAt) if (now - at > CLAIM_MS) this.turnedAwayAt.delete(rival);
		return this.turnedAwayAt.size - Number(this.turnedAwayAt.has(caller));
	}
}
