import { upsert } from '../database/bulk';
import { flag } from '../database/define';
import type { Database } from '../database/schema';
import type { CaseRow } from '../database/tables/cases';
import type { NameRow, WorkRow } from '../database/tables/names';
import { watchlistsOf } from '../store/read';
import { passes, type CaseFilter } from './filter';

/** While it is held, work and retention wait, since a case that is half imported seems old and lacks its ticket. */
export const IMPORT_LOCK = 'the import';

/**
 * The work that some cases give one Name. A customer's login gets no ticket, alert or containment. The filter goes by
 * the highest priority, so that a case is followed to its end.
 */
export function workOf({ name, filter }: Pick<NameRow, 'name' | 'filter'>, cases: CaseRow[]): WorkRow[] {
	const wanted = JSON.parse(filter) as CaseFilter;
	const isWanted = (row: CaseRow) =>
		row.role !== 'customer' &&
		passes(wanted, {
			kind: row.kind,
			priority: row.highestPriority,
			role: row.role,
			watchlists: watchlistsOf(row),
		});
	return cases.filter(isWanted).map((row) => ({
		name,
		caseId: row.id,
		dueAt: 0,
		priority: row.priority,
		isBacklog: flag(row.origin !== 'watch'),
		revision: row.revision,
	}));
}

export const saveWork = async (db: Database, rows: WorkRow[]): Promise<void> =>
	await upsert(db, 'work', ['caseId', 'name'], rows);

/** Has each Name look at cases that have changed, except the one that changed them. */
export async function addWork(db: Database, cases: CaseRow[], changedBy?: string): Promise<void> {
	const names = await db
		.selectFrom('names')
		.select(['name', 'filter'])
		.where('followsCases', '=', 1)
		.execute();
	await saveWork(
		db,
		names.flatMap((row) => (row.name === changedBy ? [] : workOf(row, cases))),
	);
}

const selectRunningImport = (db: Database) =>
	db
		.selectFrom('locks')
		.select('holder')
		.where('locks.name', '=', IMPORT_LOCK)
		.where('until', '>', Date.now());

export const isImporting = async (db: Database): Promise<boolean> =>
	(await selectRunningImport(db).executeTakeFirst()) !== undefined;

function selectDueWork(db: Database, name: string) {
	return db
		.selectFrom('work')
		.selectAll()
		.where('name', '=', name)
		.where('dueAt', '<=', Date.now())
		.where(({ not, exists }) => not(exists(selectRunningImport(db))));
}

export const hasDueWork = async (db: Database, name: string): Promise<boolean> =>
	(await selectDueWork(db, name).limit(1).executeTakeFirst()) !== undefined;

/** The most urgent first. Within a priority, news goes before a backlog and the latest change before earlier ones. */
export const readDueWork = async (db: Database, name: string, limit: number): Promise<WorkRow[]> =>
	await selectDueWork(db, name)
		.orderBy('priority')
		.orderBy('isBacklog')
		.orderBy('revision', 'desc')
		.limit(limit)
		.execute();

/** Ends a piece of work, or puts it off until `comeBackAt`. If the case has changed meanwhile, it stays due. */
export async function finishWork(
	db: Database,
	{ name, caseId, revision }: WorkRow,
	comeBackAt?: number,
): Promise<void> {
	const unchanged = { name, caseId, revision };
	if (comeBackAt === undefined)
		await db
			.deleteFrom('work')
			.where(({ and }) => and(unchanged))
			.execute();
	else
		await db
			.updateTable('work')
			.set({ dueAt: comeBackAt })
			.where(({ and }) => and(unchanged))
			.execute();
}
