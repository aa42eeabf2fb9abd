import type { FaultCode } from '../../core/fault';
import { isLeak } from '../../core/kinds';
import { HOUR_MS } from '../../core/time';
import type { Plan } from '../plan';
import { CHECK_REQUESTS, type Job, type Read } from '../read';
import type { Watched } from '../targets';
import { Allowance } from './allowance';

/** Exposure may wait this many times as long as a leak, since a scanner finds it only every few hours. */
const PATIENCE_OF_EXPOSURE = 4;
/** How long a list gets, after a pause, to make up the scan that it missed. */
const CATCH_UP_MS = HOUR_MS;

/** How a target has fared in this process. */
interface History {
	/** When it last had its turn, and when it was last read. */
	turnAt: number;
	readAt?: number;
	/** How long it had gone unread when the latest poll began. */
	waitedMs: number;
	/** When its last pause ended: n8n was down, the workflow unpublished, or the list long out of reach. */
	resumedAt?: number;
	/**
	 * Counters that order the targets by their last turn and their last emitted finding. A clock would be too coarse
	 * for that.
	 */
	turn: number;
	served: number;
	checkCost: number;
	wasCutShort: boolean;
	/** What its last turn failed with, if it could not read a page. */
	failedWith?: FaultCode;
	/** Polls in a row in which its scan found no time. */
	starvedPolls: number;
}

const NEWCOMER: History = {
	turnAt: 0,
	waitedMs: 0,
	turn: 0,
	served: 0,
	checkCost: CHECK_REQUESTS,
	wasCutShort: false,
	starvedPolls: 0,
};

/**
 * When a target's last pause ended. Only an hour of failures counts as a pause, or occasional ones would excuse a
 * late scan for ever.
 */
const resumedAtOf = ({ failedWith, readAt = 0, resumedAt }: History, now: number) =>
	failedWith && now - readAt > CATCH_UP_MS ? now : (resumedAt ?? now);

/** Decides whose turn it is. It lives in the process, so that a quiet poll stores nothing. */
export class Scheduler {
	private histories = new Map<string, History>();
	private turns = 0;
	private readonly allowance = new Allowance();

	historyOf(targetKey: string): History {
		return this.histories.get(targetKey) ?? NEWCOMER;
	}

	/** By key, the targets of the latest poll that read any. */
	get targets(): ReadonlyMap<string, Pick<History, 'readAt' | 'waitedMs'>> {
		return this.histories;
	}

	/** n8n has registered the trigger, after a pause of any length. */
	resume(now: number): void {
		for (const history of this.histories.values()) history.resumedAt = undefined;
		this.allowance.resume(now);
	}

	/** Whether a late scan may be the fault of a pause, and not of the allowance. */
	isCatchingUp(targetKey: string, now: number): boolean {
		return Math.abs(now - resumedAtOf(this.historyOf(targetKey), now)) < CATCH_UP_MS;
	}

