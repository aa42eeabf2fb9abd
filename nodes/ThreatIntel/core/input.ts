import { Fault, toFault } from './fault';
import { isRecord, parseJson, textOf, type JsonRecord } from './json';
import { findCardNumbers } from './cardNumbers';
import { INVISIBLE_MARKS } from './text';
import { parseIso } from './time';

/** Turns what people type or paste into its clean form. A refusal never repeats the value, which may be a secret. */
export type Parser<T> = (value: unknown) => T;

/** The message goes on from the parameter's name. */
export function refuse(problem: string, cure: string): never {
	throw new Fault('input', problem, cure);
}

export function isBlank(value: unknown): boolean {
	return (
		value === undefined ||
		value === null ||
		(typeof value === 'string' && !value.replace(INVISIBLE_MARKS, '').trim())
	);
}

export const parseText: Parser<string> = (value) => {
	if (isBlank(value)) refuse('is empty', 'Enter a value, or check the expression that should give it.');
	const text = textOf(Array.isArray(value) && value.length === 1 ? value[0] : value);
	return (
		text?.replace(/^[\s\p{Cf}]+|[\s\p{Cf}]+$/gu, '') ??
		refuse('is not a single text', 'Give one text or number.')
	);
};

/** For values in which no invisible or full-width character, and no quote around them, is ever meant. */
const parseToken: Parser<string> = (value) =>
	parseText(value)
		.replace(INVISIBLE_MARKS, '')
		.normalize('NFKC')
		.replace(/^["'“‘]\s*([^"'“”‘’]*?)\s*["'”’]?$/, '$1');

const refang = (text: string): string =>
	text
		.replace(/ ?[[({](?:\.|dot)[\])}] ?/gi, '.')
		.replace(/ ?[[({](?:@|at)[\])}] ?/gi, '@')
		.replace(/\[(:|:\/\/)\]/g, '$1');

const DOMAIN = /^(?=.{1,253}$)(?:[a-z\d_](?:[a-z\d_-]{0,61}[a-z\d])?\.)+[a-z][a-z\d-]{0,61}[a-z\d]$/;

/** Lower case and punycode, which the URL parser gives. */
function hostNameOf(text: string): string | undefined {
	const address = `https://${text}`;
	const name =
		!/[\s\\]|^[^/]*@|[,;][a-z]+:\/\//i.test(text) &&
		URL.canParse(address) &&
		new URL(address).hostname.replace(/\.$/, '');
	return name && DOMAIN.test(name) ? name : undefined;
}

