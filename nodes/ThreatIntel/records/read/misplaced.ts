import { findAt, type Find } from './find';
import { ADDRESS_IN_TEXT, FORMS, isPlaceholder, isWithheld, mayBePassword, windowsLoginOf } from './forms';
import { unquote } from './quotes';

/* Accounts and passwords that do not stand where their fields' names say. */

export interface Pair {
	account: string;
	password?: string;
}

/** Quotes, brackets and separators that a parser has left behind. */
const LEFTOVERS = /^[\s"'`“”‘’«»\\[\](){}<>,;:|=\p{Cf}]*$/u;
/** What follows the first separator is the password, unless a label for it comes first. */
const BEFORE_PASSWORD =
	/^["'`”’»>\])]{0,3}\s*(?:[-=]>|[:|;,/=_–—-])?\s*(?:(?:pass(?:word)?|pwd)\s?[:=]\s*)?/i;
/** `lines.ts` reads an address that one of these separators follows at once. */
const REST_OF_LINE = /^[:|;,\t]\S/;
const NAME_IN_BRACKETS = /^>?\s*\(\p{Lu}\p{Ll}+(?:,? \p{Lu}\p{Ll}+)+\)$/u;
/** Without a space before it, anything shorter is a realm or the end of the domain. */
const MIN_JOINED_LENGTH = 4;

/** `P@ssw0rd.com` has the form of an address too. */
const MIN_LOGIN_LENGTH = 2;

const isInOneCase = (text: string) => text === text.toLowerCase() || text === text.toUpperCase();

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

/** The address in an account's text, and the password beside it. Undefined where the text is to stay as it is. */
export function splitAtAddress(text: string): Pair | undefined {
	const found = FORMS.address(text) || !FORMS.text(text) ? undefined : ADDRESS_IN_TEXT.exec(text);
	if (!found) return undefined;
	const [account] = found;
	const start = text.slice(0, found.index);
	const rest = text.slice(found.index + account.length);
	if (LEFTOVERS.test(start + rest)) return start === '<' && rest === '>' ? undefined : { account };
	if (REST_OF_LINE.test(rest)) return undefined;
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

/** `'kim@example.com` is what a spreadsheet makes of a cell that is to stay text. */
const splitAccount = (text: string, hasPassword: boolean): Pair | undefined =>
	text.startsWith("'") && FORMS.address(text)
		? { account: text.replace(/^'+/, '') }
		: (splitAtAddress(text) ?? splitAtSpace(text, hasPassword));

const isStrong = (text: string) => /[!#$%&*?@^~+=]|^(?=.*\p{Ll})(?=.*\p{Lu}).*\d/u.test(text);

/**
 * Whether an account and a password have changed places. Some people do choose an address for a password, so it
 * takes an account that looks like a password. With a weak one, either may be the secret.
 */
export function orderOf(account: string, password: string): 'asNamed' | 'swapped' | 'unsure' {
	const isAddress = password.includes('@') && FORMS.address(password);
	const login = isAddress
		? password.split('@')[0]
		: password.includes('\\') && windowsLoginOf(password)?.name;
	if (!login || isWithheld(account) || FORMS.address(account) || windowsLoginOf(account)) return 'asNamed';
	if (login.length < MIN_LOGIN_LENGTH || account.toLowerCase() === login.toLowerCase()) return 'asNamed';
	const isUsualAddress = isAddress && isInOneCase(password);
	const isLikelyLogin = isAddress
		? !/\d/.test(login)
		: /^(?:[A-Z][A-Z\d-]+|[\w-]+(?:\.[a-z]+)+)\\/.test(password);
	if (mayBePassword(account) && (isUsualAddress || (isLikelyLogin && isStrong(account)))) return 'swapped';
	return isUsualAddress ? 'unsure' : 'asNamed';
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
			sorted.accounts.push(account);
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
	/[^\w.@+\\-]|\.[a-z]{2,24}[-_+][^.@]*$/i.test(account.text) || isQuoted(account);
const mayBeAccount = ({ text }: Find) => text.includes('\\') || (text.includes('@') && text.includes('.'));

/** Undefined for the usual record, in which all stands where it should. */
export function putInPlace(accounts: Find[], passwords: Find[]): Logins | undefined {
	if (!accounts.some(isOdd) && !passwords.some(mayBeAccount)) return undefined;
	const logins = swap(split({ accounts, passwords }));
	// A dump that quotes the account quotes the password too.
	if (!accounts.some(isQuoted)) return logins;
	return { ...logins, passwords: logins.passwords.map((find) => ({ ...find, isUnquoted: isQuoted(find) })) };
}
