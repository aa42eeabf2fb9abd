import type { TicketSystemType } from './system';

/** The built-in ticket systems, by the name of their operation. */
export const TICKET_SYSTEMS: Record<string, TicketSystemType> = {};

/** For the Case node's `methods.listSearch`. */
export const TICKET_PICKERS: TicketSystemType['pickers'] = Object.fromEntries(
	Object.values(TICKET_SYSTEMS).flatMap(({ pickers }) => Object.entries(pickers)),
);
