import type { SchemaModule } from 'kysely';
import type { Priority } from '../../../../nodes/ThreatIntel/findings/priorityTable';
import { createTable, type Flag } from '../define';

/** What a trigger hands out. `watch` is the Watch Trigger, and the last three are the built-in operations' work. */
export type On =
	| 'watch'
	| 'events'
	| 'findings'
	| 'alerts'
	| 'ticketTasks'
	| 'ticketWork'
	| 'containmentWork'
	| 'knownExploitedWork';

/** A trigger's place in the tenant, which outlives its workflow. */
export interface NameRow {
	name: string;
	on: On;
	/** JSON: its `CaseFilter`. */
	filter: string;
	/** Whether it gets a row in `work` for each case that changes. */
	followsCases: Flag;
	/** A digest of the settings with which its operation last ran, and when that was. */
	settings: string | null;
	lastRunAt: number | null;
	/** When it came to have its present `on`. */
	startedAt: number;
	/** The node that holds it or held it last, the n8n that runs it, and the two in words. */
	holder: string;
	instanceId: string;
	holderLabel: string;
	isPublished: Flag;
	/** When it was last known to be published. That is noted hourly, since a crash unpublishes nothing. */
	seenAt: number;
	/** The revision up to which it has read the entries. Null if it reads none. */
	cursor: number | null;
	/** How many of its executions have succeeded, and when the last did. */
	successes: number;
	succeededAt: number | null;
	/** How many have failed since, and how many of those had items that had not yet failed by themselves. */
	failures: number;
	freshFailures: number;
	failedAt: number | null;
	/** Since when it has failed in a way that no single item explains, and the latest reason. */
	failingSince: number | null;
	error: string | null;
}

/** A case that a Name has to look at. */
export interface WorkRow {
	name: string;
	caseId: string;
	/** Zero is at once, whatever the clock says. */
	dueAt: number;
	priority: Priority;
	/** Whether the case is of day one or imported. Such work gives way to news of its priority. */
	isBacklog: Flag;
	/** The case's revision when the work was last added. */
	revision: number;
}

/** Held by the one run that may write to a ticket system or a directory. */
export interface LockRow {
	name: string;
	holder: string;
	until: number;
}

export interface NameTables {
	names: NameRow;
	work: WorkRow;
	locks: LockRow;
}

export async function createNameTables(schema: SchemaModule): Promise<void> {
	await createTable<NameRow>(schema, 'names', {
		columns: {
			name: 'text',
			on: 'text',
			filter: 'text',
			followsCases: 'number',
			settings: 'text?',
			lastRunAt: 'number?',
			startedAt: 'number',
			holder: 'text',
			instanceId: 'text',
			holderLabel: 'text',
			isPublished: 'number',
			seenAt: 'number',
			cursor: 'number?',
			successes: 'number',
			succeededAt: 'number?',
			failures: 'number',
			freshFailures: 'number',
			failedAt: 'number?',
			failingSince: 'number?',
			error: 'text?',
		},
		primaryKey: ['name'],
	});
	await createTable<WorkRow>(schema, 'work', {
		columns: {
			name: 'text',
			caseId: 'text',
			dueAt: 'number',
			priority: 'text',
			isBacklog: 'number',
			revision: 'number',
		},
		primaryKey: ['caseId', 'name'],
		indexes: [['name', 'dueAt', 'priority', 'isBacklog', 'revision']],
	});
	await createTable<LockRow>(schema, 'locks', {
		columns: { name: 'text', holder: 'text', until: 'number' },
		primaryKey: ['name'],
	});
}
