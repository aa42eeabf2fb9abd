import { createHmac, hash } from 'node:crypto';
import { rememberingLast } from '../core/remember';
import type { JsonRecord } from '../core/json';
import type { KindName } from '../core/kinds';
import { formatCount } from '../core/limits';
import { describeAge, toIso } from '../core/time';
import type { TextFormat } from './formats';
import { KINDS } from './kinds';
import { OUR_WORDS, type View } from './kinds/kind';
import type { Organisation } from './organisation';
import type { Details, Role, Signal } from '../records/facts';
import { assess, type Assessment, type Group, type Priority } from './priority';
import { MAX_VALUES } from '../records/read/shorten';
import type { ParsedRecord } from '../records/record';
import type { Severity } from '../records/severity';
import type { Status } from './status';
import { detailsWithRoles } from './role';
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
	/** The zone in which a description names days. UTC if there is none. */
	timeZone?: string;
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

export const SHORTENED = `shortened, as it has more than ${formatCount(MAX_VALUES)} values`;

const BIN_LENGTH = 6;
const SHORTEST_CARD_WITH_LONG_BIN = 16;

/** Beside the last four digits, a long BIN would leave too little of a short card number hidden. */
export function targetOf({ record, context: { target } }: Find): string {
	if (record.kindName !== 'card' || !/^\d{7,}$/.test(target)) return target;
	return (record.summary.cardLength ?? 0) < SHORTEST_CARD_WITH_LONG_BIN
		? target.slice(0, BIN_LENGTH)
		: target;
}

export function recordOf(record: ParsedRecord, { revealSecrets, fingerprintSecret }: Style): JsonRecord {
	const shown = (revealSecrets ? record.raw : record.masked).record;
	const fields = record.isShortened ? { ...shown, shortened: true } : shown;
	const { fingerprint } = KINDS[record.kindName];
	if (!fingerprint || !fingerprintSecret || !record.summary.secret) return fields;
	return {
		...fields,
		[fingerprint.field]: createHmac('sha256', fingerprintSecret).update(record.summary.secret).digest('hex'),
	};
}

/** An HMAC for each finding would cost four times as much as a hash that begins with this. */
const emissionSecretOf = rememberingLast((keyedHash: Style['keyedHash']) =>
	keyedHash('emissions').toString('hex'),
);

/** A record is news once, while its status may change the same way again and again. */
function emissionIdOf({ record, context: { status, now } }: Find, { keyedHash }: Style): string {
	const change = status === 'new' || status === 'relisted' ? '' : `${status} at ${now} of `;
	return hash('sha256', emissionSecretOf(keyedHash) + change + record.key).slice(0, 32);
}

/** Get Many has assessed its finds already, to rank them. */
export function assessed(find: Find | (Find & Assessment)): Assessment {
	if ('urgency' in find) return find;
	const { organisation, now, target, status } = find.context;
	find.record.prepare();
	return assess(find.record, { organisation, now, target, isRelisted: status === 'relisted' });
}

export function describe(
	find: Find,
	style: Style,
	assessment = assessed(find),
	target = targetOf(find),
): Described {
	const { record, context } = find;
	const { status, organisation, now } = context;
	const { kindName: kind, findingId, severity, time, masked: fields, domain } = record;
	const { role, priority, reason, group, signals, isCertain, urgency } = assessment;
	const { timeZone } = style;
	const { name, id } = record.subject;
	const details = detailsWithRoles(record, organisation);
	const { sitePath } = record.summary;
	const view: View = {
		fields,
		sitePath,
		findingId,
		subject: { name, id, role },
		details,
		signals,
		domain,
		now,
		timeZone,
	};
	const moreFacts: Frame['moreFacts'] = [
		['Observed', time === undefined ? undefined : describeAge(time, now, timeZone), OUR_WORDS],
		['Watched', target],
		['Record', record.isShortened ? SHORTENED : undefined, OUR_WORDS],
	];
	const frame: Frame = { status, priority, reason, isCertain, severity, target, organisation, moreFacts };
	const text = KINDS[kind].describe(view);
	const finding: Finding = {
		id: findingId,
		emissionId: emissionIdOf(find, style),
		kind,
		status,
		priority,
		reason,
		severity,
		title: titleOf(text, frame),
		description: descriptionOf(text, frame, style.textFormat),
		target,
		watchlists: context.watchlists,
		subject: role ? { name: name ?? 'unknown', id, role } : { name: name ?? 'unknown', id },
		group,
		signals,
		details,
		observedAt: time === undefined ? null : toIso(time),
		record: status === 'resolved' ? null : recordOf(record, style),
	};
	return { finding, view, frame, context, urgency };
}
