import type { Page } from './envelope';
import { attempt, Fault } from '../core/fault';
import type { JsonRecord } from '../core/json';
import { formatCount, LIMITS } from '../core/limits';

export interface PagedList {
	read(page: number): Promise<Page>;
	/** Tells whether two pages hold the same records. */
	keyOf(record: JsonRecord): string;
}

export interface Walk {
	/** A page number to start at, or a page already read to go on from. */
	from?: number | Page;
	/** How many pages may be under way at once, where the last page is known. */
	ahead?: () => number;
	/** Looks past a full last page, in case the total is too small. */
	distrustsTotal?: boolean;
	/** How many pages are known to exist, where the walk starts at a page number. */
	knownPages?: number;
}

/** A burst can push one page's records onto the next, so one repeated or empty page proves nothing. */
const BARREN_PAGES_THAT_END_A_LIST = 3;

function isRepeat(list: PagedList, page: Page, previous: Page | undefined): boolean {
	return (
		page.records.length === previous?.records.length &&
		previous.records.every((record, index) => list.keyOf(record) === list.keyOf(page.records[index] ?? {}))
	);
}

function isLast({ hasMore, lastPage, records, pageSize }: Page, walk: Walk): boolean {
	const mayOverrun = walk.distrustsTotal && lastPage !== undefined && records.length === pageSize;
	return hasMore === false && !mayOverrun;
}

/** Some servers answer a page past the end with an error in place of an empty list. */
function isPastEnd({ details: { status } }: Fault, previous: Page | undefined): boolean {
	return (status === 400 || status === 404) && previous?.hasMore !== true;
}

/** Gives a list's pages in order, and ends however wrong its paging is. */
export async function* walkPages(list: PagedList, walk: Walk = {}): AsyncGenerator<Page> {
	const { from = 1, ahead = () => 1 } = walk;
	const underWay = new Map<number, Promise<Page | Fault>>();
	const start = (number: number) => {
		const page = underWay.get(number) ?? attempt(async () => await list.read(number));
		underWay.set(number, page);
		return page;
	};

	let previous = typeof from === 'number' ? undefined : from;
	if (previous && (previous.records.length === 0 ? !previous.hasMore : isLast(previous, walk))) return;

	for (let number = previous ? previous.number + 1 : Number(from), barren = 0; ; number++) {
		if (number > LIMITS.pages) throw tooManyPages();
		const next = start(number);
		const reach = barren > 0 ? 0 : Math.min(number + ahead() - 1, previous?.lastPage ?? 0, LIMITS.pages);
		for (let later = number + 1; later <= reach; later++) void start(later);
		const page = await next;
		underWay.delete(number);

		if (page instanceof Fault) {
			if (number > (walk.knownPages ?? 1) && isPastEnd(page, previous)) return;
			throw page;
		}
		if (page.records.length > 0 && !isRepeat(list, page, previous)) {
			yield page;
			if (isLast(page, walk)) return;
			[previous, barren] = [page, 0];
		} else if (!page.hasMore || ++barren === BARREN_PAGES_THAT_END_A_LIST) {
			if (from === 1 && !previous && page.hasMore && page.total) throw recordsWithheld(page.total);
			const repeatsFirst = page.records.length > 0 && previous?.number === 1 && previous.hasMore;
			if (repeatsFirst && page.total === previous?.total) throw pagingIgnored();
			return;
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
