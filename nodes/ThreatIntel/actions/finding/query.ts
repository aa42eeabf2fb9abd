import { DATASETS, type Dataset, type Source } from '../../api/datasets';
import {
	ipAddressIn,
	withoutWww,
	parseBin,
	parseEmail,
	parseToken,
	refuse,
	tryParse,
	type Parser,
} from '../../core/input';
import { isUnder } from '../../core/hosts';
import type { ParsedRecord } from '../../records/record';
import type { Watch } from '../../n8n/scope/watches';

export interface Query {
	type: 'email' | 'bin' | 'ip' | 'name';
	value: string;
}

/** Tells by its form what the query is. Only a BIN's own refusal is passed on, since it warns of a whole card number. */
export const queryParser =
	(parseDomain: Parser<string>): Parser<Query> =>
	(input) => {
		const text = parseToken(input);
		const ip = ipAddressIn(input);
		if (ip) return { type: 'ip', value: ip };
		if (!/[^\d\s\p{Pd}*x]/iu.test(text) || tryParse(parseBin, input))
			return { type: 'bin', value: parseBin(input) };
		const address = tryParse(parseEmail, input);
		if (address) return { type: 'email', value: address };
		// A broken address must not be answered as if its domain had been asked about.
		const name = /^[^/]+@/.test(text) ? undefined : tryParse(parseDomain, input);
		if (name) return { type: 'name', value: name };
		return refuse(
			'is not an email address, domain, host or BIN',
			'Give one, such as name@example.com, example.com, vpn.example.com or 411111.',
		);
	};

/** Where to look for a query, and which of the records there are about it. */
export interface Plan {
	type: 'email' | 'bin' | 'domain' | 'host';
	lists: Array<{ dataset: Dataset; watch: Watch }>;
	matches(record: ParsedRecord): boolean;
	/** False where the service does not watch it, so that finding nothing would prove nothing. */
	isWatched: boolean;
}

export type WatchesOf = (source: Source) => Promise<Watch[]>;

const { getCredentials, getCredentialsByEmail, getCards, getDocuments, getCves, ...OF_HOSTS } = DATASETS;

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

const loginsOf = ({ details, accountAddress }: ParsedRecord) => [
	{ account: accountAddress, site: details.site },
	...(details.logins ?? []),
];
const domainOf = (address?: string | null) => address?.split('@')[1];

async function planEmail(address: string, watchesOf: WatchesOf): Promise<Plan> {
	const domain = domainOf(address) ?? '';
	const domains = new Set((await watchesOf('domain')).map(({ value }) => value));
	if (domains.has(domain) || (await watchesOf('email')).some(({ value }) => value === address)) {
		const lists = [{ dataset: getCredentialsByEmail, watch: { value: address, name: address } }];
		return { type: 'email', lists, matches: () => true, isWatched: true };
	}
	// The service answers only for watched addresses, but a customer's login is on the list of the site's domain.
	const matches: Plan['matches'] = (record) =>
		loginsOf(record).some(({ account }) => account?.toLowerCase() === address);
	return {
		type: 'email',
		lists: await listsOf([getCredentials], watchesOf),
		matches,
		isWatched: isUnder(domains, domain),
	};
}

async function planBin(bin: string, watchesOf: WatchesOf): Promise<Plan> {
	const lists = await listsOf([getCards], watchesOf, (name) => name.startsWith(bin) || bin.startsWith(name));
	// A number that the service masked may belong to it.
	return {
		type: 'bin',
		lists,
		matches: ({ secret = bin }) => secret.startsWith(bin),
		isWatched: lists.length > 0,
	};
}

async function planName(name: string, watchesOf: WatchesOf): Promise<Plan> {
	const all = [getCredentials, getDocuments, getCves, ...Object.values(OF_HOSTS)];
	const ofDomain = await listsOf(all, watchesOf, (domain) => domain === name || withoutWww(domain) === name);
	if (ofDomain.length > 0) return { type: 'domain', lists: ofDomain, matches: () => true, isWatched: true };

	const covers = (domain: string) => isUnder(new Set([domain]), name);
	const ofParents = await listsOf([getCredentials, ...Object.values(OF_HOSTS)], watchesOf, covers);
	const isWatched = ofParents.length > 0;
	const asked = new Set([name]);
	const matches: Plan['matches'] = (record) =>
		[record.details.host, ...loginsOf(record).flatMap(({ account, site }) => [site, domainOf(account)])].some(
			(host) => host && isUnder(asked, host),
		);
	// Staff sign in at other companies' hosts too.
	return {
		type: 'host',
		lists: isWatched ? ofParents : await listsOf([getCredentials], watchesOf),
		matches,
		isWatched,
	};
}

async function planIp(ip: string, watchesOf: WatchesOf): Promise<Plan> {
	const lists = await listsOf([getCredentials, ...Object.values(OF_HOSTS)], watchesOf);
	const matches: Plan['matches'] = (record) =>
		record.kindName === 'credential'
			? loginsOf(record).some(({ site }) => site === ip)
			: record.details.host === ip || record.raw.text('ip') === ip;
	return { type: 'host', lists, matches, isWatched: false };
}

const PLANNERS = { email: planEmail, bin: planBin, name: planName, ip: planIp };

export const planFor = async ({ type, value }: Query, watchesOf: WatchesOf): Promise<Plan> =>
	await PLANNERS[type](value, watchesOf);
