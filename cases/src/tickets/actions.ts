// What the database alone says should happen to a ticket, and when. Built-in systems and ticket tasks both go by it.
import { isLeak } from '../../../nodes/ThreatIntel/core/kinds';
import { DAY_MS } from '../../../nodes/ThreatIntel/core/time';
import { byPriority } from '../../../nodes/ThreatIntel/findings/priority';
import { digestOf } from '../digest';
import { sumOf, talliesOf, type Ticket } from './ticket';

export type Action = 'create' | 'comment' | 'update' | 'close' | 'askToClose' | 'reopen';

export const earliest = (times: Array<number | undefined>): number | undefined =>
	times.filter((time) => time !== undefined).sort((a, b) => a - b)[0];

/** A digest of all that would change a ticket's title, description, priority or due date. */
export function describedNow(ticket: Ticket, dueOn = ticket.row.dueOn): string {
	const open = talliesOf(ticket, 'open').map((tally) => [tally.priority, tally.count, tally.lastRevision]);
	return digestOf(open, ticket.ofCase.advisory, ticket.ofCase.deadline, dueOn);
}

/** A person's closing has dealt with what they were shown, so whatever is still open deserves a ticket. */
function isWanted(ticket: Ticket): boolean {
	const [highest] = talliesOf(ticket, 'open');
	if (!highest || ticket.ofCase.role === 'customer') return false;
	return byPriority(highest, { priority: ticket.setup.lowestPriority }) <= 0;
}

/** Cards that joined a batch before its ticket's closing was known are the next batch, and reopen nothing. */
const isNextBatch = (ticket: Ticket): boolean =>
	ticket.ofCase.groupBy === 'bin' &&
	talliesOf(ticket, 'open').every(
		({ firstFactsRevision }) => firstFactsRevision > ticket.row.reportedRevision,
	);

function actionWhileOpen(ticket: Ticket): Action | undefined {
	const { stage, described, deadline } = ticket.row;
	if (stage === 'reopened' || ticket.hasNewNotes || sumOf(ticket.tallies, 'unreported') > 0) return 'comment';
	if (talliesOf(ticket, 'open').length > 0) {
		// The text of an imported ticket is taken to be right until something changes.
		const isCurrent =
			described === null ? deadline === ticket.ofCase.deadline : described === describedNow(ticket);
		return isCurrent ? undefined : 'update';
	}
	if (stage === 'leftOpen' || ticket.hasUnrecordedHosts) return undefined;
	return stage === 'closeRefused' ? 'askToClose' : 'close';
}

export function nextAction(ticket: Ticket): Action | undefined {
	switch (ticket.row.stage) {
		case 'wanted':
		case 'closedForGood':
			return isWanted(ticket) ? 'create' : undefined;
		case 'missing':
			return isWanted(ticket) && sumOf(talliesOf(ticket, 'open'), 'unreported') > 0 ? 'create' : undefined;
		case 'closed':
		case 'closedByPerson':
			if (isWanted(ticket)) return isNextBatch(ticket) ? 'create' : 'reopen';
			return ticket.hasNewNotes ? 'comment' : undefined;
		default:
			return actionWhileOpen(ticket);
	}
}

/** When a flaw that was called fixed should be gone from the service's list, also if its ticket is lost or was never made. */
export function verifyAt(ticket: Ticket): number | undefined {
	const { row, ofCase, setup } = ticket;
	const settled = talliesOf(ticket, 'settled').filter(
		(tally) => row.state !== 'none' || byPriority(tally, { priority: setup.lowestPriority }) <= 0,
	);
	const settledAt = earliest(settled.map(({ firstChangedAt }) => firstChangedAt));
	if (settledAt === undefined || row.state === 'open' || isLeak(ofCase.kind)) return undefined;
	return Math.max(settledAt, row.closedAt ?? 0) + setup.verifyDays * DAY_MS;
}

export const isFixOverdue = (ticket: Ticket): boolean => (verifyAt(ticket) ?? Infinity) <= Date.now();

/** A missing ticket stays a problem for as long as it has an open finding. */
export const isStillMissing = (ticket: Ticket): boolean =>
	ticket.row.stage === 'missing' && talliesOf(ticket, 'open').length > 0;

/** When a ticket next needs attention, if it ever does. Zero is at once. */
export function attentionAt(ticket: Ticket): number | undefined {
	const { row, setup } = ticket;
	if (row.needsLook) return 0;
	const isOnOtherSite = setup.site !== undefined && (row.site ?? setup.site) !== setup.site;
	const hasProblem = row.tries > 0 || (row.problem !== null && !isStillMissing(ticket));
	const isInDoubt = row.intent !== null || hasProblem || (isOnOtherSite && row.state !== 'closed');
	if (!isInDoubt && !nextAction(ticket)) return verifyAt(ticket);
	// A refused edit or closing must not hold up news.
	return ticket.latestRevision > (row.triedRevision ?? 0) ? 0 : (row.retryAt ?? 0);
}

export const isDue = (ticket: Ticket): boolean => (attentionAt(ticket) ?? Infinity) <= Date.now();
