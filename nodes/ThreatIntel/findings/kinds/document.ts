import { FIELD_NAMES } from '../assumed';
import type { Kind } from './kind';

export const document: Kind = {
	subject: { type: 'document' },
	defaultSeverity: 'medium',

	describe: ({ fields, subject }) => ({
		headline: 'Leaked document',
		titleParts: [[': ', subject.name]],
		summary: 'A document was found in leaked data.',
		facts: [
			['Document', subject.name],
			['Location', fields.text(...FIELD_NAMES.documentPlace)],
			['Account', fields.text(...FIELD_NAMES.account)],
			['Source', fields.text(...FIELD_NAMES.source)],
			['Device', fields.text(...FIELD_NAMES.device)],
		],
		nextSteps: [
			'Find its owner, and judge how sensitive it is.',
			'Rotate any password or key that it holds.',
			'Trace how it left, and check whether the leak must be reported.',
		],
	}),

	ocsf: {
		class: 'dataSecurity',
		attributes: ({ subject: { name, id } }) => ({
			file: name && { name, type_id: 0 },
			resources: [{ name, uid: id, type: 'Document' }],
		}),
	},
};
