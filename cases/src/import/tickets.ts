import { localDay } from '../../../nodes/ThreatIntel/core/zone';
import type { Priority } from '../../../nodes/ThreatIntel/findings/priority';
import { insertNew, selectFor, upsert } from '../database/bulk';
import type { Database } from '../database/schema';
import type { TicketStage } from '../database/tables/tickets';
import { endOfDay } from '../days';
import { settle, undoClosing } from '../store/changes';
import { CASE_EVENTS } from '../store/entries';
import { readCase } from '../store/read';
import { termOf } from '../store/terms';
import type { Transaction } from '../store/transaction';
import { TICKET_CLOSED, TICKET_COMMENTED, TICKET_REOPENED } from '../tickets/entries';
import type { Intent } from '../tickets/intents';
import { STAGES } from '../tickets/stages';
import type { Closing } from '../tickets/systems/system';
import { blankRow, closerKeyOf, knownIdsOf, type StoredTicket } from '../tickets/ticket';
import { findingsNamed } from './findings';
import { importedKeyOf, logDigestOf, type LogEntry } from './format';

/** Where the log comes from. */
export interface Source {
	tenant: string;
	timeZone: string;
}

interface Place {
	system: string;
	route: string;
	/** When its run had last read the case. */
	asOf?: number;
}

interface Written {
	title?: string;
	priority?: Priority;
	dueAt?: number;
	isFinal?: boolean;
	isLeftOpen?: boolean;
}

/** `tells` has the revisions of the findings that the ticket has heard of, and the keys of notes. */
type Filed = Place &
	Written & { id: string; name: string; url: string; isAdopted?: boolean; tells?: string[] };
type Updated = Place & { tells?: string[]; writes?: Written };
type Writing = Updated & { does: string; ref: string };
type Closed = Place & { how: Closing['how'] | 'deleted'; byPerson: boolean; settles?: string[] };
type Reopened = Place & { byPerson: boolean };

/** Stands in an exception's row until the log's next entry says which ticket's closing has made it. */
export const SOME_TICKET = 'a ticket';

const CLOSING_WORDS = {
	done: 'done',
	wontDo: "won't do",
	falsePositive: 'a false positive',
	deleted: 'deleted',
};

