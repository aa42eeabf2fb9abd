import type { INodeProperties } from 'n8n-workflow';
import { toResource } from '../api/envelope';
import type { JsonRecord } from '../core/json';
import { openList, selectRecords, type Selection } from '../api/lists';
import type { PagedList } from '../api/paging';
import type { Call } from '../api/call';
import { mayBeIn, type EntryRoute } from '../api/watchlists';
import { maskRecord } from '../records/mask';
import { parseObject } from '../core/input';
import { holding, MAX_CONCURRENCY, OPTIONS, readFinisher, SPREADSHEET_SAFE } from '../n8n/output';
import type { Parameters } from '../n8n/reader';
import {
	checkResultSize,
	FILTERS,
	LIMIT_FIELDS,
	readLimit,
	readServiceFilters,
	SERVICE_FILTERS,
} from './listFields';
import type { Run } from './operation';

const QUERY_PARAMETERS: INodeProperties = {
	displayName: 'Additional Query Parameters',
	name: 'queryParameters',
	type: 'json',
	default: '{}',
	description:
		'Further parameters for the URL, as a JSON object, for features that this node has no field for',
};

const BODY_FIELDS: INodeProperties = {
	displayName: 'Additional Body Fields',
	name: 'bodyFields',
	type: 'json',
	default: '{}',
	description:
		'Further fields for the request, as a JSON object, for features that this node has no field for',
};

export const optionsOfRead = (...more: INodeProperties[]): INodeProperties =>
	holding(OPTIONS, QUERY_PARAMETERS, MAX_CONCURRENCY, SPREADSHEET_SAFE, ...more);

export const OPTIONS_OF_WRITE = holding(OPTIONS, QUERY_PARAMETERS, BODY_FIELDS);

export const additionalQuery = (parameters: Parameters): JsonRecord =>
	parameters.within(OPTIONS).orDefault(QUERY_PARAMETERS, parseObject);

export const additionalBody = (parameters: Parameters): JsonRecord =>
	parameters.within(OPTIONS).orDefault(BODY_FIELDS, parseObject);

/** Even a watchlist entry is masked: someone may have put a whole card number on it by another way. */
function readTidier(parameters: Parameters): (record: JsonRecord) => JsonRecord {
	const finish = readFinisher(parameters.within(OPTIONS));
	return (record) => finish(maskRecord(record, { isLeak: false }));
}

/** The node's own parameters win over the additional ones. */
export function withAdditions(parameters: Parameters, call: Call): Call {
	return {
		...call,
		query: { ...additionalQuery(parameters), ...call.query },
		body: call.body && { ...additionalBody(parameters), ...call.body },
	};
}

export async function requestOne(parameters: Parameters, { client }: Run, call: Call): Promise<JsonRecord> {
	const tidy = readTidier(parameters);
	return tidy(toResource(await client.request(withAdditions(parameters, call))));
}

/** Hands over a list's records up to a limit, and never passes a part of the list off as all of it. */
export async function readRecords(
	{ client, notify }: Run,
	list: PagedList,
	selection: Omit<Selection, 'concurrency'>,
	take: (records: JsonRecord[]) => unknown,
): Promise<void> {
	const { type, fault } = await selectRecords(list, { ...selection, concurrency: client.concurrency }, take);
	if (type === 'cutOff') throw fault;
	if (fault) notify('warning', fault.withCure);
}

export const ENTRY_LIST_FIELDS = [...LIMIT_FIELDS, holding(FILTERS, ...SERVICE_FILTERS), optionsOfRead()];

/** Checks the parameters at once, so that nothing is looked up for an item that will be refused. */
export function prepareEntryList(parameters: Parameters, run: Run, route: EntryRoute) {
	const query = { ...additionalQuery(parameters), ...readServiceFilters(parameters.within(FILTERS)) };
	const limit = readLimit(parameters);
	const tidy = readTidier(parameters);
	return async (watchlistId?: string): Promise<JsonRecord[]> => {
		const list = openList(run.client, route, watchlistId ? { ...query, watchlistid: watchlistId } : query);
		const keeps = (entry: JsonRecord) => mayBeIn(watchlistId, entry);
		const entries: JsonRecord[] = [];
		await readRecords(run, list, { limit, keeps }, (records) => {
			for (const record of records) entries.push(tidy(record));
			checkResultSize(entries.length);
		});
		return entries;
	};
}
