import type { Database } from '../database/schema';
import type { DeliveryRow } from '../database/tables/deliveries';
import type { Transaction } from '../store/transaction';
import { deleteDeliveries, recordOutcome } from './queue';

/** `label` and `error` may hold outside text. `caseId` is `watch` for an alert that is about no case. */
export type ParkedItem = Pick<
	DeliveryRow,
	'name' | 'eventId' | 'caseId' | 'priority' | 'label' | 'attempts' | 'error'
> & { parkedAt: number };

export type ItemKey = Pick<DeliveryRow, 'name' | 'eventId'>;

const selectParked = (db: Database) => db.selectFrom('deliveries').where('state', '=', 'parked');

export async function countParked(db: Database): Promise<number> {
	const { count } = await selectParked(db)
		.select(({ fn }) => fn.countAll<number>().as('count'))
		.executeTakeFirstOrThrow();
	return count;
}

/** The longest parked first. */
export const listParked = async (db: Database, limit: number, offset = 0): Promise<ParkedItem[]> =>
	await selectParked(db)
		.select(['name', 'eventId', 'caseId', 'priority', 'label', 'attempts', 'error', 'changedAt as parkedAt'])
		.orderBy('changedAt')
		.orderBy('name')
		.orderBy('eventId')
		.limit(limit)
		.offset(offset)
		.execute();

const readParked = async (db: Database, { name, eventId }: ItemKey) =>
	await selectParked(db)
		.selectAll()
		.where('name', '=', name)
		.where('eventId', '=', eventId)
		.executeTakeFirst();

/** The item goes out again at once, with five more tries. False if it is not parked. */
export async function retryParked(tx: Transaction, key: ItemKey): Promise<boolean> {
	const row = await readParked(tx.db, key);
	if (!row) return false;
	await tx.db
		.updateTable('deliveries')
		.set({ state: 'waiting', dueAt: 0, changedAt: tx.now, strikes: 0, failures: 1 })
		.where('name', '=', row.name)
		.where('eventId', '=', row.eventId)
		.execute();
	await tx.db.updateTable('names').set({ failedAt: null }).where('name', '=', row.name).execute();
	await recordOutcome(tx, [row], 'retried');
	return true;
}

/** The item is given up, and the case's history says by whom. False if it is not parked. */
export async function skipParked(tx: Transaction, key: ItemKey): Promise<boolean> {
	const row = await readParked(tx.db, key);
	if (!row) return false;
	await deleteDeliveries(tx.db, row.name, [row.eventId]);
	await recordOutcome(tx, [row], 'skipped');
	return true;
}
