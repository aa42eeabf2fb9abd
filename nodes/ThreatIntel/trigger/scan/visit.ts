import type { Page } from '../../api/envelope';
import { attempt, Fault } from '../../core/fault';
import { LIMITS } from '../../core/limits';
import { walkPages, type Walk } from '../../api/paging';
import type { ParsedRecord } from '../../findings/record';
import { rankOf } from '../../findings/severity';
import type { Harvest } from './harvest';
import type { Memory } from './memory';
import type { Plan, Progress, Target } from './types';

/** What all visits of one poll share. */
export interface Surroundings {
	plan: Plan;
	memory: Memory;
	harvest: Harvest;
	now: number;
}

/** From "unknown" to "info" is no rise worth a ticket. */
const LOWEST_RANK = rankOf('info');

/** One target's turn in one poll: it reads pages, and judges each record on them. */
export class Visit {
	pagesRead = 0;
	/** How many pages the list has, by the last totals that this poll has read. */
	knownPages?: number;
	hasAdvancedScan = false;
	/** The first fault that was not merely the end of the poll's time. */
	fault?: Fault;
	ranOutOfTime = false;
	/** XOR with this turns a record's digest into one that only this target knows. */
	private readonly ownMark: bigint;
	private readonly counted = new Set<bigint>();

	constructor(
		readonly target: Target,
		readonly progress: Progress,
		readonly around: Surroundings,
	) {
		this.ownMark = around.memory.digestOf(`baseline of ${target.key}`);
	}

	get isInBaseline(): boolean {
		return this.progress.baselineFrom !== undefined;
	}

	get room(): number {
		return this.around.harvest.roomFor(this.target);
	}

	/** Runs one part of the visit. A fault ends that part alone, and what was read before it stands. */
	async try(part: (visit: Visit) => Promise<void>): Promise<void> {
		const outcome = await attempt(async () => await part(this));
		if (!(outcome instanceof Fault)) return;
		if (outcome.code === 'stopped') this.ranOutOfTime = true;
		else this.fault ??= outcome;
	}

	readonly read = async (number: number): Promise<Page> => {
		const page = await this.target.list.read(number);
		this.pagesRead++;
		this.knownPages = page.lastPage || undefined;
		return page;
	};

	/** A list that ignores `page` counts as ended, or its baseline would never be. The fault is still reported. */
	async *pages(walk: Walk): AsyncGenerator<Page> {
		const pages = walkPages({ read: this.read, keyOf: this.target.list.keyOf }, walk);
		for (;;) {
			const next = await attempt(async () => await pages.next());
			if (next instanceof Fault) {
				if (next.code !== 'pagingIgnored') throw next;
				this.fault ??= next;
			}
			if (next instanceof Fault || next.done) return;
			yield next.value;
		}
	}

	/**
	 * Offers a page's new and escalated records, and gives the number of new ones. Only the baseline's own scan
	 * `silences`: what turns up behind that scan has arrived since, and waits for the baseline's end.
	 */
	judge({ records }: Page, putBack: (wasNew: boolean) => void, { silences = false } = {}): number {
		const { plan, memory, harvest } = this.around;
		const putBackAs = { new: () => putBack(true), escalated: () => putBack(false) };
		let fresh = 0;

		for (const record of records) {
			const reading = this.target.read(record);
			const digest = memory.digestOf(reading.key);
			const rank = rankOf(reading.severity);
			const reportedRank = memory.rankOf(digest);
			const predatesBaseline = reportedRank < 0 && this.predatesBaseline(reading);
			if (predatesBaseline && silences) {
				memory.remember(digest ^ this.ownMark, rank);
				continue;
			}

			const knownRank = Math.max(reportedRank, memory.rankOf(digest ^ this.ownMark));
			const status = knownRank < 0 ? 'new' : 'escalated';
			const hasRisen = rank > Math.max(knownRank, LOWEST_RANK) && reading.ownSeverity !== undefined;
			if (status === 'new' ? predatesBaseline : !hasRisen) continue;

			if (status === 'new' && !this.counted.has(digest)) fresh++;
			if (!plan.isWanted(reading)) memory.remember(digest, rank);
			else {
				if (this.room > 0) this.counted.add(digest);
				harvest.offer({ reading, status, target: this.target, digest, rank, putBack: putBackAs[status] });
			}
		}
		return fresh;
	}

	/** Of a page's first and last record, which is enough to know it again. */
	digestOf({ records }: Page): string {
		const keys = [records[0], records.at(-1)].map((record) => this.target.list.keyOf(record ?? {}));
		return this.around.memory.digestOf(keys.join()).toString(36);
	}

	private predatesBaseline(reading: ParsedRecord): boolean {
		const { baselineFrom } = this.progress;
		if (baselineFrom === undefined) return false;
		const { now } = this.around;
		const time = reading.time ?? -Infinity;
		// In the poll that first meets a target, a date beyond that poll's end can only be a wrong one.
		return time < baselineFrom || (baselineFrom > now && time > now + LIMITS.pollMs);
	}
}