async function readTicket(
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

async function save(db: Database, row: StoredTicket, stage: TicketStage = row.stage): Promise<void> {
	await upsert(db, 'tickets', ['caseId', 'system', 'route'], [{ ...row, stage, state: STAGES[stage].state }]);
}

function applyWritten(row: StoredTicket, { title, priority, dueAt }: Written, timeZone: string): void {
	row.title = title ?? row.title;
	row.ownTitle = row.title;
	row.priority = priority ?? row.priority;
	if (dueAt === undefined) return;
	row.dueOn = localDay(dueAt, timeZone);
	row.agreedDueOn = row.dueOn;
	row.overdueAt = endOfDay(row.dueOn, timeZone);
}

/** The ticket has heard of all that had changed when its run read the case. Later changes are still news to it. */
async function applyReported(db: Database, row: StoredTicket, entry: LogEntry<Updated>): Promise<void> {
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

/** A ticket whose reply was lost just before the move is then looked for like one of our own, and known by its `ref`. */
export async function replayWriting(
	tx: Transaction,
	entry: LogEntry<Writing>,
	{ tenant, timeZone }: Source,
): Promise<void> {
	const { caseId, key, at, data } = entry;
	const { system, route, does, ref, writes = {} } = data;
	if (does !== 'create') return;
	const before = await readTicket(tx.db, entry);
	const ofCase = await readCase(tx.db, caseId);
	if (!ofCase || before?.state === 'open') return;

	const blank = blankRow({ caseId, system, route, mark: logDigestOf(tenant, caseId, route) });
	const filed = { ...blank };
	applyWritten(filed, writes, timeZone);
	await applyReported(tx.db, filed, entry);
	const { title, ownTitle, priority, dueOn, agreedDueOn, reportedRevision } = filed;
	// The log has no description. None is needed, since a ticket that is not found is planned afresh.
	const content = {
		title: title ?? '',
		description: '',
		priority: priority ?? ofCase.priority,
		dueOn: dueOn ?? '',
		kind: ofCase.kind,
		labels: [],
	};
	const intent: Intent = {
		write: { action: 'create', content },
		ref,
		at,
		event: 'filed',
		effects: { title, ownTitle, priority, dueOn, agreedDueOn, reportedRevision },
	};
	await save(tx.db, { ...(before ?? blank), intent: JSON.stringify(intent) });
	tx.touch({ caseId, key, revision: 0 });
}

export async function replayDropped(tx: Transaction, entry: LogEntry<Place>): Promise<void> {
	const row = await readTicket(tx.db, entry);
	if (row?.intent) await save(tx.db, { ...row, intent: null });
}

export async function replayFiled(
	tx: Transaction,
	entry: LogEntry<Filed>,
	{ tenant, timeZone }: Source,
): Promise<void> {
	const { caseId, key, at, data } = entry;
	const { system, route, id, name, url } = data;
	// A ticket that 0.2.0 adopted mostly bears its group's ID. Reading it for the first time shows if it has another mark.
	const mark = data.isAdopted ? caseId : logDigestOf(tenant, caseId, route);
	const before = await readTicket(tx.db, entry);
	const row: StoredTicket = {
		...blankRow({ caseId, system, route, mark }),
		remoteId: id,
		name,
		url,
		filedAt: at,
		formerIds: before ? JSON.stringify(knownIdsOf(before)) : null,
	};
	applyWritten(row, data, timeZone);
	await applyReported(tx.db, row, entry);
	await save(tx.db, row, 'open');
	await insertNew(tx.db, 'caseTerms', [termOf(caseId, 'ticket', name)]);
	await tx.append(
		CASE_EVENTS.ticketFiled.make(caseId, { system, name, url }, { key: importedKeyOf(caseId, key) }),
	);
}

export async function replayUpdated(
	tx: Transaction,
	entry: LogEntry<Updated>,
	{ timeZone }: Source,
): Promise<void> {
	const { caseId, key, data } = entry;
	const { tells = [], writes = {} } = data;
	const row = await readTicket(tx.db, entry);
	if (!row) return;
	applyWritten(row, writes, timeZone);
	await applyReported(tx.db, row, entry);
	let { stage } = row;
	if (writes.isFinal) stage = 'closedForGood';
	else if (row.state === 'open' && writes.isLeftOpen !== undefined)
		stage = writes.isLeftOpen ? 'leftOpen' : 'open';
	await save(tx.db, row, stage);

	const names = { system: row.system, name: row.name ?? '' };
	if (tells.length > 0)
		await tx.append(TICKET_COMMENTED.make(caseId, names, { key: importedKeyOf(caseId, key) }));
	else tx.touch({ caseId, key, revision: 0 });
}

export async function replayClosed(tx: Transaction, entry: LogEntry<Closed>): Promise<void> {
	const { caseId, key, at, data } = entry;
	const { how, byPerson, settles = [] } = data;
	const row = await readTicket(tx.db, entry);
	if (!row) return;
	const as = CLOSING_WORDS[how];
	const isFinal = how === 'deleted';
	const closing: Closing = { how: how === 'deleted' ? 'done' : how, as, at, mayBeOurs: !byPerson, isFinal };
	const stage = isFinal ? 'closedForGood' : byPerson ? 'closedByPerson' : 'closed';
	await save(tx.db, { ...row, closedAt: at, closing: JSON.stringify(closing) }, stage);

	const ticket = closerKeyOf(row);
	const name = row.name ?? '';
	await tx.append(
		TICKET_CLOSED.make(caseId, { system: row.system, name, as }, { key: importedKeyOf(caseId, key) }),
	);
	if (settles.length > 0)
		await settle(tx, caseId, await findingsNamed(tx.db, entry, settles), {
			reason: `${name} was closed`,
			ticket,
		});
	// The exception of a closing comes just before it in the log, and does not say which ticket it is of.
	await tx.db
		.updateTable('exceptions')
		.set({ ticket })
		.where('caseId', '=', caseId)
		.where('ticket', '=', SOME_TICKET)
		.execute();
}

export async function replayReopened(tx: Transaction, entry: LogEntry<Reopened>): Promise<void> {
	const { caseId, key, data } = entry;
	const row = await readTicket(tx.db, entry);
	if (!row) return;
	const name = row.name ?? '';
	await save(tx.db, { ...row, closedAt: null, closing: null }, data.byPerson ? 'leftOpen' : 'open');
	await tx.append(
		TICKET_REOPENED.make(caseId, { system: row.system, name }, { key: importedKeyOf(caseId, key) }),
	);
	if (data.byPerson) await undoClosing(tx, caseId, closerKeyOf(row), `${name} was reopened`);
}
