import { isRecord, textOf, type Json, type JsonRecord } from '../../../core/json';
import { compact } from './names';

export interface Field {
	/** As the service spells it, with dots between levels. */
	path: string;
	text: string;
	/** The text before it was trimmed. */
	raw: string;
}

/** Deep enough for `{ victim: { contact: { email } } }`. */
const SEARCHED_LEVELS = 3;

function toField(path: string, value: Json | undefined): Field | undefined {
	const text = textOf(value);
	return text === undefined ? undefined : { path, text, raw: String(value) };
}

function index(holders: Array<[prefix: string, record: JsonRecord]>): Map<string, Field> {
	const fields = new Map<string, Field>();
	for (const [prefix, record] of holders) {
		for (const name in record) {
			const field = toField(prefix + name, record[name]);
			const key = compact(name);
			if (field && !fields.has(key)) fields.set(key, field);
		}
	}
	return fields;
}

function* innerRecords(record: JsonRecord, prefix = '', level = 2): Generator<[string, JsonRecord]> {
	for (const [name, value] of Object.entries(record)) {
		const inner = Array.isArray(value) ? value[0] : value;
		if (!isRecord(inner)) continue;
		yield [`${prefix}${name}.`, inner];
		if (level < SEARCHED_LEVELS) yield* innerRecords(inner, `${prefix}${name}.`, level + 1);
	}
}

function firstOf(
	fields: Map<string, Field>,
	names: readonly string[],
	fits?: (text: string) => boolean,
): Field | undefined {
	for (const name of names) {
		const field = fields.get(name);
		if (field && (!fits || fits(field.text))) return field;
	}
	return undefined;
}

function child(holder: Json | undefined, step: string): Json | undefined {
	const record = Array.isArray(holder) ? holder[0] : holder;
	if (!isRecord(record)) return undefined;
	return Object.entries(record).find(([name]) => compact(name) === compact(step))?.[1];
}

/** Finds a record's values by name, in any case and spelling. */
export class Fields {
	private topLevel?: Map<string, Field>;
	private nested?: Map<string, Field>;

	constructor(readonly record: JsonRecord) {}

	private get top(): Map<string, Field> {
		return (this.topLevel ??= index([['', this.record]]));
	}

	/** At the top level only: a nested `id` is an owner's, not the record's. */
	own(names: readonly string[], fits?: (text: string) => boolean): Field | undefined {
		return firstOf(this.top, names, fits);
	}

	find(names: readonly string[]): Field | undefined {
		return this.own(names) ?? firstOf((this.nested ??= index([...innerRecords(this.record)])), names);
	}

	text(...names: readonly string[]): string | undefined {
		return this.find(names)?.text;
	}

	/** By a path that a user typed, such as `victim.login`. */
	at(path: string): Field | undefined {
		return toField(path, this.record[path] ?? path.split('.').reduce(child, this.record));
	}

	/** The first value that matches, for a field whose name is unknown. */
	match(pattern: RegExp): Field | undefined {
		for (const { path, text } of this.top.values()) {
			const field = toField(path, pattern.exec(text)?.[0]);
			if (field) return field;
		}
		return undefined;
	}
}
