import { isRecord, type Json, type JsonRecord } from '../../core/json';

export const MAX_VALUES = 50_000;
/** Each name costs far more to read than a value does. */
const MAX_FIELDS_OF_CUT_OBJECT = 2000;

/** The names of facts and secrets, unless they are numbered as the keys of a map are. */
const TELLING_NAME =
	/^(?!.*\d{3})(?:.*(?:mail|user|login|account|pass|pwd|hash|secret|token|cookie|session|url|site|host|domain|card|cvv|exp|name|source|breach|device|machine|malware|stealer|victim|severity|date|time|id$|_at$))/i;

/** Listing the names of a wide object takes longer than all else here, so it is done once. */
const wideObjects = new WeakMap<JsonRecord, string[]>();

function namesOf(record: JsonRecord): string[] {
	const names = wideObjects.get(record) ?? Object.keys(record);
	if (names.length > MAX_FIELDS_OF_CUT_OBJECT) wideObjects.set(record, names);
	return names;
}

/** The number of its values, counted no further than is needed to see that it is over `most`. */
function sizeOf(value: Json | undefined, most: number): number {
	if (typeof value !== 'object' || value === null) return 1;
	let size = 0;
	for (const step of Array.isArray(value) ? value.keys() : namesOf(value)) {
		size += sizeOf((value as JsonRecord)[step], most - size);
		if (size > most) break;
	}
	return size || 1;
}

function cutList(list: Json[], room: number): Json[] {
	const kept: Json[] = [];
	for (const element of list) {
		if (room <= 0) break;
		const part = cut(element, room);
		kept.push(part);
		room -= sizeOf(part, room);
	}
	return kept;
}

/** Small fields stay whole, and the large ones share the rest of the room. */
function cutRecord(record: JsonRecord, room: number): JsonRecord {
	const all = namesOf(record);
	const telling = all.filter((name) => TELLING_NAME.test(name.slice(0, 100)));
	const most = Math.min(room, MAX_FIELDS_OF_CUT_OBJECT);
	const names = [...new Set([...telling.slice(0, most), ...all.slice(0, most)])].slice(0, most);
	const kept = new Map<string, Json>();
	const bySize = names
		.map((name) => ({ name, size: sizeOf(record[name], room) }))
		.sort((a, b) => a.size - b.size);
	for (const { name } of bySize) {
		const part = cut(record[name] ?? null, Math.floor(room / (names.length - kept.size)));
		kept.set(name, part);
		room -= sizeOf(part, room);
	}
	return Object.fromEntries(
		all.filter((name) => kept.has(name)).map((name) => [name, kept.get(name) ?? null]),
	);
}

function cut(value: Json, room: number): Json {
	if (sizeOf(value, room) <= room) return value;
	return isRecord(value) ? cutRecord(value, room) : cutList(value as Json[], room);
}

/** The record itself, unless it has too many values to be read without holding up n8n. Keys depend on this cut. */
export const shorten = (record: JsonRecord): JsonRecord => cut(record, MAX_VALUES) as JsonRecord;
