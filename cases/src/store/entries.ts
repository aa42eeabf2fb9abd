import type { Priority } from '../../../nodes/ThreatIntel/findings/priorityTable';
import { counted } from '../../../nodes/ThreatIntel/findings/kinds/kind';
import type { CaseState, ExceptionKind, ExceptionRow } from '../database/tables/cases';
import { entryType } from './entry';
import type { Found } from './found';

export const EXCEPTION_LABELS: Record<ExceptionKind, string> = {
	risk: 'Accepted risk',
	falsePositive: 'False positive',
	wontDo: "Won't do",
	mute: 'Muted',
};

const END_WORDS = {
	expired: 'has run out',
	revoked: 'was ended',
	broken: 'does not cover the news',
};

export const FOUND = entryType<Found>('found', ({ title }) => title);

export const RECOUNTED = entryType<{ listedCount: number | null }>(
	'recounted',
	({ listedCount }) => `A host that was never recorded is fixed. Still listed: ${listedCount ?? 'unknown'}`,
);

export const NOTED = entryType<object>('noted', () => 'Note added');

export const SETTLED = entryType<{ count: number; reason: string }>(
	'settled',
	({ count, reason }) => `${counted(count, 'finding')} dealt with: ${reason}`,
);

export const UNSETTLED = entryType<{ count: number; reason: string }>(
	'unsettled',
	({ count, reason }) => `${counted(count, 'finding')} open again: ${reason}`,
);

export const RAISED = entryType<{ priority: Priority }>('raised', ({ priority }) => `Raised to ${priority}`);

export const EXCEPTION_MADE = entryType<Pick<ExceptionRow, 'kind' | 'reason' | 'until' | 'subject'>>(
	'exceptionMade',
	({ kind, reason, subject }) => `${EXCEPTION_LABELS[kind]}${subject ? ` ${subject}` : ''}: ${reason}`,
);

export const EXCEPTION_ENDED = entryType<{
	exceptionKey: string;
	cause: NonNullable<ExceptionRow['endCause']>;
	reason?: string;
}>(
	'exceptionEnded',
	({ cause, reason }) => `The exception ${END_WORDS[cause]}${reason ? `: ${reason}` : ''}`,
);

export const OUTAGE_CHANGED = entryType<{ system: string; reason: string | null }>(
	'outage',
	({ system, reason }) => (reason === null ? `${system} works again` : `${system} is failing: ${reason}`),
);

/** The entries that the Case Trigger hands out as events, by the name of the event. */
export const CASE_EVENTS = {
	opened: entryType<object>('caseOpened', () => 'Case opened'),
	updated: entryType<object>('caseUpdated', () => 'Case updated'),
	escalated: entryType<{ from: Priority }>('caseEscalated', ({ from }) => `Case escalated from ${from}`),
	closed: entryType<{ as: Exclude<CaseState, 'open'> | 'resolved' }>(
		'caseClosed',
		({ as }) =>
			`Case closed: ${{ accepted: 'an exception covers it', resolved: 'no longer found', closed: 'dealt with' }[as]}`,
	),
	reopened: entryType<object>('caseReopened', () => 'Case reopened'),
	overdue: entryType<{ dueOn: string }>('caseOverdue', ({ dueOn }) => `Case overdue: it was due on ${dueOn}`),
	ticketFiled: entryType<{ system: string; name: string; url: string }>(
		'ticketFiled',
		({ system, name }) => `${name} filed in ${system}`,
	),
	accountContained: entryType<{ directory: string; account: string }>(
		'accountContained',
		({ directory, account }) => `${account} contained in ${directory}`,
	),
};

export type CaseEventName = keyof typeof CASE_EVENTS;

/** The engine's Status item, which the Watch Trigger records hourly. */
export interface WatchStatus {
	/** The Watch Trigger's Name. */
	name: string;
	healthy: boolean;
	from: string;
	to: string;
	polls: number;
	problems: string[];
	incidents?: Array<{ cause: string; from: string; to: string | null }>;
}

export const STATUS = entryType<WatchStatus>('status', ({ healthy, problems }) =>
	healthy ? 'The watch is healthy' : `The watch may be missing findings: ${problems.join(' ')}`,
);

/** Something about the tenant that a person should hear of once, such as a restored database. It becomes an alert. */
export const NOTICE = entryType<{ headline: string; text: string }>(
	'notice',
	({ headline, text }) => `${headline}. ${text}`,
);
