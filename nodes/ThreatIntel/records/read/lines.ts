import { isRecord, parseJson, textOf } from '../../core/json';
import { ADDRESS, FORMS, HOST_NAME, IPV4, isPlaceholder } from './forms';
import { orderOf, splitAtAddress } from './misplaced';
import { unquote } from './quotes';

/** A login that was written as text. */
export interface WrittenLogin {
	site?: string;
	account?: string;
	password?: string;
	/** It stands in the account's place, and may be the password. */
	suspect?: string;
}

const { raw } = String;
const SEPARATOR = raw`[:|;\t]`;
const SCHEME = raw`[a-z]{2,10}:\/\/`;
const IPV6 = raw`\[[\da-f:.]{2,45}\]`;
const HOST = `(?:${SCHEME})?(?:${HOST_NAME}|${IPV4}|${IPV6})`;
const PORT = raw`\d{2,5}`;
const PATH = raw`(?:\/[^\s:|;?#]{0,2000})?`;
/** Anything that begins with a scheme or a dotted name. */
const SITE = raw`(?<site>(?:${SCHEME}[^\s:|;]{1,2000}|[\p{L}\p{N}_-]{1,63}\.[^\s:|;@]{1,2000})(?::${PORT}(?:\/[^\s:|;]{0,2000})?)?)`;
/** Only its port tells a name without a dot from a login. Hex digits begin an address, or in `user:500:…` a hash. */
const MACHINE_AND_PORT = raw`(?![\da-f]{1,4}:)(?<site>[a-z][a-z\d-]{1,62}:${PORT}${PATH})${SEPARATOR}(?![\da-f]{32})`;
const MAILBOX = `(?<account>${ADDRESS})`;
const ACCOUNT = raw`(?<account>[^\s:|;/]{1,200})`;
/** Where no port has come, a short number is more likely one than a login. */
const NAMED_ACCOUNT = raw`(?!\d{1,5}[:|;])${ACCOUNT}`;
const WORDED_ACCOUNT = raw`(?=[^\s:|;/]{0,200}\p{L}{2})${ACCOUNT}`;
const PASSWORD = raw`(?<password>(?!\/\/)\S.*)`;

/** `isCertain`: it can be nothing else, wherever it stands. */
const lineOf = (isCertain: boolean, ...parts: string[]) => ({
	isCertain,
	pattern: new RegExp(`^${parts.join('')}$`, 'iu'),
});

/** The first that fits a line counts. */
const LINES = [
	lineOf(true, `(?<site>${HOST}:${PORT}${PATH})`, SEPARATOR, ACCOUNT, SEPARATOR, PASSWORD),
	lineOf(false, `(?<site>${HOST})`, SEPARATOR, PORT, PATH, SEPARATOR, ACCOUNT, SEPARATOR, PASSWORD),
	lineOf(true, `(?<site>(?:${SCHEME})?${IPV6}${PATH})`, SEPARATOR, ACCOUNT, SEPARATOR, PASSWORD),
	lineOf(true, MACHINE_AND_PORT, WORDED_ACCOUNT, SEPARATOR, PASSWORD),
	lineOf(false, MACHINE_AND_PORT, ACCOUNT, SEPARATOR, PASSWORD),
	lineOf(true, MAILBOX, raw`[:|;,\t]`, PASSWORD),
	lineOf(true, SITE, raw`[:|;\t ]`, MAILBOX, SEPARATOR, PASSWORD),
	lineOf(true, SITE, raw`[:|;\t ]`, MAILBOX, ' +', PASSWORD),
	lineOf(true, `(?=${SCHEME})`, SITE, raw`[:|;\t ]`, NAMED_ACCOUNT, SEPARATOR, PASSWORD),
	lineOf(false, SITE, SEPARATOR, NAMED_ACCOUNT, SEPARATOR, PASSWORD),
	lineOf(false, NAMED_ACCOUNT, SEPARATOR, PASSWORD),
];

