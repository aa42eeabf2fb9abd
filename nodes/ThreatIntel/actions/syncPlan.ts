import { toFault } from '../core/fault';
import { textOf, type JsonRecord } from '../core/json';
import { idOf } from '../api/watchlists';
import { isBlank, listOf, refuse, tryParse } from '../core/input';
import type { Parameters } from '../n8n/reader';
import { readEntry, valuesOf, type EntryType } from './entryTypes';

/** One line of a sync's report. */
export interface Change {
	status: 'added' | 'unchanged' | 'removed' | 'refused';
	/** The entry's own fields. */
	values: JsonRecord;
	id?: string;
	reason?: string;
	item: number;
}

/** A blank row gives no entry, and a cell of domains or BINs may give several. */
function readRow(parameters: Parameters, type: EntryType): JsonRecord[] {
	// n8n turns a failed expression into undefined, and so does an upstream error item. Neither is a blank cell.
	const isBlankCell = (value: unknown) =>
		value === undefined && parameters.hasInput
			? refuse(
					'has no value in this item',
					'Check the expression, or filter out the items that lack the field.',
				)
			: isBlank(value);
	if (type.required.every(({ field }) => parameters.required(field, isBlankCell))) return [];
	const [only, ...others] = valuesOf(type);
	if (!only || others.length > 0) return [readEntry(parameters, type)];
	return parameters.required(only.field, listOf(only.parse)).map((value) => ({ [only.field.name]: value }));
}

/** Every entry that the input asks for, as if it were new, and every item that cannot be read, as refused. */
export function readWanted(items: Parameters[], type: EntryType): Change[] {
	return items.flatMap((parameters, item): Change[] => {
		try {
			return readRow(parameters, type).map((values) => ({ status: 'added', values, item }));
		} catch (error) {
			return [{ status: 'refused', values: {}, reason: toFault(error).withCure, item }];
		}
	});
}

/** The service may keep an entry as someone once typed it, so both sides are compared in their clean form. */
function keyOf(entry: JsonRecord, type: EntryType): string {
	const parts = valuesOf(type).map(
		({ field: { name }, parse }) => tryParse(parse, entry[name]) ?? textOf(entry[name]),
	);
	return JSON.stringify(parts.map((part) => part?.toLowerCase()));
}

function whyNotRemove(wanted: Change[]): string | undefined {
	const unreadable = wanted.find(({ status }) => status === 'refused');
	if (unreadable)
		return `Not removed, because item ${unreadable.item} could not be read and might have named it. Correct that item.`;
	return wanted.length > 0
		? undefined
		: 'Not removed, because no input item has a value. Check the source of the items.';
}

/** What to add and remove. Removals happen only where `removeFrom` names the watchlist. */
export function planSync(
	type: EntryType,
	wanted: Change[],
	watched: JsonRecord[],
	removeFrom?: string,
): Change[] {
	const watchedByKey = new Map(watched.map((entry) => [keyOf(entry, type), entry]));
	const wantedKeys = new Set<string>();

	const kept = wanted.flatMap((change): Change[] => {
		if (change.status === 'refused') return [change];
		const key = keyOf(change.values, type);
		if (wantedKeys.has(key)) return [];
		wantedKeys.add(key);
		const entry = watchedByKey.get(key);
		return [entry ? { ...change, status: 'unchanged', id: idOf(entry) } : change];
	});
	if (removeFrom === undefined) return kept;

	const doubt = whyNotRemove(wanted);
	const surplus = watched
		.filter((entry) => !wantedKeys.has(keyOf(entry, type)))
		.map((entry): Change => {
			const values = Object.fromEntries(
				valuesOf(type).map(({ field: { name } }) => [name, entry[name] ?? null]),
			);
			const isCertain =
				textOf(entry.watchlistid) === removeFrom &&
				idOf(entry) &&
				type.required.every(({ field }) => values[field.name]);
			const reason =
				doubt ??
				(isCertain
					? undefined
					: "Not removed, because the service does not give this entry's watchlist, ID or value.");
			return { status: reason ? 'refused' : 'removed', values, id: idOf(entry), reason, item: 0 };
		});
	return [...kept, ...surplus];
}
