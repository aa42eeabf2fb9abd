import type { Client } from '../../api/client';
import type { Source } from '../../api/datasets';
import { attempt, Fault } from '../../core/fault';
import { textOf, type JsonRecord } from '../../core/json';
import { ENTRY_ROUTES, idOf, readEntries, type EntryKind } from '../../api/watchlists';
import type { Organisation } from '../../findings/organisation';
import { oneLine } from '../../core/text';
import { parseDomain, parseEmail, tryParse } from '../../core/input';
import { WATCHED_DOMAIN } from '../locators';

export interface TypedScope {
	domains: string[];
	bins: string[];
	emails: string[];
	domainIds: number[];
}

type Failure = { key: string; fault: Fault; isTyped?: boolean };

/** A domain, BIN, address or domain ID to ask the service about. */
export interface Watch {
	source: Source;
	value: string;
	/** What findings call it. */
	name: string;
}

export interface Scope {
	watches: Watch[];
	watched: Organisation;
	failures: Failure[];
	/** Sources whose look-up failed, so that their targets are not known in this poll. */
	unknownSources: Source[];
}

/** Where the values of each source stand among the watchlist entries. */
const LOOK_UPS: Record<Source, { entries: EntryKind; valueOf(entry: JsonRecord): string | undefined }> = {
	domain: { entries: 'domain', valueOf: (entry) => tryParse(parseDomain, entry.domain) },
	domainId: { entries: 'domain', valueOf: idOf },
	email: { entries: 'executive', valueOf: (entry) => tryParse(parseEmail, entry.email) },
	// Any prefix that the service accepted will do, but never a whole card number.
	bin: {
		entries: 'bin',
		valueOf: (entry) =>
			textOf(entry.bin)
				?.replace(/[ -]/g, '')
				.match(/^\d{1,11}$/)?.[0],
	},
};

const domainIdName = (id: string) => `domain ID ${id}`;

function unusableEntry(source: Source, entry: JsonRecord): Failure {
	const { entries } = LOOK_UPS[source];
	const id = oneLine(idOf(entry) ?? 'none', 40);
	const message = `A watched ${entries} (ID ${id}) has no usable ${source}, so it is not being watched`;
	const cure =
		'Correct or delete the entry. If it looks right, run Service > Diagnose and report the result.';
	return { key: `entry ${source} ${id}`, fault: new Fault('input', message, cure) };
}

async function lookUp(
	client: Client,
	sources: Source[],
	watchlistId?: string,
): Promise<Omit<Scope, 'watched'>> {
	const scope: Omit<Scope, 'watched'> = { watches: [], failures: [], unknownSources: [] };
	const kinds = [...new Set(sources.map((source) => LOOK_UPS[source].entries))];
	const lists = await Promise.all(
		kinds.map(
			async (kind) => await attempt(async () => await readEntries(client, ENTRY_ROUTES[kind], watchlistId)),
		),
	);

	for (const source of sources) {
		const { entries: kind, valueOf } = LOOK_UPS[source];
		const entries = lists[kinds.indexOf(kind)] ?? [];
		if (entries instanceof Fault) {
			scope.unknownSources.push(source);
			scope.failures.push({ key: source, fault: entries.about(`Looking up the watched ${kind}s`) });
			continue;
		}
		for (const entry of entries) {
			const value = valueOf(entry);
			const name =
				value && source === 'domainId' ? (WATCHED_DOMAIN.nameOf(entry) ?? domainIdName(value)) : value;
			if (value && name) scope.watches.push({ source, value, name });
			// An executive may be watched by name alone.
			else if (source !== 'email' || textOf(entry.email)) scope.failures.push(unusableEntry(source, entry));
		}
	}
	return scope;
}

export async function scopeOfWatchlists(
	client: Client,
	sources: Source[],
	watchlistId?: string,
): Promise<Scope> {
	const found = await lookUp(client, sources, watchlistId);
	const names = (...wanted: Source[]) =>
		new Set(found.watches.filter(({ source }) => wanted.includes(source)).map(({ name }) => name));
	const isComplete = !found.unknownSources.includes('email');
	return {
		...found,
		watched: {
			domains: names('domain', 'domainId'),
			executives: names('email'),
			staffSites: new Set(),
			isComplete,
		},
	};
}

async function lookUpDomainIds(client: Client, domains: string[]): Promise<Omit<Scope, 'watched'>> {
	const { watches, failures, unknownSources } = await lookUp(client, ['domainId']);
	if (unknownSources.length > 0)
		return { watches, unknownSources, failures: failures.map((failure) => ({ ...failure, isTyped: true })) };

	const cure = "Add it to a watchlist, or enter its ID under 'Domain IDs'.";
	const unwatched = domains
		.filter((domain) => !watches.some(({ name }) => name === domain))
		.map((domain) => ({
			key: domain,
			isTyped: true,
			fault: new Fault('scope', `${domain} is on none of your watchlists`, cure),
		}));
	return {
		watches: watches.filter(({ name }) => domains.includes(name)),
		failures: unwatched,
		unknownSources,
	};
}

export async function scopeOfTyped(
	client: Client,
	sources: Source[],
	{ domains, bins, emails, domainIds }: TypedScope,
): Promise<Scope> {
	const typed = (source: Source, values: string[], nameOf = (value: string) => value) =>
		values.map((value) => ({ source, value, name: nameOf(value) }));
	const needsLookUp = sources.includes('domainId') && domainIds.length === 0 && domains.length > 0;
	const exposure = needsLookUp
		? await lookUpDomainIds(client, domains)
		: { watches: typed('domainId', domainIds.map(String), domainIdName), failures: [], unknownSources: [] };
	return {
		...exposure,
		watches: [
			...typed('domain', domains),
			...typed('email', emails),
			...typed('bin', bins),
			...exposure.watches,
		],
		watched: { domains: new Set(domains), executives: new Set(), staffSites: new Set(), isComplete: true },
	};
}
