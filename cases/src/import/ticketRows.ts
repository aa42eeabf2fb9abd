import { localDay } from '../../../nodes/ThreatIntel/core/zone';
import type { Priority } from '../../../nodes/ThreatIntel/findings/priority';
import { insertNew, selectFor, upsert } from '../database/bulk';
import type { Database } from '../database/schema';
import type { TicketStage } from '../database/tables/tickets';
import { endOfDay } from '../days';
import { STAGES } from '../tickets/stages';
import type { StoredTicket } from '../tickets/ticket';
import type { LogEntry } from './format';

export interface Place {
	system: string;
	route: string;
	/** When its run had last read the case. */
	asOf?: number;
}

export interface Written {
	title?: string;
	priority?: Priority;
	dueAt?: number;
	isFinal?: boolean;
	isLeftOpen?: boolean;
}

/** `tells` has the revisions of the findings that the ticket has heard of, and the keys of notes. */
export type Updated = Place & { tells?: string[]; writes?: Written };

export async function readTicket(
	db: Database,
	{ caseId, data: { system, route } }: LogEntry<Place>,
): Promise<StoredTicket | undefined> {
	const row = await db
		.selectFrom('tickets')
		.selectAll()
		.where(({ and }) => and({ caseId, system, route }))
		.executeTakeFirst();
	return row as StoredTicket | undefined;
}

/** A run that stalled until another took over could still append an entry. What that says is out of date. */
export async function isOvertaken(
	db: Database,
	{ caseId, data }: LogEntry<Partial<Place>>,
): Promise<boolean> {
	const { system, route, asOf } = data;
	if (system === undefined || route === undefined || asOf === undefined) return false;
	const ticket = { caseId, system, route };
	const latest = await db
		.selectFrom('importedTickets')
		.select('asOf')
		.where(({ and }) => and(ticket))
		.executeTakeFirst();
	if (latest && latest.asOf > asOf) return true;
	await upsert(db, 'importedTickets', ['caseId', 'system', 'route'], [{ ...ticket, asOf }]);
	return false;
}

export async function save(db: Database, row: StoredTicket, stage: TicketStage = row.stage): Promise<void> {
	await upsert(db, 'tickets', ['caseId', 'system', 'route'], [{ ...row, stage, state: STAGES[stage].state }]);
}

export function applyWritten(row: StoredTicket, { title, priority, dueAt }: Written, timeZone: string): void {
	row.title = title ?? row.title;
	row.ownTitle = row.title;
	row.priority = priority ?? row.priority;
	if (dueAt === undefined) return;
	row.dueOn = localDay(dueAt, timeZone);
	row.agreedDueOn = row.dueOn;
	row.overdueAt = endOfDay(row.dueOn, timeZone);
}

/** The ticket has heard of all that had changed when its run read the case. Later changes are still news to it. */
export async function applyReported(
	db: Database,
	row: StoredTicket,
	entry: LogEntry<Updated>,
): Promise<void> {
	const { caseId, system, route } = row;
	const slots = (entry.data.tells ?? [])
		.filter((revision) => revision.includes(':'))
		.map((revision) => revision.split(':')[0] ?? '');
	if (slots.length === 0) return;
	const named = await selectFor(slots, (some) =>
		db.selectFrom('importedFindings').select('finding').where('slot', 'in', some),
	);
	await insertNew(
		db,
		'ticketFindings',
		named.map(({ finding }) => ({ caseId, system, finding, route })),
	);

	const heardOf = db
		.selectFrom('ticketFindings')
		.select('finding')
		.where('caseId', '=', caseId)
		.where('system', '=', system);
	const later = await db
		.selectFrom('findings')
		.select(({ fn }) => fn.min<number | null>('revision').as('first'))
		.where('caseId', '=', caseId)
		.where('revision', '>', row.reportedRevision)
		.where('origin', '=', 'import')
		.where(({ or, eb }) =>
			or([eb('changedAt', '>', entry.data.asOf ?? entry.at), eb('id', 'not in', heardOf)]),
		)
		.executeTakeFirstOrThrow();
	const latest = await db.selectFrom('cases').select('revision').where('id', '=', caseId).executeTakeFirst();
	row.reportedRevision = later.first === null ? (latest?.revision ?? 0) : later.first - 1;
}
