import { partition } from '../../../nodes/ThreatIntel/findings/group';
import { byPriority, type Priority } from '../../../nodes/ThreatIntel/findings/priority';
import { insertNew, selectFor, upsert } from '../database/bulk';
import { flag } from '../database/define';
import type { Database } from '../database/schema';
import type { CaseRow, FindingState } from '../database/tables/cases';
import type { EntryRow, MilestoneRow } from '../database/tables/log';
import { digestOf } from '../digest';
import { addWork } from '../work/queue';
import { CASE_EVENTS } from './entries';
import type { NewEntry } from './entry';
import { milestonesOf } from './milestones';

/** How a transaction has changed a case. */
export interface Touch {
	/** The key of the last entry that changed it. */
	key: string;
	revision: number;
	/** Whether findings came, changed or went. */
	hasNews: boolean;
	/** The row as recording has left it, which is then not yet in the database. */
	row?: CaseRow;
}

interface Writer {
	now: number;
	/** The Name whose own change this is. */
	name?: string;
	toRow(entry: NewEntry, row: CaseRow): EntryRow;
}

type FindingCount = { state: FindingState; priority: Priority; count: number };
type Due = Pick<CaseRow, 'dueOn' | 'overdueAt'>;

function recount(before: CaseRow, counts: FindingCount[], due: Due | undefined, now: number): CaseRow {
	const inState = (wanted: FindingState) => counts.filter(({ state }) => state === wanted);
	const countOf = (some: FindingCount[]) => some.reduce((sum, { count }) => sum + count, 0);
	const highestOf = (some: FindingCount[]) => some.toSorted(byPriority)[0]?.priority;

	const isOpen = inState('open').length > 0;
	const highestPriority = highestOf(counts) ?? before.highestPriority;
	const overdueAt = due?.overdueAt ?? null;
	return {
		...before,
		state: isOpen ? 'open' : inState('accepted').length > 0 ? 'accepted' : 'closed',
		priority: highestOf(inState('open')) ?? highestPriority,
		highestPriority,
		findingCount: countOf(counts),
		openCount: countOf(inState('open')),
		resolvedCount: countOf(inState('resolved')),
		openedAt: isOpen && before.state !== 'open' ? now : before.openedAt,
		closedAt: isOpen ? null : (before.closedAt ?? now),
		changedAt: Math.max(now, before.changedAt),
		dueOn: due?.dueOn ?? null,
		overdueAt,
		isOverdue: flag(isOpen && overdueAt !== null && overdueAt <= now),
	};
}

function changeOf(before: CaseRow, after: CaseRow, hasNews: boolean): NewEntry | undefined {
	const { id } = after;
	if (after.state !== 'open') {
		if (before.state !== 'open') return undefined;
		const isResolved = after.resolvedCount === after.findingCount;
		return CASE_EVENTS.closed.make(id, { as: isResolved ? 'resolved' : after.state });
	}
	if (before.findingCount === 0) return CASE_EVENTS.opened.make(id, {});
	if (before.state !== 'open') return CASE_EVENTS.reopened.make(id, {});
	if (byPriority(after, before) < 0) return CASE_EVENTS.escalated.make(id, { from: before.priority });
	return hasNews ? CASE_EVENTS.updated.make(id, {}) : undefined;
}

/** An event's key comes from the entry that caused it, so it is the same after a restore from a backup. */
function eventsOf(before: CaseRow, after: CaseRow, { key, hasNews }: Touch): NewEntry[] {
	const change = changeOf(before, after, hasNews);
	const events = change ? [change] : [];
	if (after.isOverdue && !before.isOverdue && after.dueOn)
		events.push(CASE_EVENTS.overdue.make(after.id, { dueOn: after.dueOn }));
	return events.map((event) => ({ ...event, key: digestOf(after.id, event.type, key) }));
}

/** Makes each case's row agree with its findings and tickets, and gives every Name its work. Gives the events. */
export async function refreshCases(
	db: Database,
	touched: Map<string, Touch>,
	writer: Writer,
): Promise<EntryRow[]> {
	const ids = [...touched.keys()];
	const stored = await selectFor(
		ids.filter((id) => !touched.get(id)?.row),
		(some) => db.selectFrom('cases').selectAll().where('id', 'in', some),
	);
	const counts = await selectFor(ids, (some) =>
		db
			.selectFrom('findings')
			.select(({ fn }) => ['caseId', 'state', 'priority', fn.countAll<number>().as('count')])
			.where('caseId', 'in', some)
			.groupBy(['caseId', 'state', 'priority']),
	);
	const dues = await selectFor(ids, (some) =>
		db
			.selectFrom('tickets')
			.select(({ fn }) => ['caseId', fn.min('dueOn').as('dueOn'), fn.min('overdueAt').as('overdueAt')])
			.where('caseId', 'in', some)
			.where('state', '=', 'open')
			.groupBy('caseId'),
	);
	const storedById = new Map(stored.map((row) => [row.id, row]));
	const countsById = new Map(partition(counts, ({ caseId }) => caseId).map((own) => [own[0].caseId, own]));
	const duesById = new Map(dues.map((due) => [due.caseId, due]));

	const rows: CaseRow[] = [];
	const events: EntryRow[] = [];
	const milestones: MilestoneRow[] = [];
	for (const [id, touch] of touched) {
		const before = touch.row ?? storedById.get(id);
		if (!before) continue;
		const after = recount(before, countsById.get(id) ?? [], duesById.get(id), writer.now);
		const own = eventsOf(before, after, touch).map((event) => writer.toRow(event, after));
		after.revision = Math.max(before.revision, own.at(-1)?.revision ?? touch.revision);
		rows.push(after);
		events.push(...own);
		milestones.push(...own.flatMap((event) => milestonesOf(event, after)));
	}
	await upsert(db, 'cases', ['id'], rows);
	await insertNew(db, 'milestones', milestones);
	await addWork(db, rows, writer.name);
	return events;
}
