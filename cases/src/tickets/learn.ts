// Takes over what people have done to a ticket. Built-in systems read it, and workflows report it with Update Ticket.
import { oneLine } from '../../../nodes/ThreatIntel/core/text';
import type { Tables } from '../database/schema';
import { REQUEST_TIMEOUT_MS } from '../http';
import { undoClosing } from '../store/changes';
import { NOTICE } from '../store/entries';
import type { Transaction } from '../store/transaction';
import { applyClosing, asCloser, MAX_NAME_LENGTH, shownBy, SOMEONE, timeOf } from './closing';
import { TICKET_CHANGED, TICKET_CLOSED, TICKET_REOPENED } from './entries';
import { confirm, dropIntent, intentOf } from './intents';
import { MISSING, setAside } from './problems';
import type { Closing, RemoteTicket } from './systems/system';
import {
	closerKeyOf,
	closingOf,
	deleteTicket,
	namesOf,
	NO_PROBLEM,
	saveTicket,
	talliesOf,
	type Ticket,
} from './ticket';

/** What is known of a ticket as it is now. A workflow may know only a part. */
export type Observed = Partial<Pick<RemoteTicket, 'name' | 'url' | 'title' | 'dueOn'>> & { closed?: Closing };

type Known = Pick<
	Tables['tickets'],
	'state' | 'stage' | 'name' | 'url' | 'dueOn' | 'remoteDueOn' | 'closing' | 'closedAt'
>;

/** Whether a person has changed how a closed ticket was closed, as from Done to Won't Do. */
function isCorrected(row: Known, now: Closing): boolean {
	if ((closingOf(row)?.how ?? 'done') === now.how) return false;
	const isLater = row.stage === 'closedByPerson' && timeOf(now) > (row.closedAt ?? 0);
	return !now.mayBeOurs || now.how === 'done' || isLater;
}

/** Whether there is anything to learn but its title. */
export function differs(row: Known, { name, url, dueOn, closed }: Observed): boolean {
	if (row.state !== (closed ? 'closed' : 'open') || (closed && isCorrected(row, closed))) return true;
	const isMoved = (name ?? row.name) !== row.name || (url ?? row.url) !== row.url;
	return isMoved || (dueOn !== undefined && dueOn !== (row.remoteDueOn ?? row.dueOn));
}

async function learnClosing(tx: Transaction, ticket: Ticket, closed: Closing): Promise<void> {
	const { row } = ticket;
	const closedAt = timeOf(closed);
	const shown = shownBy(ticket, closedAt);
	const closing = JSON.stringify({ how: closed.how, as: closed.as, by: closed.by, at: closedAt });
	await saveTicket(tx, ticket, { closedAt, closing }, 'personClosed');
	await asCloser(tx, ticket, closed, async () => {
		const as = oneLine(closed.as, MAX_NAME_LENGTH);
		await tx.append(TICKET_CLOSED.make(row.caseId, { ...namesOf(ticket), as }));
		if (row.state === 'closed' && closingOf(row)?.how !== 'done')
			await undoClosing(tx, row.caseId, closerKeyOf(row), `${row.name} was changed to ${as}`);
		await applyClosing(tx, ticket, closed, shown);
	});
	if (row.stage === 'reopened')
		await setAside(tx, ticket, 'The ticket was closed again as soon as it was reopened');
}

async function learnReopening(tx: Transaction, ticket: Ticket): Promise<void> {
	const { row, latestRevision } = ticket;
	// What ended while it was closed is no reason to close it again.
	const reportedRevision = talliesOf(ticket, 'open').length > 0 ? row.reportedRevision : latestRevision;
	await saveTicket(tx, ticket, { closedAt: null, commentedAt: null, reportedRevision }, 'personReopened');
	await tx.as({ ...tx.cause, actor: SOMEONE }, async () => {
		await tx.append(TICKET_REOPENED.make(row.caseId, namesOf(ticket)));
		await undoClosing(tx, row.caseId, closerKeyOf(row), `${row.name} was reopened`);
	});
}

/** Follows a ticket's name, title and due date. */
export async function learnFields(tx: Transaction, ticket: Ticket, observed: Observed): Promise<void> {
	const { row, setup } = ticket;
	const { name = row.name, url = row.url, title = row.title, dueOn } = observed;
	const isDueMoved = dueOn !== undefined && dueOn !== (row.remoteDueOn ?? row.dueOn);
	const due = isDueMoved ? { dueOn, agreedDueOn: dueOn, remoteDueOn: dueOn } : {};
	await saveTicket(tx, ticket, { ...due, name, url, title, site: setup.site ?? row.site });

	const names = namesOf({ ...ticket, row });
	if (name !== row.name)
		await tx.append(TICKET_CHANGED.make(row.caseId, { ...names, change: `is now ${name}` }));
	if (isDueMoved)
		await tx.append(TICKET_CHANGED.make(row.caseId, { ...names, change: `is now due on ${dueOn}` }));
}

