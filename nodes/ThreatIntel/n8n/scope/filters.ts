import { listOf, oneOf } from '../../core/input';
import { ROLES } from '../../records/facts';
import { PRIORITIES, type Assessment } from '../../findings/priority';
import type { ParsedRecord } from '../../records/record';
import { rankOf, SEVERITIES } from '../../records/severity';
import type { Parameters } from '../reader';
import { MIN_PRIORITY, MIN_SEVERITY, ROLE_FILTER } from './parameters';

export type Filter = (record: ParsedRecord, assessment: Assessment) => boolean;

/** The filters let through what they cannot judge, since a filtered record never comes again. */
export function readFilters(options: Parameters): Filter {
	const minRank = rankOf(options.optional(MIN_SEVERITY, oneOf(SEVERITIES)) ?? 'unknown');
	const lowestPriority = options.orDefault(MIN_PRIORITY, oneOf(PRIORITIES));
	const roles = options.required(ROLE_FILTER, listOf(oneOf(ROLES)));
	return ({ ownSeverity }, { role = 'unknown', priority, isCertain }) => {
		if (ownSeverity && rankOf(ownSeverity) < minRank) return false;
		const hasWantedRole = roles.length === 0 || role === 'unknown' || roles.includes(role);
		return !isCertain || (hasWantedRole && priority <= lowestPriority);
	};
}
