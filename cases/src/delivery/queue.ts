import { partition } from '../../../nodes/ThreatIntel/findings/group';
import { oneLine } from '../../../nodes/ThreatIntel/core/text';
import { insertAll, insertNew, selectFor } from '../database/bulk';
import type { Database } from '../database/schema';
import type { DeliveryRow } from '../database/tables/deliveries';
import type { Transaction } from '../store/transaction';
import { DELIVERY, type Outcome } from './entries';
import type { NewDelivery } from './source';

const MAX_LABEL_LENGTH = 200;

/** Call it inside a write. An item whose `eventId` is queued already is left as it is. */
export async function queueDeliveries(db: Database, name: string, items: NewDelivery[]): Promise<void> {
	if (items.length === 0) return;
	const { successes } = await db
		.selectFrom('names')
		.select('successes')
		.where('name', '=', name)
		.executeTakeFirstOrThrow();
	const { last } = await db
		.selectFrom('deliveries')
		.select(({ fn }) => fn.max<number | null>('position').as('last'))
		.where('name', '=', name)
		.executeTakeFirstOrThrow();
	const rows = items.map(({ eventId, caseId, priority, label, data, notBefore = 0 }, index): DeliveryRow => ({
		name,
		eventId,
		caseId,
		position: (last ?? 0) + index + 1,
		priority,
		label: oneLine(label, MAX_LABEL_LENGTH),
		data: JSON.stringify(data),
		state: 'waiting',
		dueAt: notBefore,
		changedAt: Date.now(),
		attempts: 0,
		failures: 0,
		strikes: 0,
		successesBefore: successes,
		error: null,
	}));
	await insertNew(db, 'deliveries', rows);
}

/** What a Name has yet to deliver of one case, in order, be it waiting, out or parked. */
export const selectDeliveries = (db: Database, name: string, caseId: string) =>
	db
		.selectFrom('deliveries')
		.selectAll()
		.where('caseId', '=', caseId)
		.where('name', '=', name)
		.orderBy('position');

export async function deleteDeliveries(db: Database, name: string, eventIds: string[]): Promise<void> {
	await selectFor(eventIds, (some) =>
		db.deleteFrom('deliveries').where('name', '=', name).where('eventId', 'in', some),
	);
}

/** Ends the wait of a Name that backs off, and of its items that have failed. */
export async function tryAtOnce(db: Database, name: string): Promise<void> {
	await db.updateTable('names').set({ failedAt: null }).where('name', '=', name).execute();
	await db
		.updateTable('deliveries')
		.set({ dueAt: 0 })
		.where('name', '=', name)
		.where('state', '=', 'waiting')
		.where('failures', '>', 0)
		.execute();
}

/** Notes in each case's history what has become of some items. The cases are not touched, so no work follows. */
export async function recordOutcome(tx: Transaction, rows: DeliveryRow[], outcome: Outcome): Promise<void> {
	const entries = partition(rows, ({ caseId }) => caseId).map((ofCase) => {
		const [{ name, caseId, error }] = ofCase;
		const news = { name, outcome, count: ofCase.length, error: (outcome === 'parked' && error) || undefined };
		return tx.toRow(DELIVERY.make(caseId, news));
	});
	await insertAll(tx.db, 'entries', entries);
}
