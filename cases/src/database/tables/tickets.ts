import type { SchemaModule } from 'kysely';
import { createTable } from '../define';

/** `none` is a ticket that is wanted and not yet made. `missing` is one that was deleted or is out of sight. */
export type TicketState = 'none' | 'open' | 'closed' | 'missing';

/** A case has one ticket at a time in each ticket system and route. */
export interface TicketRow {
	caseId: string;
	system: string;
	route: string;
	state: TicketState;
	remoteId: string | null;
	/** As people call it, such as SEC-12. */
	name: string | null;
	url: string | null;
	filedAt: number | null;
	closedAt: number | null;
	/** Its due day, and the instant at which that day ends in the workflow's zone. */
	dueOn: string | null;
	overdueAt: number | null;
	/** Why the ticket is not as it should be, since when, and after how many tries. */
	problem: string | null;
	problemSince: number | null;
	tries: number;
}

export interface TicketTables {
	tickets: TicketRow;
}

export async function createTicketTables(schema: SchemaModule): Promise<void> {
	await createTable<TicketRow>(schema, 'tickets', {
		columns: {
			caseId: 'text',
			system: 'text',
			route: 'text',
			state: 'text',
			remoteId: 'text?',
			name: 'text?',
			url: 'text?',
			filedAt: 'number?',
			closedAt: 'number?',
			dueOn: 'text?',
			overdueAt: 'number?',
			problem: 'text?',
			problemSince: 'number?',
			tries: 'number',
		},
		primaryKey: ['caseId', 'system', 'route'],
		indexes: [['system', 'remoteId'], ['state', 'closedAt'], ['problemSince']],
	});
}
