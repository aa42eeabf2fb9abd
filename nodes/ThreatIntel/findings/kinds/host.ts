import { ENDPOINT_DETECTION, hostAndPort, hostList } from './exposure';
import { counted, type Kind } from './kind';

const NEXT_STEPS = [
	'Find its owner, and confirm that it is meant to be public.',
	'If it is, add it to your inventory and patching. If not, close it.',
];

export const host: Kind = {
	describe: (view) => ({
		headline: 'Exposed host',
		titleParts: hostAndPort(view),
		summary: 'A web host answers from the internet.',
		facts: [
			['Host', view.subject.name],
			['Port', view.details.port?.toString()],
			['Page title', view.fields.text('title')],
			['Web server', view.fields.text('webserver')],
			['HTTP status', view.fields.text('statuscode')],
		],
		nextSteps: NEXT_STEPS,
	}),

	describeGroup: ({ lead, members, unlisted = 0 }) => ({
		headline: counted(members.length + unlisted, 'exposed host'),
		titleParts: members.length === 1 ? hostAndPort(lead) : [[' of ', lead.domain]],
		summary: 'Web hosts answer from the internet. Take these steps for each.',
		facts: [],
		lists: [hostList(members)],
		nextSteps: NEXT_STEPS,
	}),

	ocsf: ENDPOINT_DETECTION,
};
