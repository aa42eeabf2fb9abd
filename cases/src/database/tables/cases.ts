import type { SchemaModule } from 'kysely';
import type { KindName } from '../../../../nodes/ThreatIntel/core/kinds';
import type { Group, Priority } from '../../../../nodes/ThreatIntel/findings/priority';
import type { Role } from '../../../../nodes/ThreatIntel/records/facts';
import { createTable, type Flag } from '../define';
import type { Origin } from './log';

/** A case is `open` while a finding is, and otherwise `accepted` while an exception covers one. */
export type CaseState = 'open' | 'accepted' | 'closed';

/** `resolved`: the service no longer finds it. `settled`: a person or a containment has dealt with it. */
export type FindingState = 'open' | 'accepted' | 'settled' | 'resolved';

export type ExceptionKind = 'risk' | 'falsePositive' | 'wontDo' | 'mute';

export type TermType =
	'account' | 'device' | 'host' | 'flaw' | 'bin' | 'victim' | 'domain' | 'watchlist' | 'ticket';

/** What a case's entries add up to. */
export interface CaseRow {
	id: string;
	groupId: string;
	groupBy: Group['by'];
	name: string;
	kind: KindName;
	/** The highest of its findings. A customer's case never gets a ticket or an alert. */
	role: Role | null;
	/** JSON: the ID and name of each. */
	watchlists: string;
	/** It is `watch` as soon as one of its findings is. */
	origin: Origin;
	state: CaseState;
	/** Of its open findings, or else of all. */
	priority: Priority;
	highestPriority: Priority;
	findingCount: number;
	openCount: number;
	resolvedCount: number;
	/** How many hosts the watch still counted after the last fix, with those of its baseline. Null if unknown. */
	listedCount: number | null;
	createdAt: number;
	/** When it last came to be open. */
	openedAt: number;
	closedAt: number | null;
	/** The time and revision of its latest entry. */
	changedAt: number;
	revision: number;
	/** The earliest due day of its open tickets, and the instant at which that day ends. */
	dueOn: string | null;
	overdueAt: number | null;
	isOverdue: Flag;
	/** Set by a KEV listing: a floor for its findings' priority, a due day, and a sentence for the description. */
	raisedPriority: Priority | null;
	deadline: string | null;
	advisory: string | null;
}

/** Says which case takes the next finding of a device or a BIN. */
export interface CaseKeyRow {
	key: string;
	caseId: string;
	/** The last day on which a batch of cards takes more. */
	day: string | null;
}

/** What a case can be found by. */
export interface CaseTermRow {
	value: string;
	type: TermType;
	caseId: string;
}

/** A finding over its life. Two passwords of one account are two findings, though they may share a `findingId`. */
export interface FindingRow {
	/** A leak's first emission ID, or an exposure's finding ID. */
	id: string;
	caseId: string;
	findingId: string;
	subjectId: string;
	state: FindingState;
	priority: Priority;
	origin: Origin;
	foundAt: number;
	changedAt: number;
	/** The entry that holds its facts. */
	factsRevision: number;
	/** The entry that last brought news of it. A decision covers only what its author could have seen. */
	newsRevision: number;
	newsKey: string;
	/** The entry that last changed it in a way that its ticket should hear of. */
	revision: number;
	/** The exception that covers it, or whose end has brought it back. */
	exceptionKey: string | null;
	/** The ticket whose closing settled it, so that reopening that ticket undoes it. */
	settledOn: string | null;
}

export interface ExceptionRow {
	key: string;
	/** It is `mutes` for a mute, which reaches every case of its subject. */
	caseId: string;
	kind: ExceptionKind;
	reason: string;
	author: string;
	startedAt: number;
	/** The first instant at which it no longer holds. */
	until: number;
	/** The account or host of a mute. */
	subject: string | null;
	/** The highest priority that its author was shown. */
	shownPriority: Priority;
	/** The ticket whose closing made it. */
	ticket: string | null;
	endedAt: number | null;
	endCause: 'expired' | 'revoked' | 'broken' | null;
}

export interface CaseTables {
	cases: CaseRow;
	caseKeys: CaseKeyRow;
	caseTerms: CaseTermRow;
	findings: FindingRow;
	exceptions: ExceptionRow;
}

export async function createCaseTables(schema: SchemaModule): Promise<void> {
	await createTable<CaseRow>(schema, 'cases', {
		columns: {
			id: 'text',
			groupId: 'text',
			groupBy: 'text',
			name: 'text',
			kind: 'text',
			role: 'text?',
			watchlists: 'text',
			origin: 'text',
			state: 'text',
			priority: 'text',
			highestPriority: 'text',
			findingCount: 'number',
			openCount: 'number',
			resolvedCount: 'number',
			listedCount: 'number?',
			createdAt: 'number',
			openedAt: 'number',
			closedAt: 'number?',
			changedAt: 'number',
			revision: 'number',
			dueOn: 'text?',
			overdueAt: 'number?',
			isOverdue: 'number',
			raisedPriority: 'text?',
			deadline: 'text?',
			advisory: 'text?',
		},
		primaryKey: ['id'],
		indexes: [
			// With its last two columns, open cases are counted from the index alone.
			['state', 'priority', 'openedAt', 'role', 'isOverdue'],
			['state', 'isOverdue', 'overdueAt'],
			['priority', 'openedAt'],
			['changedAt'],
		],
	});
	await createTable<CaseKeyRow>(schema, 'caseKeys', {
		columns: { key: 'text', caseId: 'text', day: 'text?' },
		primaryKey: ['key'],
		indexes: [['caseId']],
	});
	await createTable<CaseTermRow>(schema, 'caseTerms', {
		columns: { value: 'text', type: 'text', caseId: 'text' },
		primaryKey: ['type', 'value', 'caseId'],
		indexes: [['caseId']],
	});
	await createTable<FindingRow>(schema, 'findings', {
		columns: {
			id: 'text',
			caseId: 'text',
			findingId: 'text',
			subjectId: 'text',
			state: 'text',
			priority: 'text',
			origin: 'text',
			foundAt: 'number',
			changedAt: 'number',
			factsRevision: 'number',
			newsRevision: 'number',
			newsKey: 'text',
			revision: 'number',
			exceptionKey: 'text?',
			settledOn: 'text?',
		},
		primaryKey: ['id'],
		indexes: [['caseId', 'state', 'priority', 'factsRevision'], ['subjectId']],
	});
	await createTable<ExceptionRow>(schema, 'exceptions', {
		columns: {
			key: 'text',
			caseId: 'text',
			kind: 'text',
			reason: 'text',
			author: 'text',
			startedAt: 'number',
			until: 'number',
			subject: 'text?',
			shownPriority: 'text',
			ticket: 'text?',
			endedAt: 'number?',
			endCause: 'text?',
		},
		primaryKey: ['key'],
		indexes: [
			// Without its second column, SQLite would go through all exceptions in force to find those of one case.
			['caseId', 'endedAt'],
			['endedAt', 'until'],
		],
	});
}
