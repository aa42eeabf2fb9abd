import { spreadsheetSafe } from './text';

/** A spreadsheet that splits at semicolons ignores our quotes, and takes what follows each for a cell. */
const afterSemicolon = (part: string) => (/^\s*"/.test(part) ? `'${part}` : spreadsheetSafe(part));

/** One line that no spreadsheet runs as a formula. */
export function csvCell(value: string | number | null | undefined): string {
	const [first = '', ...rest] = String(value ?? '')
		.replace(/\s+/g, ' ')
		.split(';');
	const text = [spreadsheetSafe(first), ...rest.map(afterSemicolon)].join(';');
	return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
