import type { SchemaModule } from 'kysely';
import type { Priority } from '../../../../nodes/ThreatIntel/findings/priorityTable';
import { createTable } from '../define';

/** A Watch Trigger's settings that outlast a poll. */
export interface WatchRow {
	name: string;
	keepDays: number;
	/** Null while Day One is off. */
	dayOnePriority: Priority | null;
	dayOneStartedAt: number | null;
	dayOneEndedAt: number | null;
}

/** The engine's memory. Day one has one of its own while it runs. */
export interface EngineStateRow {
	name: string;
	role: 'watch' | 'dayOne';
	revision: number;
	state: string;
}

/** An open flaw that the watch may not know, so that it would never report its fix. Listings decide about it. */
export interface UnwatchedFlawRow {
	findingId: string;
	caseId: string;
	source: 'import' | 'knownExploited';
	/** Its kind and its watched domain. */
	list: string;
	/** The first listing that lacked it. */
	missingSince: number | null;
}

/** A CVE of a case that CISA's catalogue lists. */
export interface ExploitedFlawRow {
	caseId: string;
	cve: string;
	dueOn: string | null;
	/** Its EPSS score when it was first known, as text. */
	score: string | null;
}

/** The account or card of an undated leak whose case retention has deleted. Day one must not bring it back. */
export interface SweptSubjectRow {
	subjectId: string;
}

export interface WatchTables {
	watches: WatchRow;
	engineStates: EngineStateRow;
	unwatchedFlaws: UnwatchedFlawRow;
	exploitedFlaws: ExploitedFlawRow;
	sweptSubjects: SweptSubjectRow;
}

export async function createWatchTables(schema: SchemaModule): Promise<void> {
	await createTable<WatchRow>(schema, 'watches', {
		columns: {
			name: 'text',
			keepDays: 'number',
			dayOnePriority: 'text?',
			dayOneStartedAt: 'number?',
			dayOneEndedAt: 'number?',
		},
		primaryKey: ['name'],
	});
	await createTable<EngineStateRow>(schema, 'engineStates', {
		columns: { name: 'text', role: 'text', revision: 'number', state: 'text' },
		primaryKey: ['name', 'role'],
	});
	await createTable<UnwatchedFlawRow>(schema, 'unwatchedFlaws', {
		columns: { findingId: 'text', caseId: 'text', source: 'text', list: 'text', missingSince: 'number?' },
		primaryKey: ['caseId', 'findingId'],
	});
	await createTable<ExploitedFlawRow>(schema, 'exploitedFlaws', {
		columns: { caseId: 'text', cve: 'text', dueOn: 'text?', score: 'text?' },
		primaryKey: ['caseId', 'cve'],
	});
	await createTable<SweptSubjectRow>(schema, 'sweptSubjects', {
		columns: { subjectId: 'text' },
		primaryKey: ['subjectId'],
	});
}
