import { positionAfter, recordsUpTo, type Ending, type Position } from '../../api/ending';
import type { Page } from '../../api/envelope';
import { LIMITS } from '../../core/limits';
import type { PageRange, Scan } from '../state/schema';
import { tagOf } from '../state/seenSet';

/** A page is stepped over once it has failed in so many polls, and the rest of a list after so many such pages. */
const POLLS_BEFORE_SKIPPING = 3;
const SKIPS_THAT_END_A_LIST = 3;
/** In an order that changes with every request a pass sees two thirds of a list, so one calm pass proves little. */
const CALM_PASSES = 6;
/** A list that keeps gaining undated records would never be calm. */
const MAX_PASSES = 40;

/** What the records of one page turned out to be. */
export interface PageCounts {
	/**
	 * The records not seen before: news, those that a baseline silenced, those put off until a scan ends, and possible
	 * edits.
	 */
	fresh: number;
	silenced: number;
	deferred: number;
	maybeEdited: number;
	/**
	 * Records that this baseline has met before. If the list has merely shifted they lead the page. Scattered ones show
	 * a reshuffle.
	 */
	repeated: number;
	isScattered: boolean;
	/** A row that this scan has had on another page. */
	hasRepeatedRow: boolean;
}

/** What decides how carefully a scan must read. */
export interface ScanRules {
	isBaseline: boolean;
	/** Whether findings are resolved by their absence from it. */
	resolves: boolean;
}

/** A scan waits for the next poll, goes on from another page, or is at its end. */
export type Next = 'wait' | 'on' | 'end';

/** Where one scan of a list stands, and what has disturbed it. Nothing else changes a `Scan`. */
export class ScanCursor {
	constructor(private readonly scan: Scan) {}

	get saved(): Readonly<Scan> {
		return this.scan;
	}

	get position(): Position | undefined {
		const { last, pageSize = 0 } = this.scan;
		return last && { ...last, pageSize };
	}

	get size(): number {
		return this.position ? recordsUpTo(this.position) : 0;
	}

	get isSearch(): boolean {
		return this.scan.missing !== undefined;
	}

	/** Moves on past a page, or back: deletions pull unread records onto pages that the scan has passed. */
	advance(
		page: Page,
		digest: string,
		counts: PageCounts,
		{ isBaseline, resolves }: ScanRules,
	): 'on' | 'back' {
		const { scan } = this;
		const { pageSize, ...last } = positionAfter(page, this.position);
		const growth = page.total === undefined ? 0 : page.total - (scan.last?.total ?? page.total);
		const size = page.pageSize ?? last.size;
		const hasHole = page.number > scan.nextPage || size > (scan.pageSize ?? size);
		const isResized = page.pageSize !== undefined && size !== (scan.pageSize ?? size);

		if (growth) scan.hasShifted = true;
		// New records alone hide nothing. But they can make up for a deletion in the total, which matters where absence
		// resolves findings.
		if (hasHole || isResized || growth < 0 || (growth && resolves)) scan.isDisturbed = true;
		if (counts.hasRepeatedRow && (resolves || !scan.hasShifted)) scan.hasRepeatedRow = true;
		const isReshuffled = counts.isScattered || (counts.repeated > 0 && !scan.hasShifted);
		if (isBaseline && (hasHole || (scan.passes ? counts.silenced > 0 : isReshuffled))) scan.isUnsure = true;
		if (scan.missing !== undefined) scan.missing -= counts.fresh;
		if (page.number >= (scan.failing?.page ?? 0)) delete scan.failing;

		const pagesBack = growth < 0 && page.number > 1 ? 1 + Math.ceil(-growth / size) : 0;
		scan.nextPage = Math.max(1, page.number + 1 - pagesBack);
		scan.trail = tagOf(scan.trail ?? '', digest);
		scan.last = { ...last, digest };
		scan.pageSize = pageSize;
		return pagesBack > 0 ? 'back' : 'on';
	}

	/** Records have come or gone, which moves the others: by `pagesBack` onto pages that the scan has passed. */
	shift(pagesBack = 0): void {
		this.scan.nextPage = Math.max(1, this.scan.nextPage - pagesBack);
		this.scan.hasShifted = true;
	}

	disturb(): void {
		this.scan.isDisturbed = true;
	}

	/** Gives up on a page that keeps failing, so that it cannot hide the others. */
	fail(): Next {
		const { scan } = this;
		const { nextPage: page, skipped = [] } = scan;
		const run = skipped.at(-1)?.[1] === page - 1 ? skipped.at(-1) : undefined;
		scan.failing = { page, polls: (scan.failing?.page === page ? scan.failing.polls : 0) + 1 };
		if (!run && scan.failing.polls < POLLS_BEFORE_SKIPPING) return 'wait';

		const from = run?.[0] ?? page;
		const isEnd = page - from + 1 >= SKIPS_THAT_END_A_LIST;
		scan.skipped = [...skipped.filter((range) => range !== run), [from, isEnd ? LIMITS.pages : page]];
		scan.nextPage = page + 1;
		return isEnd ? 'end' : 'on';
	}

	/** The pages that it stepped over, and those that the list announced and did not send. */
	unreadPages({ wasRefused, promisedPage = 0 }: Ending): PageRange[] {
		const { skipped = [], last, nextPage } = this.scan;
		const lastSkip = skipped.at(-1);
		if (wasRefused && lastSkip?.[1] === nextPage - 1)
			return [...skipped.slice(0, -1), [lastSkip[0], Math.max(lastSkip[1], last?.lastPage ?? LIMITS.pages)]];
		return !wasRefused && nextPage <= promisedPage ? [...skipped, [nextPage, promisedPage]] : skipped;
	}

	/** Notes the signs that it came to its end too soon. `formerEnd` is the page on which the list ended before. */
	reachEnd({ type, wasRefused }: Ending, formerEnd: number | undefined, latestPageSize: number): void {
		const { scan } = this;
		const { last, pageSize = 0 } = scan;
		const ranOut = type !== 'stopped' && type !== 'failed' && !wasRefused;
		// Some services promise more after every full page, so only a list that ends somewhere new is in doubt.
		if (ranOut && last?.hasMore && last.size === pageSize && last.number !== formerEnd && !scan.skipped) {
			scan.isDisturbed = true;
			scan.isUnsure = scan.isUnsure || !scan.passes;
		}
		// Pages that have grown can put the next one past the end.
		if (last && latestPageSize > pageSize) {
			scan.isDisturbed = true;
			scan.isUnsure = true;
		}
	}

	/** A baseline that may have missed records is read again, since those would later pass for new. */
	nextPass(): Scan | undefined {
		const { startedAt, isExempt, relearns, hasShifted, isUnsure, trail, passes } = this.scan;
		const holdsStill = !isUnsure && (!passes || trail === passes.lastTrail);
		const count = (passes?.count ?? 0) + 1;
		const calm = isUnsure ? 0 : (passes?.calm ?? 0) + 1;
		if (holdsStill || calm >= CALM_PASSES || count >= MAX_PASSES) return undefined;
		return {
			startedAt,
			isExempt,
			relearns,
			hasShifted,
			nextPage: 1,
			passes: { count, calm, lastTrail: trail },
		};
	}
}
