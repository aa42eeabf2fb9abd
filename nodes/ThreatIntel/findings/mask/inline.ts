import { FIELD_NAMES, RAW_LINE_NAME } from '../assumed';
import { compact } from '../names';
import type { Span } from '../../core/span';

const LABELS = String.raw`passw(?:or)?d|passphrase|pwd|(?<![a-z])pass|token|api[_-]?key|cookies?|session_?id|cv[vc]2?`;

/**
 * Secrets that give themselves away by what stands before them. In each pattern group 1 is the secret, and
 * every other repetition is bounded or ends at the pattern's own anchor, which keeps the time linear.
 */
const IN_ANY_TEXT = [
	// https://user:password@host
	/:\/\/[^\s:/@]{1,200}:([^\s/]{1,200})@/g,
	// password=..., as in a query string
	new RegExp(String.raw`(?:${LABELS}|secret) ?= ?([^\s&]+)`, 'gi'),
	// "password": "...", as in JSON kept in a string
	new RegExp(
		String.raw`(?:${LABELS}|secret)["'] ?: ?(?:["']|(?=\d))((?<!["'])\d+|(?:[^"\\\n]|\\.){1,5000})`,
		'gi',
	),
	/\bBearer ([\w.~+/=-]{16,})/g,
];

/** Only for leaks: in a CVE's text or link these shapes are harmless, and common. */
const IN_LEAK_TEXT = [
	...IN_ANY_TEXT,
	// Password: ..., as in a stealer's log
	new RegExp(String.raw`(?:${LABELS}) ?:[ \t]{0,8}([^\r\n]+)`, 'gi'),
	// user@example.com:password
	/@[a-z\d.-]{1,253}\.[a-z]{2,24}(?::(?!\d{1,5}\/)|\||[;,](?![^\s;,@]{1,64}@[a-z\d.-]{1,253}\.[a-z]))(\S[^\r\n]*)/gi,
	// https://host/path:user:password, or the same from a bare host on
	/(?::\/\/[^\s:|[?]{1,2000}|^[\w-]{1,63}\.[^\s:|[?@]{1,2000})(?::\d{1,5}(?:\/[^\s:|?]{0,2000})?(?=[:|])|(?!:\d{1,5}\/))[:|][^\s:|]{1,200}[:|](?!\d{1,5}\/)(\S[^\r\n]*)/gm,
	// number|month|year|security code
	/(?:\d{12}|(?:\d{4}[ -]){3}\d{4})[ |:;,](?:\d\d?[ |:;,/-]|\d\d)\d\d(?:\d\d)?[ |:;,](\d{3,4})(?!\d)/g,
];

const PATTERNS = {
	any: IN_ANY_TEXT,
	leak: IN_LEAK_TEXT,
	// user:password
	account: [...IN_LEAK_TEXT, /^(?!mailto:)[^\s:]{1,200}:(?!\/\/)(\S[^\r\n]*)/gi],
	// The same with any usual separator, unless the line begins with a host, as above.
	rawLine: [
		...IN_LEAK_TEXT,
		/^(?![\w-]{1,63}\.[^\s:|[?@]{1,2000}[:|][^\s:|]{1,200}[:|])[^\s:|;]{1,200}[:|;](?!\/\/)(\S[^\r\n]*)/gm,
	],
};

type TextKind = keyof typeof PATTERNS;

/** What a leak's field may hold, by its name. */
export function textKindOf(name: string): TextKind {
	if (RAW_LINE_NAME.test(compact(name))) return 'rawLine';
	return FIELD_NAMES.account.includes(compact(name)) ? 'account' : 'leak';
}

export function findInlineSecrets(text: string, kind: TextKind): Span[] {
	if (!/[:=|;,]|Bearer |\d{4} /.test(text)) return [];
	return PATTERNS[kind].flatMap((pattern) =>
		[...text.matchAll(pattern)].map(({ 0: match, 1: secret = '', index }) => {
			const start = index + match.lastIndexOf(secret);
			return { start, end: start + secret.length };
		}),
	);
}
