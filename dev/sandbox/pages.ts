import { positiveInteger, Refusal, type ApiRequest, type Fields } from './http';
import type { Envelope, PagingShape, Settings } from './settings';

/** How a route lays out its list unless the settings say otherwise. */
export interface ListStyle {
	/** The key of the array in a `named` or `wrapped` envelope. */
	name: string;
	envelope: Envelope;
	paging: PagingShape;
}

export interface Sliceable {
	length: number;
	slice(start: number, end: number): Fields[];
}

function pagingDetails(
	shape: PagingShape,
	page: number,
	pageSize: number,
	length: number,
	clampAt: number,
): Fields {
	const totalRecords = Math.min(length, clampAt);
	const totalPages = Math.ceil(totalRecords / pageSize);
	const hasMore = page * pageSize < length;
	return {
		hasMore: { paging: { hasMore, nextPage: hasMore ? page + 1 : null, pageSize } },
		totals: { pagination: { totalPages, totalRecords, currentPage: page, pageSize } },
		none: {},
	}[shape];
}

function pageToServe({ query }: ApiRequest, length: number, settings: Settings): number {
	const { pageSize, deepestRecord, pastEnd } = settings;
	const page = positiveInteger(query.page ?? '1', 'page');
	if ((page - 1) * pageSize >= deepestRecord) throw new Refusal(400, 'The result window is too large');
	const lastPage = Math.max(1, Math.ceil(length / pageSize));
	if (page <= lastPage || pastEnd === 'empty') return page;
	if (pastEnd === 'lastPage') return lastPage;
	throw new Refusal(pastEnd, 'No such page');
}

export function pageOf(list: Sliceable, style: ListStyle, request: ApiRequest, settings: Settings): unknown {
	const envelope = settings.envelope ?? style.envelope;
	// The routes that are bare arrays by contract take no `page`, and always give everything.
	const isWhole = style.envelope === 'bare';
	const pageSize = isWhole ? Math.max(list.length, 1) : settings.pageSize;
	const page = isWhole || settings.ignorePage ? 1 : pageToServe(request, list.length, settings);
	const items = list.slice((page - 1) * pageSize, page * pageSize);
	const details = pagingDetails(
		settings.paging ?? style.paging,
		page,
		pageSize,
		list.length,
		settings.clampTotalAt,
	);
	return {
		bare: items,
		data: { data: items, ...details },
		named: { [style.name]: items, ...details },
		wrapped: { data: { [style.name]: items, ...details } },
	}[envelope];
}
