import { spreadsheetSafe } from './text';

/** One line that no spreadsheet runs as a formula. A semicolon is quoted too, since some split at it. */
export function csvCell(value: string | number | null | undefined): string {
	const text = String(spreadsheetSafe(String(value ?? '').replace(/\s+/g, ' ')));
	return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
