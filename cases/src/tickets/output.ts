import type { Action } from './actions';
import { priorityOf, type Ticket } from './ticket';

const RESULTS = {
	create: 'filed',
	comment: 'commented',
	askToClose: 'commented',
	update: 'updated',
	close: 'closed',
	reopen: 'reopened',
	refuse: 'refused',
} as const satisfies Record<Action | 'refuse', string>;

/** An item of the node's output, which says what has happened to one ticket. */
export function resultOf(ticket: Ticket, action: keyof typeof RESULTS) {
	const { row, setup } = ticket;
	return {
		result: RESULTS[action],
		caseId: row.caseId,
		title: row.title,
		priority: priorityOf(ticket),
		kind: ticket.ofCase.kind,
		ticket: row.name,
		ticketId: row.remoteId,
		url: row.url,
		dueOn: row.dueOn,
		caseUrl: setup.store.linkTo(row.caseId) ?? null,
		reason: row.problem,
	};
}

export type TicketResult = ReturnType<typeof resultOf>;
