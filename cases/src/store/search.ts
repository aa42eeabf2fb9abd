import type { Expression, ExpressionBuilder, SqlBool } from 'kysely';
import type { KindName } from '../../../nodes/ThreatIntel/core/kinds';
import type { Priority } from '../../../nodes/ThreatIntel/findings/priority';
import type { Database, Tables } from '../database/schema';
import type { CaseRow, CaseState, TermType } from '../database/tables/cases';
import { isCaseId } from './entry';
import { watchlistsOf } from './read';
import { spellTerm } from './terms';

/** Picks cases by the columns of their rows. */
export type CaseCondition = (cases: ExpressionBuilder<Tables, 'cases'>) => Expression<SqlBool>;

type TermCondition = (terms: ExpressionBuilder<Tables, 'caseTerms'>) => Expression<SqlBool>;

/** Up to this many cases are fetched by their IDs. A term of more cases is soon met by going through them in order. */
const MAX_CASES_BY_ID = 500;

/** Any part of these is searched. Tickets, domains and watchlists must be named whole. */
const NAME_TYPES: TermType[] = ['account', 'bin', 'device', 'flaw', 'host', 'victim'];

/** A case must meet every part that is given. */
export interface CaseQuery {
	states?: CaseState[];
	priorities?: Priority[];
	kinds?: KindName[];
	isOverdue?: boolean;
}

/** A query for cases. Add an order and a limit. */
export function selectCases(db: Database, { states, priorities, kinds, isOverdue }: CaseQuery) {
	let query = db.selectFrom('cases').selectAll('cases');
	if (states) query = query.where('cases.state', 'in', states);
	if (priorities) query = query.where('cases.priority', 'in', priorities);
	if (kinds) query = query.where('cases.kind', 'in', kinds);
	if (isOverdue) query = query.where('cases.state', '=', 'open').where('cases.isOverdue', '=', 1);
	return query;
}

/** A customer's login is recorded, and is no work for anyone. */
export const isWork: CaseCondition = (cases) =>
	cases.or([cases('cases.role', 'is', null), cases('cases.role', '!=', 'customer')]);

const withCaseIds =
	(ids: string[]): CaseCondition =>
	(cases) =>
		ids.length > 0 ? cases('cases.id', 'in', ids) : cases.lit(false);

/** The cases that have one of these terms. Undefined if none has. */
async function findByTerms(db: Database, conditions: TermCondition[]): Promise<CaseCondition | undefined> {
	const terms = db.selectFrom('caseTerms').select('caseId');
	const ids: string[] = [];
	for (const condition of conditions) {
		const rows = await terms
			.where(condition)
			.limit(MAX_CASES_BY_ID + 1)
			.execute();
		ids.push(...rows.map(({ caseId }) => caseId));
		if (ids.length <= MAX_CASES_BY_ID) continue;
		const matching = terms.where((term) => term.or(conditions.map((isMet) => isMet(term))));
		return ({ exists, ref }) => exists(matching.where('caseId', '=', ref('cases.id')));
	}
	return ids.length > 0 ? withCaseIds(ids) : undefined;
}

const isTerm =
	(type: TermType, text: string): TermCondition =>
	(terms) =>
		terms.and({ type, value: spellTerm(type, text) });

/** SQLite takes twice as long for `like`, whose wildcards would also need escaping. */
const holdsText =
	(text: string): TermCondition =>
	({ eb, fn, val }) =>
		eb('type', 'in', NAME_TYPES).and('value', '!=', fn<string>('replace', ['value', val(text), val('')]));

/** The cases of a case's ID, a ticket or a whole address, or else those with that text in a name. */
export async function findByText(db: Database, text: string): Promise<CaseCondition> {
	const part = spellTerm('device', text);
	if (isCaseId(part)) return withCaseIds([part]);
	const isAddress = text.includes('@');
	const whole = [isTerm(isAddress ? 'account' : 'ticket', text)];
	// Spelled as a host, an address would lose all before its domain.
	const types: TermType[] = isAddress ? ['watchlist'] : ['watchlist', 'domain', 'host'];
	const byName = [...types.map((type) => isTerm(type, text)), holdsText(part)];
	return (await findByTerms(db, whole)) ?? (await findByTerms(db, byName)) ?? withCaseIds([]);
}

export const findByTerm = async (db: Database, type: TermType, text: string): Promise<CaseCondition> =>
	(await findByTerms(db, [isTerm(type, text)])) ?? withCaseIds([]);

/** Every watchlist that has a case, by name. It steps through the index from one to the next. */
export async function listWatchlists(db: Database): Promise<ReturnType<typeof watchlistsOf>> {
	const firstAfter = async (
		value: string,
	): Promise<(Pick<CaseRow, 'watchlists'> & { value: string }) | undefined> =>
		await db
			.selectFrom('caseTerms')
			.innerJoin('cases', 'cases.id', 'caseTerms.caseId')
			.select(['value', 'watchlists'])
			.where('type', '=', 'watchlist')
			.where('value', '>', value)
			.orderBy('value')
			.limit(1)
			.executeTakeFirst();

	const names = new Map<string, string>();
	for (let row = await firstAfter(''); row; row = await firstAfter(row.value))
		for (const { id, name } of watchlistsOf(row)) names.set(id, name);
	return [...names].map(([id, name]) => ({ id, name })).sort((a, b) => a.name.localeCompare(b.name, 'en'));
}
