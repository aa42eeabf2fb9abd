import type { Database } from '../database/schema';
import { digestOf } from '../digest';
import { isImporting } from '../work/queue';
import { expireExceptions, selectExpired } from './exceptions';
import type { Store } from './store';

/** Few enough for one short transaction. */
const CHANGES_PER_WRITE = 50;

const selectNewlyOverdue = (db: Database, now: number) =>
	db
		.selectFrom('cases')
		.select(['id', 'revision', 'dueOn', 'openedAt'])
		.where('state', '=', 'open')
		.where('isOverdue', '=', 0)
		.where('overdueAt', '<=', now);

async function hasDueChange(db: Database): Promise<boolean> {
	const now = Date.now();
	const expired = await selectExpired(db, now).limit(1).executeTakeFirst();
	return Boolean(expired ?? (await selectNewlyOverdue(db, now).limit(1).executeTakeFirst()));
}

/** Makes the changes that time alone brings: exceptions end, and cases fall overdue. With none, it writes nothing. */
export async function passTime(store: Store): Promise<void> {
	// A case that is half imported has not reached the present yet. The import passes time when it has ended.
	while ((await hasDueChange(store.db)) && !(await isImporting(store.db))) {
		await store.write({ actor: 'the clock' }, async (tx) => {
			await expireExceptions(tx, CHANGES_PER_WRITE);
			const overdue = await selectNewlyOverdue(tx.db, tx.now).limit(CHANGES_PER_WRITE).execute();
			for (const { id, revision, dueOn, openedAt } of overdue)
				tx.touch({ caseId: id, revision, key: digestOf(dueOn, openedAt) });
		});
	}
}
