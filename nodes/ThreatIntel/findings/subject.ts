import type { Role, View } from './kinds/kind';
import { isUnder, type Organisation } from './organisation';
import { hexId, type ParsedRecord } from './record';

/** Undefined where the subject is not a person. */
export function roleOf(
	reading: ParsedRecord,
	{ domains, executives, isComplete }: Organisation,
): Role | undefined {
	if (reading.kind.subject.type !== 'person') return undefined;
	const stated = reading.statedRole;
	if (stated) return stated;
	const address = reading.accountAddress;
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
	return {
		name: reading.subjectName,
		// Without a name, sharing an ID would put strangers on one ticket.
		id: hexId(reading.kind.subject.type, reading.subjectKey ?? { findingId }),
		role: roleOf(reading, organisation),
	};
}
