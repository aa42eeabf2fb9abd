import { createHmac } from 'node:crypto';
import type { JsonRecord } from '../core/json';
import { render, type TextFormat } from './formats';
import type { KindName } from '../core/kinds';
import type { Fact, Role, Text, View } from './kinds/kind';
import type { ParsedRecord } from './record';
import type { Severity } from './severity';
import { isUnder, type Organisation } from './organisation';
import type { Status } from './status';
import { subjectOf } from './subject';
import { inert } from '../core/text';
import { describeAge } from '../core/time';

export { STATUSES, type Status } from './status';

export type Finding = {
	id: string;
	kind: KindName;
	status: Status;
	severity: Severity;
	title: string;
	description: string;
	target: string;
	subject: { name: string; id: string; role?: Role };
	observedAt: string | null;
	record: JsonRecord;
};

export interface Style {
	revealSecrets: boolean;
	textFormat: TextFormat;
	fingerprintSecret?: string;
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
}

export interface Find {
	record: ParsedRecord;
	context: FindingContext;
}

const MAX_TITLE_LENGTH = 160;
const MAX_TITLE_PART_LENGTH = 90;
const MAX_FACT_LENGTH = 250;
const BARE_NAME = /^(?:[a-z\d]+(?:[._+-][a-z\d]+)*@)?(?<host>(?!www\.)[a-z\d]+(?:(?:\.|-+)[a-z\d]+)+)$/i;

/** Your own addresses and host names stay as they are, so that tickets can be searched for them. */
function quote(value: string, maxLength: number, { organisation, target }: FindingContext): string {
	const host = value.length <= Math.min(maxLength, 80) ? BARE_NAME.exec(value)?.groups?.host : undefined;
	const isOwn = host !== undefined && (value === target || isUnder(organisation.domains, host));
	return isOwn ? value : inert(value, maxLength);
}

function titleOf({ headline, titleParts }: Text, context: FindingContext): string {
	let title = context.status === 'escalated' ? `Escalated: ${headline}` : headline;
	for (const [joint, value] of titleParts) {
		// Each part is cut before it is judged, since half of a harmless name can be someone else's.
		const room = Math.min(MAX_TITLE_PART_LENGTH, MAX_TITLE_LENGTH - title.length - joint.length);
		const part = value && room >= 10 ? quote(value, room, context) : '';
		if (part) title += joint + part;
	}
	return title;
}

function descriptionOf(
	text: Text,
	reading: ParsedRecord,
	context: FindingContext,
	textFormat: TextFormat,
): string {
	const { time, severity } = reading;
	const allFacts: Fact[] = [
		['Severity', severity === 'unknown' ? undefined : severity],
		...text.facts,
		['Observed', time === undefined ? undefined : describeAge(time, context.now)],
		['Watched', context.target],
	];
	const facts = allFacts
		.map(([label, value = '', maxLength = MAX_FACT_LENGTH]): [string, string] => [
			label,
			quote(value, maxLength, context),
		])
		.filter(([, value]) => value);
	const summary = context.status === 'escalated' ? `${text.summary} Its severity has risen.` : text.summary;
	return render({ summary, facts, nextSteps: text.nextSteps }, textFormat);
}

export function recordOf(reading: ParsedRecord, { revealSecrets, fingerprintSecret }: Style): JsonRecord {
	const { record } = revealSecrets ? reading.raw : reading.masked;
	const { fingerprint } = reading.kind;
	if (!fingerprint || !fingerprintSecret) return record;
	const secret = reading.secret;
	if (!secret) return record;
	return {
		...record,
		[fingerprint.field]: createHmac('sha256', fingerprintSecret).update(secret).digest('hex'),
	};
}

export function viewOf(reading: ParsedRecord, { organisation, now }: FindingContext): View {
	const { findingId } = reading;
	return { fields: reading.masked, findingId, subject: subjectOf(reading, findingId, organisation), now };
}

export function toFinding(
	reading: ParsedRecord,
	context: FindingContext,
	style: Style,
	view = viewOf(reading, context),
): Finding {
	const text = reading.kind.describe(view);
	const { name = 'unknown', id, role } = view.subject;
	const { time } = reading;
	return {
		id: view.findingId,
		kind: reading.kindName,
		status: context.status,
		severity: reading.severity,
		title: titleOf(text, context),
		description: descriptionOf(text, reading, context, style.textFormat),
		target: context.target,
		subject: role ? { name, id, role } : { name, id },
		observedAt: time === undefined ? null : new Date(time).toISOString(),
		record: recordOf(reading, style),
	};
}
