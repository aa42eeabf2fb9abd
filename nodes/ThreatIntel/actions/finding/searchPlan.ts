import { DATASETS, type Dataset, type Source } from '../../api/datasets';
import { addressKey, domainOfAddress } from '../../core/hosts';
import type { KindName } from '../../core/kinds';
import type { Watch } from '../../n8n/scope/watches';
import type { ParsedRecord } from '../../records/record';
import {
	isWithin,
	mentionsAddress,
	mentionsBin,
	mentionsDevice,
	mentionsHost,
	mentionsIp,
	mentionsLogin,
	mentionsMachine,
	mentionsName,
} from './mentions';
import type { Query } from './query';

export interface SearchedList {
	dataset: Dataset;
	watch: Watch;
}

/** One thing that the query may be, and how to tell that a record is about it. */
export interface Meaning {
	type: 'email' | 'login' | 'device' | 'bin' | 'domain' | 'host' | 'name';
	matches(record: ParsedRecord): boolean;
}

/** Where to look for a query, and which of the records there are about it. */
export interface SearchPlan {
	/** The likeliest comes first. */
	meanings: [Meaning, ...Meaning[]];
	/** The lists that the service keeps for the query. They are read first. */
	ownLists: SearchedList[];
	/** Any other list may mention it too: an executive signs in at a host, or two domains share one. */
	otherLists: SearchedList[];
	/** Finding nothing proves nothing about what the service does not watch. */
	watched: 'wholly' | 'partly' | 'not';
}

/** What can be searched. */
export interface Catalogue {
	datasets: Dataset[];
	watchesOf(source: Source): Promise<Watch[]>;
}

type Kinds = (kind: KindName) => boolean;

const CARDS: Kinds = (kind) => kind === 'card';
const ALL_BUT_CARDS: Kinds = (kind) => kind !== 'card';
const CREDENTIALS: Kinds = (kind) => kind === 'credential';

async function listsOf(kinds: Kinds, { datasets, watchesOf }: Catalogue): Promise<SearchedList[]> {
	const lists: SearchedList[] = [];
	for (const dataset of datasets.filter(({ kind }) => kinds(kind)))
		for (const watch of await watchesOf(dataset.source)) lists.push({ dataset, watch });
	return lists;
}

const split = (lists: SearchedList[], isOwn: (list: SearchedList) => boolean) => ({
	ownLists: lists.filter(isOwn),
	otherLists: lists.filter((list) => !isOwn(list)),
});

const domainOf = ({ dataset, watch }: SearchedList) =>
	(['domain', 'domainId'].includes(dataset.source) && watch.name) || '';

const asLogin = (text: string): Meaning => ({
	type: 'login',
	matches: (record) => mentionsLogin(record, text),
});

const asWord = (text: string): SearchPlan['meanings'] => [
	asLogin(text),
	{ type: 'device', matches: (record) => mentionsDevice(record, text) },
	{ type: 'host', matches: (record) => mentionsMachine(record, text) },
	{ type: 'name', matches: (record) => mentionsName(record, text) },
];

async function planEmail({ value: address }: Query, catalogue: Catalogue): Promise<SearchPlan> {
	const mailbox = addressKey(address) ?? address;
	const domain = domainOfAddress(address);
	const lists = await listsOf(CREDENTIALS, catalogue);
	// The service answers for any address of a watched domain, but knows it by one spelling only.
	const spellings = lists.some((list) => domainOf(list) === domain) ? [address, mailbox] : [];
	for (const value of spellings)
		if (!lists.some(({ watch }) => watch.value === value))
			lists.unshift({ dataset: DATASETS.getCredentialsByEmail, watch: { value, name: value } });
	const { ownLists, otherLists } = split(
		lists,
		(list) => addressKey(list.watch.value) === mailbox || isWithin(domainOf(list), domain),
	);
	return {
		meanings: [{ type: 'email', matches: (record) => mentionsAddress(record, mailbox) }],
		ownLists,
		otherLists,
		watched: ownLists.length > 0 ? 'wholly' : 'not',
	};
}

/** Whether each card that begins with the prefix is in one of the ranges. */
function isCovered(prefix: string, ranges: string[]): boolean {
	if (ranges.some((range) => prefix.startsWith(range))) return true;
	const inside = ranges.filter((range) => range.startsWith(prefix));
	return inside.length > 0 && [...'0123456789'].every((digit) => isCovered(prefix + digit, inside));
}

async function planBin({ value: bin, text }: Query, catalogue: Catalogue): Promise<SearchPlan> {
	const ownLists = (await listsOf(CARDS, catalogue)).filter(
		({ watch }) => watch.value.startsWith(bin) || bin.startsWith(watch.value),
	);
	const ranges = ownLists.map(({ watch }) => watch.value);
	const mayBeLogin = text === bin && !ranges.includes(bin);
	return {
		meanings: [{ type: 'bin', matches: (record) => mentionsBin(record, bin) }, asLogin(text)],
		ownLists,
		otherLists: mayBeLogin ? await listsOf(CREDENTIALS, catalogue) : [],
		watched: ownLists.length === 0 ? 'not' : isCovered(bin, ranges) ? 'wholly' : 'partly',
	};
}

async function planHost({ value: name, text }: Query, catalogue: Catalogue): Promise<SearchPlan> {
	const lists = await listsOf(ALL_BUT_CARDS, catalogue);
	const isOfParent = (list: SearchedList) => isWithin(domainOf(list), name);
	const isOfChild = (list: SearchedList) => isWithin(name, domainOf(list));
	const isWatched = lists.some(isOfParent);
	const isDomain = lists.some((list) => (isWatched ? domainOf(list) === name : isOfChild(list)));
	return {
		meanings: [
			{ type: isDomain ? 'domain' : 'host', matches: (record) => mentionsHost(record, name) },
			...asWord(text),
		],
		...split(lists, (list) => isOfParent(list) || isOfChild(list)),
		watched: isWatched ? 'wholly' : isDomain ? 'partly' : 'not',
	};
}

/** For what no watchlist can hold. */
const planUnwatched =
	(kinds: Kinds, meaningsOf: (value: string) => SearchPlan['meanings']) =>
	async ({ value }: Query, catalogue: Catalogue): Promise<SearchPlan> => ({
		meanings: meaningsOf(value),
		ownLists: [],
		otherLists: await listsOf(kinds, catalogue),
		watched: 'not',
	});

const PLANNERS = {
	email: planEmail,
	bin: planBin,
	host: planHost,
	windowsLogin: planUnwatched(CREDENTIALS, (login) => [asLogin(login)]),
	ip: planUnwatched(ALL_BUT_CARDS, (ip) => [{ type: 'host', matches: (record) => mentionsIp(record, ip) }]),
	word: planUnwatched(ALL_BUT_CARDS, asWord),
};

export const planSearch = async (query: Query, catalogue: Catalogue): Promise<SearchPlan> =>
	await PLANNERS[query.form](query, catalogue);
