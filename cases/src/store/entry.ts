import type { EntryRow } from '../database/tables/log';

/** In place of a case's ID, for entries about the watch and the tenant themselves. */
export const WATCH = 'watch';

/** In place of a case's ID, since a mute reaches every case of its subject. */
export const MUTES = 'mutes';

export const isCaseId = (id: string): boolean => /^[0-9a-f]{32}$/.test(id);

/** An entry that has yet to be appended. */
export interface NewEntry {
	caseId: string;
	type: string;
	data: object;
	/** Give one where appending it twice must change nothing. It is unique in the whole tenant. */
	key?: string;
	note?: string;
}

export interface EntryType<Data extends object> {
	type: string;
	make(caseId: string, data: Data, more?: Pick<NewEntry, 'key' | 'note'>): NewEntry;
	dataOf(row: Pick<EntryRow, 'data'>): Data;
	/** What happened, as a line of the case's history and of the audit export. It may hold outside text. */
	describe(data: Data): string;
}

/** Names one type of entry, with the shape of its data and its wording. */
export function entryType<Data extends object>(
	type: string,
	describe: (data: Data) => string,
): EntryType<Data> {
	return {
		type,
		make: (caseId, data, more) => ({ caseId, type, data, key: more?.key, note: more?.note }),
		dataOf: ({ data }) => JSON.parse(data) as Data,
		describe,
	};
}
