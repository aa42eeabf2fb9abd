import { Refusal, type ApiRequest, type Fields, type Route } from '../http';
import { pageOf, type ListStyle, type Sliceable } from '../pages';
import type { StoredRecord } from '../records';
import type { Service } from '../service';

/** The records that a request asks for. `load` runs only when no earlier result can be reused. */
export interface Selection {
	key: string;
	load(): StoredRecord[];
	/** How a stored record is served. */
	serve?(record: Fields): Fields;
}

function withinDates(records: StoredRecord[], fromDate?: string, toDate?: string): StoredRecord[] {
	if (!fromDate && !toDate) return records;
	if ([fromDate, toDate].some((date) => date && !/^\d{4}-\d\d-\d\d$/.test(date))) {
		throw new Refusal(400, 'fromDate and toDate must be written as YYYY-MM-DD');
	}
	return records.filter(({ fields: { created_at: createdAt } }) => {
		if (typeof createdAt !== 'string') return true;
		return (!fromDate || createdAt >= fromDate) && (!toDate || createdAt < toDate);
	});
}

function ordered({ records, settings }: Service, selection: Selection, request: ApiRequest): Sliceable {
	const { order, honourDateFilters } = settings;
	const { fromDate, toDate } = honourDateFilters ? request.query : ({} as ApiRequest['query']);
	const list = records.view(JSON.stringify([request.path, selection.key, order, fromDate, toDate]), () => {
		const selected = withinDates(selection.load(), fromDate, toDate);
		const isShuffled = order === 'shuffled' || order === 'unstable';
		return isShuffled ? selected.toSorted((a, b) => a.shuffleRank - b.shuffleRank) : selected;
	});
	const serve = (record: Fields) => selection.serve?.(record) ?? record;
	const fromEnd = (offset: number) => Math.max(list.length - offset, 0);
	return {
		length: list.length,
		slice(start, end) {
			if (order === 'unstable') return records.sample(list, Math.min(end, list.length) - start).map(serve);
			const page =
				order === 'newestFirst' ? list.slice(fromEnd(end), fromEnd(start)).reverse() : list.slice(start, end);
			return page.map(({ fields }) => serve(fields));
		},
	};
}

export function recordListRoute(
	service: Service,
	path: string,
	style: ListStyle,
	select: (request: ApiRequest) => Selection,
): Route {
	return {
		method: 'GET',
		path,
		answer: (request) => pageOf(ordered(service, select(request), request), style, request, service.settings),
	};
}
