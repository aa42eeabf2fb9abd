import type { Ending } from '../../api/ending';
import type { Page } from '../../api/envelope';
import { attempt, type Fault } from '../../core/fault';
import type { Cursor } from './cursor';
import type { ListReader } from './listReader';
import type { Next, PageCounts, ScanCursor } from './scanCursor';

/** Whoever makes sense of a scan's pages. */
export interface ScanListener {
	/** Whether findings are resolved by their absence from the scan. */
	resolves: boolean;
	beginScan(): void;
	classify(page: Page, isScan: true): Promise<PageCounts>;
	endScan(startedAt: number, isComplete: boolean): Promise<void>;
}

/** How many pages a routine scan may read in this poll, and how many at once. */
export interface Pace {
	fullScanMs: number;
	routinePages: number;
	ahead(): number;
}

/** Reads every page of a list, over as many polls as that takes. */
export class Scanner {
	hasAdvanced = false;
	/** How the last scan that ended in this poll did, and when it had begun. */
	ended?: { ending: Ending; startedAt: number };
	private pagesLeft = 0;

	constructor(
		private readonly cursor: Cursor,
		private readonly reader: ListReader,
		private readonly listener: ScanListener,
		private readonly query: string,
	) {}

	/** Goes on from where the scan stands, or starts the one that is due. Says whether it came to its end. */
	async advance(pace: Pace, isChecked: boolean): Promise<boolean> {
		const { cursor, reader, listener, query } = this;
		const need = cursor.scanNeeded(pace.fullScanMs);
		if (!need || (need === 'routine' && pace.routinePages < 1)) return false;
		this.pagesLeft = need === 'exempt' ? Infinity : pace.routinePages;
		if (this.beginsAnew(pace)) {
			cursor.beginScan(need === 'exempt');
			listener.beginScan();
		}

		for (let scan = cursor.scan; scan; scan = cursor.scan) {
			const { ending, next } = await this.readOn(scan, pace);
			if (next === 'wait') return false;
			if (next === 'on') continue;
			this.hasAdvanced = true;
			if (scan.isSearch) {
				cursor.endSearch();
				break;
			}
			scan.reachEnd(ending, cursor.saved.lastPage, reader.latestPageSize);
			if (cursor.repeatScan()) {
				listener.beginScan();
				continue;
			}
			const { startedAt } = scan.saved;
			const end = { ending, resolves: listener.resolves, firstPage: reader.firstPage, isChecked, query };
			await listener.endScan(startedAt, cursor.endScan(scan, end));
			this.ended = { ending, startedAt };
		}
		return true;
	}

	private beginsAnew({ fullScanMs, routinePages }: Pace): boolean {
		const { scan, saved } = this.cursor;
		if (!scan) return true;
		// A full scan takes the place of a search, so that searches cannot put it off for ever.
		if (scan.isSearch)
			return !!(saved.owesScan || (routinePages > 0 && this.cursor.newScanNeeded(fullScanMs)));
		return !scan.saved.last && !scan.saved.passes && scan.saved.nextPage === 1;
	}

	/** Reads on for as long as the pages follow one another. */
	private async readOn(scan: ScanCursor, pace: Pace): Promise<{ ending: Ending; next: Next }> {
		const { cursor, reader } = this;
		const { nextPage: from, last } = scan.saved;
		let next = 'end' as Next;
		const options = {
			from,
			after: scan.position,
			ahead: () => Math.min(pace.ahead(), this.pagesLeft),
			knownPages: reader.firstPage?.lastPage || undefined,
			expectedPages: cursor.saved.lastPage,
		};
		const ending = await reader.pages(options, async (page) => {
			// Some services answer every page past the end with the last one.
			if (!page.hasMore && last?.number === page.number - 1 && last.digest === reader.tagOfPage(page))
				return 'stop';
			const outcome = await this.take(scan, page);
			next = outcome ?? 'end';
			return outcome ? 'stop' : 'on';
		});
		if (ending.type === 'failed' && ending.fault)
			return { ending, next: await this.afterFault(scan, ending.fault) };

		// A full page followed by nothing may mean that the page size has grown. Reading the first page again shows that.
		const { position } = scan;
		const endsFull = position && position.hasMore === undefined && position.size === position.pageSize;
		if (cursor.isInBaseline && next === 'end' && endsFull && scan.saved.nextPage > 2)
			await attempt(async () => await reader.page(1));

		const wasPromised = scan.saved.last === last && last?.hasMore && from > 1 && from <= last.number + 1;
		if (!ending.wasRefused || !wasPromised) return { ending, next };
		// The page before tells whether the list has shrunk or refuses pages this deep.
		scan.shift(1);
		return { ending, next: 'on' };
	}

	/** Gives nothing where the scan goes straight on to the next page. */
	private async take(scan: ScanCursor, page: Page): Promise<Next | undefined> {
		const { cursor, listener } = this;
		const counts = await listener.classify(page, true);
		const rules = { isBaseline: cursor.isInBaseline, resolves: listener.resolves };
		const direction = scan.advance(page, this.reader.tagOfPage(page), counts, rules);
		cursor.noteScanned(page);
		this.hasAdvanced = true;

		if ((scan.saved.missing ?? Infinity) <= 0 && counts.fresh === 0) return 'end';
		const mustWait = --this.pagesLeft < 1;
		if (direction === 'back') return mustWait ? 'wait' : 'on';
		return mustWait && page.hasMore !== false ? 'wait' : undefined;
	}

	private async afterFault(scan: ScanCursor, fault: Fault): Promise<Next> {
		this.reader.note(fault);
		// A list that ignores `page` counts as ended, or its baseline would never be.
		if (fault.code === 'pagingIgnored') return 'end';
		const isOfPage = !fault.isAccountWide && !['stopped', 'rateLimited'].includes(fault.code);
		if (!isOfPage || scan.saved.nextPage === 1) return 'wait';
		// A page counts as broken only if the first one can be read. Otherwise the whole list is down.
		if (!this.reader.firstPage) await this.reader.page(1);
		const next = scan.fail();
		this.hasAdvanced ||= next !== 'wait';
		return next;
	}
}
