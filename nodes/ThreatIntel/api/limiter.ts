import { Fault } from '../core/fault';
import { LONGEST_WAIT_MS, SLEEP_SLICE_MS, type Sleep } from './call';
import { capReached, limitReached, stopped } from './errors';
import { LearnedLimit, MINUTE, SECOND, type ListKey, type Window } from './learnedLimit';
import { Traffic, type Sent } from './traffic';

export interface Applicant {
	/** Tells nodes apart, so that each gets a share. */
	caller: string;
	list: ListKey;
	/** The credential's hard cap. */
	requestsPerMinute?: number;
	timeLeftMs(): number;
	isWithdrawn(): boolean;
}

/** Permission to send one request. Call it once when the request ends, with its fault if there was one. */
export type Turn = (fault?: Fault) => void;

/** A `Retry-After` this short holds every list back, also where only one was refused. */
const SHORT_WAIT_MS = 10_000;
/** A service that refuses all requests for this long has a limit by the hour or day, which no run waits out. */
const PATIENCE_MS = 130_000;
/** A refusal with a window this full is put down to that window. */
const NEARLY_FULL = 0.8;

/** Gives out one account's turns, first come first served, within its cap and the limits that 429s have shown. */
export class Limiter {
	private readonly traffic = new Traffic();
	private readonly limits = new Map<Window, LearnedLimit>();
	private readonly applicants = new Map<Applicant, (answer: Turn | Fault) => void>();
	private pause?: { until: number; holds(list: ListKey): boolean };
	private refusing?: { since: number; latest: number };
	private wakeAt = Infinity;

	constructor(
		private readonly sleep: Sleep,
		private readonly now: () => number,
	) {}

	/** Gives a fault as soon as it is clear that the turn would come too late. */
	async turnFor(applicant: Applicant): Promise<Turn | Fault> {
		return await new Promise((answer) => {
			this.applicants.set(applicant, answer);
			this.serve();
		});
	}

	/** Answers every applicant whose wait is over, and sets a timer for the next. */
	serve(): void {
		const now = this.now();
		let soonest = Infinity;
		for (const [applicant, answer] of this.applicants) {
			const decision = this.decide(applicant, now);
			if (typeof decision === 'number') {
				soonest = Math.min(soonest, decision);
			} else {
				this.applicants.delete(applicant);
				answer(decision);
			}
		}
		if (soonest < Infinity) this.wakeIn(Math.ceil(Math.min(soonest, SLEEP_SLICE_MS)), now);
	}

	private wakeIn(ms: number, now: number): void {
		if (now < this.wakeAt && this.wakeAt <= now + ms) return;
		const wakeAt = (this.wakeAt = now + ms);
		void this.sleep(ms).then(() => {
			if (this.wakeAt !== wakeAt) return;
			this.wakeAt = Infinity;
			this.serve();
		});
	}

	/** A turn, the reason why there is none, or the time to wait. */
	private decide(applicant: Applicant, now: number): Turn | Fault | number {
		if (applicant.isWithdrawn()) return stopped();
		const { caller, list, requestsPerMinute: cap } = applicant;
		const capEndsAt = cap ? this.traffic.roomAt(cap, MINUTE, caller, now, () => true).forCaller : now;
		const probed: LearnedLimit[] = [];
		let limitsEndAt = this.pause?.holds(list) ? this.pause.until : now;
		for (const limit of this.limits.values()) {
			const room = this.traffic.roomAt(limit.count, limit.window, caller, now, (sent) => !sent.isRefused);
			// Short of the limit, a probe would only take the room that is kept for another caller.
			const isFull = room.forAny > now;
			if (isFull) probed.push(limit);
			limitsEndAt = Math.max(
				limitsEndAt,
				Math.min(room.forCaller, isFull ? limit.nextProbeAt(list, now) : Infinity),
			);
		}

		const waitMs = Math.max(capEndsAt, limitsEndAt) - now;
		if (waitMs <= 0) return this.grant(applicant, probed, now);
		const isHopeless = this.refusing && this.refusing.latest - this.refusing.since > PATIENCE_MS;
		if (waitMs < applicant.timeLeftMs() && !(isHopeless && limitsEndAt > now + SECOND.ms)) return waitMs;
		this.traffic.noteTurnedAway(caller, now);
		return cap && capEndsAt > limitsEndAt ? capReached(cap) : limitReached(waitMs);
	}

	private grant({ caller, list }: Applicant, probed: LearnedLimit[], now: number): Turn {
		const sent = this.traffic.add(caller, now);
		for (const limit of probed) limit.startProbe();
		return (fault) => {
			sent.isRefused = fault?.code === 'rateLimited';
			const isAccepted = !fault || (!sent.isRefused && fault.details.status !== undefined);
			if (isAccepted && sent.at > (this.refusing?.latest ?? Infinity)) this.refusing = undefined;
			for (const limit of probed) limit.endProbe(isAccepted);
			for (const limit of isAccepted ? this.limits.values() : []) {
				limit.noteAccepted();
				if (limit.isGone) this.limits.delete(limit.window);
			}
			if (sent.isRefused) this.learn(sent, list, probed, fault?.details.retryAfterMs);
			this.serve();
		};
	}

	private learn({ at: sentAt }: Sent, list: ListKey, probed: LearnedLimit[], retryAfterMs?: number): void {
		const now = this.now();
		// A probe was sent beyond a full window, whose oldest requests the service may still have counted.
		const acceptedIn = (window: Window) =>
			this.traffic.acceptedSince(
				sentAt - window.ms - (probed.some((limit) => limit.window === window) ? window.marginMs : 0),
			);
		const window = this.windowToBlame(acceptedIn, retryAfterMs);
		const limit = this.limits.get(window) ?? new LearnedLimit(window, list);
		this.limits.set(window, limit);
		limit.learn({ list, sentAt, accepted: acceptedIn(window), wasProbe: probed.includes(limit) }, now);
		const { since = now, latest = now } = this.refusing ?? {};
		this.refusing = { since: now - latest < PATIENCE_MS ? since : now, latest: now };

		// A longer wait holds only its own list: see holds.ts.
		const waitMs =
			retryAfterMs !== undefined && retryAfterMs <= LONGEST_WAIT_MS ? retryAfterMs : limit.pauseMs;
		if (this.pause && now + waitMs < this.pause.until) return;
		const holdsAll = retryAfterMs !== undefined && retryAfterMs <= SHORT_WAIT_MS;
		this.pause = { until: now + waitMs, holds: (other) => holdsAll || limit.isSuspect(other) };
	}

	/**
	 * Guesses which limit a 429 is about. It is the minute's if the wait is long, the last second was quiet, or only
	 * the minute is full.
	 */
	private windowToBlame(acceptedIn: (window: Window) => number, retryAfterMs = 0): Window {
		const fullness = (window: Window) => acceptedIn(window) / (this.limits.get(window)?.count ?? Infinity);
		if (retryAfterMs > 2 * SECOND.ms || acceptedIn(SECOND) === 0) return MINUTE;
		return fullness(MINUTE) >= NEARLY_FULL && fullness(SECOND) < 1 ? MINUTE : SECOND;
	}
}
