export interface Window {
	ms: number;
	/** A request reaches the service later than it leaves, so its place is given up a little late. */
	marginMs: number;
	/** The longest stop after a refusal that names no wait. */
	pauseMs: number;
}

export const SECOND: Window = { ms: 1000, marginMs: 50, pauseMs: 1000 };
export const MINUTE: Window = { ms: 60_000, marginMs: 500, pauseMs: 5000 };

/** A request's path, and its query without the page. */
export type ListKey = readonly [path: string, query: string];

const FIRST_PROBE_GAP_MS = 1000;
/** Keeps the share of refused probes small under a limit of only a few requests. */
const REQUESTS_PER_PROBE = 40;
/** Each time this many probes in a row get through, one more may be under way. */
const PROBES_PER_STEP = 8;
const REQUESTS_TO_FORGET = 40;

/**
 * A number of requests to a window, as 429s have shown it. The service publishes none, a 429 may be stray and a
 * limit may lift, so now and then a probe goes beyond it. Each one refused makes the next one rarer.
 */
export class LearnedLimit {
	count = Infinity;
	/**
	 * When the last refusal came. A request that was sent before then belongs to the same burst, so its refusal teaches
	 * nothing new.
	 */
	refusedAt = -Infinity;
	private countsAtRefusal = { former: Infinity, latest: Infinity };
	/** What all refused lists have in common: one list, one route or nothing. */
	private suspects: readonly string[];
	private probeGapMs = FIRST_PROBE_GAP_MS;
	private probesUnderWay = 0;
	private probesAccepted = 0;
	private acceptedSinceLifted = 0;

	constructor(
		readonly window: Window,
		firstRefused: ListKey,
	) {
		this.suspects = firstRefused;
	}

	get pauseMs(): number {
		return Math.min(this.probeGapMs, this.window.pauseMs);
	}

	/**
	 * A limit that seems lifted is kept for a few more requests, so that it need not be learned from scratch if it
	 * comes back.
	 */
	get isGone(): boolean {
		return this.acceptedSinceLifted > REQUESTS_TO_FORGET;
	}

	isSuspect(list: ListKey): boolean {
		return this.suspects.every((part, index) => part === list[index]);
	}

	/** A list unlike those refused may probe at once, so that one route's 429s cannot halt the others. */
	nextProbeAt(list: ListKey, now: number): number {
		const due = this.isSuspect(list) ? this.refusedAt + this.probeGapMs : now;
		const hasRoom = this.probesUnderWay <= this.probesAccepted / PROBES_PER_STEP;
		return hasRoom ? due : Math.max(due, now + FIRST_PROBE_GAP_MS);
	}

	startProbe(): void {
		this.probesUnderWay++;
	}

	endProbe(isAccepted: boolean): void {
		this.probesUnderWay--;
		// A window that resets on the clock can pass twice its limit in a row, but no more.
		if (isAccepted && ++this.probesAccepted > Math.max(this.count, PROBES_PER_STEP)) this.count = Infinity;
	}

	noteAccepted(): void {
		if (this.count === Infinity) this.acceptedSinceLifted++;
	}

	/** `accepted`: how many requests the window held when this one was refused. */
	learn(refusal: { list: ListKey; sentAt: number; accepted: number; wasProbe: boolean }, now: number): void {
		const { list, sentAt, accepted } = refusal;
		const wasProbe = refusal.wasProbe || (this.count === Infinity && this.refusedAt > -Infinity);
		const isNews = sentAt > this.refusedAt;
		const { former, latest } = this.countsAtRefusal;
		this.countsAtRefusal = { former: isNews ? latest : former, latest: accepted };
		// The lower of the last two counts is taken, since a window that resets on the clock now and then shows too high
		// a count.
		this.count = Math.min(this.countsAtRefusal.former, accepted);
		if (!this.isSuspect(list)) this.suspects = this.suspects[0] === list[0] ? [list[0]] : [];
		this.probesAccepted = this.acceptedSinceLifted = 0;
		if (!isNews) return;

		this.refusedAt = now;
		const fairGapMs = this.count > 0 ? (REQUESTS_PER_PROBE * this.window.ms) / this.count : 0;
		this.probeGapMs = wasProbe
			? Math.min(this.probeGapMs * 2, Math.max(MINUTE.ms, fairGapMs))
			: Math.max(this.probeGapMs / 2, FIRST_PROBE_GAP_MS);
	}
}
