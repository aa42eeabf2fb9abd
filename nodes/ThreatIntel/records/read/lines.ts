import { isRecord, parseJson, textOf } from '../../core/json';
import { FORMS } from './forms';

/** A login that was written as text. */
export interface WrittenLogin {
	site?: string;
	account?: string;
	password?: string;
}

const SEPARATOR = String.raw`[:|;\t]`;
const SITE = String.raw`(?<site>(?:[a-z]{2,10}:\/\/[^\s:|;]{1,2000}|[\w-]{1,63}\.[^\s:|;@]{1,2000})(?::\d{2,5}(?:\/[^\s:|;]{0,2000})?)?)`;
const ADDRESS = String.raw`(?<account>[\w.%+'-]{1,64}@[a-z\d.-]{1,253}\.[a-z]{2,24})`;
const ACCOUNT = String.raw`(?<account>(?!\d{1,5}[:|;])[^\s:|;/]{1,200})`;
const PASSWORD = String.raw`(?<password>(?!\/\/)\S.*)`;

const lineOf = (...parts: string[]) => new RegExp(`^${parts.join('')}$`, 'i');

/** These can be nothing else, wherever they stand. */
const CERTAIN_LINES = [
	lineOf(ADDRESS, String.raw`[:|;,\t]`, PASSWORD),
	lineOf(SITE, String.raw`[:|;\t ]`, ADDRESS, SEPARATOR, PASSWORD),
	lineOf(String.raw`(?=\w+:\/\/)`, SITE, String.raw`[:|;\t ]`, ACCOUNT, SEPARATOR, PASSWORD),
];
const LIKELY_LINES = [
	...CERTAIN_LINES,
	lineOf(SITE, SEPARATOR, ACCOUNT, SEPARATOR, PASSWORD),
	lineOf(ACCOUNT, SEPARATOR, PASSWORD),
];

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

/** `isLine`: whether the field's name promises a login, so that `user:password` is enough. */
export function loginsIn(text: string, isLine: boolean): WrittenLogin[] {
	if (!/[:|;,\t]/.test(text)) return [];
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
	if (labelled.length > 0) return labelled;
	return lines
		.filter((line) => !URL_WITH_LOGIN.test(line))
		.flatMap((line) => {
			const form = (isLine ? LIKELY_LINES : CERTAIN_LINES).find((pattern) => pattern.test(line));
			const { site, account, password } = form?.exec(line)?.groups ?? {};
			// Two addresses are a list, and no login.
			return account && password && !FORMS.address(password.split(/[;,]/)[0]?.trim() ?? '')
				? { site, account, password }
				: [];
		});
}
