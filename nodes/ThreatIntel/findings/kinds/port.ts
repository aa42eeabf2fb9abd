import { ENDPOINT_DETECTION, hostAndPort } from './exposure';
import { counted, joined, type Kind, type View } from './kind';

const stepsFor = ({ signals }: Pick<View, 'signals'>): string[] =>
	signals.includes('remoteAccess')
		? [
				'Close the port to the internet, or put it behind the VPN.',
				"Check the host's logs for sign-ins from outside, and reset the accounts that they used.",
				"Tell the host's owner, and find the firewall rule that opened it.",
			]
		: [
				"Confirm with the host's owner that the service must be public.",
				'Close the port, or limit it to known addresses and keep the service patched.',
			];

const portOf = ({ fields, details }: View) =>
	joined(' ', joined('/', details.port?.toString(), fields.text('protocol')), fields.text('service'));

export const port: Kind = {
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
				['Port', view.details.port?.toString()],
				['Protocol', fields.text('protocol')],
				['Service', fields.text('service')],
				['State', fields.text('status')],
				['TLS', typeof tls === 'boolean' ? ['no', 'yes'][Number(tls)] : undefined],
			],
			nextSteps: stepsFor(view),
		};
	},

	describeGroup: (view) => ({
		headline: counted(view.members.length + (view.unlisted ?? 0), 'exposed port'),
		titleParts: [
			[' on ', view.lead.subject.name],
			[': ', view.members.length === 1 ? portOf(view.lead) : undefined],
		],
		summary: `A scan from the internet found ${counted(view.members.length + (view.unlisted ?? 0), 'port')} on one host.`,
		facts: [['Host', view.lead.subject.name]],
		lists: [
			['Ports', view.members.map(portOf)],
			['IP addresses', view.members.map(({ fields }) => fields.text('ip'))],
		],
		nextSteps: stepsFor(view),
	}),

	ocsf: ENDPOINT_DETECTION,
};
