import { DATASETS, type Dataset, type Source } from '../../api/datasets';
import { addressKey, domainOfAddress, hostKey, isUnder } from '../../core/hosts';
import type { Watch } from '../../n8n/scope/watches';
import type { ParsedRecord } from '../../records/record';
import type { Query } from './query';

/** Where to look for a query, and which of the records there are about it. */
export interface Plan {
	type: 'email' | 'login' | 'bin' | 'domain' | 'host';
	lists: Array<{ dataset: Dataset; watch: Watch }>;
	matches(record: ParsedRecord): boolean;
	/** Finding nothing proves nothing about what the service does not watch. */
	watched: 'wholly' | 'partly' | 'not';
}

export type WatchesOf = (source: Source) => Promise<Watch[]>;

const { getCredentials, getCredentialsByEmail, getCards, getDocuments, getCves, ...byHost } = DATASETS;
const OF_HOSTS = Object.values(byHost);

async function listsOf(
	datasets: Dataset[],
	watchesOf: WatchesOf,
	keeps: (name: string) => boolean = () => true,
) {
	const lists: Plan['lists'] = [];
	for (const dataset of datasets) {
		const watches = (await watchesOf(dataset.source)).filter(({ name = '' }) => keeps(name));
		lists.push(...watches.map((watch) => ({ dataset, watch })));
	}
	return lists;
}

const isWithin = (domain: string, host: string) => isUnder(new Set([domain]), host);
const loginsOf = ({ details }: ParsedRecord) => [details, ...(details.logins ?? [])];

const addressesOf = (record: ParsedRecord) =>
	[record.summary.accountAddress, ...loginsOf(record).map(({ account }) => account)].flatMap(
		(account) => (account && addressKey(account)) || [],
	);

const hostsOf = (record: ParsedRecord) =>
	[record.details.host, ...loginsOf(record).map(({ site }) => site)].flatMap((host) => host || []);

async function planEmail(address: string, watchesOf: WatchesOf): Promise<Plan> {
	const mailbox = addressKey(address) ?? address;
	const domain = domainOfAddress(address);
	const ofDomain = await listsOf([getCredentials], watchesOf, (name) => isWithin(name, domain));
	const executives = (await watchesOf('email')).map(({ value }) => value);
	const spellings = new Set([
		...executives.filter((executive) => addressKey(executive) === mailbox),
		...(ofDomain.some(({ watch }) => watch.name === domain) ? [address, mailbox] : []),
	]);
	const ofAddress = [...spellings].map((value) => ({
		dataset: getCredentialsByEmail,
		watch: { value, name: value },
	}));
	const isWatched = ofAddress.length + ofDomain.length > 0;
	return {
		type: 'email',
		// The service knows an address by one spelling. Others, and customers, are only on the lists of domains.
		lists: [...ofAddress, ...(ofAddress.length > 0 ? ofDomain : await listsOf([getCredentials], watchesOf))],
		matches: (record) => spellings.has(record.domain ?? '') || addressesOf(record).includes(mailbox),
		watched: isWatched ? 'wholly' : 'not',
	};
}

const planLogin = async (login: string, watchesOf: WatchesOf): Promise<Plan> => ({
	type: 'login',
	lists: await listsOf([getCredentials], watchesOf),
	matches: (record) => loginsOf(record).some(({ account }) => account?.toLowerCase() === login),
	watched: 'not',
});

/** Whether each card that begins with the prefix is in one of the ranges. */
function isCovered(prefix: string, ranges: string[]): boolean {
	if (ranges.some((range) => prefix.startsWith(range))) return true;
	const inside = ranges.filter((range) => range.startsWith(prefix));
	return inside.length > 0 && [...'0123456789'].every((digit) => isCovered(prefix + digit, inside));
}

async function planBin(bin: string, watchesOf: WatchesOf): Promise<Plan> {
	const lists = await listsOf([getCards], watchesOf, (name) => name.startsWith(bin) || bin.startsWith(name));
	const ranges = lists.map(({ watch }) => watch.value);
	return {
		type: 'bin',
		lists,
		// A number that the service masked may belong to it.
		matches: ({ summary: { secret = bin } }) => secret.startsWith(bin),
		watched: lists.length === 0 ? 'not' : isCovered(bin, ranges) ? 'wholly' : 'partly',
	};
}

async function planName(name: string, watchesOf: WatchesOf): Promise<Plan> {
	const withoutCredentials = [getDocuments, getCves, ...OF_HOSTS];
	const own = await listsOf([getCredentials, ...withoutCredentials], watchesOf, (domain) => domain === name);
	if (own.length > 0) return { type: 'domain', lists: own, matches: () => true, watched: 'wholly' };

	const matches: Plan['matches'] = (record) =>
		[record.domain ?? '', ...hostsOf(record), ...addressesOf(record).map(domainOfAddress)].some((host) =>
			isWithin(name, host),
		);
	const ofParents = await listsOf([getCredentials, ...OF_HOSTS], watchesOf, (domain) =>
		isWithin(domain, name),
	);
	if (ofParents.length > 0) return { type: 'host', lists: ofParents, matches, watched: 'wholly' };

	const ofChildren = await listsOf(withoutCredentials, watchesOf, (domain) => isWithin(name, domain));
	// Staff sign in at other companies' hosts too.
	const lists = [...(await listsOf([getCredentials], watchesOf)), ...ofChildren];
	return ofChildren.length > 0
		? { type: 'domain', lists, matches, watched: 'partly' }
		: { type: 'host', lists, matches, watched: 'not' };
}

const planIp = async (ip: string, watchesOf: WatchesOf): Promise<Plan> => ({
	type: 'host',
	lists: await listsOf([getCredentials, ...OF_HOSTS], watchesOf),
	matches(record) {
		// In a credential, a field by that name is the victim's own address.
		const scanned = record.kindName === 'credential' ? undefined : record.raw.text('ip');
		return [...hostsOf(record), scanned].some((host) => host && hostKey(host) === ip);
	},
	watched: 'not',
});

const PLANNERS = { email: planEmail, login: planLogin, bin: planBin, name: planName, ip: planIp };

export const planFor = async ({ type, value }: Query, watchesOf: WatchesOf): Promise<Plan> =>
	await PLANNERS[type](value, watchesOf);
