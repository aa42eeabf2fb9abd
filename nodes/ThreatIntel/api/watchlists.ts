import type { Client } from './client';
import { ROUTES } from './datasets';
import { textOf, type JsonRecord } from '../core/json';
import { openList, selectRecords, type ListRoute } from './lists';

export interface EntryRoute extends ListRoute {
	/** The fields that say what the entry watches. */
	labelFields: string[];
}

const entryRoute = (segment: string, listKey: string, labelFields: string[]): EntryRoute => ({
	path: `${ROUTES.watchlists}/${segment}`,
	listKey,
	labelFields,
});

/** The contract shows BIN and asset records. The others are assumed: `id`, the create fields and `watchlistid`. */
export const ENTRY_ROUTES = {
	domain: entryRoute('domain', 'domains', ['domain']),
	keyword: entryRoute('keyword', 'keywords', ['keyword']),
	bin: { ...entryRoute('bin', 'bins', ['bin']), isUnpaged: true },
	ransomGroup: entryRoute('ransom', 'groups', ['group']),
	executive: entryRoute('executive', 'executives', ['fullName', 'email']),
	asset: { ...entryRoute('assets', 'assets', ['vendor', 'product', 'version', 'domain']), isUnpaged: true },
} satisfies Record<string, EntryRoute>;

export type EntryKind = keyof typeof ENTRY_ROUTES;

export const WATCHLIST_ROUTE: EntryRoute = {
	path: ROUTES.watchlists,
	listKey: 'watchlists',
	labelFields: ['name'],
};

export const idOf = (entry: JsonRecord): string | undefined => textOf(entry.id) ?? textOf(entry.assetid);

export const labelOf = (entry: JsonRecord, route: EntryRoute): string =>
	route.labelFields.flatMap((field) => textOf(entry[field]) ?? []).join(' ');

/** The filter is applied here too, since the contract promises it only for some routes. */
export function mayBeIn(watchlistId: string | undefined, entry: JsonRecord): boolean {
	return !watchlistId || entry.watchlistid === undefined || textOf(entry.watchlistid) === watchlistId;
}

export async function readEntries(
	client: Client,
	route: EntryRoute,
	watchlistId?: string,
): Promise<JsonRecord[]> {
	const list = openList(client, route, watchlistId ? { watchlistid: watchlistId } : {});
	const keeps = (entry: JsonRecord) => mayBeIn(watchlistId, entry);
	const pages: JsonRecord[][] = [];
	const { type, fault } = await selectRecords(list, { concurrency: client.concurrency, keeps }, (records) =>
		pages.push(records),
	);
	if (type === 'cutOff') throw fault;
	return pages.flat();
}
