import { addressIn, FORMS, hostOf } from './forms';
import type { Leaf, Row } from './leaves';
import { loginsIn } from './lines';
import { addressesOf, addressOfPath, best, findAt, type Find, type Reading } from './reading';
import { RANKS, type Fact } from './vocabulary';

export interface FoundLogin {
	account?: Find;
	site?: Find;
	/** Those of the best field: a list of former passwords may grow, and does not count. */
	passwords: Find[];
	hashes: Find[];
	row?: Row;
}

const PARTS: Fact[] = ['account', 'site', 'password', 'hash'];

/** Logins such as `url:user:password`, where the record has no fields for their parts. */
function writtenFinds(reading: Reading): Find[] {
	const known = reading.all('account').find(({ text }) => !/[:|;]/.test(text))?.text;
	if (known && reading.best('password')) return [];
	return reading.leaves.flatMap((leaf, index) => {
		const fact = reading.facts[index];
		const last = reading.conceptsOf(leaf).at(-1);
		const isLine =
			last === 'line' ||
			(known ? !fact && String(leaf.value).startsWith(known) : last === 'credential' || fact === 'account');
		if (typeof leaf.value !== 'string' || (fact && fact !== 'site' && fact !== 'app' && !isLine)) return [];
		return loginsIn(leaf.value, isLine).flatMap(({ site, account, password }) => {
			const row = { parent: leaf.row };
			const parts = [findAt(leaf, 'account', account, row), findAt(leaf, 'password', password, row)];
			return site ? [...parts, findAt(leaf, 'site', site, row)] : parts;
		});
	});
}

/** The one value of a form among the unknown fields. Of several, any could be a password. */
function onlyOfForm(reading: Reading, fact: Fact, isOfForm: (text: string) => boolean): Find[] {
	const leaves = reading.unknown.filter(
		(leaf) => !leaf.row && isOfForm(String(leaf.value)) && !reading.conceptsOf(leaf).some(isElsewhere),
	);
	const [first] = leaves;
	return first && leaves.every(({ value }) => value === first.value) ? [findAt(first, fact)] : [];
}

const isElsewhere = (concept: string) =>
	/^(?:c2|actor|reference|source|leak|log|dump|file|breach|malware)$/.test(concept);

/** A bare `domain` that repeats the account's is where the mail goes, and not where the password was used. */
function isMailDomain(reading: Reading, site: Find, account: Find | undefined): boolean {
	const concepts = reading.conceptsOf(site.leaf).join(' ');
	const isBare = /(?<!(?:login|target|app|site|url|breach|cookie) )\bdomain(?: name)?$/.test(concepts);
	return (
		isBare &&
		site.rank >= 0 &&
		addressIn(account?.text ?? '')
			?.toLowerCase()
			.endsWith(`@${hostOf(site.text)}`) === true
	);
}

function ofBestField(finds: Find[]): Find[] {
	const winner = best(finds);
	return finds.filter(({ leaf }) => leaf.place === winner?.leaf.place);
}

function partsOf(reading: Reading): Find[] {
	const written = writtenFinds(reading);
	const lines = new Set<Leaf>(written.map(({ leaf }) => leaf));
	const finds = [
		...PARTS.flatMap((fact) => reading.all(fact)).filter(({ leaf }) => !lines.has(leaf)),
		...written,
	];
	const has = (wanted: Fact) => finds.some(({ fact }) => fact === wanted);
	if (!has('account')) finds.push(...onlyOfForm(reading, 'account', FORMS.address));
	if (!has('site'))
		finds.push(...onlyOfForm(reading, 'site', (text) => /^https?:/i.test(text) && FORMS.url(text)));
	return finds;
}

/** The rows that are a login each: they have an account or a site, and a password or the other of the two. */
function loginRowsOf(finds: Find[], { overrides: { logins } }: Reading): Set<Row> {
	const factsByRow = new Map<Row, Set<Fact>>();
	const prefix = logins && `${addressOfPath(logins)}.`;
	for (const { row, fact, rank, leaf } of finds) {
		if (!row || rank >= RANKS.sideNote) continue;
		if (prefix && !addressesOf(leaf.place).some((address) => `${address}.`.startsWith(prefix))) continue;
		factsByRow.set(row, (factsByRow.get(row) ?? new Set<Fact>()).add(fact));
	}
	const isLogin = (facts: Set<Fact>) =>
		prefix || (facts.size > 1 && (facts.has('account') || facts.has('site')));
	return new Set([...factsByRow].filter(([, facts]) => isLogin(facts)).map(([row]) => row));
}

/** At least one, whose parts may all be missing. */
export function loginsOf(reading: Reading): FoundLogin[] {
	const finds = partsOf(reading);
	const rows = loginRowsOf(finds, reading);
	const ownerOf = (row?: Row): Row | undefined => (!row || rows.has(row) ? row : ownerOf(row.parent));
	const byOwner = new Map<Row | undefined, Find[]>([undefined, ...rows].map((row) => [row, []]));
	for (const find of finds) byOwner.get(ownerOf(find.row))?.push(find);

	const factsOf = (row: Row | undefined, wanted: Fact) =>
		byOwner.get(row)?.filter(({ fact }) => fact === wanted) ?? [];
	const sharedAccounts = ofBestField(factsOf(undefined, 'account'));
	// A cookie's domain is not the site of a login beside it.
	const sharedSite = best(factsOf(undefined, 'site').filter(({ rank }) => rank < RANKS.sideNote));

	const loginsAt = (row: Row | undefined): FoundLogin[] => {
		const ownAccounts = ofBestField(factsOf(row, 'account'));
		const accounts = ownAccounts.length > 0 ? ownAccounts : sharedAccounts.slice(0, 1);
		const sites = [
			...factsOf(row, 'site'),
			...(row && sharedSite ? [{ ...sharedSite, rank: RANKS.lastResort }] : []),
		];
		const [passwords, hashes] = [ofBestField(factsOf(row, 'password')), ofBestField(factsOf(row, 'hash'))];
		return (accounts.length > 0 ? accounts : [undefined]).map((account) => {
			const site = best(sites.filter((find) => !isMailDomain(reading, find, account)));
			return { account, site, passwords, hashes, row };
		});
	};
	const hasOwnLogin =
		rows.size === 0 || factsOf(undefined, 'password').length + factsOf(undefined, 'hash').length > 0;
	return [...(hasOwnLogin ? [undefined] : []), ...rows].flatMap(loginsAt);
}
