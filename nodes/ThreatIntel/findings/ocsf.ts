import type { JsonRecord } from '../core/json';
import { toFinding, viewOf, type FindingContext, type Style } from './finding';
import type { ParsedRecord } from './record';
import { rankOf } from './severity';

const CLASSES = {
	vulnerability: { uid: 2002, name: 'Vulnerability Finding' },
	detection: { uid: 2004, name: 'Detection Finding' },
	dataSecurity: { uid: 2006, name: 'Data Security Finding' },
};

const CREATE = { id: 1, name: 'Create' };
const UPDATE = { id: 2, name: 'Update' };
const CLOSE = { id: 3, name: 'Close' };
const ACTIVITIES = { new: CREATE, relisted: CREATE, escalated: UPDATE, reopened: UPDATE, resolved: CLOSE };

/** OCSF numbers its severities as we rank ours. */
const SEVERITY_NAMES = ['Unknown', 'Informational', 'Low', 'Medium', 'High', 'Critical'];

export function toOcsf(reading: ParsedRecord, context: FindingContext, style: Style): JsonRecord {
	const view = viewOf(reading, context);
	const { id, kind, status, severity, title, description, target, subject, record } = toFinding(
		reading,
		context,
		style,
		view,
	);
	const eventClass = CLASSES[reading.kind.ocsf.class];
	const activity = ACTIVITIES[status];
	const event = {
		category_uid: 2,
		category_name: 'Findings',
		class_uid: eventClass.uid,
		class_name: eventClass.name,
		activity_id: activity.id,
		activity_name: activity.name,
		type_uid: eventClass.uid * 100 + activity.id,
		type_name: `${eventClass.name}: ${activity.name}`,
		// An escalation happens now, however old its record is.
		time: (status === 'new' ? reading.time : undefined) ?? context.now,
		severity_id: rankOf(severity),
		severity: SEVERITY_NAMES[rankOf(severity)],
		message: title,
		metadata: { version: '1.8.0', product: { name: 'n8n-nodes-threat-intel' }, processed_time: context.now },
		finding_info: { uid: id, title, desc: description, types: [kind], first_seen_time: reading.time },
		...reading.kind.ocsf.attributes(view),
		unmapped: { target, subject, record },
	};
	// The round trip drops the attributes that the record had no value for.
	return JSON.parse(JSON.stringify(event)) as JsonRecord;
}
