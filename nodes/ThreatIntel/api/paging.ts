import type { Page } from './envelope';
import { attempt, Fault } from '../core/fault';
import type { JsonRecord } from '../core/json';
import { formatCount, LIMITS } from '../core/limits';
import { endingAfter, positionAfter, type Ending, type Position } from './ending';

export interface PagedList {
	/** `unwanted` is aborted when the read is over, so that a page asked for ahead need not be sent any more. */
	read(page: number, unwanted?: AbortSignal): Promise<Page>;
	/** Tells whether two pages hold the same records. */
	keyOf(record: JsonRecord): string;
}

export interface ReadOptions {
	/** A page number to start at, or a page already read to go on from. */
	from?: number | Page;
	/** Where an earlier part of the same read stopped. */
	after?: Position;
	/** How many pages may be under way at once. */
	ahead?: () => number;
	/** Skips the request for the page after a full last one. That request would only reveal a total that is too small. */
	trustsTotal?: boolean;
	/** How many pages are known to exist, where the read starts at a page number. */
	knownPages?: number;
	/** Where a list without totals ended last time. Pages up to there are read ahead at once. */
	expectedPages?: number;
}

export type OnPage = (page: Page) => Promise<'on' | 'stop'> | 'on' | 'stop';

/** A burst can push one page's records onto the next, so one repeated or empty page proves nothing. */
const BARREN_PAGES_THAT_END_A_LIST = 3;

/** No page is guessed before this many are read, since most lists end by then. */
const PAGES_BEFORE_GUESSING = 3;
/**
 * Pages are guessed ten ahead, or a twelfth of those read if that is more. At most that many requests are wasted past
 * the end.
 */
const GUESSED_PAGES = 10;
const PAGES_PER_GUESS = 12;

function isRepeat(list: PagedList, page: Page, previous: Page | undefined): boolean {
	if (page.records.length !== previous?.records.length) return false;
	if (page.hasMore !== undefined)
		return previous.records.every(
			(record, index) => list.keyOf(record) === list.keyOf(page.records[index] ?? {}),
		);
	// A list with no paging at all may come whole each time, in any order, and would then never end.
	const keys = new Set(previous.records.map(list.keyOf));
	return page.records.every((record) => keys.has(list.keyOf(record)));
}

function isLast({ hasMore, lastPage, records, pageSize }: Page, { trustsTotal }: ReadOptions): boolean {
	const mayOverrun = !trustsTotal && lastPage !== undefined && records.length === pageSize;
	return hasMore === false && !mayOverrun;
}

/** Some servers answer a page past the end with an error in place of an empty list. */
function isPastEnd({ details: { status } }: Fault, previous: Page | undefined): boolean {
	return (status === 400 || status === 404) && previous?.hasMore !== true;
}

/** The furthest page worth asking for while page `number` is awaited. `first` began the read. */
function horizon(number: number, first: number, previous: Page | undefined, options: ReadOptions): number {
	const { lastPage = 0, total, pageSize = 0, hasMore } = previous ?? {};
	const endsFull = !options.trustsTotal && total === lastPage * pageSize;
	if (number <= lastPage) return endsFull ? lastPage + 1 : lastPage;
	const expected = lastPage || (options.expectedPages ?? 0);
	if (number <= expected) return expected;

	// If a list does not say whether more pages follow, the page after its last is read anyway, so it is no guess.
	const pagesRead = number - Math.max(first, expected + 1) - (hasMore ? 0 : 1);
	if (pagesRead < PAGES_BEFORE_GUESSING) return number;
	return number - 1 + Math.min(pagesRead, Math.max(GUESSED_PAGES, Math.floor(pagesRead / PAGES_PER_GUESS)));
}

/** Hands a list's pages over in order, ends however wrong its paging is, and says whether that was all of it. */
export async function readList(list: PagedList, options: ReadOptions, onPage: OnPage): Promise<Ending> {
	const over = new AbortController();
	const ending = await attempt(async () => await readUntil(over.signal, list, options, onPage));
	// With a reason, since the default one costs a stack trace.
	over.abort('over');
	return ending instanceof Fault ? { type: 'failed', fault: ending } : ending;
}

async function readUntil(
	over: AbortSignal,
	list: PagedList,
	options: ReadOptions,
	onPage: OnPage,
): Promise<Ending> {
	const { from = 1, ahead = () => 1 } = options;
	const underWay = new Map<number, Promise<Page | Fault>>();
	const start = (number: number) => {
		const page = underWay.get(number) ?? attempt(async () => await list.read(number, over));
		underWay.set(number, page);
		return page;
	};

	let previous = typeof from === 'number' ? undefined : from;
	let position = previous ? positionAfter(previous, options.after) : options.after;
	if (previous && (previous.records.length === 0 ? !previous.hasMore : isLast(previous, options)))
		return endingAfter(position, 'lastPage');

	const first = previous?.number ?? Number(from);
	for (let number = previous ? first + 1 : first, barren = 0; ; number++) {
		if (number > LIMITS.pages) throw tooManyPages();
		const next = start(number);
		const reach = Math.min(number + ahead() - 1, horizon(number, first, previous, options), LIMITS.pages);
		for (let later = number + 1; barren === 0 && later <= reach; later++) void start(later);
		const page = await next;
		underWay.delete(number);

		if (page instanceof Fault) {
			if (number > (options.knownPages ?? 1) && isPastEnd(page, previous))
				return endingAfter(position, 'refusal');
			throw page;
		}
		if (page.records.length > 0 && !isRepeat(list, page, previous)) {
			if ((await onPage(page)) === 'stop') return { type: 'stopped' };
			previous = page;
			position = positionAfter(page, position);
			barren = 0;
			if (isLast(page, options)) return endingAfter(position, 'lastPage');
		} else if (!page.hasMore || ++barren === BARREN_PAGES_THAT_END_A_LIST) {
			if (from === 1 && !previous && page.total) throw recordsWithheld(page.total);
			const repeatsFirst = page.records.length > 0 && previous?.number === 1 && previous.hasMore;
			if (repeatsFirst && page.total === previous?.total) throw pagingIgnored();
			return endingAfter(
				position,
				page.records.length === 0 && page.hasMore !== false ? 'emptyPage' : 'lastPage',
			);
		}
	}
}

const tooManyPages = () =>
	new Fault(
		'limit',
		`The list has more than ${formatCount(LIMITS.pages)} pages`,
		"Narrow it with a filter, or set a page-size parameter under 'query' in the credential's Field Overrides.",
	);

const recordsWithheld = (total: number) =>
	new Fault(
		'unavailable',
		`The service counts ${formatCount(total)} records but sends none`,
		'Try again later.',
	);

const pagingIgnored = () =>
	new Fault(
		'pagingIgnored',
		'The service reports more pages but keeps sending the first',
		"Only the first page can be read. Narrow the list with a filter or 'Limit', and report this to the provider with the result of Service > Diagnose.",
	);
