import { oneLine } from '../../../nodes/ThreatIntel/core/text';
import { DAY_MS, MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { localDay } from '../../../nodes/ThreatIntel/core/zone';
import { digestOf } from '../digest';
import { NOTICE } from '../store/entries';
import { WATCH } from '../store/entry';
import type { Transaction } from '../store/transaction';
import { isStillMissing } from './actions';
import { TICKET_REFUSED } from './entries';
import { deleteTicket, namesOf, NO_PROBLEM, saveTicket, type Ticket, type TicketSetup } from './ticket';

const MAX_REASON_LENGTH = 400;
const MAX_WAIT_MS = { transient: 15 * MINUTE_MS, lasting: DAY_MS };

export const MISSING = 'The ticket was deleted, or is hidden from the account';

/** Leaves a ticket alone until `retryAt`, or until there is news. */
export async function putOff(
	tx: Transaction,
	ticket: Ticket,
	retryAt: number,
	problem?: string,
): Promise<void> {
	const { row, latestRevision } = ticket;
	const reason = problem === undefined ? {} : { problem, problemSince: row.problemSince ?? tx.now };
	await saveTicket(tx, ticket, { ...reason, retryAt, triedRevision: latestRevision, needsLook: 0 });
}

/** Sets a ticket aside, to be tried again after 1, 4, 16 minutes and so on. Only a new reason makes an entry. */
export async function setAside(
	tx: Transaction,
	ticket: Ticket,
	why: string,
	kind: keyof typeof MAX_WAIT_MS = 'lasting',
): Promise<void> {
	const { caseId, system, problem, tries } = ticket.row;
	const reason = oneLine(why, MAX_REASON_LENGTH);
	ticket.row.tries = tries + 1;
	await putOff(tx, ticket, tx.now + Math.min(MINUTE_MS * 4 ** tries, MAX_WAIT_MS[kind]), reason);
	if (tries === 0 || (kind === 'lasting' && reason !== problem))
		await tx.append(TICKET_REFUSED.make(caseId, { system, reason }));
}

/** For a ticket that needs nothing, whatever was wrong with it before. */
export async function markInStep(tx: Transaction, ticket: Ticket): Promise<void> {
	const { stage, problemSince } = ticket.row;
	if (stage === 'wanted') return await deleteTicket(tx, ticket);
	const missing = isStillMissing(ticket) ? { problem: MISSING, problemSince: problemSince ?? tx.now } : {};
	await saveTicket(tx, ticket, { ...NO_PROBLEM, ...missing, needsLook: 0 });
}

/** Tells a person once a day about something that concerns many tickets. */
export async function noticeOfDay(
	tx: Transaction,
	{ system, timeZone }: TicketSetup,
	topic: string,
	notice: { headline: string; text: string },
): Promise<void> {
	await tx.append(
		NOTICE.make(WATCH, notice, { key: digestOf(topic, system, localDay(Date.now(), timeZone)) }),
	);
}

/** The system has taken a write but dropped a part of it, which it will do with every ticket until someone acts. */
export async function reportWarning(tx: Transaction, ticket: Ticket, warning?: string): Promise<void> {
	if (!warning) return;
	const { system, name } = namesOf(ticket);
	await noticeOfDay(tx, ticket.setup, warning, {
		headline: `${system} has dropped a part of ${name}`,
		text: oneLine(warning, MAX_REASON_LENGTH),
	});
}
