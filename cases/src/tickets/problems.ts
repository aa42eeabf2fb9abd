import { formatCount } from '../../../nodes/ThreatIntel/core/limits';
import { oneLine } from '../../../nodes/ThreatIntel/core/text';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { localDay } from '../../../nodes/ThreatIntel/core/zone';
import { counted } from '../../../nodes/ThreatIntel/findings/kinds/kind';
import type { Database } from '../database/schema';
import { digestOf } from '../digest';
import { NOTICE } from '../store/entries';
import { WATCH } from '../store/entry';
import type { Transaction } from '../store/transaction';
import { isStillMissing } from './actions';
import { TICKET_REFUSED } from './entries';
import {
	deleteTicket,
	namesOf,
	NO_PROBLEM,
	priorityOf,
	saveTicket,
	type Ticket,
	type TicketSetup,
} from './ticket';

const MAX_REASON_LENGTH = 400;
const MAX_WAIT_MS = { transient: 15 * MINUTE_MS, lasting: DAY_MS };

const OVER_LIMIT = 'New Tickets Per Hour is used up';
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

/**
 * When New Tickets Per Hour next allows this ticket, or undefined if it does now. Only the tickets that may hold it
 * up count: those of day one or an import never hold up news, and lesser or older ones never a P1.
 */
export async function roomAt(db: Database, ticket: Ticket): Promise<number | undefined> {
	const { setup, ofCase } = ticket;
	const now = Date.now();
	const ofLastHour = db
		.selectFrom('tickets')
		.where('system', '=', setup.system)
		.where('tickets.createdAt', '>', now - HOUR_MS)
		.where('tickets.createdAt', '<=', now);
	const all = await ofLastHour
		.select(({ fn }) => fn.countAll<number>().as('count'))
		.executeTakeFirstOrThrow();
	if (all.count < setup.ticketsPerHour) return undefined;

	const isNews = ofCase.origin === 'watch';
	const isP1 = priorityOf(ticket) === 'P1';
	const { count, firstAt, underWay } = await ofLastHour
		.innerJoin('cases', 'cases.id', 'tickets.caseId')
		.$if(isNews, (query) => query.where('cases.origin', '=', 'watch'))
		.$if(isP1, (query) => query.where('cases.highestPriority', '=', 'P1'))
		.$if(isNews && isP1, (query) => query.where('cases.openedAt', '>', becameUrgentAt(ticket) - MINUTE_MS))
		.select(({ fn }) => [
			fn.countAll<number>().as('count'),
			fn.min('tickets.createdAt').as('firstAt'),
			fn
				.count<number>('intent')
				.filterWhere('tickets.createdAt', '>', now - MINUTE_MS)
				.as('underWay'),
		])
		.executeTakeFirstOrThrow();
	if (count < setup.ticketsPerHour) return undefined;
	// One that is under way may be refused, and leave its room. A minute more lets a whole burst's room come free.
	return underWay > 0 ? now + MINUTE_MS : (firstAt ?? now) + HOUR_MS + MINUTE_MS;
}

const becameUrgentAt = ({ tallies }: Ticket) =>
	tallies.find(({ state }) => state === 'open')?.firstChangedAt ?? 0;

/** Puts a new ticket off if New Tickets Per Hour is used up, and says whether it did. */
export async function holdIfOverLimit(tx: Transaction, ticket: Ticket): Promise<boolean> {
	const retryAt = await roomAt(tx.db, ticket);
	if (retryAt === undefined) return false;
	ticket.row.tries = 0;
	await putOff(tx, ticket, retryAt, OVER_LIMIT);
	return true;
}

export async function reportBacklog(tx: Transaction, setup: TicketSetup): Promise<void> {
	const { system, ticketsPerHour } = setup;
	const waiting = await tx.db
		.selectFrom('tickets')
		.select(({ fn }) => fn.countAll<number>().as('count'))
		.where('problemSince', '>', 0)
		.where('problem', '=', OVER_LIMIT)
		.groupBy('system')
		.having('system', '=', system)
		.executeTakeFirst();
	if (!waiting) return;
	const { count } = waiting;
	await noticeOfDay(tx, setup, 'ticket backlog', {
		headline: `${counted(count, 'case')} ${count === 1 ? 'waits' : 'wait'} for a ticket in ${system}`,
		text: `'New Tickets Per Hour' (${formatCount(ticketsPerHour)}) is used up, so this takes about ${counted(Math.ceil(count / ticketsPerHour), 'hour')}. The most urgent go first, and a new P1 does not wait. To go faster, raise that setting.`,
	});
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
