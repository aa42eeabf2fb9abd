import type { SchemaModule } from 'kysely';
import { createTable, type Flag } from '../define';
import type { Origin } from './log';

/** How far a case log of release 0.2.0 has been read. */
export interface ImportRow {
	tableId: string;
	lastRowId: number;
	/** The time of its watch's last entry, or zero. */
	watchedUntil: number;
	/** Whether what the watch recorded meanwhile has been put in its place. */
	isFinished: Flag;
}

/** The names by which that log's later entries refer to a finding. */
export interface ImportedFindingRow {
	caseId: string;
	/** The `id` of its row in `findings`. */
	finding: string;
	/** The key of the log's entry that last brought news of it. Closings and exceptions list such keys. */
	key: string;
	/** The part before the colon in its `tells`, by which a ticket's entries say that the ticket has heard of it. */
	slot: string;
	/** The key of the last entry that listed it, so that a query can pick all findings of that entry. */
	namedBy: string | null;
}

/** The latest time as of which a run of that log's workflows has acted on a ticket. */
export interface ImportedTicketRow {
	caseId: string;
	system: string;
	route: string;
	asOf: number;
}

/** The watch's own copy of a finding that the log has too. It waits here until the log has been read. */
export interface ReplacedFindingRow {
	id: string;
	origin: Origin;
	changedAt: number;
	/** JSON: its `Found`. */
	data: string;
}

export interface ImportTables {
	replacedFindings: ReplacedFindingRow;
	importedTickets: ImportedTicketRow;
	imports: ImportRow;
	importedFindings: ImportedFindingRow;
}

export async function createImportTables(schema: SchemaModule): Promise<void> {
	await createTable<ImportRow>(schema, 'imports', {
		columns: { tableId: 'text', lastRowId: 'number', watchedUntil: 'number', isFinished: 'number' },
		primaryKey: ['tableId'],
	});
	await createTable<ReplacedFindingRow>(schema, 'replacedFindings', {
		columns: { id: 'text', origin: 'text', changedAt: 'number', data: 'text' },
		primaryKey: ['id'],
	});
	await createTable<ImportedTicketRow>(schema, 'importedTickets', {
		columns: { caseId: 'text', system: 'text', route: 'text', asOf: 'number' },
		primaryKey: ['caseId', 'system', 'route'],
	});
	await createTable<ImportedFindingRow>(schema, 'importedFindings', {
		columns: { caseId: 'text', finding: 'text', key: 'text', slot: 'text', namedBy: 'text?' },
		primaryKey: ['caseId', 'finding'],
		indexes: [['key'], ['slot']],
	});
}
