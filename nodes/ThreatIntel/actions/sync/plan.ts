import { idOf } from '../../api/watchlists';
import { tryParse, withoutWww } from '../../core/input';
import { textOf, type JsonRecord } from '../../core/json';
import { valuesOf, type EntryType } from '../entryTypes';
import type { Value } from '../values';
import { isEmptyCell, type InputRow, type Place, type UnreadableRow } from './rows';

/** One line of a sync's report. */
export interface Change extends Partial<Place> {
	status: 'added' | 'unchanged' | 'removed' | 'kept' | 'refused';
	/** The entry's own fields, which an unreadable row lacks. */
	values?: JsonRecord;
	id?: string;
	reason?: string;
	/** Set where another line of the report already gives the cause of its `reason`. */
	isConsequence?: boolean;
}

/** The service may keep an entry as someone once typed it, so both sides are compared in their clean form. */
function keyOf(entry: JsonRecord, values: Value[]): string {
	const parts = values.map(({ field: { name }, parse }) =>
		isEmptyCell(entry[name]) ? undefined : (tryParse(parse, entry[name]) ?? textOf(entry[name])),
	);
	return JSON.stringify(
		parts.map((part) =>
			part
				?.toLowerCase()
				.replace(/’/g, "'")
				.replace(/\p{Pd}/gu, '-'),
		),
	);
}

/** Finds the entries that a row does not name exactly, and yet may mean. */
function nearMatcher(type: EntryType, unnamed: JsonRecord[]): (row: InputRow) => JsonRecord[] {
	const indexes = new Map<string, Map<string, JsonRecord[]>>();
	return ({ typed, unstated }) => {
		const stated = valuesOf(type).filter((value) => !unstated.includes(value));
		const names = stated.map(({ field }) => field.name).join();
		const index = indexes.get(names) ?? indexBy(unnamed, stated);
		indexes.set(names, index);
		const domain = textOf(typed.domain);
		const forms = domain?.startsWith('www.') ? [typed, { ...typed, domain: withoutWww(domain) }] : [typed];
		return forms.flatMap((form) => index.get(keyOf(form, stated)) ?? []);
	};
}

function indexBy(entries: JsonRecord[], values: Value[]): Map<string, JsonRecord[]> {
	const index = new Map<string, JsonRecord[]>();
	for (const entry of entries) {
		const key = keyOf(entry, values);
		index.set(key, [...(index.get(key) ?? []), entry]);
	}
	return index;
}

function changeOf(input: InputRow, exact: JsonRecord | undefined, near: JsonRecord[]): Change {
	const { item, row, values, unstated, lost } = input;
	if (lost && !exact && near.length > 0) {
		const reason = `'${lost.field.displayName}' has no value in this item, and an entry that has one is watched. Check the expression, or end it with ?? '' if the field may be missing.`;
		return { status: 'refused', values, item, row, reason };
	}
	const entry = exact ?? (unstated.length > 0 ? near[0] : undefined);
	return { status: entry ? 'unchanged' : 'added', values, item, row, id: entry && idOf(entry) };
}

function whyKeepAll(changes: Change[]): string | undefined {
	if (changes.length === 0) return 'no input item has a value. Check the source of the items.';
	const unreadable = changes.find(({ status }) => status === 'refused');
	return unreadable && `row ${unreadable.row} could not be read and might have named it. Correct that row.`;
}

/** What to add and remove. Removals happen only where `removeFrom` names the watchlist. */
export function planSync(
	type: EntryType,
	rows: Array<InputRow | UnreadableRow>,
	watched: JsonRecord[],
	removeFrom?: string,
): Change[] {
	const fields = valuesOf(type);
	const watchedByKey = new Map(watched.map((entry) => [keyOf(entry, fields), entry]));
	const wantedKeys = new Set(rows.flatMap((row) => ('values' in row ? keyOf(row.values, fields) : [])));
	const unnamed = watched.filter((entry) => !wantedKeys.has(keyOf(entry, fields)));
	const nearMatches = nearMatcher(type, unnamed);
	const spared = new Map<JsonRecord, string>();

	const changes = rows.flatMap((row): Change[] => {
		if (!('values' in row)) return [{ ...row, status: 'refused' }];
		const near = nearMatches(row);
		const [unstated] = row.unstated;
		const difference = unstated ? `gives no '${unstated.field.displayName}'` : 'differs only by "www."';
		for (const entry of near)
			spared.set(entry, `row ${row.row} may mean it, and ${difference}. If it should go, use Delete.`);
		const key = keyOf(row.values, fields);
		return wantedKeys.delete(key) ? [changeOf(row, watchedByKey.get(key), near)] : [];
	});
	if (removeFrom === undefined) return changes;

	const doubt = whyKeepAll(changes);
	const reported = new Set(changes.flatMap(({ id }) => id ?? []));
	const surplus = unnamed
		.filter((entry) => !reported.has(idOf(entry) ?? ''))
		.map((entry): Change => {
			const id = idOf(entry);
			const values = Object.fromEntries(fields.map(({ field: { name } }) => [name, entry[name] ?? null]));
			const isCertain =
				textOf(entry.watchlistid) === removeFrom &&
				id &&
				type.required.every(({ field }) => values[field.name]);
			const why =
				spared.get(entry) ??
				doubt ??
				(isCertain ? undefined : "the service does not give this entry's watchlist, ID or value.");
			return why ? keep({ status: 'removed', values, id }, why) : { status: 'removed', values, id };
		});
	// One cause keeps them all. A refused row tells it, and with no row at all the first of them does.
	const keptInDoubt = surplus.filter(({ reason }) => doubt && reason?.endsWith(doubt));
	for (const change of keptInDoubt.slice(changes.length > 0 ? 0 : 1)) change.isConsequence = true;
	return [...changes, ...surplus];
}

export const keep = (change: Change, why: string): Change =>
	Object.assign(change, { status: 'kept', reason: `Not removed, because ${why}` });
