import { DAY_MS } from '../../../nodes/ThreatIntel/core/time';
import type { Database } from '../database/schema';
import type { ExceptionRow } from '../database/tables/cases';
import { MUTES } from '../store/entry';
import { readBrief, type Brief } from './briefs';

export const SOON_DAYS = 30;

export interface ListedException extends Pick<ExceptionRow, 'key' | 'kind' | 'reason' | 'author' | 'until'> {
	/** The account or host of a mute. */
	mutes: string | null;
	case: Brief | null;
}

/** Those that hold a finding back, and all mutes. */
const selectInForce = (db: Database) =>
	db
		.selectFrom('exceptions')
		.where('endedAt', 'is', null)
		.where(({ eb, or, exists, selectFrom }) =>
			or([
				eb('caseId', '=', MUTES),
				exists(
					selectFrom('findings')
						.select('id')
						.whereRef('findings.caseId', '=', 'exceptions.caseId')
						.where('state', '=', 'accepted'),
				),
			]),
		);

export async function countExceptions(db: Database, now: number) {
	return await selectInForce(db)
		.select(({ fn }) => [
			fn.countAll<number>().as('inForce'),
			fn
				.countAll<number>()
				.filterWhere('until', '<=', now + SOON_DAYS * DAY_MS)
				.as('endingSoon'),
		])
		.executeTakeFirstOrThrow();
}

export async function toListed(db: Database, rows: ExceptionRow[]): Promise<ListedException[]> {
	const listed: ListedException[] = [];
	for (const { key, kind, reason, author, until, subject, caseId } of rows)
		listed.push({ key, kind, reason, author, until, mutes: subject, case: await readBrief(db, caseId) });
	return listed;
}

/** The next to end comes first. */
export async function listExceptions(db: Database, limit: number, offset = 0): Promise<ListedException[]> {
	const inOrder = selectInForce(db).selectAll().orderBy('until').orderBy('key');
	return await toListed(db, await inOrder.limit(limit).offset(offset).execute());
}
