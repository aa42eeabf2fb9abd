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
import type { Client } from '../api/client';
import { textOf } from '../core/json';
import { oneLine } from '../core/text';
import { withConnection } from './connection';

const CLIENT_OPTIONS = { concurrency: 4, budgetMs: 20_000 };

type Listed = { name: string; value: string; watchlistId?: string };

/** Adds a detail to the names that occur more than once. */
function tellApart(listed: Listed[], detailOf: (entry: Listed) => string | undefined): Listed[] {
	const counts = new Map<string, number>();
	for (const { name } of listed) counts.set(name.toLowerCase(), (counts.get(name.toLowerCase()) ?? 0) + 1);
	return listed.map((entry) => {
		const detail = counts.get(entry.name.toLowerCase()) === 1 ? undefined : detailOf(entry);
		return detail ? { ...entry, name: `${entry.name} (${detail})` } : entry;
	});
}

async function readListed(client: Client, route: EntryRoute): Promise<Listed[]> {
	return (await readEntries(client, route)).flatMap((entry) => {
		const value = idOf(entry);
		const name = oneLine(labelOf(entry, route), 200) || `ID ${value}`;
		return value ? { name, value, watchlistId: textOf(entry.watchlistid) } : [];
	});
}

async function readDistinct(client: Client, route: EntryRoute): Promise<Listed[]> {
	const listed = await readListed(client, route);
	const hasTwins = new Set(listed.map(({ name }) => name.toLowerCase())).size < listed.length;
	const watchlists = hasTwins && route !== WATCHLIST_ROUTE ? await readListed(client, WATCHLIST_ROUTE) : [];
	const watchlistOf = ({ watchlistId }: Listed) =>
		watchlists.find(({ value }) => value === watchlistId)?.name;
	return tellApart(tellApart(listed, watchlistOf), ({ value }) => `ID ${value}`);
}

/** The search is done here, since the service does not say which routes can search. */
async function search(
	context: ILoadOptionsFunctions,
	route: EntryRoute,
	filter = '',
): Promise<INodeListSearchResult> {
	const listed = await attempt(
		async () =>
			await withConnection(context, CLIENT_OPTIONS, async ({ client }) => await readDistinct(client, route)),
	);
	if (listed instanceof Fault) throw toNodeError(context.getNode(), listed);

	const wanted = filter.trim().toLowerCase();
	const results = listed
		.filter(({ name, value }) => name.toLowerCase().includes(wanted) || value === wanted)
		.map(({ name, value }) => ({ name, value }))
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
