import type { Source, WatchedSource } from '../../api/datasets';
import { idOf } from '../../api/watchlists';
import { Fault } from '../../core/fault';
import { textOf, type JsonRecord } from '../../core/json';
import { oneLine } from '../../core/text';
import { domainOf, SOURCES, type Workspace } from './workspace';

/** Something that could not be read or watched. */
export interface Failure {
	/** What failed. It stays the same from poll to poll. */
	key: string;
	fault: Fault;
	/** The user's own input is at fault, so it may stop the publishing. */
	isTyped?: boolean;
	/** The service knows nothing of a typed value. That stops the publishing even of a trigger that has run before. */
	isMistyped?: boolean;
}

/** A domain, BIN, address, domain ID, keyword or ransom group to ask the service about. */
export interface Watch {
	value: string;
	/** Of a domain ID, its domain. Undefined where the service does not tell. */
	name?: string;
}

export interface Watches {
	watches: Watch[];
	failures: Failure[];
	/** False while a look-up is unfinished, when there may be more. */
	isWhole: boolean;
}

export interface TypedScope {
	domain: string[];
	bin: string[];
	email: string[];
	domainId: string[];
}

const ALL_VICTIMS = 'all victims';

function unusableEntry(source: WatchedSource, entry: JsonRecord): Failure {
	const id = oneLine(idOf(entry) ?? 'none', 40);
	const message = `A watched ${SOURCES[source].kind} (ID ${id}) has no usable ${source}, so it is not being watched`;
	const cure =
		'Correct or delete the entry. If it looks right, run Service > Diagnose and report the result.';
	return { key: `entry ${source} ${id}`, fault: new Fault('input', message, cure) };
}

export async function watchesOnLists(
	workspace: Workspace,
	source: Source,
	watchlistId?: string,
): Promise<Watches> {
	if (source === 'all')
		return { watches: [{ value: ALL_VICTIMS, name: ALL_VICTIMS }], failures: [], isWhole: true };
	const { kind, valueOf } = SOURCES[source];
	const { entries, isWhole, fault } = await workspace.listing(source, watchlistId);
	const failures: Failure[] = fault
		? [{ key: source, fault: fault.about(`Looking up the watched ${kind}s`) }]
		: [];
	// Two watchlists may hold the same domain or BIN.
	const watches = new Map<string, Watch>();
	for (const entry of entries) {
		const value = valueOf(entry);
		if (value) watches.set(value, { value, name: source === 'domainId' ? domainOf(entry) : value });
		// An executive may be watched by name alone.
		else if (source !== 'email' || textOf(entry.email)) failures.push(unusableEntry(source, entry));
	}
	return { watches: [...watches.values()], failures, isWhole };
}

async function idsOfDomains(workspace: Workspace, domains: string[]): Promise<Watches> {
	const { watches, failures, isWhole } = await watchesOnLists(workspace, 'domainId');
	const cure = "Check its spelling, add it to a watchlist, or enter its ID under 'Domain IDs'.";
	const names = new Set(watches.map(({ name }) => name));
	const unwatched = domains
		.filter((domain) => isWhole && !names.has(domain))
		.map((domain) => ({
			key: domain,
			fault: new Fault('scope', `${domain} is on none of your watchlists`, cure),
			isMistyped: true,
		}));
	return {
		watches: watches.filter(({ name = '' }) => domains.includes(name)),
		failures: [...failures.filter(({ key }) => key === 'domainId'), ...unwatched].map((failure) => ({
			...failure,
			isTyped: true,
		})),
		isWhole,
	};
}

/**
 * Names the typed domain IDs. They work where the service has no list of domains, but wait while that list is down,
 * since the name is part of a finding's ID.
 */
async function namesOfIds(workspace: Workspace, ids: string[]): Promise<Watches> {
	const { fault, isWhole } = await workspace.listing('domainId');
	const watches = await Promise.all(
		ids.map(async (value) => ({ value, name: await workspace.domainName(value) })),
	);
	const lacksRoute = ['notFound', 'scope', 'rejected'].includes(fault?.code ?? '');
	if (isWhole || !fault || lacksRoute) return { watches, failures: [], isWhole: true };
	const failures = [{ key: 'domainId', fault: fault.about('Looking up the watched domains') }];
	return { watches: watches.filter(({ name }) => name), failures, isWhole: false };
}

export async function typedWatches(
	workspace: Workspace,
	source: Source,
	typed: TypedScope,
): Promise<Watches> {
	// These cannot be typed into the node.
	if (source === 'all' || source === 'keyword' || source === 'group')
		return await watchesOnLists(workspace, source);
	if (source === 'domainId' && typed.domainId.length > 0) return await namesOfIds(workspace, typed.domainId);
	if (source === 'domainId' && typed.domain.length > 0) return await idsOfDomains(workspace, typed.domain);
	return { watches: typed[source].map((value) => ({ value, name: value })), failures: [], isWhole: true };
}

/**
 * Only the watched domains and keywords tell our own victims from strangers, so no victim is read until both are known.
 * Keywords are done without if the service lastingly refuses their list, and so are domains if the user typed some.
 */
export async function readyToRankVictims(
	workspace: Workspace,
	found: Watches,
	typed?: TypedScope,
): Promise<Watches> {
	let { watches, failures, isWhole } = found;
	for (const source of ['domain', 'keyword'] as const) {
		const listing = await workspace.listing(source);
		if (!listing.fault) continue;
		const isLasting = !listing.fault.isTransient && !listing.fault.isAccountWide;
		if (isLasting && source === 'domain' && typed?.domain.length) continue;
		failures = [
			...failures,
			{ key: source, fault: listing.fault.about(`Looking up the watched ${source}s`) },
		];
		if (listing.isWhole || (isLasting && source === 'keyword')) continue;
		watches = [];
		isWhole = false;
	}
	return { watches, failures, isWhole };
}
