import { MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import type { Database } from '../database/schema';
import type { DeliveryRow } from '../database/tables/deliveries';
import type { NameRow } from '../database/tables/names';
import type { Source } from './source';
import { backoffAfter, CLOCK_TOLERANCE_MS, FAILURES_UNTIL_BACKOFF, hasPassed } from './waits';

/** A worker runs an execution on while n8n restarts. A hint's operation has a lock of its own, and needs less. */
export const leaseMsOf = ({ isHint }: Source): number => (isHint ? MINUTE_MS : 5 * MINUTE_MS);

export const RENEW_LEASE_EVERY_MS = 30_000;

function selectDue(db: Database, name: string, { keepsOrder }: Source, running: string[]) {
	const now = Date.now();
	return db
		.selectFrom('deliveries')
		.selectAll()
		.where('name', '=', name)
		.where('state', '!=', 'parked')
		.where((row) => row.or([row('dueAt', '<=', now), row('changedAt', '>', now + CLOCK_TOLERANCE_MS)]))
		.$if(running.length > 0, (query) => query.where('eventId', 'not in', running))
		.$if(keepsOrder === true, (query) =>
			query.where(({ not, exists, selectFrom }) =>
				not(
					exists(
						selectFrom('deliveries as earlier')
							.select('earlier.position')
							.whereRef('earlier.caseId', '=', 'deliveries.caseId')
							.whereRef('earlier.name', '=', 'deliveries.name')
							.whereRef('earlier.position', '<', 'deliveries.position'),
					),
				),
			),
		);
}

/**
 * The items for the next execution, the most urgent first. `running` are those that this process knows to be out.
 *
 * A Name backs off twice over: for items that have failed, and for fresh ones. So a few items that keep failing never
 * hold a new one up, while an outage holds up both.
 */
export async function chooseItems(
	db: Database,
	name: NameRow,
	{ source, batchSize, running }: { source: Source; batchSize: number; running: string[] },
): Promise<DeliveryRow[]> {
	if (!hasPassed(backoffAfter(name.freshFailures), name.failedAt)) return [];
	let query = selectDue(db, name.name, source, running);
	if (!hasPassed(backoffAfter(name.failures), name.failedAt)) query = query.where('failures', '=', 0);

	if (name.failures >= FAILURES_UNTIL_BACKOFF) query = query.orderBy('failures');
	// A run of bad items looks like an outage, so every other try takes from the far end of the queue.
	const triesFarEnd = name.freshFailures >= FAILURES_UNTIL_BACKOFF && name.freshFailures % 2 === 1;
	query = triesFarEnd ? query.orderBy('position', 'desc') : query.orderBy('priority').orderBy('position');

	const first = await query.limit(1).executeTakeFirst();
	if (!first) return [];
	if (first.attempts > 0 || batchSize === 1) return [first];
	return await query.where('attempts', '=', 0).limit(batchSize).execute();
}

/** The rows of one execution, unless they have gone out again since. They all have the same count of attempts. */
export const sameAttempt = (db: Database, rows: DeliveryRow[]) =>
	db
		.updateTable('deliveries')
		.where('name', '=', rows[0]?.name ?? '')
		.where('attempts', '=', rows[0]?.attempts ?? 0)
		.where(
			'eventId',
			'in',
			rows.map(({ eventId }) => eventId),
		);

/** Gives the rows that it has leased, as they are now. */
export async function lease(db: Database, rows: DeliveryRow[], leaseMs: number): Promise<DeliveryRow[]> {
	const now = Date.now();
	const leased = await sameAttempt(db, rows)
		.set((row) => ({ state: 'out', attempts: row('attempts', '+', 1), dueAt: now + leaseMs, changedAt: now }))
		.returningAll()
		.execute();
	return leased.sort((a, b) => a.position - b.position);
}

export async function renewLease(db: Database, rows: DeliveryRow[], leaseMs: number): Promise<void> {
	const now = Date.now();
	await sameAttempt(db, rows)
		.where('state', '=', 'out')
		.set({ dueAt: now + leaseMs, changedAt: now })
		.execute();
}
