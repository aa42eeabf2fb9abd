import type { Client } from './client';
import type { Ending } from './ending';
import { toPage } from './envelope';
import { Fault, type FaultCode } from '../core/fault';
import type { JsonRecord } from '../core/json';
import { readList, type PagedList } from './paging';

export interface ListRoute {
	path: string;
	/** The keys that may hold the list in place of `data`. */
	listKey: string | string[];
	/** For a route that the user gave: what to do if the service does not answer it with a list. */
	cureIfWrong?: string;
	/** The contract shows a bare array, so a reply without paging is the whole list. */
	isUnpaged?: boolean;
}

export const SIGNS_OF_WRONG_ROUTE: FaultCode[] = ['notFound', 'rejected', 'unreadable', 'redirect'];

export function openList(
	client: Client,
	{ path, listKey, isUnpaged, cureIfWrong }: ListRoute,
	query: JsonRecord,
	keyOf: PagedList['keyOf'] = (record) => JSON.stringify(record),
): PagedList {
	const read: PagedList['read'] = async (number, unwanted) => {
		const paged = isUnpaged && number === 1 ? query : { ...query, page: number };
		const page = toPage(
			await client.request({ method: 'GET', path, query: paged }, unwanted),
			listKey,
			number,
		);
		return isUnpaged ? { ...page, hasMore: page.hasMore ?? false } : page;
	};
	if (!cureIfWrong) return { keyOf, read };

	const explain = (error: unknown): never => {
		const isWrongRoute = error instanceof Fault && SIGNS_OF_WRONG_ROUTE.includes(error.code);
		throw isWrongRoute ? new Fault(error.code, error.message, cureIfWrong, error.details) : error;
	};
	return { keyOf, read: async (number, unwanted) => await read(number, unwanted).catch(explain) };
}

export interface Selection {
	concurrency: number;
	limit?: number;
	keeps?: (record: JsonRecord) => boolean;
	/** How many pages the list had when it was last read to its end. It is brought up to date. */
	length?: { pages?: number };
}

/** Hands the wanted records over page by page, and fetches no page that the limit could not need. */
export async function selectRecords(
	list: PagedList,
	{ concurrency, limit = Infinity, keeps = () => true, length = {} }: Selection,
	take: (records: JsonRecord[]) => unknown,
): Promise<Ending> {
	let wanted = limit;
	let pageSize = 1;
	let pages = 0;
	// Twice the concurrency, so that one slow page leaves no connection idle.
	const ahead = () => Math.min(2 * concurrency, Math.ceil(wanted / pageSize));
	const expectedPages = limit === Infinity ? length.pages : undefined;

	const ending = await readList(list, { ahead, expectedPages }, async (page) => {
		pages = page.number;
		const records = page.records.filter(keeps).slice(0, wanted);
		wanted -= records.length;
		pageSize = Math.max(pageSize, page.records.length);
		if (records.length > 0) await take(records);
		return wanted > 0 ? 'on' : 'stop';
	});
	if (ending.type === 'failed') throw ending.fault;
	if (ending.type === 'complete') length.pages = pages;
	return ending;
}
