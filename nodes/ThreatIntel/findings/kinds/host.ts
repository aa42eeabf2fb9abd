import { ABOUT_A_HOST, ENDPOINT_DETECTION, hostAndPort } from './exposure';
import type { Kind } from './kind';

export const host: Kind = {
	...ABOUT_A_HOST,
	defaultSeverity: 'info',

	describe: (view) => ({
		headline: 'Exposed host',
		titleParts: hostAndPort(view),
		summary: 'A web host answers from the internet.',
		facts: [
			['Host', view.subject.name],
			['Port', view.fields.text('port')],
			['Page title', view.fields.text('title')],
			['Web server', view.fields.text('webserver')],
			['HTTP status', view.fields.text('statuscode')],
		],
		nextSteps: [
			'Find its owner, and confirm that it is meant to be public.',
			'If it is, add it to your inventory and patching. If not, close it.',
		],
	}),

	ocsf: ENDPOINT_DETECTION,
};
