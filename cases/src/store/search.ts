import type { KindName } from '../../../nodes/ThreatIntel/core/kinds';
import type { Priority } from '../../../nodes/ThreatIntel/findings/priority';
import type { Database } from '../database/schema';
import type { CaseState, TermType } from '../database/tables/cases';
import { spellTerm } from './terms';

/** A case must meet every part that is given. */
export interface CaseQuery {
	terms?: Partial<Record<TermType, string>>;
	states?: CaseState[];
	priorities?: Priority[];
	kinds?: KindName[];
	isOverdue?: boolean;
}

/** A query for cases. Add an order and a limit. */
export function selectCases(db: Database, { terms = {}, states, priorities, kinds, isOverdue }: CaseQuery) {
	let query = db.selectFrom('cases').selectAll('cases');
	if (states) query = query.where('cases.state', 'in', states);
	if (priorities) query = query.where('cases.priority', 'in', priorities);
	if (kinds) query = query.where('cases.kind', 'in', kinds);
	if (isOverdue) query = query.where('cases.state', '=', 'open').where('cases.isOverdue', '=', 1);
	for (const [type, text] of Object.entries(terms) as Array<[TermType, string | undefined]>) {
		if (text === undefined) continue;
		const withTerm = db
			.selectFrom('caseTerms')
			.where('value', '=', spellTerm(type, text))
			.where('type', '=', type);
		// Most cases share their watchlist and domain, so those are checked last. The other terms lead to a few cases.
		query =
			type === 'watchlist' || type === 'domain'
				? query.where(({ exists, ref }) =>
						exists(withTerm.select('caseId').where('caseId', '=', ref('cases.id'))),
					)
				: query.where('cases.id', 'in', withTerm.select('caseId'));
	}
	return query;
}
