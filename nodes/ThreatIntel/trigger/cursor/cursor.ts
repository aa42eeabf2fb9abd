import type { Ending } from '../../api/ending';
import type { Page } from '../../api/envelope';
import { DAY_MS } from '../../core/time';
import type { Mode, PageRange, Progress } from '../state/schema';
import { ScanCursor, type PageCounts } from './scanCursor';

/**
 * How many scans in a row must look alike to count as complete, where one proves too little. A row that came twice
 * or a total that was not reached may hide another row, and a list without paging seems to end wherever a page repeats.
 */
const ALIKE_SCANS = { toResolve: 8, otherwise: 2 };
/** If a list of at least this size loses this share at once, a fault of the service is likelier than a real change. */
const COLLAPSE = { size: 20, share: 0.9 };
/** After this long, a list of leaks that has collapsed is taken to be as small as it looks. */
const COLLAPSE_LASTS_MS = 14 * DAY_MS;

export const isCollapse = (size: number, lost: number): boolean =>
	size >= COLLAPSE.size && lost >= COLLAPSE.share * size;

/** Totals at which services are known to stop counting. */
const isRound = (total: number) => total > 0 && total % 1000 === 0;

/** What a poll knows of a list as its scan ends. */
export interface ScanEnd {
	ending: Ending;
	resolves: boolean;
	/** The list's first page if this poll has read it, and whether this poll's check has counted its records. */
	firstPage?: Page;
	isChecked: boolean;
	/** A digest of what narrows the list. */
	query: string;
}

/** How far one target has been read. It alone changes the target's `Progress`, and others ask it. */
export class Cursor {
	hasEndedBaseline = false;
	private readonly progress: Progress;

	constructor(
		saved: Progress,
		private readonly now: number,
	) {
		this.progress = JSON.parse(JSON.stringify(saved)) as Progress;
	}

	static beginning(mode: Mode, since: number, now: number): Cursor {
		return new Cursor({ mode, since }, now);
	}

	/** A baseline that lets through only what is dated after `time`. */
	static silentFrom(time: number, now: number): Cursor {
		return Cursor.beginning('skipExisting', time + 1, now);
	}

	get saved(): Readonly<Progress> {
		return this.progress;
	}

	get scan(): ScanCursor | undefined {
		return this.progress.scan && new ScanCursor(this.progress.scan);
	}

	get isInBaseline(): boolean {
		return this.progress.mode === 'skipExisting' || this.progress.mode === 'emitSince';
	}

	/** How many pages the current or next scan has left, counting the request past the end. */
	get pagesLeft(): number {
		const { lastPage = 1, scan } = this.progress;
		return Math.max(1, lastPage + 2 - (scan?.nextPage ?? 1));
	}

	/** A routine scan is paid for from the allowance. */
	scanNeeded(fullScanMs: number): 'exempt' | 'routine' | undefined {
		const { scan, owesScan } = this.progress;
		if (!scan) return this.newScanNeeded(fullScanMs);
		return scan.isExempt || owesScan ? 'exempt' : 'routine';
	}

	newScanNeeded(fullScanMs: number): 'exempt' | 'routine' | undefined {
		const { scannedAt, owesScan } = this.progress;
		if (owesScan || scannedAt === undefined || this.isInBaseline) return 'exempt';
		// The absolute difference is taken, since a clock that was set back must not put the next scan off.
		return Math.abs(this.now - scannedAt) >= fullScanMs ? 'routine' : undefined;
	}

	/**
	 * What to do with a record that predates its target. Only the baseline's scan silences one. One that a check finds
	 * meanwhile may be news, so it waits for the baseline's end.
	 */
	onOldRecords(page: number, isScan: boolean): 'silence' | 'wait' | 'emit' {
		const isInGap = this.progress.gaps?.some(
			([from, to]) => page >= Math.floor(from) && page <= Math.ceil(to),
		);
		if (isInGap || (this.isInBaseline && isScan)) return 'silence';
		return this.isInBaseline ? 'wait' : 'emit';
	}

	oweScan(): this {
		this.progress.owesScan = true;
		return this;
	}

	/**
	 * Makes the next scan store the known records again. With `awaitsClaims`, a record that may be relisted waits for
	 * that scan.
	 */
	relearn({ awaitsClaims = false } = {}): this {
		this.progress.relearns = true;
		delete this.progress.scan?.relearns;
		if (awaitsClaims) this.oweScan().progress.awaitsClaims = true;
		return this;
	}

	/** The existing records that were asked for are dealt with once a scan has read them all and none is waiting. */
	noteNoneWaiting(): void {
		const { mode, scannedAt, scan, owesScan } = this.progress;
		if (mode === 'emitExisting' && scannedAt !== undefined && !scan && !owesScan)
			this.progress.mode = 'watching';
	}

	/** Counts in the new records that a check found. Those at the front push all others further back. */
	countIn({ records }: Page, { fresh, deferred }: PageCounts, end: 'front' | 'tail'): void {
		const { progress } = this;
		if (progress.total !== undefined) progress.total += fresh;
		if (end === 'tail' || fresh + deferred === 0) return;
		const drift = fresh / records.length;
		progress.gaps = progress.gaps?.map(([from, to]) => [from + drift, to + drift]);
		this.scan?.shift();
	}

	/**
	 * Notices a total that has stopped counting: it stays at one round number while new records arrive. A page of only
	 * new records proves nothing, since the list may have been renumbered.
	 */
	noteTotal(total: number, { records }: Page, fresh: number): void {
		const { progress } = this;
		if (total !== progress.clampedAt) delete progress.clampedAt;
		if (total === progress.total && isRound(total) && fresh > 0 && fresh < records.length)
			progress.clampedAt = total;
	}

