import { failedList, refusedInReply, tellsOfFailure, unreadableReply, type Reply } from './errors';
import type { Fault } from '../core/fault';
import { countOf, isRecord, type Json, type JsonRecord } from '../core/json';

/** One page of any list, whatever envelope and paging shape it came in. */
export interface Page {
	number: number;
	records: JsonRecord[];
	/** Undefined where the reply does not say, or contradicts itself. */
	hasMore?: boolean;
	total?: number;
	lastPage?: number;
	pageSize?: number;
}

export interface List {
	/** Where the records stand, such as `data` or `data.cves`. Empty for a bare array. */
	path: string[];
	elements: Json[];
	paging: JsonRecord;
}

/** Named, because taking any array would read `{ "errors": [] }` as an empty list. */
const GENERIC_LIST_KEYS = ['data', 'results', 'items', 'records'];

const holdersIn = (body: Json | undefined): JsonRecord[] =>
	isRecord(body) ? [body, body.data].filter(isRecord) : [];

function pagingIn(body: JsonRecord): JsonRecord {
	return [body.paging, body.pagination].find(isRecord) ?? body;
}

/** The guide wraps every success in `data`, and the contract shows routes that don't. */
export function findList(body: Json | undefined, ownKey: string | string[]): List | undefined {
	if (Array.isArray(body)) return { path: [], elements: body, paging: {} };
	if (!isRecord(body) || tellsOfFailure(body)) return undefined;

	const paging = pagingIn(body);
	for (const key of [ownKey, GENERIC_LIST_KEYS].flat()) {
		const elements = body[key];
		if (Array.isArray(elements)) return { path: [key], elements, paging };
		// Some servers write an empty list as null. Only a total of zero vouches for that.
		if (elements === null && countOf(paging.totalRecords) === 0) return { path: [key], elements: [], paging };
	}
	const inner = isRecord(body.data) ? findList(body.data, ownKey) : undefined;
	return inner && { ...inner, path: ['data', ...inner.path], paging: { ...paging, ...inner.paging } };
}

function flagOfMore({ hasMore, nextPage }: JsonRecord, number: number): boolean | undefined {
	if (typeof hasMore === 'boolean') return hasMore;
	return nextPage === undefined ? undefined : (countOf(nextPage) ?? 0) > number;
}

export function faultOfNoList(reply: Reply): Fault {
	const failure = holdersIn(reply.body).find(tellsOfFailure);
	return failure ? failedList(reply, failure) : unreadableReply(reply, 'a recognisable list');
}

export function toPage(reply: Reply, ownKey: string | string[], number: number): Page {
	const list = findList(reply.body, ownKey);
	if (!list) throw faultOfNoList(reply);

	const records = list.elements
		.filter((element) => element !== null)
		.map((element) => (isRecord(element) ? element : { value: element }));
	const pageSize = countOf(list.paging.pageSize) || undefined;
	const total = countOf(list.paging.totalRecords);
	const size = pageSize ?? records.length;
	const flag = flagOfMore(list.paging, number);

	const lastPage =
		countOf(list.paging.totalPages) ??
		(total !== undefined && size > 0 ? Math.ceil(total / size) : undefined);
	// Where the reply contradicts itself, reading on is the mistake that loses nothing.
	const isPastTotal = records.length > 0 && (number - 1) * size + records.length > (total ?? Infinity);
	const byTotals =
		lastPage === undefined || (isPastTotal && number >= lastPage) ? undefined : number < lastPage;
	const hasMore = flag || (byTotals ?? flag);
	return { number, records, hasMore, total, lastPage, pageSize };
}

/** For the route whose reply may be one resource or several. */
export const holdsArray = ({ body }: Reply): boolean => Array.isArray(isRecord(body) ? body.data : body);

/** A single resource, wrapped in `data` or not. An empty body is an empty resource. */
export function toResource(reply: Reply): JsonRecord {
	const { body = {} } = reply;
	if (!isRecord(body)) throw unreadableReply(reply, 'a JSON object');
	const resource = isRecord(body.data) && !('id' in body) ? body.data : body;
	// An entry's `status` is its own, and a batch that succeeded may still name an `error`.
	const isRefusal = (holder: JsonRecord) =>
		holder.success === false ||
		(holder.success !== true && !('id' in holder || 'assetid' in holder) && tellsOfFailure(holder));
	const refusal = [body, resource].find(isRefusal);
	if (refusal) throw refusedInReply(reply, refusal);
	return resource;
}
