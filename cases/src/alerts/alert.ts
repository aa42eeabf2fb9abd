import { inert } from '../../../nodes/ThreatIntel/core/text';
import type { Priority } from '../../../nodes/ThreatIntel/findings/priority';
import type { NewDelivery } from '../delivery/source';
import { WATCH } from '../store/entry';

const MAX_REASON_LENGTH = 500;

/** Each type of alert, with its label and description in the editor. */
export const ALERT_TYPES = {
	database: ['Database', 'The database of cases fails, or works again'],
	failing: ['Failing Workflow', "All of a Case Trigger's executions have failed for five minutes"],
	notice: ['Notice', 'Something else needs a person, such as a missing ticket or a backlog'],
	outage: ['Outage', 'A ticket system or directory has failed for five minutes, or works again'],
	overdue: ['Overdue Case', 'Its ticket is open past its due date'],
	parked: ['Parked Item', 'A workflow keeps failing on one item'],
	stopped: ['Stopped Workflow', 'A workflow for tickets, containment or exploited flaws no longer runs'],
	stuck: ['Stuck Ticket', 'The ticket system has refused it twice'],
	urgent: ['Urgent Case', 'A case is new, is back or has risen, at Lowest Priority or above'],
	watch: ['Watch', 'The watch is unhealthy or silent'],
} as const;

export type AlertType = keyof typeof ALERT_TYPES;

/** An alert as it is queued. Its case's title, description and links are added when it goes out. */
export interface Alert {
	type: AlertType;
	caseId?: string;
	/** The case's, when the alert was raised. */
	priority?: Priority;
	/** Plain text in which nothing from outside can come alive. */
	headline: string;
	text: string;
}

/** Stands for many alerts, and keeps the first of them. */
export interface Digest {
	type: 'digest';
	count: number;
	alerts: Alert[];
}

export const toDelivery = (eventId: string, alert: Alert): NewDelivery & { data: Alert } => ({
	eventId,
	caseId: alert.caseId ?? WATCH,
	// Trouble with the workflows themselves gives way only to a P1.
	priority: alert.priority ?? 'P2',
	label: `Alert: ${alert.headline}`,
	data: alert,
});

/** Another system's words, or a name that a person chose. */
export const quote = (text: string | null | undefined): string => inert(text ?? '', MAX_REASON_LENGTH);