	markFront(page: number | undefined): void {
		this.progress.frontPage = page;
	}

	markEnd(page: number, digest: string): void {
		this.progress.lastPage = page;
		this.progress.lastDigest = digest;
	}

	/** Starts a search from `page` if the list has grown by more records than its ends have shown. */
	noteSize(size: number, first: Page, page: number, needsFullScan: boolean): void {
		const { progress, scan } = this;
		const missing = size - (progress.total ?? size);
		progress.total = size;
		// The missing records may lie on pages that a running scan has passed, so another scan follows it.
		if (missing > 0 && (scan || needsFullScan)) this.oweScan();
		else if (missing > 0) progress.scan = { startedAt: this.now, nextPage: page, missing, isExempt: true };
		else if (missing < 0 && first.total === undefined && first.records.length > 0) {
			// With totals, a scan notices deletions itself.
			scan?.shift(Math.ceil(-missing / first.records.length));
			scan?.disturb();
		}
	}

	beginScan(isExempt: boolean): void {
		const { progress } = this;
		const { relearns, frontPage } = progress;
		progress.scan = { startedAt: this.now, nextPage: 1, isExempt: isExempt || !!frontPage, relearns };
		progress.owesScan = progress.frontPage = undefined;
	}

	/** Checks can start before the first scan has ended, from what its pages say. */
	noteScanned({ total, lastPage }: Page): void {
		this.progress.total ??= total;
		this.progress.lastPage ??= lastPage || undefined;
	}

	endSearch(): void {
		delete this.progress.scan;
	}

	/** Starts a baseline's scan again if it may have missed records. */
	repeatScan(): boolean {
		const pass = this.isInBaseline ? this.scan?.nextPass() : undefined;
		if (pass) this.progress.scan = pass;
		return pass !== undefined;
	}

	/**
	 * Stores what the next check needs, and says whether the scan was complete, so that a record it did not meet is no
	 * longer listed.
	 */
	endScan(scan: ScanCursor, { ending, resolves, firstPage, isChecked, query }: ScanEnd): boolean {
		const { progress, isInBaseline } = this;
		const {
			size,
			saved: { last, startedAt, isDisturbed, relearns },
		} = scan;
		const unread = scan.unreadPages(ending);
		const overlapsUnread = ([from, to]: PageRange) =>
			unread.some((range) => from <= range[1] + 1 && to >= range[0] - 1);
		const gaps = isInBaseline ? unread : (progress.gaps ?? []).filter(overlapsUnread);

		const outrunsTotal = last?.total !== undefined && !isDisturbed && size > last.total;
		const mayHideMore = ending.wasRefused && isRound(size) && unread.length === 0;
		const clampedAt = mayHideMore || (progress.clampedAt === size && !outrunsTotal) ? size : undefined;
		const isTruncated = unread.length > 0 || clampedAt !== undefined || ending.type === 'failed';
		const isSteady = this.hasLookedAlike(scan, ending, resolves) && !isDisturbed;
		const total = outrunsTotal ? size : (firstPage?.total ?? size);
		// The scan's total is taken only if the scan ran within this poll. Otherwise the checks have counted later
		// arrivals.
		const knowsTotal = startedAt === this.now && firstPage && !isChecked && !isDisturbed;

		this.hasEndedBaseline ||= isInBaseline;
		Object.assign(progress, {
			mode: isInBaseline ? 'watching' : progress.mode,
			scannedAt: startedAt,
			scan: undefined,
			lastPage: last?.number ?? 1,
			lastDigest: last?.digest,
			total: knowsTotal ? total : (progress.total ?? total),
			outrunsTotal: outrunsTotal || undefined,
			unreadablePage: unread[0]?.[0],
			clampedAt,
			gaps: gaps.length > 0 ? gaps : undefined,
			disturbedSince: isSteady ? undefined : (progress.disturbedSince ?? startedAt),
			relearns: relearns && isSteady && !isTruncated ? undefined : progress.relearns,
			awaitsClaims: relearns ? undefined : progress.awaitsClaims,
			size: isTruncated ? progress.size : this.sizeAfter(size, query),
		} satisfies Partial<Progress>);
		return isSteady && !isTruncated;
	}

	private hasLookedAlike(
		{ saved: { hasRepeatedRow, last, trail } }: ScanCursor,
		ending: Ending,
		resolves: boolean,
	): boolean {
		const { progress } = this;
		const mayHideRows = hasRepeatedRow || (ending.type === 'cutOff' && !ending.promisedPage);
		const lacksPaging = resolves && last && last.hasMore === undefined && last.total === undefined;
		const needed = resolves && mayHideRows ? ALIKE_SCANS.toResolve : ALIKE_SCANS.otherwise;
		const scans = Math.min(
			needed,
			1 + (progress.alike && progress.alike.trail === trail ? progress.alike.scans : 0),
		);
		progress.alike = mayHideRows || lacksPaging ? { trail, scans } : undefined;
		return !progress.alike || scans === needed;
	}

	private sizeAfter(size: number, query: string): Progress['size'] {
		const before = this.progress.size;
		const collapsedAt = before?.collapsed?.at ?? this.now;
		const hasCollapsed =
			before?.query === query &&
			isCollapse(before.usual, before.usual - size) &&
			this.now - collapsedAt < COLLAPSE_LASTS_MS;
		return hasCollapsed ? { ...before, collapsed: { at: collapsedAt, to: size } } : { query, usual: size };
	}
}
