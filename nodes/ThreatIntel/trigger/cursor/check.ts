import type { Page } from '../../api/envelope';
import type { OnPage } from '../../api/paging';
import type { Cursor } from './cursor';
import type { ListReader } from './listReader';
import type { PageCounts } from './scanCursor';

/**
 * The cheap look at a list in each poll. It reads the first page, and also the last unless the total shows that
 * nothing has changed.
 */
export class Check {
	/** Only a full scan can tell an edited row from one that is listed beside its twin. */
	private hasMaybeEdited = false;

	constructor(
		private readonly cursor: Cursor,
		private readonly reader: ListReader,
		private readonly classify: (page: Page) => Promise<PageCounts>,
		private readonly concurrency: number,
	) {}

	async run(): Promise<void> {
		const { cursor } = this;
		const first = await this.reader.page(1);
		const total = cursor.saved.outrunsTotal ? undefined : first.total;
		const tailPage = this.tailPageOf(first);
		const unfinishedAt = cursor.saved.frontPage;
		cursor.markFront(undefined);

		const counts = await this.classify(first);
		if (total !== undefined) cursor.noteTotal(total, first, counts.fresh);
		const frontEnd = this.countIn(first, counts, 'front') > 0 ? await this.readFront(first, tailPage) : 1;
		if (unfinishedAt && unfinishedAt > frontEnd) await this.readFront(unfinishedAt, tailPage);

		const endsAsClaimed = cursor.saved.lastPage === Math.max(1, first.lastPage ?? 0);
		if (tailPage === Infinity || (total !== undefined && total === cursor.saved.total && endsAsClaimed))
			return;
		const size = await this.readTail(first, tailPage, frontEnd);
		if (size !== undefined) cursor.noteSize(total ?? size, first, frontEnd + 1, this.hasMaybeEdited);
	}

	/** Where a look at the list's end begins. Infinity until a scan has found the end of a list without totals. */
	private tailPageOf(first: Page): number {
		const { lastPage, total, outrunsTotal } = this.cursor.saved;
		// Where nothing tells of more pages, anything that follows a full last page shows on the page after it.
		if (first.hasMore === undefined && lastPage && lastPage > 1 && total === lastPage * first.records.length)
			return lastPage + 1;
		const claimed = first.hasMore === false ? 1 : first.lastPage;
		return Math.max(1, Math.min(lastPage ?? Infinity, outrunsTotal ? Infinity : (claimed ?? Infinity)));
	}

	/** Reads on from the front while new records turn up, and gives the last page that it read. */
	private async readFront(from: Page | number, tailPage: number): Promise<number> {
		const { cursor } = this;
		let reached = typeof from === 'number' ? from - 1 : from.number;
		if (reached + 1 >= tailPage) return reached;
		// The next page is noted before it is read, so that the next check resumes there if it fails.
		cursor.markFront(reached + 1);
		await this.readOn(from, async (page) => {
			reached = page.number;
			cursor.markFront(reached + 1);
			return (await this.take(page, 'front')) === 0 || reached + 1 >= tailPage ? 'stop' : 'on';
		});
		cursor.markFront(undefined);
		return reached;
	}

	/** Reads from where the list last ended to where it ends now, and gives its size if it got there. */
	private async readTail(first: Page, tailPage: number, frontEnd: number): Promise<number | undefined> {
		const { cursor, reader } = this;
		const pageSize = first.records.length;
		const isBeyondLast = tailPage > (cursor.saved.lastPage ?? tailPage);
		let last = tailPage === 1 ? first : undefined;
		let beginsFresh = false;
		if (last) cursor.markEnd(1, reader.tagOfPage(last));

		await this.readOn(last ?? tailPage, async (page) => {
			// Some services answer every page past the end with the last one.
			if (isBeyondLast && reader.tagOfPage(page) === cursor.saved.lastDigest) return 'stop';
			const fresh = await this.take(page, 'tail');
			beginsFresh ||= page.number === tailPage && fresh > 0;
			cursor.markEnd(page.number, reader.tagOfPage((last = page)));
			return page.hasMore === undefined && page.records.length < pageSize ? 'stop' : 'on';
		});
		if (!last) {
			// Either nothing follows the last page, or the list has shrunk and only a full scan can find its end.
			if (!isBeyondLast) cursor.oweScan();
			return undefined;
		}

		// Deletions pull appended records onto earlier pages.
		for (let number = tailPage - 1; beginsFresh && !cursor.scan && number > frontEnd; number--)
			beginsFresh = (await this.take(await reader.page(number), 'tail')) > 0;
		return (last.number - 1) * pageSize + last.records.length;
	}

	/** Most bursts end within two pages. A longer one is read ever further ahead. */
	private async readOn(from: Page | number, onPage: OnPage): Promise<void> {
		let pages = 0;
		const ahead = () => Math.min(Math.max(1, pages++ - 1), this.concurrency);
		const { type, fault } = await this.reader.pages({ from, ahead, trustsTotal: true }, onPage);
		if (type === 'failed') throw fault;
	}

	private async take(page: Page, end: 'front' | 'tail'): Promise<number> {
		return this.countIn(page, await this.classify(page), end);
	}

	private countIn(page: Page, counts: PageCounts, end: 'front' | 'tail'): number {
		this.cursor.countIn(page, counts, end);
		this.hasMaybeEdited ||= counts.maybeEdited > 0;
		return counts.fresh;
	}
}
