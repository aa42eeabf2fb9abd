import type { FaultCode } from '../../core/fault';
import { isLeak } from '../../core/kinds';
import { HOUR_MS } from '../../core/time';
import type { Member } from './enrol';
import { CHECK_REQUESTS } from './read';
import type { TargetReader } from './reader';
import { scanNeeded } from './scan';
import type { Plan } from './types';

/** Exposure may wait this many times as long as a leak, since a scanner finds it only every few hours. */
const PATIENCE_OF_EXPOSURE = 4;
const SHARE_FOR_SCANS = 0.25;
/** What is left of the allowance is saved up for this long, or from one poll to the next if that is longer. */
const SAVING_MS = HOUR_MS / 6;
/** How long a list gets, after a pause, to make up the scan that it missed. */
const CATCH_UP_MS = HOUR_MS;

/** What to do about one target in this poll. */
export interface Job {
	member: Member;
	checks: boolean;
	/** Its last check ran out of time. */
	wasCutShort: boolean;
	/** How many pages a full scan may read if it is merely due. */
	routinePages: number;
}

/** How a target has fared in this process. */
interface Standing {
	/** When it last had its turn, and when it was last read. */
	turnAt: number;
	readAt?: number;
	/** When its last pause ended: n8n was down, the workflow unpublished, or the list long out of reach. */
	resumedAt?: number;
	/** The order of turns and of deliveries, which a clock is too coarse for. */
	turn: number;
	served: number;
	checkCost: number;
	wasCutShort: boolean;
	/** What its last turn failed with, if it could not read a page. */
	failedWith?: FaultCode;
	/** Polls in a row in which its scan found no time. */
	starvedPolls: number;
}

const NEWCOMER: Standing = {
	turnAt: 0,
	turn: 0,
	served: 0,
	checkCost: CHECK_REQUESTS,
	wasCutShort: false,
	starvedPolls: 0,
};

const weightOf = ({ target }: Member) => (isLeak(target.kind) ? PATIENCE_OF_EXPOSURE : 1);

/** The probe past the end counts too. A failing list gets one try, or it would tie up what the others need. */
const pagesLeftOf = ({ stored: { progress } }: Member, { failedWith }: Standing) =>
	failedWith ? 1 : Math.max(1, (progress.lastPage ?? 1) + 2 - (progress.scan?.nextPage ?? 1));

/** A failure now and then is no pause, or it would excuse a late scan for ever. */
const resumedAtOf = ({ failedWith, readAt = 0, resumedAt }: Standing, now: number) =>
	failedWith && now - readAt > CATCH_UP_MS ? now : (resumedAt ?? now);

/** Decides whose turn it is, and keeps the hourly allowance. It lives in the process, so a quiet poll stores nothing. */
export class Scheduler {
	private standings = new Map<string, Standing>();
	private turns = 0;
	/** Requests that may be sent, and the part of them that is set aside for full scans. */
	private allowance?: { at: number; requests: number; forScans: number };

	standingOf(targetKey: string): Standing {
		return this.standings.get(targetKey) ?? NEWCOMER;
	}

	/** n8n has registered the trigger, after a pause of any length. */
	resume(): void {
		for (const standing of this.standings.values()) standing.resumedAt = undefined;
	}

	/** Whether a late scan may be the fault of a pause, and not of the allowance. */
	isCatchingUp(targetKey: string, now: number): boolean {
		return Math.abs(now - resumedAtOf(this.standingOf(targetKey), now)) < CATCH_UP_MS;
	}

