import { FORMS, isWithheld } from './forms';
import type { Leaf, Row } from './leaves';
import { loginsIn } from './lines';
import { best, findAt, type Find } from './find';
import { addressesOf, addressOfPath, type Reading } from './reading';
import type { Fact } from './rule';
import { RANKS } from './vocabulary';

export interface FoundLogin {
	account?: Find;
	site?: Find;
	/** Those of the best field: a list of former passwords may grow, and does not count. */
	passwords: Find[];
	hashes: Find[];
	row?: Row;
}

const PARTS = ['account', 'site', 'password', 'hash'] as const;
const WRITTEN_PARTS = ['account', 'password', 'site'] as const;

type Part = (typeof PARTS)[number];
type Parts = Record<Part, Find[]>;

const HOLDS_LINES: Fact[] = ['site', 'app', 'withinSecret'];

/** Logins such as `url:user:password`, where the record has no fields for their parts. */
export function writtenFinds(reading: Reading): Find[] {
	const known = reading.all('account').find(({ text }) => !/[:|;]/.test(text))?.text;
	if (known && reading.best('password')) return [];
	return reading.leaves.flatMap((leaf, index) => {
		const fact = reading.facts[index];
		const last = reading.conceptsOf(leaf).at(-1);
		const isLine =
			last === 'line' ||
			(known ? !fact && leaf.text.startsWith(known) : last === 'credential' || fact === 'account');
		const mayHoldLine = !fact || isLine || HOLDS_LINES.includes(fact) || (fact === 'password' && !known);
		if (typeof leaf.value !== 'string' || !mayHoldLine) return [];
		return loginsIn(leaf.text, isLine).flatMap((login) => {
			const row = { parent: leaf.row };
			const finds = WRITTEN_PARTS.flatMap((part) =>
				login[part] ? findAt(leaf, part, login[part], row) : [],
			);
			return login.suspect ? [...finds, findAt(leaf, 'password', login.suspect, row)] : finds;
		});
	});
}

/** The one value of a form among the fields that state no fact. Of several, any could be a password. */
function onlyOfForm(reading: Reading, fact: Fact, isOfForm: (text: string) => boolean): Find[] {
	const leaves = reading.unidentified.filter(
		(leaf) => !leaf.row && isOfForm(leaf.text) && !reading.conceptsOf(leaf).some(isElsewhere),
	);
	const [first] = leaves;
	return first && leaves.every(({ text }) => text === first.text) ? [findAt(first, fact)] : [];
}

const isElsewhere = (concept: string) =>
	/^(?:c2|actor|reference|source|leak|log|dump|file|breach|malware)$/.test(concept);

const BARE_DOMAIN = /(?<!(?:login|target|app|site|url|breach|cookie) )\bdomain(?: name)?$/;

/** A bare `domain` that repeats the account's is where the mail goes, and not where the password was used. */
function isMailDomain(reading: Reading, { text, leaf, rank }: Find, account: Find | undefined): boolean {
	const concepts = reading.conceptsOf(leaf);
	if (rank === RANKS.override || !concepts.includes('domain') || !BARE_DOMAIN.test(concepts.join(' ')))
		return false;
	return account?.text.toLowerCase().endsWith(`@${text.toLowerCase()}`) ?? false;
}

/** A leak's own link leads to where it was found, unless the leak is what holds the login. */
function isLeaksLink(reading: Reading, { leaf, rank }: Find, account: Find | undefined): boolean {
	const concepts = reading.conceptsOf(leaf);
	return (
		concepts.at(-2) === 'leak' &&
		concepts.at(-1) === 'url' &&
		rank !== RANKS.override &&
		!(account && reading.conceptsOf(account.leaf).includes('leak'))
	);
}

function ofBestField(finds: Find[]): Find[] {
	if (finds.length <= 1) return finds;
	const place = best(finds)?.leaf.place;
	return finds.filter(({ leaf }) => leaf.place === place);
}

const isWebAddress = (text: string) => /^https?:/i.test(text) && FORMS.url(text);

