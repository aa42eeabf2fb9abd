import type { JsonRecord } from '../core/json';
import { describe, type Find, type Style } from './finding';
import { KINDS } from './kinds';
import type { Priority } from './priority';
import { rankOf } from '../records/severity';
import type { Status } from './status';

type Enum = [id: number, name: string];

const CLASSES = {
	vulnerability: { uid: 2002, name: 'Vulnerability Finding', profiles: ['security_control'] },
	detection: { uid: 2004, name: 'Detection Finding', profiles: undefined },
	dataSecurity: { uid: 2006, name: 'Data Security Finding', profiles: undefined },
};

const ACTIVITIES: Record<Status, Enum> = {
	new: [1, 'Create'],
	relisted: [1, 'Create'],
	escalated: [2, 'Update'],
	reopened: [2, 'Update'],
	resolved: [3, 'Close'],
};

/** An escalation has none, which leaves an analyst's "In Progress" alone. */
const STATUSES: Partial<Record<Status, Enum>> = {
	new: [1, 'New'],
	relisted: [1, 'New'],
	reopened: [1, 'New'],
	resolved: [4, 'Resolved'],
};

/** A Vulnerability Finding has a risk level only with the `security_control` profile. */
const RISK_LEVELS: Record<Priority, Enum> = {
	P1: [4, 'Critical'],
	P2: [3, 'High'],
	P3: [2, 'Medium'],
	P4: [1, 'Low'],
};

/** OCSF numbers its severities as we rank ours. */
const SEVERITY_NAMES = ['Unknown', 'Informational', 'Low', 'Medium', 'High', 'Critical'];

export function toOcsf(find: Find, style: Style): JsonRecord {
	const { finding, view, frame } = describe(find, style);
	const { id, kind, status, priority, severity, title, description } = finding;
	const { target, watchlists, subject, group, signals, details, record } = finding;
	const { time } = find.record;
	const { ocsf } = KINDS[kind];
	const { now } = find.context;
	const eventClass = CLASSES[ocsf.class];
	const [activityId, activity] = ACTIVITIES[status];
	const event = {
		category_uid: 2,
		category_name: 'Findings',
		class_uid: eventClass.uid,
		class_name: eventClass.name,
		activity_id: activityId,
		activity_name: activity,
		type_uid: eventClass.uid * 100 + activityId,
		type_name: `${eventClass.name}: ${activity}`,
		// The event happens now, however old its record is.
		time: now,
		severity_id: rankOf(severity),
		severity: SEVERITY_NAMES[rankOf(severity)],
		risk_level_id: RISK_LEVELS[priority][0],
		risk_level: RISK_LEVELS[priority][1],
		risk_details: `${priority}, for ${frame.reason}`,
		status_id: STATUSES[status]?.[0],
		status: STATUSES[status]?.[1],
		status_detail: status,
		message: title,
		metadata: {
			version: '1.8.0',
			product: { name: 'n8n-nodes-threat-intel' },
			profiles: eventClass.profiles,
			correlation_uid: group.id,
			processed_time: now,
		},
		finding_info: { uid: id, title, desc: description, types: [kind], first_seen_time: time },
		...ocsf.attributes(view),
		unmapped: { priority, target, watchlists, subject, group, signals, details },
	};
	// The round trip drops the attributes that the record had no value for.
	const attributes = JSON.parse(JSON.stringify(event)) as JsonRecord & { unmapped: JsonRecord };
	attributes.unmapped.record = record;
	return attributes;
}