export const parseDomain: Parser<string> = (value) =>
	hostNameOf(refang(parseToken(value)).replace(/^(?:[a-z]+:)?\/\//i, '')) ??
	refuse('is not a valid domain name', 'Give one domain, such as example.com. A URL works too.');

export const parseEmail: Parser<string> = (value) => {
	const text = refang(parseToken(value));
	const address = /^(?:"[^"]*"\s*|[^<>@]*|[^<>\s,;]+\s*)<([^<>]+)>$/.exec(text)?.[1]?.trim() ?? text;
	const [, local, domain = ''] =
		/^(?:mailto:)?([^\s@<>(),;:"\\[\]]{1,64})@([^/:?#\\]+)$/i.exec(address) ?? [];
	const hostName = hostNameOf(domain);
	if (!local || !hostName)
		refuse('is not a valid email address', 'Give one address, such as name@example.com.');
	return `${local.toLowerCase()}@${hostName}`;
};

export const parseBin: Parser<string> = (value) => {
	const digits = parseToken(value)
		.replace(/(?<=\d)[ \p{Pd}]+/gu, '')
		.replace(/^(\d{6,8})\.0+$/, '$1');
	if (/^\d{6,8}$/.test(digits)) return digits;
	if (/\d{12}/.test(digits)) {
		refuse(
			'looks like a whole card number, not a BIN',
			'Give only the first 6 to 8 digits, and put commas between BINs. The value was not sent.',
		);
	}
	return refuse('is not a valid BIN', 'Give the first 6 to 8 digits of the card range, such as 411111.');
};

/** An ID that the service makes up. It goes into a path, where `.` and `..` would lead elsewhere even encoded. */
export const parseId: Parser<string> = (value) => {
	const id = parseToken(value);
	return /^\.*$/.test(id) ? refuse('is not a valid ID', 'Copy the ID from a Get Many operation.') : id;
};

export const parseNumericId: Parser<number> = (value) => {
	const id = parseToken(value);
	if (/^\d{1,15}$/.test(id) && findCardNumbers(id).length === 0) return Number(id);
	return refuse('is not a valid ID', 'An ID here is a whole number. Copy it from a Get Many operation.');
};

/** Epoch milliseconds. Expressions give a Luxon DateTime or a Date, and both have a `toJSON`. */
export const parseDate: Parser<number> = (value) => {
	const { toJSON } = Object(value) as { toJSON?: () => unknown };
	const text = textOf(typeof toJSON === 'function' ? toJSON.call(value) : value) ?? '';
	return (
		parseIso(text) ??
		refuse('is not a valid date', 'Give the year first, such as 2026-01-31 or 2026-01-31T09:00:00Z.')
	);
};

/** An expression can hand over `false` as text, which would count as true. */
export const parseBoolean: Parser<boolean> = (value) => {
	const text = String(value).trim().toLowerCase();
	return text === 'true' || text === 'false'
		? text === 'true'
		: refuse('is neither true nor false', 'Give true or false.');
};

export const parseObject: Parser<JsonRecord> = (value) => {
	const parsed = typeof value === 'string' ? parseJson(value.trim()) : value;
	return isRecord(parsed)
		? parsed
		: refuse('is not a JSON object', 'Write it like { "name": "value" }, with straight double quotes.');
};

export const numberIn =
	(min: number, max = Infinity, { isWhole = true } = {}): Parser<number> =>
	(value) => {
		const number = Number(parseToken(value));
		if (number >= min && number <= max && (!isWhole || Number.isInteger(number))) return number;
		const range = max === Infinity ? `of ${min} or more` : `from ${min} to ${max}`;
		return refuse('is not a valid number', `Give a ${isWhole ? 'whole ' : ''}number ${range}.`);
	};

export const oneOf =
	<T extends string>(choices: readonly T[]): Parser<T> =>
	(value) => {
		const text = parseToken(value).toLowerCase();
		return (
			choices.find((choice) => choice.toLowerCase() === text) ??
			refuse('is not one of its choices', `Give one of: ${choices.join(', ')}.`)
		);
	};

function splitList(value: unknown): unknown[] {
	if (Array.isArray(value)) return value.flatMap(splitList);
	if (typeof value !== 'string') return [value];
	const asJson = value.trim().startsWith('[') ? parseJson(value) : undefined;
	if (Array.isArray(asJson)) return splitList(asJson);
	// The comma in "Doe, Jane" <jane@example.com> separates nothing.
	return value.replace(/"[^"<>]*"\s*(?=<)/g, '').split(/[,;，；\t\r\n\v\f\u0085\u2028\u2029]/);
}

/** An array, one value, or text split by commas, semicolons, tabs or line ends. Blanks and repeats drop out. */
export const listOf =
	<T>(parse: Parser<T>): Parser<T[]> =>
	(value) => {
		const entries = splitList(value).filter((entry) => !isBlank(entry));
		const name = (index: number) => (entries.length > 1 ? `has an entry (number ${index + 1}) that` : '');
		return [...new Set(entries.map((entry, index) => naming(name(index), () => parse(entry))))];
	};

/** Puts words before and after a refusal, to say where the value came from. */
export function naming<T>(before: string, parse: () => T, after = ''): T {
	try {
		return parse();
	} catch (error) {
		const { message, cure } = toFault(error);
		return refuse(`${before} ${message}${after}`.trim(), cure);
	}
}

/** For values from the service, where one that cannot be read is no reason to stop. */
export function tryParse<T>(parse: Parser<T>, value: unknown): T | undefined {
	try {
		return parse(value);
	} catch {
		return undefined;
	}
}
