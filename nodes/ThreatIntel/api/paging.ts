import type { Page } from './envelope';
import { attempt, Fault } from '../core/fault';
import type { JsonRecord } from '../core/json';
import { formatCount, LIMITS } from '../core/limits';

export interface PagedList {
	/** `unwanted` is aborted when the walk is over, so that a page read ahead need not be sent any more. */
	read(page: number, unwanted?: AbortSignal): Promise<Page>;
	/** Tells whether two pages hold the same records. */
	keyOf(record: JsonRecord): string;
}

export interface Walk {
	/** A page number to start at, or a page already read to go on from. */
	from?: number | Page;
	/** How many pages may be under way at once. */
	ahead?: () => number;
	/** Looks past a full last page, in case the total is too small. */
	distrustsTotal?: boolean;
	/** How many pages are known to exist, where the walk starts at a page number. */
	knownPages?: number;
	/** Where a list without totals ended last time. Pages up to there are read ahead at once. */
	expectedPages?: number;
}

/**
 * The list may be cut short if it is `refused`: a page was answered 400 or 404 where no more was promised.
 * Or if it is `unconfirmed`: a page that may have been promised is empty, and does not call itself the last.
 */
export type Ending = 'ended' | 'refused' | 'unconfirmed';

/** A burst can push one page's records onto the next, so one repeated or empty page proves nothing. */
const BARREN_PAGES_THAT_END_A_LIST = 3;

/** Most lists are this short, and lose no request to a guess. */
const PAGES_BEFORE_GUESSING = 3;
/** A guess reaches this far, or a twelfth of the pages read: that much is wasted past the end. */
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

function isLast({ hasMore, lastPage, records, pageSize }: Page, walk: Walk): boolean {
	const mayOverrun = walk.distrustsTotal && lastPage !== undefined && records.length === pageSize;
	return hasMore === false && !mayOverrun;
}

/** Some servers answer a page past the end with an error in place of an empty list. */
function isPastEnd({ details: { status } }: Fault, previous: Page | undefined): boolean {
	return (status === 400 || status === 404) && previous?.hasMore !== true;
}

/** The furthest page worth asking for while page `number` is awaited. `first` began the walk. */
function horizon(number: number, first: number, previous: Page | undefined, walk: Walk): number {
	const { lastPage = 0, total, pageSize = 0, hasMore } = previous ?? {};
	const endsFull = walk.distrustsTotal && total === lastPage * pageSize;
	if (number <= lastPage) return endsFull ? lastPage + 1 : lastPage;
	const expected = lastPage || (walk.expectedPages ?? 0);
	if (number <= expected) return expected;

	// Without a word on more pages, the one after the last is read in any case.
	const pagesRead = number - Math.max(first, expected + 1) - (hasMore ? 0 : 1);
	if (pagesRead < PAGES_BEFORE_GUESSING) return number;
	return number - 1 + Math.min(pagesRead, Math.max(GUESSED_PAGES, Math.floor(pagesRead / PAGES_PER_GUESS)));
}

/** Gives a list's pages in order, and ends however wrong its paging is. */
export async function* walkPages(list: PagedList, walk: Walk = {}): AsyncGenerator<Page, Ending> {
	const over = new AbortController();
	try {
		return yield* walkUntil(over.signal, list, walk);
	} finally {
		// With a reason, since the default one costs a stack trace.
		over.abort('over');
	}
}

async function* walkUntil(over: AbortSignal, list: PagedList, walk: Walk): AsyncGenerator<Page, Ending> {
	const { from = 1, ahead = () => 1 } = walk;
	const underWay = new Map<number, Promise<Page | Fault>>();
	const start = (number: number) => {
		const page = underWay.get(number) ?? attempt(async () => await list.read(number, over));
		underWay.set(number, page);
		return page;
	};

	let previous = typeof from === 'number' ? undefined : from;
	if (previous && (previous.records.length === 0 ? !previous.hasMore : isLast(previous, walk)))
		return 'ended';

	const first = previous?.number ?? Number(from);
	for (let number = previous ? first + 1 : first, barren = 0; ; number++) {
		if (number > LIMITS.pages) throw tooManyPages();
		const next = start(number);
		const reach = Math.min(number + ahead() - 1, horizon(number, first, previous, walk), LIMITS.pages);
		for (let later = number + 1; barren === 0 && later <= reach; later++) void start(later);
		const page = await next;
		underWay.delete(number);

		if (page instanceof Fault) {
			if (number > (walk.knownPages ?? 1) && isPastEnd(page, previous)) return 'refused';
			throw page;
		}
		if (page.records.length > 0 && !isRepeat(list, page, previous)) {
			yield page;
			if (isLast(page, walk)) return 'ended';
			[previous, barren] = [page, 0];
		} else if (!page.hasMore || ++barren === BARREN_PAGES_THAT_END_A_LIST) {
			if (from === 1 && !previous && page.total) throw recordsWithheld(page.total);
			const repeatsFirst = page.records.length > 0 && previous?.number === 1 && previous.hasMore;
			if (repeatsFirst && page.total === previous?.total) throw pagingIgnored();
			const isSilent = page.records.length === 0 && page.hasMore !== false;
			return isSilent && (!previous || previous.hasMore) ? 'unconfirmed' : 'ended';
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
