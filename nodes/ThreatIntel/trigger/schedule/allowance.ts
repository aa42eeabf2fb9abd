import { HOUR_MS } from '../../core/time';
import { CHECK_REQUESTS } from '../read';

const SHARE_FOR_SCANS = 0.25;
/** What is left is saved up for this long, or from one poll to the next if that is longer. */
const SAVING_MS = HOUR_MS / 6;

/** Requests Per Hour: how many may be sent, and the part of them that is set aside for full scans. */
export class Allowance {
	requests = 0;
	forScans = 0;
	private at?: number;

	/** After a pause, at most one hour's worth of requests has been saved up. */
	resume(now: number): void {
		this.at &&= Math.max(this.at, now - HOUR_MS);
	}

	refill(perHour: number, spent: number, pagesDue: number, now: number): void {
		if (perHour === Infinity) {
			this.requests = Infinity;
			this.forScans = 0;
			this.at = undefined;
			return;
		}
		const worthOf = (ms: number) => (perHour * ms) / HOUR_MS;
		// The absolute difference is taken, since a clock that was set back must not make anyone wait.
		const income = worthOf(this.at ? Math.abs(now - this.at) : SAVING_MS);
		const saved = (this.at ? this.requests : 0) + income;
		this.requests = Math.min(saved, Math.max(income, worthOf(SAVING_MS), 2 * CHECK_REQUESTS)) - spent;
		this.forScans = Math.min(
			this.forScans + income * SHARE_FOR_SCANS,
			pagesDue,
			Math.max(1, this.requests / 2),
		);
		this.at = now;
	}

	spend({ check, scan }: { check: number; scan: number }): void {
		this.requests -= check + scan;
		this.forScans = Math.max(0, this.forScans - scan);
	}
}
