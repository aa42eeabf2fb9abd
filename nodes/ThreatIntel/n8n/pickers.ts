import type { ILoadOptionsFunctions, INodeListSearchResult } from 'n8n-workflow';
import { attempt, Fault } from '../core/fault';
import { toNodeError } from './nodeError';
import {
	ENTRY_ROUTES,
	idOf,
	labelOf,
	readEntries,
	WATCHLIST_ROUTE,
	type EntryKind,
	type EntryRoute,
} from '../api/watchlists';
import { oneLine } from '../core/text';
import { withConnection } from './connection';

const CLIENT_OPTIONS = { concurrency: 4, budgetMs: 20_000 };

/** The search is done here, since the service does not say which routes can search. */
async function search(
	context: ILoadOptionsFunctions,
	route: EntryRoute,
	filter = '',
): Promise<INodeListSearchResult> {
	const entries = await attempt(
		async () =>
			await withConnection(context, CLIENT_OPTIONS, async ({ client }) => await readEntries(client, route)),
	);
	if (entries instanceof Fault) throw toNodeError(context.getNode(), entries);

	const wanted = filter.trim().toLowerCase();
	const results = entries
		.map((entry) => ({
			name: oneLine(labelOf(entry, route), 200) || `ID ${idOf(entry)}`,
			value: idOf(entry) ?? '',
		}))
		.filter(({ name, value }) => value && (name.toLowerCase().includes(wanted) || value === wanted))
		.sort((a, b) => a.name.localeCompare(b.name));
	return { results };
}

export async function searchWatchlists(
	this: ILoadOptionsFunctions,
	filter?: string,
): Promise<INodeListSearchResult> {
	return await search(this, WATCHLIST_ROUTE, filter);
}

export async function searchDomains(
	this: ILoadOptionsFunctions,
	filter?: string,
): Promise<INodeListSearchResult> {
	return await search(this, ENTRY_ROUTES.domain, filter);
}

export async function searchEntries(
	this: ILoadOptionsFunctions,
	filter?: string,
): Promise<INodeListSearchResult> {
	return await search(this, ENTRY_ROUTES[this.getNodeParameter('resource') as EntryKind], filter);
}
