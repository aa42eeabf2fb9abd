import type { Client } from '../../api/client';
import type { Source, WatchedSource } from '../../api/datasets';
import { ENTRY_ROUTES, idOf, WATCHLIST_ROUTE, type EntryKind } from '../../api/watchlists';
import { attempt, Fault } from '../../core/fault';
import { parseDomain, parseEmail, parsePhrase, tryParse } from '../../core/input';
import { textOf, type JsonRecord } from '../../core/json';
import type { FindingContext } from '../../findings/finding';
import type { Organisation, Sites } from '../../findings/organisation';
import { Directory, WATCHLIST } from '../locators';
import type { Parameters } from '../reader';
import { LookUps, type Listing, type LookUpCache } from './lookUps';

export const domainOf = (entry: JsonRecord): string | undefined => tryParse(parseDomain, entry.domain);

/** Where the values of each source stand among the watchlist entries. */
export const SOURCES: Record<
	WatchedSource,
	{ kind: EntryKind; valueOf(entry: JsonRecord): string | undefined }
> = {
	domain: { kind: 'domain', valueOf: domainOf },
	domainId: { kind: 'domain', valueOf: idOf },
	email: { kind: 'executive', valueOf: (entry) => tryParse(parseEmail, entry.email) },
	keyword: { kind: 'keyword', valueOf: (entry) => tryParse(parsePhrase, entry.keyword) },
	group: { kind: 'ransomGroup', valueOf: (entry) => tryParse(parsePhrase, entry.group) },
	// Any prefix that the service accepted will do, but never a whole card number.
	bin: {
		kind: 'bin',
		valueOf: (entry) =>
			textOf(entry.bin)
				?.replace(/[ -]/g, '')
				.match(/^\d{1,11}$/)?.[0],
	},
};

/** What the workspace watches, which tells whose a record is. A look-up that fails leaves a gap and throws nothing. */
export class Workspace {
	readonly lookUps: LookUps;
	readonly directory: Directory;
	private readonly indexes = new Map<WatchedSource, Map<string, JsonRecord[]>>();

	constructor(client: Client, cache?: LookUpCache) {
		this.lookUps = new LookUps(client, cache);
		this.directory = new Directory(async (route) => {
			const { entries, isWhole, fault } = await this.lookUps.list(route);
			if (fault && !isWhole) throw fault;
			return entries;
		});
	}

	async listing(source: WatchedSource, watchlistId?: string): Promise<Listing> {
		return await this.lookUps.list(ENTRY_ROUTES[SOURCES[source].kind], watchlistId);
	}

	/** The ID of the node's watchlist, if it names one. A fixed ID works without the list of watchlists. */
	async chosenWatchlist(parameters: Parameters): Promise<string | undefined> {
		const { directory } = this;
		const chosen = await attempt(async () => await directory.optional(parameters, WATCHLIST));
		if (!(chosen instanceof Fault)) return chosen;
		if (chosen.code === 'input') throw chosen;
		return await directory.withWatchlist(parameters, async (id) => id);
	}

	/** Of the whole workspace, whatever a node asks about, so that a person has one role everywhere. */
	async organisation(
		sites: Sites,
		typedDomains: string[] = [],
		{ hasPeople = true, hasVictims = false } = {},
	): Promise<Organisation> {
		const listings = await Promise.all([
			this.listing('domain'),
			...(hasPeople ? [this.listing('email')] : []),
		]);
		return {
			domains: new Set([...(await this.index('domain')).keys(), ...typedDomains]),
			executives: new Set(hasPeople ? (await this.index('email')).keys() : []),
			keywords: new Set(hasVictims ? (await this.index('keyword')).keys() : []),
			...sites,
			isComplete: listings.every(({ fault }) => !fault),
		};
	}

	/** False only where the service has shown that it is not watched. */
	async mayWatch(source: Source, value: string): Promise<boolean> {
		if (source === 'all') return true;
		return (await this.listing(source)).fault !== undefined || (await this.index(source)).has(value);
	}

	async domainName(id: string): Promise<string | undefined> {
		const [entry] = (await this.index('domainId')).get(id) ?? [];
		return entry && domainOf(entry);
	}

	async watchlistsOf(source: Source, value: string): Promise<FindingContext['watchlists']> {
		if (source === 'all') return [];
		const entries = (await this.index(source)).get(value) ?? [];
		const ids = new Set(entries.flatMap((entry) => textOf(entry.watchlistid) ?? []));
		if (ids.size === 0) return [];
		const { entries: watchlists } = await this.lookUps.list(WATCHLIST_ROUTE);
		const nameOf = (id: string) => textOf(watchlists.find((watchlist) => idOf(watchlist) === id)?.name);
		return [...ids].map((id) => ({ id, name: nameOf(id) ?? id }));
	}

	private async index(source: WatchedSource): Promise<Map<string, JsonRecord[]>> {
		const { entries } = await this.listing(source);
		let index = this.indexes.get(source);
		if (index) return index;
		this.indexes.set(source, (index = new Map<string, JsonRecord[]>()));
		for (const entry of entries) {
			const value = SOURCES[source].valueOf(entry);
			if (value) index.set(value, [...(index.get(value) ?? []), entry]);
		}
		return index;
	}
}
