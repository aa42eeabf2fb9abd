import type { Resource } from '../operation';
import { getAll } from './getAll';
import { lookUp } from './lookUp';

export const finding: Resource = {
	choice: {
		name: 'Finding',
		description: 'Leaks and exposure across your watchlists, the most urgent first',
	},
	defaultOperation: 'getAll',
	operations: { getAll, lookUp },
};
