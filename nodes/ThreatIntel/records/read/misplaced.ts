import { percentDecoded } from '../../core/text';
import { findAt, type Find } from './find';
import {
	ADDRESS_IN_TEXT,
	addressOf,
	FORMS,
	isPlaceholder,
	isWithheld,
	mayBePassword,
	windowsLoginOf,
} from './forms';
import { unquote } from './quotes';
import { RANKS } from './vocabulary';

/* Accounts and passwords that do not stand where their fields' names say. */

export interface Pair {
	account: string;
	password?: string;
}

/** Quotes, brackets and separators that a parser has left behind. */
const LEFTOVERS = /^[\s"'`“”„‘’«»\\[\](){}<>,;:|=\p{Cf}]*$/u;
/** What follows the first separator is the password, unless a label for it comes first. */
const BEFORE_PASSWORD =
	/^["'`”’»>\])]{0,3}\s*(?:[-=]>|[:|;,/\\=_–—-])?\s*(?:(?:pass(?:word)?|pwd)\s?[:=]\s*)?/i;
/** `lines.ts` reads an address that one of these separators follows at once. */
const REST_OF_LINE = /^[:|;]\S/;
const NAME_IN_BRACKETS = /^>?\s*\(\p{Lu}\p{Ll}+(?:,? \p{Lu}\p{Ll}+)+\)$/u;
/** Without a space before it, anything shorter is a realm or the end of the domain. */
const MIN_JOINED_LENGTH = 4;

const UP_TO_ENDING = String.raw`[\w.%+'-]{1,64}@(?:[\w-]{1,63}\.){1,9}`;
const USUAL_ENDING = 'com|net|org|edu|gov';
/** Where a dot or nothing parts them, only a usual ending or a change of case shows where the domain ends. */
const GLUED = [
	new RegExp(String.raw`^(${UP_TO_ENDING}(?:${USUAL_ENDING}|[a-z]{2}))\.(\S{4,})$`, 'i'),
	new RegExp(String.raw`^(${UP_TO_ENDING}(?:${USUAL_ENDING}))(\S{4,})$`, 'i'),
	new RegExp(String.raw`^(${UP_TO_ENDING}[a-z]{2,24})\.?([A-Z\d]\S{3,})$`),
];
const ENCODED_SEPARATOR = /%(?:09|2[0C]|3[AB]|7C)/i;
const ENCODED_QUOTE = /%2[27]/;

/** No login has these. The `#` of a tag such as `Kim#1234` and the `$` that ends a machine's account are not among them. */
const PASSWORD_SYMBOL = /[!&*?^~]|%(?![\dA-Fa-f]{2})|#(?!\d{4}$)|\$.|^[A-Z][a-z]\w{0,30}@\w{0,30}\d\w{0,30}$/;

/** `P@ssw0rd.com` has the form of an address too. */
const MIN_LOGIN_LENGTH = 2;

const isInOneCase = (text: string) => text === text.toLowerCase() || text === text.toUpperCase();

const isStrong = (text: string) => /[!#$%&*?@^~+=]|^(?=.*\p{Ll})(?=.*\p{Lu}).*\d/u.test(text);

function passwordAfter(rest: string): string | undefined {
	if (LEFTOVERS.test(rest) || !/^[^\p{L}\p{N}.]/u.test(rest) || NAME_IN_BRACKETS.test(rest)) return undefined;
	const password = unquote(rest.replace(BEFORE_PASSWORD, ''));
	const [next = ''] = password.split(/[\s;,]/);
	const isList = FORMS.address(next) && (isInOneCase(next) || /^[\p{L}.]{2,}@[\p{L}.-]+$/u.test(next));
	return isList || (password.length < MIN_JOINED_LENGTH && !/\s/.test(rest)) ? undefined : password;
}

/** A Windows domain, a label or a person's name may stand there too, so it takes a password's looks. */
function passwordBefore(start: string): string | undefined {
	const word = unquote(/^(\S+?)\s*[\s:|;,]\s*["']?$/.exec(start)?.[1] ?? '');
	return mayBePassword(word) ? word : undefined;
}

/** `kim@example.com.test1` is a login at some services, so beside another password it takes a strong one. */
function splitGlued(text: string, hasPassword: boolean): Pair | undefined {
	const [, account, password] = GLUED.find((form) => form.test(text))?.exec(text) ?? [];
	return account && password && (!hasPassword || isStrong(password)) ? { account, password } : undefined;
}

/** The address in an account's text, and the password beside it. Undefined where the text is to stay as it is. */
export function splitAtAddress(text: string, hasPassword = false): Pair | undefined {
	const found = FORMS.address(text) || !FORMS.text(text) ? undefined : ADDRESS_IN_TEXT.exec(text);
	if (!found) return undefined;
	const [account] = found;
	const start = text.slice(0, found.index);
	const rest = text.slice(found.index + account.length);
	if (LEFTOVERS.test(start + rest)) return start === '<' && rest === '>' ? undefined : { account };
	if (REST_OF_LINE.test(rest)) return undefined;
	const runsOn = /^[\p{N}.]/u.test(rest) || /@[^A-Z]+\.[a-z]{2,24}\.?[A-Z][^.]*$/.test(account);
	const glued = runsOn ? splitGlued(text, hasPassword) : undefined;
	if (glued) return glued;
	const password = passwordAfter(rest) ?? passwordBefore(start);
	return password ? { account, password } : undefined;
}

/** A space alone parts first and last names too, so it counts only in a record that has no other password. */
function splitAtSpace(text: string, hasPassword: boolean): Pair | undefined {
	const [, account, separator, password] = /^([^\s:|;]+)(\s*[:|;]\s+|\s+(?:[-/]\s+)?)(\S+)$/.exec(text) ?? [];
	if (!account || !password || ADDRESS_IN_TEXT.test(text)) return undefined;
	const isParted = /[:|;]/.test(separator ?? '') || (!hasPassword && mayBePassword(password));
	return isParted ? { account, password } : undefined;
}

/** As a form sends it. `kim%40example.com` alone is known for an address as it stands. */
function splitEncoded(text: string): Pair | undefined {
	if (!ENCODED_SEPARATOR.test(text) && !ENCODED_QUOTE.test(text)) return undefined;
	return splitAtAddress(percentDecoded(text.replace(ENCODED_SEPARATOR, ' ')));
}

/** `'kim@example.com` is what a spreadsheet makes of a cell that is to stay text. */
const splitAccount = (text: string, hasPassword: boolean): Pair | undefined =>
	text.startsWith("'") && FORMS.address(text)
		? { account: text.replace(/^'+/, '') }
		: (splitEncoded(text) ?? splitAtAddress(text, hasPassword) ?? splitAtSpace(text, hasPassword));

/** A plain word such as `jdoe` is as often a password as a login, so it is never shown in the account's place. */
const isSuspect = (account: string, password: string) =>
	PASSWORD_SYMBOL.test(account) &&
	!PASSWORD_SYMBOL.test(password) &&
	mayBePassword(account) &&
	!isWithheld(account) &&
	!addressOf(account) &&
	!windowsLoginOf(account);

/**
 * Whether an account and a password have changed places. Some people do choose an address for a password, so it
 * takes an account that looks like a password. With a weak one, either may be the secret.
 */
export function orderOf(account: string, password: string): 'asNamed' | 'swapped' | 'unsure' {
	const isAddress = password.includes('@') && FORMS.address(password);
	const login = isAddress
		? password.split('@')[0]
		: password.includes('\\') && windowsLoginOf(password)?.name;
	if (!login) return isSuspect(account, password) ? 'unsure' : 'asNamed';
	if (isWithheld(account) || FORMS.address(account) || windowsLoginOf(account)) return 'asNamed';
	if (login.length < MIN_LOGIN_LENGTH || account.toLowerCase() === login.toLowerCase()) return 'asNamed';
	const isUsualAddress = isAddress && isInOneCase(password);
	const isLikelyLogin = isAddress
		? !/\d/.test(login)
		: /^(?:[A-Z][A-Z\d-]+|[\w-]+(?:\.[a-z]+)+)\\/.test(password);
	if (isUsualAddress) return mayBePassword(account) ? 'swapped' : 'unsure';
	if (!isLikelyLogin || !mayBePassword(account) || !isStrong(account))
		return isSuspect(account, password) ? 'unsure' : 'asNamed';
	// `JDoe85` may well have chosen `Love@you.com`.
	return isAddress && /^[a-z\d]+$/i.test(account) ? 'unsure' : 'swapped';
}

interface Logins {
	accounts: Find[];
	passwords: Find[];
}

function split({ accounts, passwords }: Logins): Logins {
	const parted: Logins = { accounts: [], passwords: [...passwords] };
	for (const find of accounts) {
		const { account, password } = splitAccount(find.text, passwords.length > 0) ?? { account: find.text };
		parted.accounts.push({ ...find, text: account });
		if (password && !isPlaceholder(password)) parted.passwords.push(findAt(find.leaf, 'password', password));
	}
	return parted;
}

function swap({ accounts, passwords }: Logins): Logins {
	const passwordOfRow = new Map(passwords.toReversed().map((find) => [find.row, find]));
	const rowsWithAddress = new Set(accounts.filter(({ text }) => FORMS.address(text)).map(({ row }) => row));
	const sorted: Logins = { accounts: [], passwords: [] };
	const taken = new Set<Find>();
	for (const account of accounts) {
		const password = passwordOfRow.get(account.row);
		const order = password ? orderOf(account.text, password.text) : 'asNamed';
		if (!password || order === 'asNamed' || (order === 'unsure' && rowsWithAddress.has(account.row))) {
			// Beside an address it is not needed, so it is hidden without becoming the login's password.
			if (password && order === 'unsure' && isSuspect(account.text, password.text))
				sorted.passwords.push({ ...account, fact: 'password', rank: RANKS.sideNote });
			else sorted.accounts.push(account);
			continue;
		}
		sorted.passwords.push({ ...account, fact: 'password', rank: password.rank });
		if (order === 'unsure' || taken.has(password)) continue;
		taken.add(password);
		sorted.accounts.push({ ...password, fact: 'account', rank: account.rank });
	}
	return { ...sorted, passwords: sorted.passwords.concat(passwords.filter((find) => !taken.has(find))) };
}

const isQuoted = ({ leaf }: Find) => leaf.text !== String(leaf.value).trim();
/** It has a character that no login has, or one that cannot be in an address's last label. */
const isOdd = (account: Find) =>
	/[^\w.@+\\-]|[.@][a-z]{0,24}[-_+\\\d][^.@]*$/i.test(account.text) || isQuoted(account);
const mayBeAccount = ({ text }: Find) => text.includes('\\') || (text.includes('@') && text.includes('.'));

/** Undefined for the usual record, in which all stands where it should. */
export function putInPlace(accounts: Find[], passwords: Find[]): Logins | undefined {
	if (!accounts.some(isOdd) && !passwords.some(mayBeAccount)) return undefined;
	const logins = swap(split({ accounts, passwords }));
	// A dump that quotes the account quotes the password too.
	if (!accounts.some(isQuoted)) return logins;
	return { ...logins, passwords: logins.passwords.map((find) => ({ ...find, isUnquoted: isQuoted(find) })) };
}
