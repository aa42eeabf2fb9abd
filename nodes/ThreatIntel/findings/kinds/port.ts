import { ABOUT_A_HOST, ENDPOINT_DETECTION, hostAndPort } from './exposure';
import type { Kind } from './kind';

export const port: Kind = {
	...ABOUT_A_HOST,
	defaultSeverity: 'low',

	describe(view) {
		const { fields, subject } = view;
		const { tls } = fields.record;
		return {
			headline: 'Exposed port',
			titleParts: [...hostAndPort(view), [', ', fields.text('service')]],
			summary: 'A scan from the internet found a port.',
			facts: [
				['Host', subject.name],
				['IP address', fields.text('ip')],
				['Port', fields.text('port')],
				['Protocol', fields.text('protocol')],
				['Service', fields.text('service')],
				['State', fields.text('status')],
				['TLS', typeof tls === 'boolean' ? ['no', 'yes'][Number(tls)] : undefined],
			],
			nextSteps: [
				"Confirm with the host's owner that the service must be public.",
				'Close the port, or limit it to known addresses and keep the service patched.',
			],
		};
	},

	ocsf: ENDPOINT_DETECTION,
};
