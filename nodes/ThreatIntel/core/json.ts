export type Json = string | number | boolean | null | Json[] | JsonRecord;
export type JsonRecord = { [field: string]: Json };

export function isRecord(value: unknown): value is JsonRecord {
	return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A string or number as trimmed text. Anything else, and blank text, is no value. */
export function textOf(value: unknown): string | undefined {
	if (typeof value === 'number') return String(value);
	return (typeof value === 'string' && value.trim()) || undefined;
}

/** A whole number from zero up, which the service may send as text. */
export function countOf(value: unknown): number | undefined {
	const text = textOf(value);
	return text && /^\d{1,15}$/.test(text) ? Number(text) : undefined;
}

const LONG_NUMBER = /[:,[]\s*\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*/g;

/** `JSON.parse` would round a long ID or card number into its neighbour, so those become text. */
function quoteLongIntegers(text: string): string {
	if (!LONG_NUMBER.test(text)) return text;
	return text.replace(STRING_OR_NUMBER, (token) =>
		/^\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token,
	);
}

/** Gives `undefined` for broken JSON, since the parser's own error quotes the text. */
export function parseJson(text: string): Json | undefined {
	try {
		return JSON.parse(quoteLongIntegers(text)) as Json;
	} catch {
		return undefined;
	}
}

export function isNestedDeeperThan(levels: number, value: Json): boolean {
	if (typeof value !== 'object' || value === null) return false;
	if (levels === 0) return true;
	if (Array.isArray(value)) return value.some((element) => isNestedDeeperThan(levels - 1, element));
	// It runs on every record, so it makes no list of the values.
	for (const name in value) if (isNestedDeeperThan(levels - 1, value[name] as Json)) return true;
	return false;
}
