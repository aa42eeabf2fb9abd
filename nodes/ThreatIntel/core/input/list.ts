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

const isTitle = (line: string, accepts: Accepts): boolean =>
	/^\p{L}+(?: [^\s.@,;]+){2,}[,;\t]*$/u.test(line) &&
	!isHeading(line) &&
	!entriesOf(line, accepts).some(accepts);

/** The lines of a list, or the one column of a pasted table that holds the values. */
function cellsOf(lines: string[], accepts: Accepts): string[] {
	const [first = '', ...rest] = lines;
	const delimiter = /[\t,;]/.exec(first)?.[0] ?? '\t';
	const headings = first.split(delimiter).map((cell) => cell.trim());
	const hasHeader =
		headings.some(isHeading) && !headings.some((cell) => /[.@\d]/.test(cell) || accepts(cell));
	const rows = (hasHeader ? rest : lines).map((line) =>
		line.split(hasHeader ? delimiter : '\t').map((cell) => cell.trim()),
	);
	const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
	const columns = Array.from({ length: width }, (_, index) =>
		rows.map((row) => row[index] ?? '').filter((cell) => cell && !NO_VALUE.test(cell)),
	).filter((column) => column.length > 0);
	if (columns.length < 2) return columns.flat();

	const holdsValues = (cell: string) => entriesOf(cell, accepts).every(accepts);
	const readable = columns.filter((column) => column.every(holdsValues));
	const isGrid = columns.filter((column) => column.length > 1).length > 1;
	if (readable.length === columns.length && !isGrid && !hasHeader) return rows.flat();
	// In a single row, what comes before the value may be a mistyped value rather than a label.
	const [only, ...others] = readable;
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
		.split(LINE_END)
		.filter((line) => line.trim() && !NO_DATA_LINE.test(line))
		// A word processor puts a tab after the bullet.
		.map((line) => (/^\s*\S+\t/.test(line) ? withoutMarker(line) : line));
	if (lines.length > 1 && lines.every((line, index) => new RegExp(`^${index + 1}\\.\\S`).test(line)))
		refuse('has numbers that may be numbering or part of the values', 'Remove the numbering, or use commas.');
	if (lines.length > 1 && isTitle(lines[0] ?? '', accepts))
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
