import { isRecord, type Json, type JsonRecord } from '../../core/json';
import { captionOf, isLabel, isValueName, labelledValueOf } from './labels';
import { unquote } from './quotes';

/** Where a value stands in a record. A list's records share their places, so each is judged once. */
export class Place {
	/** As the service spells it, with dots between levels and nothing for lists. */
	readonly path: string;
	/** The names that lead here. A value that is labelled goes by its label. */
	readonly steps: string[];
	/** The last step that says more than "value". */
	readonly tellingName: string;
	readonly holdsCookies: boolean;
	private children?: Map<string, Place>;

	constructor(
		parent?: Place,
		readonly name = '',
		label = name,
		path = parent?.path ? `${parent.path}.${name}` : name,
	) {
		this.path = path;
		this.steps = parent ? [...parent.steps, label] : [];
		this.tellingName = isValueName(label) && parent?.tellingName ? parent.tellingName : label;
		this.holdsCookies = /cookie/i.test(label);
	}

	child(name: string, label?: string): Place {
		const key = label === undefined ? name : `${name}\0${label}`;
		return this.children?.get(key) ?? this.remember(key, new Place(this, name, label));
	}

	/** The second of a pair is still in its list's field. */
	second(label: string): Place {
		const key = `\0\0${label}`;
		return this.children?.get(key) ?? this.remember(key, new Place(this, this.name, label, this.path));
	}

	private remember(key: string, place: Place): Place {
		(this.children ??= new Map()).set(key, place);
		cache.size += 1 + (key.length >> 6);
		return place;
	}
}

/** Records may be keyed by values, which must not fill the memory. */
const MAX_CACHED_PLACES = 20_000;
let cache = { root: new Place(), size: 0 };

/** An object in a list, such as one of a stealer log's logins. */
export interface Row {
	parent?: Row;
}

export interface Leaf {
	value: string | number | boolean;
	/** The value as text, without spaces or quotes around it. */
	text: string;
	place: Place;
	row?: Row;
	/** The mask that found nothing in it, which is asked again for its details and its ID. */
	harmlessTo?: object;
}

function addFields(leaves: Leaf[], holder: JsonRecord, place: Place, outer?: Row, isElement = false): void {
	const labelled = place.holdsCookies ? undefined : labelledValueOf(holder, place.steps.length === 0);
	// A list of labelled values is one object, written another way.
	const row = isElement && (!labelled || labelled.label === 'cookie') ? { parent: outer } : outer;
	for (const name in holder) {
		const goesBy = labelled && (name === labelled.name ? labelled.label : captionOf(labelled.label, name));
		add(leaves, holder[name], place.child(name, goesBy), row);
	}
}

function add(leaves: Leaf[], value: Json | undefined, place: Place, row?: Row, isElement = false): void {
	if (isRecord(value)) addFields(leaves, value, place, row, isElement);
	else if (Array.isArray(value)) {
		// In a list of pairs such as ['email', …] the second goes by the first.
		const [first] = value;
		const label = isElement && value.length === 2 && isLabel(first) ? first : undefined;
		value.forEach((element, index) =>
			add(leaves, element, index === 1 && label ? place.second(label) : place, row, true),
		);
	} else if (value !== null && value !== undefined) {
		const text = unquote(String(value).trim());
		leaves.push({ value, text, place, row, harmlessTo: undefined });
	}
}

/** Every string, number and boolean of a record, in the order of its fields. */
export function leavesOf(record: JsonRecord): Leaf[] {
	if (cache.size > MAX_CACHED_PLACES) cache = { root: new Place(), size: 0 };
	const leaves: Leaf[] = [];
	addFields(leaves, record, cache.root);
	return leaves;
}

/** Copies a record with other values in place of its leaves, which are counted as `leavesOf` lists them. */
export function replaceLeaves(
	record: JsonRecord,
	valueAt: (index: number) => Json,
	rename: (name: string, firstLeaf: number) => string,
): JsonRecord {
	let index = 0;
	const copy = (value: Json): Json => {
		if (value === null || value === undefined) return value;
		if (typeof value !== 'object') return valueAt(index++);
		if (Array.isArray(value)) return value.map(copy);
		// Spreading keeps a field named __proto__ a field.
		const copied = { ...value };
		let renamed: Map<string, string> | undefined;
		for (const name in value) {
			const shown = rename(name, index);
			if (shown !== name) (renamed ??= new Map()).set(name, shown);
			copied[name] = copy(value[name] as Json);
		}
		if (!renamed) return copied;
		return Object.fromEntries(
			Object.entries(copied).map(([name, inner]) => [renamed.get(name) ?? name, inner]),
		);
	};
	return copy(record) as JsonRecord;
}

/** Judges each place once. */
export function byPlace<T>(judge: (place: Place) => T): (place: Place) => T {
	const results = new WeakMap<Place, T>();
	return (place) => {
		let result = results.get(place);
		if (result === undefined) results.set(place, (result = judge(place)));
		return result;
	};
}