	/** The jobs of this poll, the most overdue first. */
	schedule(members: Member[], { policy, lookUpRequests }: Plan, now: number): Job[] {
		const standingOf = ({ target }: Member) => this.standingOf(target.key);
		const pagesToScan = (member: Member) => pagesLeftOf(member, standingOf(member));
		const needOf = ({ stored }: Member) => scanNeeded(stored.progress, policy, now);
		// The distance, since a clock that was set back must not make anyone wait.
		const overdue = (member: Member, since: number) => Math.abs(now - since) * weightOf(member);
		const queue = members.toSorted(
			(a, b) =>
				overdue(b, standingOf(b).turnAt) - overdue(a, standingOf(a).turnAt) ||
				standingOf(a).turn - standingOf(b).turn,
		);
		const dueAt = ({ stored }: Member) => (stored.progress.scannedAt ?? 0) + policy.fullScanMs;
		const scans = members
			.filter((member) => needOf(member) === 'routine')
			.sort(
				(a, b) =>
					Number(!a.stored.progress.scan) - Number(!b.stored.progress.scan) ||
					overdue(b, dueAt(b)) - overdue(a, dueAt(a)),
			);

		const funds = this.refill(
			policy.requestsPerHour,
			lookUpRequests,
			scans.reduce((sum, member) => sum + pagesToScan(member), 0),
			now,
		);
		let left = funds.requests - funds.forScans;
		const checked = new Set<Member>();
		for (const member of queue) {
			if (left <= 0) break;
			checked.add(member);
			// A list that was never read gets its baseline in place of a check.
			if (member.stored.progress.lastPage || member.stored.progress.scan?.last)
				left -= standingOf(member).checkCost;
		}

		left = Math.floor(Math.max(left, 0) + funds.forScans);
		const pages = new Map<Member, number>();
		for (const member of scans) {
			pages.set(member, Math.max(0, Math.min(left, pagesToScan(member))));
			left -= pagesToScan(member);
		}
		const spare = Math.max(0, Math.floor(left / Math.max(1, scans.length)));

		// On a service so slow that the checks take the whole poll, the longest-waiting scan goes in place of one.
		const [starving] = queue
			.filter((member) => standingOf(member).starvedPolls > 0 && needOf(member))
			.sort((a, b) => standingOf(b).starvedPolls - standingOf(a).starvedPolls);
		return queue
			.map((member) => ({
				member,
				checks: checked.has(member) && member !== starving,
				wasCutShort: standingOf(member).wasCutShort,
				routinePages: (pages.get(member) ?? 0) + spare,
			}))
			.sort((a, b) => Number(b.member === starving) - Number(a.member === starving));
	}

	/** Takes note of what the jobs came to. */
	settle(readers: TargetReader[], servedKeys: string[], { policy }: Plan, now: number): void {
		const standings = readers.map((reader): [string, Standing] => {
			const { member, progress, spent, isChecked, fault, pagesRead, ranOutOfTime, hasAdvancedScan } = reader;
			const before = this.standingOf(member.target.key);
			const isInterrupted = ranOutOfTime || fault?.code === 'rateLimited';
			const isCutShort = isInterrupted && !isChecked && pagesRead > 0;
			// One that was cut short keeps its place once, so that a list too slow for any poll cannot keep it for ever.
			const hadTurn = isChecked || (isInterrupted ? isCutShort && before.wasCutShort : fault !== undefined);
			const isStarved = isInterrupted && !hasAdvancedScan && scanNeeded(progress, policy, now) !== undefined;
			return [
				member.target.key,
				{
					...before,
					...(hadTurn && { turnAt: now, turn: ++this.turns }),
					readAt: pagesRead > 0 ? now : before.readAt,
					resumedAt: resumedAtOf(before, now),
					checkCost: (isChecked && spent.check) || before.checkCost,
					wasCutShort: !hadTurn && (isCutShort || before.wasCutShort),
					failedWith: pagesRead > 0 ? undefined : (fault?.code ?? before.failedWith),
					starvedPolls: isStarved ? before.starvedPolls + 1 : 0,
				},
			];
		});
		this.standings = new Map(standings);
		for (const key of new Set(servedKeys))
			this.standings.set(key, { ...this.standingOf(key), served: ++this.turns });

		for (const { spent } of readers) {
			if (!this.allowance) break;
			this.allowance.requests -= spent.check + spent.scan;
			this.allowance.forScans = Math.max(0, this.allowance.forScans - spent.scan);
		}
	}

	private refill(
		perHour: number,
		spent: number,
		pagesDue: number,
		now: number,
	): { requests: number; forScans: number } {
		if (perHour === Infinity) {
			this.allowance = undefined;
			return { requests: Infinity, forScans: 0 };
		}
		const { at, requests, forScans } = this.allowance ?? { at: now - SAVING_MS, requests: 0, forScans: 0 };
		const worthOf = (ms: number) => (perHour * ms) / HOUR_MS;
		const income = worthOf(Math.min(Math.abs(now - at), HOUR_MS));
		const saved =
			Math.min(requests + income, Math.max(income, worthOf(SAVING_MS), 2 * CHECK_REQUESTS)) - spent;
		const setAside = Math.min(forScans + income * SHARE_FOR_SCANS, pagesDue, Math.max(1, saved / 2));
		this.allowance = { at: now, requests: saved, forScans: setAside };
		return this.allowance;
	}
}