/** Follows whether a ticket is open, and how it was closed. */
export async function learnState(
	tx: Transaction,
	ticket: Ticket,
	closed: Closing | undefined,
): Promise<void> {
	if (ticket.row.stage === 'missing') {
		await saveTicket(tx, ticket, NO_PROBLEM, 'reappeared');
		await tx.append(
			TICKET_CHANGED.make(ticket.row.caseId, { ...namesOf(ticket), change: 'can be seen again' }),
		);
	}
	const isKnownClosed = ticket.row.state === 'closed';
	if (closed && (!isKnownClosed || isCorrected(ticket.row, closed))) await learnClosing(tx, ticket, closed);
	if (closed?.isFinal) await saveTicket(tx, ticket, {}, 'reopenRefused');
	if (!closed && isKnownClosed) await learnReopening(tx, ticket);
}

/** Confirms a closing or reopening of ours that the ticket shows to have happened, and says whether there was one. */
export async function confirmMove(
	tx: Transaction,
	ticket: Ticket,
	closed: Closing | undefined,
): Promise<boolean> {
	const intent = intentOf(ticket.row);
	const action = intent?.write.action;
	const hasHappened = (action === 'close' && closed?.mayBeOurs) || (action === 'reopen' && !closed);
	if (!intent || !hasHappened) return false;
	await confirm(tx, ticket, intent, intent.at);
	return true;
}

/** Nobody has dealt with the findings of a ticket that is gone, so they stay open. */
export async function learnMissing(tx: Transaction, ticket: Ticket): Promise<void> {
	const { caseId, system, state, name } = ticket.row;
	if (intentOf(ticket.row)?.write.action !== 'create') await dropIntent(tx, ticket);
	if (state !== 'open') return await saveTicket(tx, ticket, {}, 'vanished');

	await saveTicket(tx, ticket, { ...NO_PROBLEM, problem: MISSING, problemSince: tx.now }, 'vanished');
	await tx.append(TICKET_CHANGED.make(caseId, { ...namesOf(ticket), change: 'was deleted, or is hidden' }));
	if (talliesOf(ticket, 'open').length === 0) return;
	const notice = {
		headline: `${name} is missing from ${system}`,
		text: 'It was deleted, or is hidden from the account. Its case stays open, and gets a new ticket when there is news. Give the account access to the ticket, or close the case once it is dealt with.',
	};
	await tx.append(NOTICE.make(caseId, notice));
}

/** Finds out whether the write that was in doubt has happened. A create is looked for by its mark instead. */
async function resolveIntent(
	tx: Transaction,
	ticket: Ticket,
	remote: RemoteTicket,
	texts: string,
): Promise<void> {
	const intent = intentOf(ticket.row);
	if (!intent || intent.write.action === 'create' || (await confirmMove(tx, ticket, remote.closed))) return;
	const landedBy = Math.min(intent.at + 2 * REQUEST_TIMEOUT_MS, tx.now);
	if (texts.includes(intent.ref)) return await confirm(tx, ticket, intent, landedBy);
	// An edit is simply made again, but what it may have written must not pass for a person's.
	const { title, dueOn } = intent.write.action === 'update' ? intent.write.changes : {};
	if (intent.write.action === 'update') ticket.row.described = '';
	if (title === remote.title) ticket.row.ownTitle = title;
	if (dueOn !== undefined && dueOn === remote.dueOn) ticket.row.remoteDueOn = dueOn;
	await dropIntent(tx, ticket);
}

/** Its ID now means a stranger's ticket, or none, as on another site. The case starts afresh. */
async function forgetTicket(tx: Transaction, ticket: Ticket): Promise<void> {
	const change = { ...namesOf(ticket), change: 'is on another site, or has lost its mark' };
	await deleteTicket(tx, ticket);
	await tx.append(TICKET_CHANGED.make(ticket.row.caseId, change));
}

/** Whether `learnRemote` would change nothing. */
export function isAsStored({ row, setup }: Ticket, remote: RemoteTicket | undefined): boolean {
	if (!remote?.marks.includes(row.mark) || row.intent !== null || row.site !== setup.site) return false;
	const isSettled = remote.closed ? !remote.closed.isFinal : row.commentedAt === null;
	return isSettled && remote.title === row.title && !differs(row, remote);
}

/** Takes over what reading a ticket has shown. `texts` are needed only where a comment is in doubt. */
export async function learnRemote(
	tx: Transaction,
	ticket: Ticket,
	remote: RemoteTicket | undefined,
	texts: string,
): Promise<void> {
	const { row, setup } = ticket;
	const isOnSameSite = (row.site ?? setup.site) === setup.site;
	if (!remote && isOnSameSite) return await learnMissing(tx, ticket);
	// An imported log does not say which of our marks a ticket bears that release 0.2.0 had adopted.
	const isImported = row.site === null && remote?.url === row.url;
	if (isImported && !remote.marks.includes(row.mark)) row.mark = remote.marks[0] ?? row.mark;
	if (!remote?.marks.includes(row.mark)) return await forgetTicket(tx, ticket);

	await resolveIntent(tx, ticket, remote, texts);
	await learnFields(tx, ticket, remote);
	await learnState(tx, ticket, remote.closed);
	// Whoever closes it from now on has the last comment before them.
	if (!remote.closed && ticket.row.commentedAt !== null) await saveTicket(tx, ticket, { commentedAt: null });
}
