import { ACCOUNT, DEVICE, DOCUMENT_PLACE } from '../../records/read/fieldNames';
import { counted, type Kind } from './kind';

const NEXT_STEPS = [
	'Find its owner, and judge how sensitive it is.',
	'Rotate any password or key that it holds.',
	'Trace how it left, and check whether the leak must be reported.',
];

export const document: Kind = {
	describe: ({ fields, subject, details }) => ({
		headline: 'Leaked document',
		titleParts: [[': ', subject.name]],
		summary: 'A document was found in leaked data.',
		facts: [
			['Document', subject.name],
			['Location', fields.text(...DOCUMENT_PLACE)],
			['Account', fields.text(...ACCOUNT)],
			['Source', details.source],
			['Device', fields.text(...DEVICE)],
		],
		nextSteps: NEXT_STEPS,
	}),

	describeGroup: ({ lead, members, unlisted = 0 }) => ({
		headline: counted(members.length + unlisted, 'leaked document'),
		titleParts: members.length === 1 ? [[': ', lead.subject.name]] : [[' of ', lead.domain]],
		summary: 'Documents were found in leaked data. Take these steps for each.',
		facts: [],
		lists: [
			['Documents', members.map(({ subject }) => subject.name)],
			['Sources', members.map(({ details }) => details.source)],
		],
		nextSteps: NEXT_STEPS,
	}),

	ocsf: {
		class: 'dataSecurity',
		attributes: ({ subject: { name, id } }) => ({
			file: name && { name, type_id: 0 },
			resources: [{ name, uid: id, type: 'Document' }],
		}),
	},
};
