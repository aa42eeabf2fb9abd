import type { Json, JsonRecord } from '../../core/json';
import { MASK } from '../../core/span';
import { oneLine } from '../../core/text';
import { FIELD_NAMES } from '../assumed';
import { Fields } from './reader/fields';
import type { Leak } from '../leak';
import { releasedMask } from '../mask';
import * as exposure from '../exposure';
import type { Overrides } from './overrides';
import type { ParsedRecord } from '../record';
import type { FindingRules } from '../rules';
import { hexId } from './hexId';
import * as version1 from './v1';
import * as version2 from './v2';

export type IdentityName = 'rowId' | 'content';

/** What makes two records the same. */
export interface Identity {
	/** As a trigger's state stores it. */
	name: IdentityName;
	/** A state can move on to a later identity, and never back. */
	generation: number;
	/** Whether exposure's keys and IDs hold the domain's name. Without it, two domains may share a key. */
	namesDomain: boolean;
}

export const IDENTITIES: Record<IdentityName, Identity> = {
	rowId: { name: 'rowId', generation: 1, namesDomain: false },
	content: { name: 'content', generation: 2, namesDomain: true },
};

const MAX_SUBJECT_KEY_LENGTH = 2000;

/** A change of these overrides gives a kind's records other keys. */
export function identityPathsOf(overrides: Overrides = {}, { identity }: FindingRules): string[] {
	const names = identity.name === 'content' ? version2.IDENTIFYING_OVERRIDES : [];
	return [
		...(overrides.id ?? []),
		...names.flatMap((name) => (overrides[name] ? `${name} ${overrides[name]}` : [])),
	];
}

const rowOf = ({ kindName, raw, overrides }: ParsedRecord): version1.Row => ({
	kind: kindName,
	raw,
	idPaths: overrides.id,
});

function releasedKeyOf(record: ParsedRecord): string {
	const rules = { isLeak: true, secretFields: record.overrides.secrets };
	return version1.keyOf(rowOf(record), () => releasedMask(record.raw.record, rules).apply());
}

function fieldsForReleasedIds(record: ParsedRecord): Fields {
	const { leak } = record;
	return leak && leak.masks.forIds !== leak.masks.shown
		? new Fields(leak.masks.forIds.apply())
		: record.masked;
}

const releasedIdOf = (record: ParsedRecord) =>
	version1.findingIdOf(rowOf(record), fieldsForReleasedIds(record));

/** Of all kinds but credentials and cards. They are made from masked values, so they serve as key and as ID. */
function partsOf(record: ParsedRecord): Json[] {
	const { kindName: kind, masked, overrides, domain } = record;
	if (kind === 'cve') return [kind, releasedIdOf(record)];
	if (kind === 'document') return [kind, releasedIdOf(record), version1.identityOf(kind, masked) ?? null];
	// A row's ID is the last resort, and may repeat across domains.
	return (
		version2.exposureParts(kind, masked, overrides, domain) ?? [
			kind,
			releasedIdOf(record),
			domain ?? masked.own(['domainid'])?.text ?? '',
		]
	);
}

export function keyOf(record: ParsedRecord): string {
	if (record.rules.identity.name === 'rowId') return releasedKeyOf(record);
	const { leak, kindName } = record;
	return leak ? version2.leakKey(kindName, leak.identity) : JSON.stringify(partsOf(record));
}

function leakIdOf(record: ParsedRecord, { identity, show }: Leak): string {
	const parts = version2.leakParts(record.kindName, identity, show);
	// Without an ID or a name that may be shown, the time keeps strangers off one ticket.
	const isAnonymous = record.subjectKey === undefined && record.idFields().length === 0;
	return hexId(...parts, isAnonymous ? (record.time ?? null) : null);
}

export function findingIdOf(record: ParsedRecord): string {
	if (record.rules.identity.name === 'rowId') return releasedIdOf(record);
	return record.leak ? leakIdOf(record, record.leak) : hexId(...partsOf(record));
}

export function outlineOf(record: ParsedRecord): JsonRecord {
	const { kindName: kind, masked, overrides, domain, rules } = record;
	const isNamed =
		kind === 'cve' ? record.idFields().length > 0 : version2.exposureParts(kind, masked, overrides, domain);
	return isNamed && rules.identity.name === 'content'
		? exposure.outlineOf(kind, masked, overrides, domain !== undefined)
		: masked.record;
}

/** Version 1 keeps the subject that it always had, unless that was the first of a log's many logins. */
function releasedSubjectOf(record: ParsedRecord): string | undefined {
	if (record.rules.identity.name !== 'rowId' || record.details.logins) return undefined;
	return version1.subjectOf(record.kindName, fieldsForReleasedIds(record), record.overrides.subject)?.text;
}

export function subjectKeyOf(record: ParsedRecord): string | undefined {
	const released = releasedSubjectOf(record);
	const name = released ?? record.subjectName;
	// A login that is also the password is masked, and is no name.
	if (!name || (name === MASK && record.kindName === 'credential')) return undefined;
	const text = oneLine(name, MAX_SUBJECT_KEY_LENGTH);
	// As in its findings' identity, a host is the same with its final dot.
	if (record.subjectType === 'host' && !released) return text.toLowerCase().replace(/\.$/, '');
	if (record.kindName !== 'card') return text.toLowerCase();
	// Many cards share their first six and last four digits.
	const countsExpiry = !released || record.masked.find(FIELD_NAMES.expiry);
	return `${text} ${(countsExpiry && record.expiresAt) || ''}`;
}
