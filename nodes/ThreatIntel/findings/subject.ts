import { FIELD_NAMES, ROLE_WORDS } from './assumed';
import type { Field, Fields } from './fields';
import { ROLES, type Role, type View } from './kinds/kind';
import { isUnder, type Organisation } from './organisation';
import { hexId, type ParsedRecord } from './record';
import { oneLine } from '../core/text';

const EMAIL_ADDRESS = /(?<![\w.%+-])[\w.%+-]{1,64}@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){1,9}/i;

function subjectField({ kind, overrides }: ParsedRecord, fields: Fields): Field | undefined {
	const named = overrides.subject ? fields.at(overrides.subject) : undefined;
	const found = named ?? fields.find(kind.subject.fields);
	return found ?? (kind.subject.type === 'person' ? fields.match(EMAIL_ADDRESS) : undefined);
}

function statedRole({ raw, overrides }: ParsedRecord): Role | undefined {
	const fields = overrides.role
		? [raw.at(overrides.role)]
		: [
				...FIELD_NAMES.role.map((name) => raw.find([name])),
				...FIELD_NAMES.vagueRole.map((name) => raw.own([name])),
			];
	const roleOfWord = (word = '') =>
		ROLES.find((role) => role !== 'unknown' && ROLE_WORDS[role].includes(word));
	return fields.map((field) => roleOfWord(field?.text.toLowerCase())).find(Boolean);
}

/** Undefined where the subject is not a person. */
export function roleOf(
	reading: ParsedRecord,
	{ domains, executives, isComplete }: Organisation,
): Role | undefined {
	if (reading.kind.subject.type !== 'person') return undefined;
	const stated = statedRole(reading);
	if (stated) return stated;
	const address = subjectField(reading, reading.raw)?.text.match(EMAIL_ADDRESS)?.[0].toLowerCase();
	if (!address || !isComplete) return 'unknown';
	if (executives.has(address)) return 'executive';
	if (domains.size === 0) return 'unknown';
	return isUnder(domains, address.slice(address.indexOf('@') + 1)) ? 'employee' : 'customer';
}

export function subjectOf(
	reading: ParsedRecord,
	findingId: string,
	organisation: Organisation,
): View['subject'] {
	const { type, keyOf = (name: string) => name.toLowerCase() } = reading.kind.subject;
	const name = subjectField(reading, reading.masked)?.text;
	const publicName = reading.publicText((fields) => subjectField(reading, fields));
	return {
		name: (name && oneLine(name, 254)) || undefined,
		// Without a name, sharing an ID would put strangers on one ticket.
		id: hexId(type, publicName ? keyOf(oneLine(publicName, 2000), reading.masked) : { findingId }),
		role: roleOf(reading, organisation),
	};
}
