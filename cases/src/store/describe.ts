import * as containmentEntries from '../containment/entries';
import type { EntryRow } from '../database/tables/log';
import * as deliveryEntries from '../delivery/entries';
import * as ticketEntries from '../tickets/entries';
import * as importEntries from '../import/entries';
import * as watchEntries from '../watch/entries';
import * as caseEntries from './entries';
import type { EntryType } from './entry';

const isEntryType = (value: unknown): value is EntryType<object> =>
	typeof value === 'object' && value !== null && 'describe' in value;

/** Every module that names types of entries. */
const MODULES: object[] = [
	caseEntries,
	caseEntries.CASE_EVENTS,
	deliveryEntries,
	containmentEntries,
	ticketEntries,
	watchEntries,
	importEntries,
];

const TYPES = new Map(
	MODULES.flatMap((module) => Object.values(module))
		.filter(isEntryType)
		.map((entryType) => [entryType.type, entryType]),
);

/** What an entry says, in one line of plain text. Its note is not part of it. */
export function describeEntry(row: Pick<EntryRow, 'type' | 'data'>): string {
	const entryType = TYPES.get(row.type);
	return entryType ? entryType.describe(entryType.dataOf(row)) : row.type;
}