	/** The jobs of this poll, the most overdue first. */
	schedule(watched: Watched[], { policy, lookUpRequests }: Plan, now: number): Job[] {
		const { allowance } = this;
		const historyOf = ({ target }: Watched) => this.historyOf(target.key);
		const needOf = ({ cursor }: Watched) => cursor.scanNeeded(policy.fullScanMs);
		// A failing list gets one try, or it would tie up what the others need.
		const pagesToScan = (one: Watched) => (historyOf(one).failedWith ? 1 : one.cursor.pagesLeft);
		// The absolute difference is taken, since a clock that was set back must not make anyone wait.
		const overdue = ({ target }: Watched, since: number) =>
			Math.abs(now - since) * (isLeak(target.kind) ? PATIENCE_OF_EXPOSURE : 1);
		const checkOverdue = (one: Watched) => overdue(one, historyOf(one).turnAt);
		const scanOverdue = (one: Watched) => overdue(one, (one.cursor.saved.scannedAt ?? 0) + policy.fullScanMs);
		const line = watched.toSorted(
			(a, b) => checkOverdue(b) - checkOverdue(a) || historyOf(a).turn - historyOf(b).turn,
		);
		const scans = watched
			.filter((one) => needOf(one) === 'routine')
			.sort(
				(a, b) =>
					Number(!a.cursor.saved.scan) - Number(!b.cursor.saved.scan) || scanOverdue(b) - scanOverdue(a),
			);

		const pagesDue = scans.reduce((sum, one) => sum + pagesToScan(one), 0);
		allowance.refill(policy.requestsPerHour, lookUpRequests, pagesDue, now);
		let left = allowance.requests - allowance.forScans;
		const checked = new Set<Watched>();
		for (const one of line) {
			if (left <= 0) break;
			checked.add(one);
			// A list that was never read gets its baseline in place of a check.
			if (one.cursor.saved.lastPage || one.cursor.saved.scan?.last) left -= historyOf(one).checkCost;
		}

		left = Math.floor(Math.max(left, 0) + allowance.forScans);
		const pages = new Map<Watched, number>();
		for (const one of scans) {
			pages.set(one, Math.max(0, Math.min(left, pagesToScan(one))));
			left -= pagesToScan(one);
		}
		const spare = Math.max(0, Math.floor(left / Math.max(1, scans.length)));

		// On a service so slow that the checks take the whole poll, the longest-waiting scan goes in place of one.
		const [starving] = line
			.filter((one) => historyOf(one).starvedPolls > 0 && needOf(one))
			.sort((a, b) => historyOf(b).starvedPolls - historyOf(a).starvedPolls);
		return line
			.map((one) => ({
				watched: one,
				checks: checked.has(one) && one !== starving,
				wasCutShort: historyOf(one).wasCutShort,
				routinePages: (pages.get(one) ?? 0) + spare,
			}))
			.sort((a, b) => Number(b.watched === starving) - Number(a.watched === starving));
	}

	/** Notes how each target fared. After a restart, `savedAt` stands in for when a target was last read. */
	noteReads(reads: Read[], { policy }: Plan, savedAt: number, now: number): void {
		const after = ({ target, cursor, reader, scanner, spent, isChecked }: Read): History => {
			const { fault, pagesRead, ranOutOfTime } = reader;
			const before = this.historyOf(target.key);
			const isInterrupted = ranOutOfTime || fault?.code === 'rateLimited';
			const isCutShort = isInterrupted && !isChecked && pagesRead > 0;
			// A check that was cut short stays first in line once. More often, and a list too slow for any poll would block
			// the others.
			const hadTurn = isChecked || (isInterrupted ? isCutShort && before.wasCutShort : fault !== undefined);
			const isStarved = isInterrupted && !scanner.hasAdvanced && cursor.scanNeeded(policy.fullScanMs);
			const readAt = before.readAt ?? Math.max(savedAt || now, Math.min(cursor.saved.since, now));
			return {
				...before,
				...(hadTurn && { turnAt: now, turn: ++this.turns }),
				readAt: pagesRead > 0 ? now : before.readAt,
				waitedMs: now - readAt,
				resumedAt: resumedAtOf(before, now),
				checkCost: (isChecked && spent.check) || before.checkCost,
				wasCutShort: !hadTurn && (isCutShort || before.wasCutShort),
				failedWith: pagesRead > 0 ? undefined : (fault?.code ?? before.failedWith),
				starvedPolls: isStarved ? before.starvedPolls + 1 : 0,
			};
		};
		this.histories = new Map(reads.map((read) => [read.target.key, after(read)]));
		for (const { spent } of reads) this.allowance.spend(spent);
	}

	noteServed(targetKeys: string[]): void {
		for (const key of new Set(targetKeys))
			this.histories.set(key, { ...this.historyOf(key), served: ++this.turns });
	}
}