/** The colons of an IPv6 address, or of a link to a mailbox, part no login. */
const STARTS_WITH_IPV6 = new RegExp(`^(?:${SCHEME})?${IPV6}`, 'i');
const MAIL_LINK = /^mailto:[^:|;]*$/i;
/** `ftp://user:password@host:21` has the same parts as a line, in another order. */
const URL_WITH_LOGIN = /^\w+:\/\/[^\s/:]+:[^\s/:]+@[^\s/:]+:\d{1,5}(?:\/|$)/;

const LABELS: Array<[keyof WrittenLogin, RegExp]> = [
	['site', /^(?:url|host(?:name)?|site)$/i],
	['account', /^(?:user(?:name)?|login|e-?mail)$/i],
	['password', /^(?:pass(?:word)?|pwd)$/i],
];

/** As a stealer writes them: "URL: …", "USER: …", "PASS: …", and then the next login. */
function labelledLogins(pairs: Array<[label: string, value: string | undefined]>): WrittenLogin[] {
	const drafts: WrittenLogin[] = [];
	for (const [label, value] of pairs) {
		const part = LABELS.find(([, pattern]) => pattern.test(label))?.[0];
		if (!part || !value) continue;
		const last = drafts.at(-1);
		if (last && !last[part]) last[part] = value;
		else drafts.push({ [part]: value });
	}
	return drafts.filter(({ account, password }) => account && password);
}

/** Cells in quotes, as in a CSV file. */
const QUOTED_CELLS = /^"[^"]*"(?: ?[,;:|\t] ?"[^"]*")+$/;

function loginOfLine(written: string, isLine: boolean): WrittenLogin | undefined {
	const line = QUOTED_CELLS.test(written)
		? written.slice(1, -1).replace(/" ?[,;:|\t] ?"/g, ':')
		: unquote(written);
	if (URL_WITH_LOGIN.test(line) || MAIL_LINK.test(line)) return undefined;
	const form = LINES.find(({ isCertain, pattern }) => (isCertain || isLine) && pattern.test(line));
	const { site, account, password } = form?.pattern.exec(line)?.groups ?? {};
	if (!account || !password) return isLine ? splitAtAddress(line) : undefined;
	if (STARTS_WITH_IPV6.test(line) && !site?.includes(']')) return undefined;
	// Two addresses are a list, and no login.
	if (FORMS.address(password.split(/[;,]/)[0]?.trim() ?? '') && orderOf(account, password) !== 'swapped')
		return undefined;
	// A host is found only in a URL or in a name with a dot.
	return { site: site && !/[.[]|:\/\//.test(site) ? `tcp://${site}` : site, account, password };
}

function writtenLoginsIn(text: string, isLine: boolean): WrittenLogin[] {
	const json = text.startsWith('{') ? parseJson(text) : undefined;
	if (isRecord(json))
		return labelledLogins(Object.entries(json).map(([name, value]) => [name, textOf(value)]));

	const lines = text.split(/[\r\n]+/).map((line) => line.trim());
	const labelled = labelledLogins(
		lines.map((line) => {
			const [, label = '', value] = /^([\w-]{3,8}) ?[:=]\s*(.*)$/.exec(line) ?? [];
			return [label, value];
		}),
	);
	return labelled.length > 0 ? labelled : lines.flatMap((line) => loginOfLine(line, isLine) ?? []);
}

const unlessPlaceholder = (text: string) => (isPlaceholder(text) ? undefined : text);

/** `isLine`: whether the field's name promises a login, so that `user:password` is enough. */
export function loginsIn(text: string, isLine: boolean): WrittenLogin[] {
	if (!/[:|;,\t]/.test(text) && !(isLine && text.includes('@'))) return [];
	return writtenLoginsIn(text, isLine).map(({ site, account = '', password = '' }) => {
		const order = orderOf(account, password);
		if (order === 'unsure' && !isPlaceholder(account))
			return { site, suspect: account, password: unlessPlaceholder(password) };
		const isSwapped = order === 'swapped';
		return {
			site,
			account: unlessPlaceholder(unquote(isSwapped ? password : account)),
			password: unlessPlaceholder(isSwapped ? account : password),
		};
	});
}
