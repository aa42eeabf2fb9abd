import type { Priority } from '../../../nodes/ThreatIntel/findings/priority';
import type { Database } from '../database/schema';
import { NOTED, RAISED, SETTLED, UNSETTLED } from './entries';
import { endException, liveExceptionsOf } from './exceptions';
import type { FindingCondition } from './read';
import type { Transaction } from './transaction';

export interface Settling {
	/** Why, for the case's history. */
	reason: string;
	/** The ticket whose closing or reopening this is. That ticket need not hear of it. */
	ticket?: string;
	/** Plain text for a comment on the case's tickets. */
	note?: string;
	/** With the same key, a repeat changes nothing. */
	key?: string;
}

async function countFindings(db: Database, which: FindingCondition): Promise<number> {
	const { count } = await db
		.selectFrom('findings')
		.select(({ fn }) => fn.countAll<number>().as('count'))
		.where(which)
		.executeTakeFirstOrThrow();
	return count;
}

const inState =
	(caseId: string, state: 'open' | 'settled', which: FindingCondition): FindingCondition =>
	(findings) =>
		findings.and([findings('caseId', '=', caseId), findings('state', '=', state), which(findings)]);

/** Marks a case's open findings as dealt with, and gives how many that were. */
export async function settle(
	tx: Transaction,
	caseId: string,
	which: FindingCondition,
	settling: Settling,
): Promise<number> {
	const { reason, ticket = null, note, key } = settling;
	const isMeant = inState(caseId, 'open', which);
	const count = await countFindings(tx.db, isMeant);
	const entry = count > 0 && (await tx.append(SETTLED.make(caseId, { count, reason }, { key, note })));
	if (!entry) return 0;
	await tx.db
		.updateTable('findings')
		.set({ state: 'settled', settledOn: ticket })
		.$if(!ticket, (update) => update.set({ revision: entry.revision, changedAt: entry.at }))
		.where(isMeant)
		.execute();
	tx.touch(entry).hasNews = true;
	return count;
}

/** Opens findings again that had been dealt with, and gives how many. Without a `ticket`, that is news. */
export async function unsettle(
	tx: Transaction,
	caseId: string,
	which: FindingCondition,
	settling: Settling,
): Promise<number> {
	const { reason, ticket, note, key } = settling;
	const isMeant = inState(caseId, 'settled', which);
	const count = await countFindings(tx.db, isMeant);
	const entry = count > 0 && (await tx.append(UNSETTLED.make(caseId, { count, reason }, { key, note })));
	if (!entry) return 0;
	const { revision, at } = entry;
	await tx.db
		.updateTable('findings')
		.set({ state: 'open', settledOn: null })
		.$if(!ticket, (update) => update.set({ revision, newsRevision: revision, changedAt: at }))
		.where(isMeant)
		.execute();
	tx.touch(entry).hasNews = true;
	return count;
}

/** A person has reopened a ticket, so what its closing had settled or accepted is open again. */
export async function undoClosing(
	tx: Transaction,
	caseId: string,
	ticket: string,
	reason: string,
): Promise<void> {
	await unsettle(tx, caseId, (findings) => findings('settledOn', '=', ticket), { reason, ticket });
	for (const exception of await liveExceptionsOf(tx.db, [caseId]))
		if (exception.ticket === ticket)
			await endException(tx, exception, { cause: 'revoked', reason, isFromTicket: true });
}

/** The note reaches the case's tickets, and raises no event. False for a repeat. */
export async function addNote(tx: Transaction, caseId: string, note: string, key?: string): Promise<boolean> {
	return (await tx.append(NOTED.make(caseId, {}, { key, note }))) !== undefined;
}

/** Makes a case more urgent than its findings say, as a KEV listing does. That breaks any exception but a mute. */
export async function raise(
	tx: Transaction,
	caseId: string,
	{ priority, note, key }: { priority: Priority; note: string; key: string },
): Promise<boolean> {
	const entry = await tx.append(RAISED.make(caseId, { priority }, { key, note }));
	if (!entry) return false;
	const { revision, at } = entry;
	for (const exception of await liveExceptionsOf(tx.db, [caseId]))
		await endException(tx, exception, { cause: 'broken' });
	await tx.db.updateTable('cases').set({ raisedPriority: priority }).where('id', '=', caseId).execute();

	const ofCase = tx.db.updateTable('findings').where('caseId', '=', caseId);
	await ofCase.set({ priority }).where('priority', '>', priority).execute();
	await ofCase
		.set({ state: 'open', settledOn: null, revision, newsRevision: revision, changedAt: at })
		.where('state', 'in', ['open', 'settled'])
		.execute();
	tx.touch(entry).hasNews = true;
	return true;
}
