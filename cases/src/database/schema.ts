import type { Kysely } from 'kysely';
import { createCaseTables, type CaseTables } from './tables/cases';
import { createContainmentTables, type ContainmentTables } from './tables/containment';
import { createDashboardTables, type DashboardTables } from './tables/dashboard';
import { createLogTables, type LogTables } from './tables/log';
import { createNameTables, type NameTables } from './tables/names';
import { createTicketTables, type TicketTables } from './tables/tickets';

/** Times are milliseconds since 1970, days are YYYY-MM-DD, flags are 0 or 1, and JSON is text. */
export type Tables = CaseTables & DashboardTables & ContainmentTables & LogTables & NameTables & TicketTables;

export type Database = Kysely<Tables>;

/** Version 1 of the schema. */
export const CREATE_TABLES = [
	createCaseTables,
	createDashboardTables,
	createContainmentTables,
	createLogTables,
	createNameTables,
	createTicketTables,
];
