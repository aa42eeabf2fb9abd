import type { Ending } from '../../api/ending';
import type { Page } from '../../api/envelope';
import { readList, type OnPage, type PagedList, type ReadOptions } from '../../api/paging';
import { attempt, Fault } from '../../core/fault';
import { tagOf } from '../state/seenSet';

/** One target's list during one poll: it reads pages, and keeps count of how that went. */
export class ListReader {
	requests = 0;
	pagesRead = 0;
	/** The first fault that was not merely the end of the poll's time. */
	fault?: Fault;
	ranOutOfTime = false;
	firstPage?: Page;
	/** The page size in the latest reply that gave one, even if that page was empty. */
	latestPageSize = 0;

	constructor(
		private readonly list: PagedList,
		private readonly salt: string,
	) {}

	readonly page = async (number: number, unwanted?: AbortSignal): Promise<Page> => {
		this.requests++;
		const page = await attempt(async () => await this.list.read(number, unwanted));
		if (page instanceof Fault) {
			if (page.code === 'stopped') this.requests--;
			throw page;
		}
		this.pagesRead++;
		if (number === 1) this.firstPage = page;
		this.latestPageSize = page.pageSize ?? (number === 1 ? page.records.length : this.latestPageSize);
		return page;
	};

	async pages(options: ReadOptions, onPage: OnPage): Promise<Ending> {
		return await readList({ read: this.page, keyOf: this.list.keyOf }, options, onPage);
	}

	/**
	 * Runs a check or a scan, and returns how many requests it made. A fault ends only that part, and the pages read
	 * before it still count.
	 */
	async counting(part: () => Promise<void>): Promise<number> {
		const before = this.requests;
		const outcome = await attempt(part);
		if (outcome instanceof Fault) this.note(outcome);
		return this.requests - before;
	}

	note(fault: Fault): void {
		if (fault.code === 'stopped') this.ranOutOfTime = true;
		else this.fault ??= fault;
	}

	/** A digest of a page's first and last record, which is enough to recognise the page. */
	tagOfPage({ records }: Page): string {
		return tagOf(
			this.salt,
			[records[0], records.at(-1)].map((record) => this.list.keyOf(record ?? {})).join(),
		);
	}
}
