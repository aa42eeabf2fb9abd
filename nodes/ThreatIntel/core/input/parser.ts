import { Fault, toFault } from '../fault';
import { isRecord, parseJson, textOf, type JsonRecord } from '../json';
import { findCardNumbers } from '../cardNumbers';
import { INVISIBLE_MARKS } from '../text';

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

/** Text that would silently mean something else if the extra column or line were read as part of it. */
function parseCell(value: unknown): string {
	const text = parseText(value);
	if (/^#(?:N\/A|(?:REF|VALUE|DIV\/0|NUM|NULL|ERROR|SPILL)!|NAME\?)$/.test(text))
		refuse("is a spreadsheet's error", 'Correct the formula in that cell.');
	if (text.includes('\t')) refuse('holds several columns', 'Paste only the column with the values.');
	if (/[\r\n]/.test(text))
		refuse('holds several lines', 'Give one value here, and an item for each further one.');
	return text;
}

/** Words as they were meant, without the spaces and hyphens that word processors put in. */
export const parsePhrase: Parser<string> = (value) =>
	parseCell(value)
		.replace(/[\u00ad\u200b\u2060\ufeff]/g, '')
		.replace(/[\u2010\u2011]/g, '-')
		.replace(/\s+/g, ' ')
		.normalize();

/** For values in which no invisible or full-width character, typographic dash or quote around them is ever meant. */
export function parseToken(value: unknown): string {
	const text = parseCell(value);
	// Normalising would turn these into ordinary digits and letters.
	if (/[\p{No}™℠ªº]/u.test(text)) refuse('holds a footnote mark or a raised character', 'Remove the mark.');
	return text
		.replace(INVISIBLE_MARKS, '')
		.replace(/[‘’ʼ´′`]/g, "'")
		.normalize('NFKC')
		.replace(/[\p{Pd}−]/gu, '-')
		.replace(/^["'“„«]\s*([^"“”]*?)\s*["'“”»]?$/, '$1');
}

/** An ID that the service makes up. It goes into a path, where `.` and `..` would lead elsewhere even encoded. */
export const parseId: Parser<string> = (value) => {
	const id = parseToken(value);
	return /^\.*$/.test(id) ? refuse('is not a valid ID', 'Copy the ID from a Get Many operation.') : id;
};

export const parseNumericId: Parser<number> = (value) => {
	const id = parseToken(value).replace(/\.0$/, '');
	if (/^\d{1,15}$/.test(id) && findCardNumbers(id).length === 0) return Number(id);
	return refuse('is not a valid ID', 'An ID here is a whole number. Copy it from a Get Many operation.');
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
