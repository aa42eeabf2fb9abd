import { isLeak, KIND_NAMES } from '../../../nodes/ThreatIntel/core/kinds';
import { DAY_MS } from '../../../nodes/ThreatIntel/core/time';
import { insertNew } from '../database/bulk';
import { CASE_TABLES, type Database } from '../database/schema';
import { revisionReadByAll } from '../names/retention';
import { MUTES, WATCH } from '../store/entry';
import { selectFindings, toCaseFinding } from '../store/read';
import type { Store } from '../store/store';
import type { Transaction } from '../store/transaction';
import { isImporting } from '../work/queue';
import { SWEPT } from './entries';

/** Few enough for one short transaction. A larger case goes in several. */
const ROWS_PER_WRITE = 1000;

const LEAK_KINDS = KIND_NAMES.filter(isLeak);

/** Nothing more happens to a batch of cards once its day is over, so its ticket may outlive it. */
function selectPastKeeping(db: Database, before: number, readByAll: number) {
	return (
		db
			.selectFrom('cases')
			.select('id')
			.where('changedAt', '<', before)
			.where('state', '!=', 'accepted')
			.where(({ or, eb, ref }) =>
				or([eb('kind', 'in', LEAK_KINDS), eb('resolvedCount', '=', ref('findingCount'))]),
			)
			.where(({ not, exists, selectFrom }) =>
				not(
					exists(
						selectFrom('exceptions')
							.select('key')
							.whereRef('caseId', '=', 'cases.id')
							.where('endedAt', 'is', null),
					),
				),
			)
			.where(({ or, eb, not, exists, selectFrom }) =>
				or([
					eb('kind', '=', 'card'),
					not(
						exists(
							selectFrom('tickets')
								.select('caseId')
								.whereRef('caseId', '=', 'cases.id')
								.where('state', '=', 'open'),
						),
					),
				]),
			)
			// A Name has yet to hear of these.
			.where('revision', '<=', readByAll)
			.where('id', 'not in', db.selectFrom('deliveries').select('caseId'))
			.where('id', 'not in', db.selectFrom('work').select('caseId').where('dueAt', '=', 0))
			.orderBy('changedAt')
	);
}

/** Gives how many it has deleted. */
async function deleteSomeFindings(db: Database, caseId: string, limit: number): Promise<number> {
	const rows = await selectFindings(db).where('findings.caseId', '=', caseId).limit(limit).execute();
	if (rows.length === 0) return 0;
	const undated = rows.map(toCaseFinding).filter(({ found }) => isLeak(found.kind) && !found.observedAt);
	await insertNew(
		db,
		'sweptSubjects',
		undated.map(({ subjectId }) => ({ subjectId })),
	);
	await db
		.deleteFrom('entries')
		.where(
			'revision',
			'in',
			rows.map(({ factsRevision }) => factsRevision),
		)
		.execute();
	await db
		.deleteFrom('findings')
		.where(
			'id',
			'in',
			rows.map(({ id }) => id),
		)
		.execute();
	return rows.length;
}

/** Day one goes by the latest such entry, so it is written with the deletion. */
async function noteSwept(tx: Transaction, cases: number, before: number): Promise<void> {
	await tx.db.deleteFrom('entries').where('type', '=', SWEPT.type).where('at', '<', before).execute();
	await tx.append(SWEPT.make(WATCH, { cases, before }));
}

/** Deletes up to a transaction's worth. False if nothing was due. */
async function sweepOnce(tx: Transaction, before: number): Promise<boolean> {
	const { db } = tx;
	// A case that is half imported looks older than it is.
	if (await isImporting(db)) return false;
	const rowsPerCase = CASE_TABLES.length;
	const due = await selectPastKeeping(db, before, await revisionReadByAll(db))
		.limit(Math.ceil(ROWS_PER_WRITE / rowsPerCase))
		.execute();
	let room = ROWS_PER_WRITE;
	const emptied: string[] = [];
	for (const { id } of due) {
		room -= await deleteSomeFindings(db, id, room);
		if (room === 0) break;
		emptied.push(id);
	}
	if (emptied.length > 0) {
		for (const table of CASE_TABLES) await db.deleteFrom(table).where('caseId', 'in', emptied).execute();
		await db.deleteFrom('cases').where('id', 'in', emptied).execute();
		await noteSwept(tx, emptied.length, before);
	}
	return due.length > 0;
}

/** Deletes old entries about the watch and mutes. The latest sweep stays, and so does a mute that still holds. */
async function deleteOldEntries(db: Database, before: number): Promise<void> {
	await db.deleteFrom('exceptions').where('caseId', '=', MUTES).where('endedAt', '<', before).execute();
	const old = db
		.selectFrom('entries')
		.select('revision')
		.where('caseId', 'in', [WATCH, MUTES])
		.where('at', '<', before)
		.where('key', 'not in', db.selectFrom('exceptions').select('key').where('caseId', '=', MUTES))
		.where('type', '!=', SWEPT.type)
		.limit(ROWS_PER_WRITE);
	await db.deleteFrom('entries').where('revision', 'in', old).execute();
}

/**
 * Deletes the cases that have been over for Keep Days. It takes at least one step, and further ones until `deadline`.
 * Of the watches whose Name has not expired, the one that keeps the longest counts.
 */
export async function sweep(store: Store, deadline: number): Promise<{ hasMore: boolean }> {
	const { keepDays } = await store.db
		.selectFrom('watches')
		.innerJoin('names', 'names.name', 'watches.name')
		.select(({ fn }) => fn.max<number | null>('keepDays').as('keepDays'))
		.executeTakeFirstOrThrow();
	if (keepDays === null) return { hasMore: false };
	const before = Date.now() - keepDays * DAY_MS;
	const cause = { actor: 'retention' };

	let hasMore: boolean;
	do hasMore = await store.write(cause, async (tx) => await sweepOnce(tx, before));
	while (hasMore && Date.now() < deadline);
	await store.write(cause, async ({ db }) => await deleteOldEntries(db, before));
	return { hasMore };
}
