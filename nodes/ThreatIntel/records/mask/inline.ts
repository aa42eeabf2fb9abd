import { cached } from '../../core/remember';
import type { Span } from '../../core/span';
import { ACCOUNT } from '../read/fieldNames';
import { RAW_LINE_NAME } from './secretNames';
import { compact } from '../read/names';

/*
 * Secrets that give themselves away by what stands before them. In each pattern group 1 is the secret, and every other
 * repetition is bounded or ends at the pattern's own anchor, which keeps the time linear.
 */

const { raw } = String;
const either = (...parts: string[]) => `(?:${parts.join('|')})`;
const notBefore = (part: string) => `(?!${part})`;
const pattern = (flags: string, ...parts: string[]) => new RegExp(parts.join(''), `g${flags}`);

const LABEL = raw`(?:passw(?:or)?d|passphrase|pwd|(?<![a-z])pass|token|api[_-]?key|cookies?|session_?id|cv[vc]2?)`;
const ANY_LABEL = either(LABEL, 'secret');
const REST_OF_LINE = raw`(\S[^\r\n]*)`;
const PORT_AND_PATH = raw`\d{1,5}\/`;
const SEPARATOR = '[:|]';
const USER = raw`[^\s:|]{1,200}`;
const MAIL_DOMAIN = raw`@[a-z\d.-]{1,253}\.[a-z]`;
const NEXT_ADDRESS = raw`[^\s;,@]{1,64}${MAIL_DOMAIN}`;
const URL_START = raw`:\/\/[^\s:|[?]{1,2000}`;
const BARE_HOST = raw`[\w-]{1,63}\.[^\s:|[?@]{1,2000}`;
const OPTIONAL_PORT = either(
	raw`:\d{1,5}(?:\/[^\s:|?]{0,2000})?(?=${SEPARATOR})`,
	notBefore(`:${PORT_AND_PATH}`),
);
const JSON_NUMBER = raw`(?<!["'])\d+`;
const JSON_TEXT = raw`(?:[^"\\\n]|\\.){1,5000}`;
const CARD_DIGITS = either(raw`\d{12}`, raw`(?:\d{4}[ -]){3}\d{4}`);
const CARD_SEPARATOR = '[ |:;,]';
const EXPIRY = either(raw`\d\d?[ |:;,/-]`, raw`\d\d`) + raw`\d\d(?:\d\d)?`;

/** https://user:password@host */
const IN_AUTHORITY = /:\/\/[^\s:/@]{1,200}:([^\s/]{1,200})@/g;
/** password=... */
const IN_QUERY = pattern('i', ANY_LABEL, raw` ?= ?([^\s&]+)`);
/** "password": "..." */
const IN_JSON = pattern(
	'i',
	ANY_LABEL,
	`["'] ?: ?`,
	either(`["']`, raw`(?=\d)`),
	`(${JSON_NUMBER}|${JSON_TEXT})`,
);
const AFTER_BEARER = /\bBearer ([\w.~+/=-]{16,})/g;
/** Password: ... */
const AFTER_LABEL = pattern('i', LABEL, raw` ?:[ \t]{0,8}([^\r\n]+)`);
/** user@example.com:password */
const AFTER_ADDRESS = pattern(
	'i',
	`${MAIL_DOMAIN}{2,24}`,
	either(`:${notBefore(PORT_AND_PATH)}`, raw`\|`, `[;,]${notBefore(NEXT_ADDRESS)}`),
	REST_OF_LINE,
);
/** https://host/path:user:password, or the same from a bare host on */
const AFTER_SITE_AND_USER = pattern(
	'm',
	either(URL_START, `^${BARE_HOST}`),
	OPTIONAL_PORT,
	SEPARATOR + USER + SEPARATOR,
	notBefore(PORT_AND_PATH),
	REST_OF_LINE,
);
/** number|month|year|security code */
const AFTER_EXPIRY = pattern('', CARD_DIGITS, CARD_SEPARATOR, EXPIRY, CARD_SEPARATOR, raw`(\d{3,4})(?!\d)`);
/** user:password */
const AFTER_USER = pattern(
	'i',
	'^',
	notBefore('mailto:'),
	raw`[^\s:]{1,200}:`,
	notBefore('//'),
	REST_OF_LINE,
);
/** The same with any usual separator, unless the line begins with a host. */
const AFTER_FIRST_COLUMN = pattern(
	'm',
	'^',
	notBefore(BARE_HOST + SEPARATOR + USER + SEPARATOR),
	raw`[^\s:|;]{1,200}[:|;]`,
	notBefore('//'),
	REST_OF_LINE,
);

const IN_ANY_TEXT = [IN_AUTHORITY, IN_QUERY, IN_JSON, AFTER_BEARER];
/** In a CVE's text or link these shapes are harmless, and common. */
const IN_LEAK_TEXT = [...IN_ANY_TEXT, AFTER_LABEL, AFTER_ADDRESS, AFTER_SITE_AND_USER, AFTER_EXPIRY];

const PATTERNS = {
	any: IN_ANY_TEXT,
	leak: IN_LEAK_TEXT,
	account: [...IN_LEAK_TEXT, AFTER_USER],
	rawLine: [...IN_LEAK_TEXT, AFTER_FIRST_COLUMN],
};

type TextKind = keyof typeof PATTERNS;

/** What a leak's field may hold, by its name. */
export const textKindOf = cached((name): TextKind => {
	if (RAW_LINE_NAME.test(compact(name))) return 'rawLine';
	return ACCOUNT.includes(compact(name)) ? 'account' : 'leak';
});

function spansOf(text: string, patterns: RegExp[]): Span[] {
	const spans: Span[] = [];
	for (const each of patterns) {
		for (let found; (found = each.exec(text));) {
			const { 0: match, 1: secret = '', index } = found;
			const start = index + match.lastIndexOf(secret);
			spans.push({ start, end: start + secret.length });
		}
	}
	return spans;
}

const MAY_HOLD_SECRET = /[:=|;,]|Bearer |\d{4} /;
const PLAIN_URL = /^https?:\/\/[\w./-]*$/;

export const findInlineSecrets = (text: string, kind: TextKind): Span[] =>
	MAY_HOLD_SECRET.test(text) && !PLAIN_URL.test(text) ? spansOf(text, PATTERNS[kind]) : [];

/** A link that resets a password or opens a session may call its token anything. */
const OPAQUE_PARAMETER = /[?&#;][\w.-]{1,40}=(?=[^\s&#]{0,200}\d)([\w.%~+/=!*-]{8,})/g;

export const findOpaqueParameters = (text: string): Span[] =>
	text.includes('=') ? spansOf(text, [OPAQUE_PARAMETER]) : [];
