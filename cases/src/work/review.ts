import { inBatches } from '../../../nodes/ThreatIntel/core/steps';
import { selectFor } from '../database/bulk';
import type { Database } from '../database/schema';
import type { CaseRow } from '../database/tables/cases';
import { digestOf } from '../digest';
import type { Store } from '../store/store';
import { saveWork, workOf } from './queue';

const CASES_PER_WRITE = 500;

async function queueFor(db: Database, name: string, cases: CaseRow[]): Promise<void> {
	const row = await db
		.selectFrom('names')
		.select(['name', 'filter'])
		.where('name', '=', name)
		.executeTakeFirst();
	if (row) await saveWork(db, workOf(row, cases));
}

/** Has one Name look at cases that have not changed here, as when a person has changed their tickets. */
export async function reviewCases(db: Database, name: string, caseIds: string[]): Promise<void> {
	await queueFor(
		db,
		name,
		await selectFor(caseIds, (some) => db.selectFrom('cases').selectAll().where('id', 'in', some)),
	);
}

/** Has a Name look at every case that is open or has an open ticket. */
async function reviewOpenCases(store: Store, name: string): Promise<void> {
	const open = await store.db
		.selectFrom('cases')
		.select('id')
		.where('state', '=', 'open')
		.union(store.db.selectFrom('tickets').select('caseId as id').where('state', '=', 'open'))
		.execute();
	for (const ids of inBatches(
		open.map(({ id }) => id),
		CASES_PER_WRITE,
	))
		await store.write({ actor: name }, async ({ db }) => await reviewCases(db, name, ids));
}

/** Call it as an operation starts. When its settings are not those of its last run, it looks at all open cases again. */
export async function startRun(store: Store, name: string, settings: unknown): Promise<void> {
	const digest = digestOf(settings);
	const row = await store.db
		.selectFrom('names')
		.select('settings')
		.where('name', '=', name)
		.executeTakeFirst();
	if (row?.settings !== digest) await reviewOpenCases(store, name);
	await store.write({ actor: name }, async ({ db, now }) => {
		await db
			.updateTable('names')
			.set({ settings: digest, lastRunAt: now })
			.where('name', '=', name)
			.execute();
	});
}
