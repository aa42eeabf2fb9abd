import type { Expression, ExpressionBuilder, SqlBool } from 'kysely';
import { Fault } from '../../../nodes/ThreatIntel/core/fault';
import type { Database, Tables } from '../database/schema';
import type { CaseRow, FindingRow } from '../database/tables/cases';
import type { Found } from './found';

/** A finding's row, with its facts. Its `priority` may have been raised above that of `found`. */
export interface CaseFinding extends FindingRow {
	found: Found;
}

/** Picks findings by the columns of their rows. */
export type FindingCondition = (findings: ExpressionBuilder<Tables, 'findings'>) => Expression<SqlBool>;

/** The findings that someone who saw the case at that revision was shown. */
export const shownAt =
	(revision: number): FindingCondition =>
	(findings) =>
		findings('findings.newsRevision', '<=', revision);

export const withIds =
	(ids: string[]): FindingCondition =>
	(findings) =>
		ids.length > 0 ? findings('findings.id', 'in', ids) : findings.lit(false);

export const readCase = async (db: Database, id: string): Promise<CaseRow | undefined> =>
	await db.selectFrom('cases').selectAll().where('id', '=', id).executeTakeFirst();

export async function requireCase(db: Database, id: string): Promise<CaseRow> {
	const row = await readCase(db, id);
	if (row) return row;
	throw new Fault(
		'notFound',
		'No case has that ID',
		"Take 'caseId' from a Case Trigger or from Get Many. A case is deleted some time after it has closed.",
	);
}

export const watchlistsOf = ({ watchlists }: Pick<CaseRow, 'watchlists'>): Found['watchlists'] =>
	JSON.parse(watchlists) as Found['watchlists'];

/** A query for findings with their facts. Add conditions and a limit, and map its rows with `toCaseFinding`. */
export const selectFindings = (db: Database) =>
	db
		.selectFrom('findings')
		.innerJoin('entries', 'entries.revision', 'findings.factsRevision')
		.selectAll('findings')
		.select('entries.data');

export const toCaseFinding = ({ data, ...row }: FindingRow & { data: string }): CaseFinding => ({
	...row,
	found: JSON.parse(data) as Found,
});

/** A case's most urgent findings in one state. A case may have tens of thousands, so there is always a limit. */
export async function readFindings(
	db: Database,
	caseId: string,
	state: FindingRow['state'],
	limit: number,
	condition?: FindingCondition,
): Promise<CaseFinding[]> {
	const rows = await selectFindings(db)
		.where('findings.caseId', '=', caseId)
		.where('findings.state', '=', state)
		.where((findings) => (condition ? condition(findings) : findings.lit(true)))
		.orderBy('findings.priority')
		.orderBy('findings.factsRevision')
		.limit(limit)
		.execute();
	return rows.map(toCaseFinding);
}
