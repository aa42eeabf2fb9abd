import type { INodeProperties } from 'n8n-workflow';

export const INCLUDE_OLD: INodeProperties = {
	displayName: 'Include Day One and Imports',
	name: 'includeOld',
	type: 'boolean',
	default: false,
	description:
		'Whether to hand out what Day One or an import records from now on as well. Such leaks may be years old.',
};
