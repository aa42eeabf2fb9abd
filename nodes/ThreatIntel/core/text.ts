import { maskCardNumbers } from './cardNumbers';
import { isRecord, type Json } from './json';

/** Zero-width and direction marks, and halves of characters. */
export const INVISIBLE_MARKS = /[\p{Cf}\p{Cs}]/gu;

export function clip(text: string, maxLength: number): string {
	if (text.length <= maxLength) return text;
	return `${text.slice(0, maxLength - 1).replace(/\p{Cs}$/u, '')}…`;
}

/** What is not valid UTF-8 stays encoded. */
export const percentDecoded = (text: string): string =>
	text.replace(/(?:%[\da-f]{2})+/gi, (encoded) => {
		try {
			return decodeURIComponent(encoded);
		} catch {
			return encoded;
		}
	});

const NEEDS_TIDYING = /[^ -~]|^ | $| {2}/;

/** One visible line. Dropping marks can join the digits of a card number, so those are looked for again. */
export function oneLine(text: string, maxLength: number): string {
	const visible = NEEDS_TIDYING.test(text)
		? text
				.replace(INVISIBLE_MARKS, '')
				.replace(/\s+/g, ' ')
				.replace(/\p{Cc}/gu, '')
				.trim()
		: text;
	return clip(maskCardNumbers(clip(visible, maxLength + 100)), maxLength);
}

/** Characters with a meaning in Markdown, Jira, Slack or HTML, and look-alikes that have none. */
const LOOK_ALIKES: Record<string, string> = {
	'<': '‹',
	'>': '›',
	'[': '(',
	']': ')',
	'{': '(',
	'}': ')',
	'&': '＆',
	'*': '•',
	'`': "'",
	'|': '¦',
	'\\': '⧵',
	'~': '∼',
	'^': 'ˆ',
	'!': 'ǃ',
	'@': '＠',
	'#': '＃',
	_: 'ˍ',
	'-': '‐',
	'+': '＋',
	'?': '？',
};

const anyOf = (flags: string, ...patterns: RegExp[]) =>
	new RegExp(patterns.map(({ source }) => source).join('|'), flags);

const ACTIVE = anyOf(
	'gu',
	/[<>[\]{}&*`|~^!]/,
	// A backslash escapes only punctuation, and a network path needs two, so NORD\jdoe and C:\Temp keep theirs.
	/(?<![\p{L}\p{M}\p{N}.:$)])\\|\\(?![\p{L}\p{N}])/u,
	// These open a mention or an emphasis only at the start of a word, so j_doe+tag@example.com keeps them.
	/(?<![a-zA-Z\d])(?:[@#_]|[+-](?=\S))/,
	/_(?![a-zA-Z\d])/,
	/\?(?=\?)/,
);

/** None of these stands before "(", where its brackets would open a Markdown link. */
const LIVE_COLON = anyOf(
	'giu',
	/:(?=\/\/)/,
	/:(?<=(?:mailto|file|tel|sms|xmpp|data|javascript):)(?=[\p{L}\p{N}/])/u,
);
const LIVE_DOT = anyOf(
	'giu',
	// Before what could be a top-level domain, which leaves "e.g." and version numbers alone.
	/[.。．｡](?<=\S.)(?=\p{L}[\p{L}\p{M}\p{N}])/u,
	/\.(?<=(?:www|\/\/[^\s/]{0,80})\.)(?=[^\s(])/,
	/\.(?<=\d\.\d{1,3}\.\d{1,3}\.)(?=\d)/,
);

const defang = (text: string): string =>
	(text.includes(':') ? text.replace(/htt(?=ps?:)/gi, 'hxx').replace(LIVE_COLON, '[:]') : text).replace(
		LIVE_DOT,
		'[.]',
	);

/** Most facts are words or a day with its age, and need no closer look. */
const PLAIN_WORDS = /^[a-z]+(?:,? [a-z]+)*$|^\d{4}-\d\d-\d\d \((?:\d{1,4} )?[a-z]+(?: ago)?\)$/i;

/** Outside text as one line in which no mention, link, image, macro or tag comes alive, in any destination. */
export function inert(text: string, maxLength: number): string {
	if (text.length <= maxLength && PLAIN_WORDS.test(text)) return text;
	const disarmed = oneLine(text, maxLength).replace(ACTIVE, (character) => LOOK_ALIKES[character] ?? '');
	// A cut may fall inside the brackets of a defanged dot.
	const clipped = clip(defang(disarmed), maxLength);
	return clipped.endsWith('…') ? clipped.replace(/\[[.:]?…$/, '…') : clipped;
}

const FORMULA_START = /^(?:[\t\r\n]|[\s\p{Cc}\p{Cf}]*[=+\-@＝＋－＠])/u;

const asText = (text: string) => (FORMULA_START.test(text) ? `'${text}` : text);

/** Puts an apostrophe before each value and column name that a spreadsheet would run as a formula. */
export function spreadsheetSafe(value: Json): Json {
	if (typeof value === 'string') return asText(value);
	if (Array.isArray(value)) return value.map(spreadsheetSafe);
	if (!isRecord(value)) return value;
	return Object.fromEntries(
		Object.entries(value).map(([name, inner]) => [asText(name), spreadsheetSafe(inner)]),
	);
}
