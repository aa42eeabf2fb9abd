import { entryType } from '../store/entry';

interface Named {
	system: string;
	/** As people call the ticket. */
	name: string;
}

export const TICKET_FOUND = entryType<Named>(
	'ticketFound',
	({ system, name }) => `${name} found in ${system} by its mark`,
);

export const TICKET_COMMENTED = entryType<Named>('ticketCommented', ({ name }) => `Comment added to ${name}`);

export const TICKET_CLOSED = entryType<Named & { as: string | null }>(
	'ticketClosed',
	({ name, as }) => `${name} closed${as ? ` as ${as}` : ''}`,
);

export const TICKET_REOPENED = entryType<Named>('ticketReopened', ({ name }) => `${name} reopened`);

export const TICKET_CHANGED = entryType<Named & { change: string }>(
	'ticketChanged',
	({ name, change }) => `${name} ${change}`,
);

export const TICKET_REFUSED = entryType<{ system: string; reason: string }>(
	'ticketRefused',
	({ system, reason }) => `A write to ${system} failed: ${reason}`,
);
