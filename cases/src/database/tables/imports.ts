import type { SchemaModule } from 'kysely';
import { createTable, type Flag } from '../define';

/** How far a case log of release 0.2.0 has been read. */
export interface ImportRow {
	tableId: string;
	lastRowId: number;
	/** Whether what the watch recorded meanwhile has been put in its place. */
	isFinished: Flag;
}

/** The names by which that log's later entries refer to a finding. */
export interface ImportedFindingRow {
	caseId: string;
	/** The `id` of its row in `findings`. */
	finding: string;
	/** That of the entry that last brought news of it. Closings and exceptions list these. */
	key: string;
	/** What its revisions begin with. A ticket's entries list those. */
	slot: string;
	/** The last entry that listed it. */
	namedBy: string | null;
}

/** The latest time as of which a run of that log's workflows has acted on a ticket. */
export interface ImportedTicketRow {
	caseId: string;
	system: string;
	route: string;
	asOf: number;
}

export interface ImportTables {
	importedTickets: ImportedTicketRow;
	imports: ImportRow;
	importedFindings: ImportedFindingRow;
}

export async function createImportTables(schema: SchemaModule): Promise<void> {
	await createTable<ImportRow>(schema, 'imports', {
		columns: { tableId: 'text', lastRowId: 'number', isFinished: 'number' },
		primaryKey: ['tableId'],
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
