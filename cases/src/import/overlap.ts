import { inBatches } from '../../../nodes/ThreatIntel/core/steps';
import { selectFor, upsert } from '../database/bulk';
import { CASE_TABLES, type Database } from '../database/schema';
import type { ReplacedFindingRow } from '../database/tables/imports';
import { FOUND } from '../store/entries';
import type { Found } from '../store/found';
import { isGraver, KnownFindings } from '../store/known';
import { selectFindings, toCaseFinding, type CaseFinding } from '../store/read';
import { recordFindings } from '../store/record';
import type { Store } from '../store/store';
import type { Transaction } from '../store/transaction';
import type { Lock } from '../work/lock';

// The new watch is published before the import, so that no leak falls between the two. It therefore records some
// findings that the log has too, and some that belong in the log's cases.

const FINDINGS_PER_WRITE = 100;
const CAUSE = { actor: 'the import' };

async function withoutTicket(db: Database, findings: CaseFinding[]): Promise<CaseFinding[]> {
	const routed = await selectFor(findings, (some) =>
		db
			.selectFrom('ticketFindings')
			.select('finding')
			.where('caseId', 'in', [...new Set(some.map(({ caseId }) => caseId))])
			.where(
				'finding',
				'in',
				some.map(({ id }) => id),
			),
	);
	const ids = new Set(routed.map(({ finding }) => finding));
	return findings.filter(({ id }) => !ids.has(id));
}

/** A finding may have several entries, and the key of any that stayed would clash with recording it again. */
async function deleteUnusedFacts(db: Database, caseId: string): Promise<void> {
	const ofCase = db.selectFrom('findings').where('caseId', '=', caseId);
	await db
		.deleteFrom('entries')
		.where('caseId', '=', caseId)
		.where('type', '=', FOUND.type)
		.where('origin', '!=', 'import')
		.where('revision', 'not in', ofCase.select('factsRevision'))
		.where('revision', 'not in', ofCase.select('newsRevision'))
		.execute();
}

/** Deletes findings that are about to be recorded again, and each case that had no other. */
async function takeOut(tx: Transaction, findings: CaseFinding[]): Promise<void> {
	if (findings.length === 0) return;
	const { db } = tx;
	await tx.refresh();
	await db
		.deleteFrom('findings')
		.where(
			'id',
			'in',
			findings.map(({ id }) => id),
		)
		.execute();

	for (const [caseId, { newsKey, revision }] of new Map(findings.map((one) => [one.caseId, one]))) {
		if (
			await db.selectFrom('findings').select('id').where('caseId', '=', caseId).limit(1).executeTakeFirst()
		) {
			await deleteUnusedFacts(db, caseId);
			tx.touch({ caseId, key: newsKey, revision });
			continue;
		}
		for (const table of CASE_TABLES) await db.deleteFrom(table).where('caseId', '=', caseId).execute();
		await db.deleteFrom('cases').where('id', '=', caseId).execute();
	}
}

/** The log's copy of a finding wins, since its case has the ticket. It keeps the hashes that only the watch has. */
export async function replaceWatchedCopies(tx: Transaction, findings: Found[]): Promise<Found[]> {
	const known = await KnownFindings.load(tx.db, findings);
	const copies = new Map<Found, CaseFinding>();
	for (const found of findings) {
		const isSameEscalation = (other: CaseFinding) =>
			other.origin !== 'import' && other.findingId === found.id && other.found.status === 'escalated';
		const copy =
			(found.status === 'escalated' && known.ofSubject(found).find(isSameEscalation)) || known.match(found);
		if (copy && copy.origin !== 'import') copies.set(found, copy);
	}
	const replaced = await withoutTicket(tx.db, [...new Set(copies.values())]);
	await takeOut(tx, replaced);
	const rows = replaced
		.filter(({ state }) => state !== 'resolved')
		.map(({ id, origin, changedAt, found }) => ({ id, origin, changedAt, data: JSON.stringify(found) }));
	await upsert(tx.db, 'replacedFindings', ['id'], rows);
	return findings.map((found) => {
		const { passwordId, numberId, hardwareId, facts } = copies.get(found)?.found ?? found;
		return { ...found, passwordId, numberId, hardwareId, facts: { ...facts, ...found.facts } };
	});
}

/** Records the watch's own findings of imported groups again, so that they join those cases as their latest news. */
export async function putNewsLast(store: Store, lock: Lock, timeZone: string): Promise<void> {
	const { db } = store;
	const importedGroups = db
		.selectFrom('cases')
		.select('groupId')
		.where('groupBy', '!=', 'bin')
		.where('id', 'in', db.selectFrom('importedFindings').select('caseId'));
	const rows = await db
		.selectFrom('cases')
		.innerJoin('findings', 'findings.caseId', 'cases.id')
		.select('findings.id')
		.where('groupId', 'in', importedGroups)
		.where('findings.origin', '!=', 'import')
		.where('findings.state', 'in', ['open', 'accepted'])
		.orderBy('factsRevision')
		.execute();

	for (const ids of inBatches(
		rows.map(({ id }) => id),
		FINDINGS_PER_WRITE,
	)) {
		await store.write(CAUSE, async (tx) => {
			await lock.renew(tx);
			const current = await selectFindings(tx.db).where('id', 'in', ids).orderBy('factsRevision').execute();
			const findings = await withoutTicket(tx.db, current.map(toCaseFinding));
			await takeOut(tx, findings);
			for (const { found, origin } of findings) await recordFindings(tx, [found], { origin, timeZone });
		});
	}
}

async function recordIfLacking(tx: Transaction, row: ReplacedFindingRow, timeZone: string): Promise<void> {
	const found = JSON.parse(row.data) as Found;
	const logged = (await KnownFindings.load(tx.db, [found])).match(found);
	const isLacking =
		logged?.state === 'resolved' ? row.changedAt > logged.changedAt : !logged || isGraver(found, logged);
	if (isLacking) await recordFindings(tx, [found], { origin: row.origin, timeZone });
	await tx.db.deleteFrom('replacedFindings').where('id', '=', row.id).execute();
}

/** The new watch may have seen a finding rise or come back after the old one had stopped. It will not say so again. */
export async function recordWhatLogLacks(store: Store, lock: Lock, timeZone: string): Promise<void> {
	const selectSome = store.db.selectFrom('replacedFindings').selectAll().limit(FINDINGS_PER_WRITE);
	for (let rows = await selectSome.execute(); rows.length > 0; rows = await selectSome.execute()) {
		await store.write(CAUSE, async (tx) => {
			await lock.renew(tx);
			for (const row of rows) await recordIfLacking(tx, row, timeZone);
		});
	}
}
