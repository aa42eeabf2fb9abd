import { isRecord, textOf, type Json, type JsonRecord } from '../../core/json';
import { rememberingLast } from '../../core/remember';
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

function* innerRecords(record: JsonRecord, prefix = '', level = 2): Generator<[string, JsonRecord]> {
	for (const [name, value] of Object.entries(record)) {
		const inner = Array.isArray(value) ? value[0] : value;
		if (!isRecord(inner)) continue;
		yield [`${prefix}${name}.`, inner];
		if (level < SEARCHED_LEVELS) yield* innerRecords(inner, `${prefix}${name}.`, level + 1);
	}
}

/** A record is searched many times in a row, and most often for a name that it lacks. */
const namesIn = rememberingLast((record: JsonRecord) => {
	const written = Object.keys(record);
	return { written, compacted: written.map(compact) };
});

/** Of the fields that have a value, the one whose name comes first in the list. */
function firstOf(record: JsonRecord, names: readonly string[], prefix = ''): Field | undefined {
	const { written, compacted } = namesIn(record);
	for (const wanted of names) {
		for (let at = compacted.indexOf(wanted); at >= 0; at = compacted.indexOf(wanted, at + 1)) {
			const name = written[at] as string;
			const field = toField(prefix + name, record[name]);
			if (field) return field;
		}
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
	constructor(readonly record: JsonRecord) {}

	/** At the top level only: a nested `id` is an owner's, not the record's. */
	own(names: readonly string[], fits?: (text: string) => boolean): Field | undefined {
		const first = firstOf(this.record, names);
		if (!first || !fits || fits(first.text)) return first;
		return this.own(names.slice(names.indexOf(compact(first.path)) + 1), fits);
	}

	find(names: readonly string[]): Field | undefined {
		const own = this.own(names);
		if (own) return own;
		const inner = [...innerRecords(this.record)];
		for (const name of inner.length > 0 ? names : []) {
			for (const [prefix, record] of inner) {
				const field = firstOf(record, [name], prefix);
				if (field) return field;
			}
		}
		return undefined;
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
		for (const [name, value] of Object.entries(this.record)) {
			const field = toField(name, pattern.exec(textOf(value) ?? '')?.[0]);
			if (field && this.own([compact(name)])?.path === name) return field;
		}
		return undefined;
	}
}
