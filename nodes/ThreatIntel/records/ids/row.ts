import { hexId } from '../../core/hexId';
import { isRecord, type Json } from '../../core/json';
import type { KindName } from '../../core/kinds';
import { CHANGING, idFieldsOf, NAMES } from '../read/fieldNames';
import type { Fields } from '../read/fields';
import { compact } from '../read/names';
import type { RecordFacts } from '../recordFacts';

/** The same whatever the order of its fields, and whichever of them are known to change. */
export function canonical(value: Json): Json {
	if (Array.isArray(value)) return value.map(canonical);
	if (!isRecord(value)) return value;
	return Object.entries(value)
		.filter(([name]) => !CHANGING.includes(compact(name)))
		.sort(([a], [b]) => (a < b ? -1 : 1))
		.map(([name, inner]) => [name, canonical(inner)]);
}

/** Addresses and host names have no case. A path or a password in a raw line has. */
const withoutCase = (text: string) => (/[/:\\]/.test(text) ? text : text.toLowerCase());

export function identityOf(kind: KindName, fields: Fields): string[] | undefined {
	const values = NAMES[kind].identity.map((list) => withoutCase(fields.find(list)?.text ?? ''));
	// A site without its account would fold everyone who uses the site into one record.
	return values[0] ? values : undefined;
}

/** From the row's own ID, else from the fields that name it, else from all of it. No secret enters it. */
export function rowIdOf({ kind, raw, overrides, masked }: RecordFacts): string {
	const id = idFieldsOf(kind, raw, overrides.id).map(({ text }) => text);
	const maskedId = idFieldsOf(kind, masked, overrides.id).map(({ text }) => text);
	if (id.length > 0 && id.every((text, index) => text === maskedId[index])) return hexId(kind, ...id);
	const identity = identityOf(kind, masked);
	return hexId(kind, identity ? { identity } : { record: canonical(masked.record) });
}
