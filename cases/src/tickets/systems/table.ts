import { JIRA_CLOUD } from './jira';
import { SERVICENOW } from './servicenow';
import type { TicketSystemType } from './system';
import { THEHIVE } from './thehive';

/** The built-in ticket systems, by the name of their operation. */
export const TICKET_SYSTEMS: Record<string, TicketSystemType> = {
	fileInJira: JIRA_CLOUD,
	fileInServiceNow: SERVICENOW,
	fileInTheHive: THEHIVE,
};

/** For the Case node's `methods.listSearch`. */
export const TICKET_PICKERS: TicketSystemType['pickers'] = Object.fromEntries(
	Object.values(TICKET_SYSTEMS).flatMap(({ pickers }) => Object.entries(pickers)),
);
