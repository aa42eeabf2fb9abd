import type { INodeProperties } from 'n8n-workflow';
import { oneOf, type Parser } from '../../../nodes/ThreatIntel/core/input';

export const INCLUDE_OLD: INodeProperties = {
	displayName: 'Include Day One and Imports',
	name: 'includeOld',
	type: 'boolean',
	default: false,
	description:
		'Whether to hand out what Day One or an import records from now on as well. Such leaks may be years old.',
};

/**
 * Reads what was picked from a list, and gives undefined for nothing. A pasted list may have a header such as "cards",
 * but to drop a word here would widen a filter.
 */
export const picksOf =
	<Value extends string>(values: readonly Value[]): Parser<Value[] | undefined> =>
	(picked) => {
		const picks = (typeof picked === 'string' ? picked.split(',') : [picked].flat()).map(oneOf(values));
		return picks.length > 0 ? picks : undefined;
	};
