import type { Role } from './kinds/kind';
import type { Organisation } from './organisation';
import type { ParsedRecord } from './record';
import { roleOf, subjectOf } from './subject';

/** From the most urgent down. */
export const PRIORITIES = ['P1', 'P2', 'P3', 'P4'] as const;

export type Priority = (typeof PRIORITIES)[number];

export interface Assessment {
	role?: Role;
	priority: Priority;
	reason: string;
	group: { id: string; by: string; name: string };
	signals: string[];
	/** False where a failed look-up could hide a higher role or priority. */
	isCertain: boolean;
}

export interface Circumstances {
	organisation: Organisation;
	now: number;
	isRelisted?: boolean;
}

export function assess(record: ParsedRecord, { organisation, isRelisted }: Circumstances): Assessment {
	const role = roleOf(record, organisation);
	const { id, name = 'unknown' } = subjectOf(record, record.findingId, organisation);
	const level = ['critical', 'high', 'medium'].indexOf(record.severity);
	return {
		role,
		priority: (!isRelisted && PRIORITIES[level]) || 'P4',
		reason: isRelisted ? 'it was seen before' : `its severity is ${record.severity}`,
		group: { id, by: record.kind.subject.type, name },
		signals: isRelisted ? ['relisted'] : [],
		isCertain: organisation.isComplete || !role || role === 'executive',
	};
}
