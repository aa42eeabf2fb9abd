import { demand, HttpStandIn } from './server';

/** What the three ticket systems have in common. */
export interface Ticket {
	title: string;
	description: string;
	priority: string;
	isOpen: boolean;
	comments: string[];
	labels: string[];
}

/** `forGood` is a state that nothing leads out of. */
export type Closing = 'done' | 'wontDo' | 'forGood';

export const PERSON = 'Test Analyst';
export const REQUIRED_FIELD = 'Team is required';

export function ticketAt<Stored>(tickets: Stored[], index: number): Stored {
	const ticket = tickets[index];
	if (!ticket) throw new Error(`There is no ticket at index ${index}, since there are ${tickets.length}`);
	return ticket;
}

export abstract class TicketSystemStandIn extends HttpStandIn {
	/** How long a new ticket stays out of the search results. */
	searchLagMs = 0;
	/** A new ticket with such a title lacks a required field. */
	refusesTitles?: RegExp;

	/** Oldest first. */
	abstract tickets(): Ticket[];

	/** These act as a person would, on the ticket at that place of `tickets`. */
	abstract closeTicket(index: number, how: Closing): void;
	abstract reopenTicket(index: number): void;
	abstract retitleTicket(index: number, title: string): void;

	protected isIndexed({ createdAt }: { createdAt: number }): boolean {
		return Date.now() >= createdAt + this.searchLagMs;
	}

	protected demandTeam(title: string, field = ''): void {
		demand(!this.refusesTitles?.test(title), field + REQUIRED_FIELD);
	}
}
