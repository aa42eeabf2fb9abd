import { importCases } from '../import/operation';
import { accept, addNote, close, endException, mute } from './decisions';
import type { Resource } from './operation';
import { get, getAll } from './reads';
import { report } from './report';

/** Its default only reads, so an agent's tool cannot write unless the user chooses an operation that does. */
export const caseResource: Resource = {
	choice: { name: 'Case' },
	defaultOperation: 'getAll',
	operations: {
		accept,
		addNote,
		close,
		endException,
		get,
		getAll,
		import: importCases,
		mute,
		report,
	},
};
