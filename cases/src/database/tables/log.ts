import type { SchemaModule } from 'kysely';
import type { Priority } from '../../../../nodes/ThreatIntel/findings/priorityTable';
import { createTable } from '../define';

/** How a finding reached the database. Only those of the watch are news. */
export type Origin = 'watch' | 'dayOne' | 'import';

/** The one row of a tenant. Every write locks it first, so entries are numbered in the order of their commits. */
export interface TenantRow {
	/** Random, so that a database that was made anew can be told from the old one. */
	id: string;
	schemaVersion: number;
	createdAt: number;
	/** The revision of the latest entry. */
	revision: number;
}

/** The audit trail. An entry is only ever appended, until retention deletes its case. */
export interface EntryRow {
	revision: number;
	/** Made from what the entry says, wherever saying it twice must change nothing. */
	key: string;
	/** A case's ID, or `watch` or `mutes`. */
	caseId: string;
	type: string;
	at: number;
	/** A person's address, or the name of a workflow or a system. */
	actor: string;
	/** The workflow that caused it, which never hears of it. */
	workflowId: string | null;
	origin: Origin;
	/** The case's priority at the time, and since when it had been open. */
	priority: Priority | null;
	openedAt: number | null;
	/** Plain text that reaches the case's tickets as a comment. */
	note: string | null;
	data: string;
}

/** How far a case got after one of its openings, and when. The overview counts these, and reads no entry. */
export interface MilestoneRow {
	caseId: string;
	openedAt: number;
	/** `accepted` is a closing by an exception. */
	step: 'opened' | 'ticketed' | 'contained' | 'closed' | 'accepted';
	at: number;
	/** From `openedAt` to `at`. */
	afterMs: number;
}

/** A system that is failing, or whose last failure has ended. */
export interface OutageRow {
	system: string;
	reason: string;
	since: number;
	endedAt: number | null;
}

export interface LogTables {
	tenant: TenantRow;
	entries: EntryRow;
	milestones: MilestoneRow;
	outages: OutageRow;
}

export async function createLogTables(schema: SchemaModule): Promise<void> {
	await createTable<TenantRow>(schema, 'tenant', {
		columns: { id: 'text', schemaVersion: 'number', createdAt: 'number', revision: 'number' },
		primaryKey: ['id'],
	});
	await createTable<EntryRow>(schema, 'entries', {
		columns: {
			revision: 'number',
			key: 'text',
			caseId: 'text',
			type: 'text',
			at: 'number',
			actor: 'text',
			workflowId: 'text?',
			origin: 'text',
			priority: 'text?',
			openedAt: 'number?',
			note: 'text?',
			data: 'text',
		},
		primaryKey: ['revision'],
		uniqueIndexes: [['key']],
		indexes: [['caseId', 'revision'], ['type', 'at'], ['at']],
	});
	await createTable<MilestoneRow>(schema, 'milestones', {
		columns: { caseId: 'text', openedAt: 'number', step: 'text', at: 'number', afterMs: 'number' },
		primaryKey: ['caseId', 'openedAt', 'step'],
		indexes: [['step', 'at', 'afterMs']],
	});
	await createTable<OutageRow>(schema, 'outages', {
		columns: { system: 'text', reason: 'text', since: 'number', endedAt: 'number?' },
		primaryKey: ['system'],
	});
}
