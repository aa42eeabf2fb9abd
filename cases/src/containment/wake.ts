import type { Database } from '../database/schema';
import { WATCH } from '../store/entry';
import { saveWork } from '../work/queue';

/**
 * Says when a Name has to run although no case has changed: for an answer, a deadline or a mail. Zero is at once, and
 * undefined is never. It is one row of the Name's work, which belongs to no case.
 */
export async function wakeAt(db: Database, name: string, dueAt: number | undefined): Promise<void> {
	if (dueAt === undefined)
		await db.deleteFrom('work').where('name', '=', name).where('caseId', '=', WATCH).execute();
	// The trigger slows down while the due work looks the same, so each call has a new revision.
	else
		await saveWork(db, [{ name, caseId: WATCH, dueAt, priority: 'P1', isBacklog: 0, revision: Date.now() }]);
}
