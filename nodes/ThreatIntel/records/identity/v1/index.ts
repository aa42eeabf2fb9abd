import { isMasked, MASK } from '../../../core/frozen/span';
import { isRecord, type Json, type JsonRecord } from '../../../core/json';
import type { KindName } from '../../../core/kinds';
import { hexId } from '../hexId';
import { denyListMasks, firstReleaseMask } from '../mask/policies';
import type { Fields } from '../reader/fields';
import { compact } from '../reader/names';
import type { Identity, RecordFacts } from '../recordFacts';
import { subjectKeyOf } from '../subject';
import { CHANGING, EXPIRY, idFieldsOf, NAMES, PASSWORD, subjectOf } from './names';

/** The same whatever the order of its fields, and whichever of them are known to change. */
function canonical(value: Json): Json {
	if (Array.isArray(value)) return value.map(canonical);
	if (!isRecord(value)) return value;
	return Object.entries(value)
		.filter(([name]) => !CHANGING.includes(compact(name)))
		.sort(([a], [b]) => (a < b ? -1 : 1))
		.map(([name, inner]) => [name, canonical(inner)]);
}

/** Addresses and host names have no case. A path or a password in a raw line has. */
const withoutCase = (text: string) => (/[/:\\]/.test(text) ? text : text.toLowerCase());

export function identityOf(kind: KindName, fields: Fields): string[] | undefined {
	const values = NAMES[kind].identity.map((list) => withoutCase(fields.find(list)?.text ?? ''));
	// A site without its account would fold everyone who uses the site into one record.
	return values[0] ? values : undefined;
}

/** The original values that masking changed. */
function hiddenValues(original: Json, masked: Json | undefined): Json[] {
	if (typeof original !== 'object' || original === null) return original === masked ? [] : [original];
	return Object.entries(original).flatMap(([name, inner]) =>
		hiddenValues(inner, (masked as JsonRecord | undefined)?.[name]),
	);
}

function keyOf({ kind, raw, overrides }: RecordFacts): string {
	const id = idFieldsOf(kind, raw, overrides.id);
	if (id.length > 0) return JSON.stringify([kind, ...id.map(({ text }) => text)]);
	const identity = identityOf(kind, raw);
	if (!identity) return JSON.stringify([kind, { record: canonical(raw.record) }]);
	if (kind !== 'credential') return JSON.stringify([kind, { identity, secret: null }]);
	const password = raw.own(PASSWORD)?.raw;
	if (password !== undefined && !isMasked(password))
		return JSON.stringify([kind, { identity, secret: password }]);
	// Whatever masking hides then tells two leaks of one account apart.
	const masked = firstReleaseMask(raw.record, { isLeak: true, secretFields: overrides.secrets }).apply();
	return JSON.stringify([kind, { identity, secret: hiddenValues(raw.record, masked).map(String).sort() }]);
}

function findingIdOf({ kind, raw, overrides, maskedForIds: masked }: RecordFacts): string {
	const id = idFieldsOf(kind, raw, overrides.id).map(({ text }) => text);
	const maskedId = idFieldsOf(kind, masked, overrides.id).map(({ text }) => text);
	if (id.length > 0 && id.every((text, index) => text === maskedId[index])) return hexId(kind, ...id);
	const identity = identityOf(kind, masked);
	// A login that is also the password is masked, and all else must then tell it from the next such login.
	const isNamed = identity && !(kind === 'credential' && identity[0] === MASK);
	return hexId(kind, isNamed ? { identity } : { record: canonical(masked.record) });
}

/** The first release's subject, unless that was the first of a log's many logins. */
function firstSubjectKeyOf(facts: RecordFacts): string | undefined {
	const { kind, details, overrides } = facts;
	const name = details.logins ? undefined : subjectOf(kind, facts.maskedForIds, overrides.subject)?.text;
	if (!name) return subjectKeyOf(facts);
	const expiresAt = kind === 'card' && facts.masked.find(EXPIRY) ? facts.expiresAt : undefined;
	return subjectKeyOf({ kind, subjectName: name, expiresAt }, { keepsFinalDot: true });
}

/** Version 1 goes by the service's row IDs. */
export const BY_ROW_ID: Identity = {
	name: 'rowId',
	generation: 1,
	namesDomain: false,
	countsClosedPorts: true,
	showsUnknownFields: true,
	masksOf: denyListMasks,
	keyOf,
	findingIdOf,
	subjectKeyOf: firstSubjectKeyOf,
	idFieldsOf: ({ kind, raw, overrides }) => idFieldsOf(kind, raw, overrides.id),
	pathsIn: ({ id = [] }) => id,
};
