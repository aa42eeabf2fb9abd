import { listLeftToPerson, listWaitingRequests } from '../containment/approvals';
import { isOfOpenFinding } from '../containment/request';
import { NEED_A_PERSON } from '../containment/states';
import { selectFor } from '../database/bulk';
import type { Database } from '../database/schema';
import type { CaseRow } from '../database/tables/cases';
import type { TicketRow } from '../database/tables/tickets';
import { OVER_LIMIT } from '../tickets/limit';
import { HANDED_OVER } from '../tickets/tasks';
import { readTickets, toBriefs, type Brief } from './briefs';
import { selectOpenWork } from './standing';

/** An infected device may have dozens of accounts. */
const ACCOUNTS_PER_CASE = 3;

/** Reasons for which a ticket only waits its turn. */
const PASSING_PROBLEMS = [OVER_LIMIT, HANDED_OVER];

export interface NeedyCase extends Brief {
	/** What only a person can do about it, apart from working on its ticket. It holds outside text. */
	need: string | null;
}

/** The cases with a login that waits for an approver, or that containment has left to a person. */
function selectUncontained(db: Database) {
	const waiting = db
		.selectFrom('approvalRequests')
		.select('id')
		.where('state', '=', 'waiting')
		.where((request) => request('expiresAt', 'is', null).or('expiresAt', '>', Date.now()));
	return db
		.selectFrom('leakChecks')
		.select('leakChecks.caseId')
		.where((check) => check('outcome', 'in', NEED_A_PERSON).or('requestId', 'in', waiting))
		.where(isOfOpenFinding);
}

/** A closed case is among them if its ticket cannot be closed. */
function selectNeedy(db: Database) {
	const ids = selectOpenWork(db)
		.select('id')
		.where(({ eb, exists, ref }) =>
			eb('priority', '=', 'P1').or(exists(selectUncontained(db).where('caseId', '=', ref('cases.id')))),
		)
		.unionAll(
			db
				.selectFrom('tickets')
				.select('caseId as id')
				.where('problemSince', '>=', 0)
				.where('problem', 'not in', PASSING_PROBLEMS),
		);
	return db.selectFrom('cases').where('id', 'in', ids);
}

export const countNeedy = async (db: Database) =>
	await selectNeedy(db)
		.select(({ fn }) => [
			fn.countAll<number>().as('total'),
			fn.countAll<number>().filterWhere('state', '=', 'open').as('open'),
		])
		.executeTakeFirstOrThrow();

async function containmentNeedsOf(db: Database, caseId: string): Promise<string[]> {
	const page = { caseId, limit: ACCOUNTS_PER_CASE + 1 };
	const waiting = await listWaitingRequests(db, page);
	const needs = [
		...waiting.map(({ account, directory }) => `Approve or decline containing ${account} in ${directory}`),
		...(await listLeftToPerson(db, page)).map(({ task }) => task),
	];
	return needs.length > ACCOUNTS_PER_CASE ? [...needs.slice(0, ACCOUNTS_PER_CASE), 'And more'] : needs;
}

const ticketNeedOf = ({ system, name, problem }: TicketRow) =>
	problem ? [`${name ?? 'Its ticket'} in ${system}: ${problem.replace(/\.$/, '')}`] : [];

export async function withNeeds(db: Database, rows: CaseRow[]): Promise<NeedyCase[]> {
	const ids = rows.map(({ id }) => id);
	const tickets = await readTickets(db, ids);
	const uncontained = await selectFor(ids, (some) =>
		selectUncontained(db).distinct().where('caseId', 'in', some),
	);
	const cases: NeedyCase[] = [];
	for (const brief of await toBriefs(db, rows)) {
		const isOwn = ({ caseId }: { caseId: string }) => caseId === brief.id;
		const needs = tickets.filter(isOwn).flatMap(ticketNeedOf);
		if (uncontained.some(isOwn)) needs.push(...(await containmentNeedsOf(db, brief.id)));
		cases.push({ ...brief, need: needs.join('. ') || null });
	}
	return cases;
}

/** The most urgent first, and of equals the oldest. */
export async function listNeedy(db: Database, limit: number, offset = 0): Promise<NeedyCase[]> {
	const inOrder = selectNeedy(db).selectAll().orderBy('priority').orderBy('openedAt').orderBy('id');
	const cases = await withNeeds(db, await inOrder.limit(limit).offset(offset).execute());
	return cases.map((one) => ({ ...one, need: one.need ?? 'An open P1' }));
}
