import { localDay } from '../../../nodes/ThreatIntel/core/zone';
import type { Database } from '../database/schema';
import type { CaseRow, ExceptionRow } from '../database/tables/cases';
import type { EntryRow } from '../database/tables/log';
import { describeEntry } from '../store/describe';
import { EXCEPTION_ENDED, EXCEPTION_MADE, FOUND } from '../store/entries';
import { MUTES } from '../store/entry';

/** An exception's `until` is the first instant of the day after its last. */
export const lastDayOf = (until: number, zone: string): string => localDay(until - 1, zone);

/** An entry in words, which may hold outside text. */
export function wordsOf(entry: EntryRow, zone: string): { event: string; detail: string | null } {
	const event = describeEntry(entry);
	if (entry.type !== EXCEPTION_MADE.type) return { event, detail: entry.note };
	return { event, detail: `Until ${lastDayOf(EXCEPTION_MADE.dataOf(entry).until, zone)}` };
}

/** The mutes that cover a finding of the case, or were the last to. */
export async function mutesOf(db: Database, { id, kind }: CaseRow): Promise<ExceptionRow[]> {
	// No card is ever muted, and a batch has too many to look through.
	if (kind === 'card') return [];
	return await db
		.selectFrom('exceptions')
		.selectAll()
		.where('caseId', '=', MUTES)
		.where('key', 'in', db.selectFrom('findings').select('exceptionKey').where('caseId', '=', id))
		.execute();
}

/** A mute's entries belong to no case. */
async function revisionsOfMutes(db: Database, row: CaseRow): Promise<number[]> {
	const keys = (await mutesOf(db, row)).map(({ key }) => key);
	if (keys.length === 0) return [];
	const entries = await db
		.selectFrom('entries')
		.select(['revision', 'key', 'type', 'data'])
		.where('caseId', '=', MUTES)
		.execute();
	const keyOf = (entry: Pick<EntryRow, 'key' | 'type' | 'data'>) =>
		entry.type === EXCEPTION_ENDED.type ? EXCEPTION_ENDED.dataOf(entry).exceptionKey : entry.key;
	return entries.filter((entry) => keys.includes(keyOf(entry))).map(({ revision }) => revision);
}

/** The latest first. A batch's cards are left out, since they would bury all else. */
export async function readHistory(
	db: Database,
	row: CaseRow,
	limit: number,
	offset: number,
): Promise<EntryRow[]> {
	const ofMutes = await revisionsOfMutes(db, row);
	return await db
		.selectFrom('entries')
		.selectAll()
		.where((entry) => {
			const isOwn = entry('caseId', '=', row.id);
			return ofMutes.length > 0 ? isOwn.or('revision', 'in', ofMutes) : isOwn;
		})
		.$if(row.kind === 'card', (entries) => entries.where('type', '!=', FOUND.type))
		.orderBy('revision', 'desc')
		.limit(limit)
		.offset(offset)
		.execute();
}
