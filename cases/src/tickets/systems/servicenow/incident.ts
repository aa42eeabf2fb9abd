// The columns of an incident, and what they mean to us.
import { Fault } from '../../../../../nodes/ThreatIntel/core/fault';
import { parseIso, toIso } from '../../../../../nodes/ThreatIntel/core/time';
import { localDay } from '../../../../../nodes/ThreatIntel/core/zone';
import { PRIORITIES, type Priority } from '../../../../../nodes/ThreatIntel/findings/priorityTable';
import { endOfDay } from '../../../days';
import { howClosed, isAmong } from '../statuses';
import type { Closing, RemoteTicket, TicketContent, TicketLink } from '../system';
import { valueOf, type Row } from './api';

export const STATE = { inProgress: '2', resolved: '6', closed: '7', canceled: '8' };

/** Without these, an incident could be taken for closed or for a stranger's. */
const NEEDED_COLUMNS = ['sys_id', 'state', 'correlation_id'];
export const INCIDENT_COLUMNS = [
	...NEEDED_COLUMNS,
	'correlation_display',
	'number',
	'active',
	'short_description',
	'impact',
	'urgency',
	'due_date',
	'close_code',
	'resolved_at',
	'resolved_by',
	'sys_updated_on',
	'sys_updated_by',
];

const LEVELS: Record<Priority, { impact: string; urgency: string }> = {
	P1: { impact: '1', urgency: '1' },
	P2: { impact: '2', urgency: '1' },
	P3: { impact: '2', urgency: '2' },
	P4: { impact: '3', urgency: '2' },
};

/** An incident has no labels, so they end its description. */
export const LABELS_LINE_LENGTH = 130;
const labelsLine = (labels: string[]) => `\n\nLabels: ${labels.join(', ')}`.slice(0, LABELS_LINE_LENGTH);

/** A due date is an instant in UTC, so a day is written as its last second. */
const dueDateOf = (day: string, timeZone: string) =>
	toIso(endOfDay(day, timeZone) - 1000)
		.slice(0, 19)
		.replace('T', ' ');

export function columnsOf(
	content: Partial<TicketContent>,
	timeZone: string,
): Record<string, string | undefined> {
	const { title, description, priority, dueOn, labels = [] } = content;
	return {
		short_description: title,
		description: description && description + labelsLine(labels),
		...(priority && LEVELS[priority]),
		due_date: dueOn && dueDateOf(dueOn, timeZone),
	};
}

const isInactive = (incident: Row) => valueOf(incident, 'active') === 'false';

export const isClosed = (incident: Row): boolean =>
	isInactive(incident) || [STATE.resolved, STATE.closed, STATE.canceled].includes(valueOf(incident, 'state'));

export interface ReadingSettings {
	closeCode: string;
	wontDo: string[];
	timeZone: string;
}

function closingOf(incident: Row, { closeCode, wontDo }: ReadingSettings): Closing {
	const value = (column: string) => valueOf(incident, column);
	const as = value('state') === STATE.canceled ? 'Canceled' : value('close_code') || 'Resolved';
	const how = howClosed(wontDo, as);
	// `resolved_by` stays as it was when someone cancels the incident, or changes its code.
	const resolver = how === 'done' ? incident.resolved_by?.display_value : undefined;
	return {
		how,
		as,
		at: parseIso(value('resolved_at') || value('sys_updated_on')),
		by: resolver || value('sys_updated_by') || undefined,
		mayBeOurs: isAmong([closeCode], as),
		isFinal: isInactive(incident),
	};
}

export function linkOf(incident: Row, site: string): TicketLink {
	const id = valueOf(incident, 'sys_id');
	return { id, name: valueOf(incident, 'number'), url: `${site}/incident.do?sys_id=${id}` };
}

export function ticketOf(incident: Row, site: string, settings: ReadingSettings): RemoteTicket {
	const hidden = NEEDED_COLUMNS.filter((column) => !incident[column]);
	if (hidden.length > 0)
		throw new Fault(
			'scope',
			`ServiceNow hides these columns of an incident: ${hidden.join(', ')}`,
			'Let the account read them.',
		);
	const value = (column: string) => valueOf(incident, column);
	const level = Number(value('impact') || NaN) + Number(value('urgency') || NaN) - 2;
	const dueAt = parseIso(value('due_date'));
	return {
		...linkOf(incident, site),
		marks: value('correlation_id') ? [value('correlation_id')] : [],
		title: value('short_description'),
		priority: PRIORITIES[Math.min(level, PRIORITIES.length - 1)],
		dueOn: dueAt === undefined ? undefined : localDay(dueAt, settings.timeZone),
		closed: isClosed(incident) ? closingOf(incident, settings) : undefined,
	};
}