function partsOf(reading: Reading, written: Find[], lines: ReadonlySet<Leaf>): Parts {
	const all = (fact: Part) =>
		lines.size === 0
			? reading.all(fact)
			: [
					...reading.all(fact).filter(({ leaf }) => !lines.has(leaf)),
					...written.filter((find) => find.fact === fact),
				];
	const account = all('account');
	const site = all('site');
	return {
		account: account.length > 0 ? account : onlyOfForm(reading, 'account', FORMS.address),
		site: site.length > 0 ? site : onlyOfForm(reading, 'site', isWebAddress),
		password: all('password'),
		hash: all('hash'),
	};
}

const noParts = (): Parts => ({ account: [], site: [], password: [], hash: [] });

/** The rows that are a login each: they have an account or a site, and a password or the other of the two. */
function loginRowsOf(parts: Parts, listPath: string | undefined): Row[] {
	const prefix = listPath && `${addressOfPath(listPath)}.`;
	const partsByRow = new Map<Row, Set<Part>>();
	for (const part of PARTS) {
		for (const { row, rank, leaf } of parts[part]) {
			if (!row || rank >= RANKS.sideNote) continue;
			if (prefix && !addressesOf(leaf.place).some((address) => `${address}.`.startsWith(prefix))) continue;
			partsByRow.set(row, (partsByRow.get(row) ?? new Set<Part>()).add(part));
		}
	}
	const isLogin = (held: Set<Part>) => prefix || (held.size > 1 && (held.has('account') || held.has('site')));
	return [...partsByRow].filter(([, held]) => isLogin(held)).map(([row]) => row);
}

/** One for each account. What a row lacks, it takes from the record around it. */
function loginsFrom(reading: Reading, own: Parts, row?: Row, around?: FoundLogin): FoundLogin[] {
	const accounts = ofBestField(own.account);
	const passwords = ofBestField(own.password);
	const hashes = ofBestField(own.hash);
	// A cookie's domain is not the site of a login beside it.
	const siteAround = around?.site && around.site.rank < RANKS.sideNote ? around.site : undefined;
	return (accounts.length > 0 ? accounts : [around?.account]).map((account) => {
		const isSite = (find: Find) =>
			!isMailDomain(reading, find, account) && !isLeaksLink(reading, find, account);
		const site = best(own.site, isSite) ?? (siteAround && isSite(siteAround) ? siteAround : undefined);
		return { account, site, passwords, hashes, row };
	});
}

/** A preview such as `j***@example.com` with `p****d` only sums up the rows beside it. */
function standsAlone({ account, passwords, hashes }: FoundLogin): boolean {
	const secrets = [...passwords, ...hashes];
	return secrets.length > 0 && [account, ...secrets].some((find) => find && !isWithheld(find.text));
}

function splitByRow(reading: Reading, parts: Parts, rows: Row[]): FoundLogin[] {
	const rest = noParts();
	const byRow = new Map(rows.map((row) => [row, noParts()]));
	const ownerOf = (row?: Row): Parts => (row ? (byRow.get(row) ?? ownerOf(row.parent)) : rest);
	for (const part of PARTS) for (const find of parts[part]) ownerOf(find.row)[part].push(find);
	const outer = loginsFrom(reading, rest);
	const inner = [...byRow].flatMap(([row, own]) => loginsFrom(reading, own, row, outer[0]));
	return [...outer.filter(standsAlone), ...inner];
}

/** At least one login, whose parts may all be missing. `lines` are the fields that the written ones stand in. */
export function loginsOf(reading: Reading, written: Find[], lines: ReadonlySet<Leaf>): FoundLogin[] {
	const parts = partsOf(reading, written, lines);
	const hasRows = written.length > 0 || reading.leaves.some(({ row }) => row);
	const rows = hasRows ? loginRowsOf(parts, reading.overrides.logins) : [];
	return rows.length > 0 ? splitByRow(reading, parts, rows) : loginsFrom(reading, parts);
}
