import type { DeliveryRow } from '../database/tables/deliveries';
import type { NameRow } from '../database/tables/names';
import { NO_FAILURES } from '../names/hold';
import { isCaseId } from '../store/entry';
import type { Transaction } from '../store/transaction';
import type { Ending } from './execution';
import { sameAttempt } from './lease';
import { deleteDeliveries, tryAtOnce, recordOutcome } from './queue';
import type { Feed, Source } from './source';
import { FAILURES_UNTIL_BACKOFF, waitAfter } from './waits';

const STRIKES_UNTIL_PARKED = 5;

/** When this many fresh items have failed in a row, the fault is not one item's. */
const FRESH_FAILURES_OF_OUTAGE = 2;

export interface Handler {
	source: Source;
	feed: Feed;
}

const updateName = async ({ db }: Transaction, { name }: NameRow, change: Partial<NameRow>) =>
	await db.updateTable('names').set(change).where('name', '=', name).execute();

async function succeed(
	tx: Transaction,
	name: NameRow,
	rows: DeliveryRow[],
	outcome: 'done' | 'handedOver',
	{ source, feed }: Handler,
): Promise<void> {
	await deleteDeliveries(
		tx.db,
		name.name,
		rows.map(({ eventId }) => eventId),
	);
	for (const row of rows) await feed.onDelivered?.(tx, row, outcome);
	const ofCases = rows.filter(({ caseId }) => isCaseId(caseId));
	if (!source.isHint) await recordOutcome(tx, ofCases, outcome);
	await updateName(tx, name, { ...NO_FAILURES, successes: name.successes + 1, succeededAt: tx.now });

	// The outage is over, so what it made wait need wait no longer.
	if (name.failingSince !== null && name.failures >= FAILURES_UNTIL_BACKOFF)
		await tryAtOnce(tx.db, name.name);
}

async function park(tx: Transaction, rows: DeliveryRow[], error: string): Promise<void> {
	const parked = await sameAttempt(tx.db, rows)
		.set({ state: 'parked', changedAt: tx.now, error })
		.returningAll()
		.execute();
	await recordOutcome(tx, parked, 'parked');
}

async function fail(
	tx: Transaction,
	name: NameRow,
	rows: DeliveryRow[],
	error: string,
	{ isHint }: Source,
): Promise<void> {
	const { now } = tx;
	const lone = rows.length === 1 ? rows[0] : undefined;
	const isFresh = !lone?.failures;
	const freshFailures = name.freshFailures + Number(isFresh);
	const doOthersSucceed =
		lone !== undefined && name.successes > lone.successesBefore && freshFailures < FRESH_FAILURES_OF_OUTAGE;

	// Nobody knows yet who is to blame for an item's first failure. It counts if four more do.
	const strikes = lone ? lone.strikes + Number(isFresh || doOthersSucceed) : 0;
	if (!isHint && strikes >= STRIKES_UNTIL_PARKED) {
		await park(tx, rows, error);
		if (name.failingSince === null) await updateName(tx, name, NO_FAILURES);
		return;
	}

	// A batch comes again at once, as single items.
	const failures = lone ? lone.failures + 1 : 0;
	await sameAttempt(tx.db, rows)
		.set({ state: 'waiting', failures, strikes, dueAt: now + waitAfter(failures), changedAt: now, error })
		.execute();
	await updateName(tx, name, {
		failures: name.failures + 1,
		freshFailures,
		failedAt: now,
		failingSince: name.failingSince ?? (doOthersSucceed ? null : now),
		error,
	});
}

/** Records how an execution has ended. Doing so twice changes nothing. */
export async function acknowledge(
	tx: Transaction,
	leased: DeliveryRow[],
	ending: Ending,
	handler: Handler,
): Promise<void> {
	const rows = await sameAttempt(tx.db, leased)
		.where('state', '=', 'out')
		.set({ state: 'waiting' })
		.returningAll()
		.execute();
	if (!rows[0]) return;
	const name = await tx.db
		.selectFrom('names')
		.selectAll()
		.where('name', '=', rows[0].name)
		.executeTakeFirstOrThrow();

	if (!('error' in ending)) await succeed(tx, name, rows, ending.status, handler);
	else if (ending.status === 'stopped' && !handler.source.isHint) await park(tx, rows, ending.error);
	else await fail(tx, name, rows, ending.error, handler.source);
}
