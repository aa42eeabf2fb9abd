import { createHmac } from 'node:crypto';
import type { JsonRecord } from '../core/json';
import type { KindName } from '../core/kinds';
import { describeAge, toIso } from '../core/time';
import type { TextFormat } from './formats';
import { KINDS } from './kinds';
import { OUR_WORDS, type View } from './kinds/kind';
import type { Organisation } from './organisation';
import type { Details, Role, Signal } from '../records/facts';
import { assess, type Group, type Priority } from './priority';
import type { ParsedRecord } from '../records/record';
import type { Severity } from '../records/severity';
import type { Status } from './status';
import { subjectIdOf } from './subject';
import { descriptionOf, titleOf, type Frame } from './text';

export { STATUSES, type Status } from './status';

export type Finding = {
	id: string;
	/** The same when one piece of news is given twice. A second password or resolution has another. */
	emissionId: string;
	kind: KindName;
	status: Status;
	priority: Priority;
	/** Why it has that priority. */
	reason: string;
	severity: Severity;
	title: string;
	description: string;
	target: string;
	watchlists: FindingContext['watchlists'];
	subject: { name: string; id: string; role?: Role };
	group: Group;
	signals: Signal[];
	details: Details;
	observedAt: string | null;
	/** Null once it is resolved. */
	record: JsonRecord | null;
};

export interface Style {
	revealSecrets: boolean;
	textFormat: TextFormat;
	fingerprintSecret?: string;
	/** A hash that only someone with the credential can make. */
	keyedHash(text: string): Buffer;
}

/** How a record came to be reported. */
export interface FindingContext {
	status: Status;
	target: string;
	watchlists: Array<{ id: string; name: string }>;
	organisation: Organisation;
	now: number;
	/** How many findings of its group are still open, where the trigger counts them. Null if it cannot tell. */
	open?: number | null;
	/** How many logins of its group the filters cut. */
	leftOut?: number;
}

export interface Find {
	record: ParsedRecord;
	context: FindingContext;
}

/** A finding, with what its group's text and its OCSF event are made from. */
export interface Described {
	finding: Finding;
	view: View;
	frame: Frame;
	context: FindingContext;
	urgency: number;
}

const BIN_LENGTH = 6;
const SHORTEST_CARD_WITH_LONG_BIN = 16;

/** Beside the last four digits, a long BIN would leave too little of a short card number hidden. */
export function targetOf({ record, context: { target } }: Find): string {
	if (record.kindName !== 'card' || !/^\d{7,}$/.test(target)) return target;
	return (record.cardLength ?? 0) < SHORTEST_CARD_WITH_LONG_BIN ? target.slice(0, BIN_LENGTH) : target;
}

export function recordOf(record: ParsedRecord, { revealSecrets, fingerprintSecret }: Style): JsonRecord {
	const fields = (revealSecrets ? record.raw : record.masked).record;
	const { fingerprint } = KINDS[record.kindName];
	if (!fingerprint || !fingerprintSecret || !record.secret) return fields;
	return {
		...fields,
		[fingerprint.field]: createHmac('sha256', fingerprintSecret).update(record.secret).digest('hex'),
	};
}

/** A record is news once, while its status may change the same way again and again. */
function emissionIdOf({ record, context: { status, now } }: Find, { keyedHash }: Style): string {
	const change = status === 'new' || status === 'relisted' ? '' : `${status} at ${now} of `;
	return keyedHash(`emission of ${change}${record.key}`).toString('hex', 0, 16);
}

export function describe(find: Find, style: Style): Described {
	const { record, context } = find;
	const { status, organisation, now } = context;
	const { findingId, details, severity, time, subjectName } = record;
	const { role, priority, reason, group, signals, isCertain, urgency } = assess(record, {
		organisation,
		now,
		isRelisted: status === 'relisted',
	});
	const subject = {
		name: subjectName,
		id: group.by === record.subjectType ? group.id : subjectIdOf(record),
		role,
	};
	const { masked: fields, sitePath, domain } = record;
	const view: View = { fields, sitePath, findingId, subject, details, signals, domain, now };
	const target = targetOf(find);
	const moreFacts: Frame['moreFacts'] = [
		['Observed', time === undefined ? undefined : describeAge(time, now), OUR_WORDS],
		['Watched', target],
	];
	const frame: Frame = { status, priority, reason, isCertain, severity, target, organisation, moreFacts };
	const text = KINDS[record.kindName].describe(view);
	const name = subjectName ?? 'unknown';
	const finding: Finding = {
		id: findingId,
		emissionId: emissionIdOf(find, style),
		kind: record.kindName,
		status,
		priority,
		reason,
		severity,
		title: titleOf(text, frame),
		description: descriptionOf(text, frame, style.textFormat),
		target,
		watchlists: context.watchlists,
		subject: role ? { name, id: subject.id, role } : { name, id: subject.id },
		group,
		signals,
		details,
		observedAt: time === undefined ? null : toIso(time),
		record: status === 'resolved' ? null : recordOf(record, style),
	};
	record.leak?.release();
	return { finding, view, frame, context, urgency };
}
