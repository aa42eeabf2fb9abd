import { findCardNumbers } from '../cardNumbers';
import { parseJson } from '../json';
import { INVISIBLE_MARKS } from '../text';
import { isBlank, naming, refuse, tryParse, type Parser } from './parser';

/** A star may be a wildcard and a dash a minus sign, so those two count only where they cannot be. */
export const BULLET = /^(?:[•◦▪▫■□●○‣⁃·・►▶➢→✓✔☐\uf0a7\uf0b7]|[*+>-](?=\s)|[–—](?!\d))\s*/u;
const NUMBERING = /^(?:\d{1,3}[.:](?=\s)|\(?\d{1,3}\)|\[\d{1,3}\]|[a-z][.)](?=\s)|[①-⑳])\s*/i;
const ENCLOSED_LIST = /^\s*(?:\[([^[\]]*,[^[\]]*)\]|"([^"]*, [^"]*)")\s*$/;
const LINE_END = /[\r\n\v\f\u0085\u2028\u2029]/;
const SEPARATOR = /[,;，；、،]|\s\|\s/;
/** As a spreadsheet writes a cell that holds a separator or a line break. */
const QUOTED_CELL = /(?<=^|[\t,;] ?)"(?:[^"]|"")*"(?=$|[\t,;])/gm;
const RANGE = /^\d+\s+\p{Pd}\s+\d+$/u;
/** Any space but the kinds that a spreadsheet puts between thousands. */
const GAP = /\s* \s*|(?!\s\d{3}(?!\d))\s+/;
/** The comma in `Doe, Ann <ann@example.com>` separates nothing. */
const DISPLAY_NAME = /(?:"[^"<>]{0,100}" *|(?<=^|[,;>\t\n\r])[^<>@;\t\n\r]{1,100})(?=<[^<>]*@)/g;
/** Not #N/A: that is a formula that failed, and it may have had a value. */
const NO_VALUE = /^(?:n\/a|n\.a\.|na|none|null|tbd|and|&|[\p{Pd}=]+|\(blank\))$/iu;
/** A comment, a Markdown fence, or Excel's note of its separator. */
const NO_DATA_LINE = /^(?:#\s|```\w*\s*$|sep=.\s*$)/;
const HEADER_WORD =
	/^(?:(?:sub)?domain|(?:web)?site|host(?:name)?|url|e?mail|e|address(?:es)?|[bi]in|card|range|prefix|id|name|number|value|list|of|our|watched|company|staff|executive)s?$/i;

type Accepts = (text: string) => boolean;

const withoutMarker = (text: string): string => text.replace(BULLET, '').replace(NUMBERING, '');

function isHeading(text: string): boolean {
	const words = text.split(/[\s"'_:()-]+/).filter(Boolean);
	return /^[^.@\d]+:$/.test(text) || (words.length > 0 && words.every((word) => HEADER_WORD.test(word)));
}

const delimiterOf = (line: string): string => /[\t,;]/.exec(line)?.[0] ?? '\t';

function splitRow(line: string, delimiter: string): string[] {
	const cell = new RegExp(
		`(?<=^|${delimiter})(?: *"((?:[^"]|"")*)" *(?=$|${delimiter})|[^${delimiter}]*)`,
		'g',
	);
	return [...line.matchAll(cell)].map(([whole, quoted]) => (quoted ?? whole).trim());
}

function isHeader(line: string, accepts: Accepts): boolean {
	const cells = splitRow(line, delimiterOf(line));
	return cells.some(isHeading) && !cells.some((cell) => /[.@\d]/.test(cell) || accepts(cell));
}

function startsWithTitle(lines: string[], accepts: Accepts): boolean {
	const [first = '', second] = lines.filter((line) => /[^\s,;]/.test(line));
	if (second === undefined || entriesOf(first, accepts).some(accepts)) return false;
	return (
		isHeader(second, accepts) || (/^\p{L}+(?: [^\s.@,;]+){2,}[,;\t]*$/u.test(first) && !isHeading(first))
	);
}

/** The lines of a list, or the one column of a pasted table that holds the values. */
function cellsOf(lines: string[], accepts: Accepts): string[] {
	const [first = '', ...rest] = lines;
	const hasHeader = isHeader(first, accepts);
	const rows = hasHeader
		? rest.map((line) => splitRow(line, delimiterOf(first)))
		: lines.map((line) => splitRow(line, '\t'));
	const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
	const columns = Array.from({ length: width }, (_, index) =>
		rows.map((row) => row[index] ?? '').filter((cell) => cell && !NO_VALUE.test(cell)),
	).filter((column) => column.length > 0);
	if (columns.length < 2) return columns.flat();

	const holdsValues = (cell: string) => entriesOf(cell, accepts).every(accepts);
	const readable = columns.filter((column) => column.every(holdsValues));
	const isGrid = columns.filter((column) => column.length > 1).length > 1;
	if (readable.length === columns.length && !isGrid && !hasHeader) return rows.flat();
	// Under a header, a column with only some values counts too: its bad entry is named, and no stray value is lost.
	const [only, ...others] = hasHeader ? columns.filter((column) => column.some(holdsValues)) : readable;
	// In a single row, what comes before the value may be a mistyped value rather than a label.
	if (only && others.length === 0 && (only === columns[0] || isGrid || hasHeader)) return only;
	return refuse(
		'holds several columns, and it is unclear which has the values',
		'Paste only the column with the values, and check each of them.',
	);
}

/** Spaces separate only where the whole is no value and every word is one. */
function wordsOf(entry: string, accepts: Accepts): string[] {
	if (accepts(entry) || RANGE.test(entry)) return [entry];
	const words = entry.split(GAP).filter((word) => withoutMarker(`${word} `).trim() && !NO_VALUE.test(word));
	const values = words.slice(
		Math.max(
			0,
			words.findIndex((word) => !isHeading(word)),
		),
	);
	const isSplitCard = /^\d{8}\s+\d{7,8}$/.test(entry) && findCardNumbers(values.join('')).length > 0;
	return !isSplitCard && values.length > 0 && values.every(accepts) ? values : [entry];
}

function entriesOf(cell: string, accepts: Accepts): string[] {
	const parts = cell.split(SEPARATOR);
	const hasThousands = /^"?\d+(?:,\d{3})+"?$/.test(cell) && !parts.some(accepts);
	return (hasThousands ? [cell] : parts)
		.map((entry) => withoutMarker(entry.trim()))
		.filter((entry) => entry && (accepts(entry) || !NO_VALUE.test(entry)))
		.flatMap((entry) => wordsOf(entry, accepts));
}

function split(value: unknown, accepts: Accepts): unknown[] {
	if (Array.isArray(value)) return value.flatMap((inner) => split(inner, accepts));
	if (typeof value !== 'string') return isBlank(value) ? [] : [value];
	const asJson = value.trim().startsWith('[') ? parseJson(value) : undefined;
	if (Array.isArray(asJson)) return split(asJson, accepts);

	const lines = value
		.replace(ENCLOSED_LIST, '$1$2')
		.replace(INVISIBLE_MARKS, '')
		.replace(DISPLAY_NAME, ' ')
		.replace(QUOTED_CELL, (cell) => cell.replace(/[\r\n]+/g, ', '))
		.split(LINE_END)
		.filter((line) => line.trim() && !NO_DATA_LINE.test(line))
		// A word processor puts a tab after the bullet.
		.map((line) => (/^\s*\S+\t/.test(line) ? withoutMarker(line) : line));
	if (lines.length > 1 && lines.every((line, index) => new RegExp(`^${index + 1}\\.\\S`).test(line)))
		refuse('has numbers that may be numbering or part of the values', 'Remove the numbering, or use commas.');
	if (startsWithTitle(lines, accepts))
		refuse('starts with a line that is a title, or no valid value', 'Remove that line, or correct it.');
	const isDashed = lines.length > 1 && lines.every((line) => line.startsWith('-'));
	return cellsOf(isDashed ? lines.map((line) => line.slice(1)) : lines, accepts).flatMap((cell) =>
		entriesOf(cell, accepts),
	);
}

/** An array, one value, or a list as people paste it. Headers, markers, blanks and repeats drop out. */
export const listOf =
	<T>(parse: Parser<T>): Parser<T[]> =>
	(value) => {
		const entries = split(value, (text) => tryParse(parse, text) !== undefined);
		const name = (index: number) => (entries.length > 1 ? `has an entry (number ${index + 1}) that` : '');
		return [...new Set(entries.map((entry, index) => naming(name(index), () => parse(entry))))];
	};

/** A list that may not be empty. */
export const someOf =
	<T>(parse: Parser<T>): Parser<T[]> =>
	(value) => {
		const values = listOf(parse)(value);
		return values.length > 0
			? values
			: refuse('is empty', 'Enter a value, or check the expression that should give it.');
	};
