import { type Kind, type List, type OcsfAttributes, type Text, type View } from './kind';

const IPV4 = /^(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(?:\.(?!$)|$)){4}$/;

export const hostAndPort = ({ details, subject }: View): Text['titleParts'] => [
	[': ', subject.name],
	[' on port ', details.port?.toString()],
];

export const hostList = (members: View[]): List => ['Hosts', members.map(({ subject }) => subject.name)];

export const hostResources = ({ subject: { name, id } }: View): OcsfAttributes => ({
	resources: [{ name, uid: id, type: 'Host' }],
});

export const ENDPOINT_DETECTION: Kind['ocsf'] = {
	class: 'detection',
	attributes(view) {
		const {
			fields,
			subject,
			details: { port },
		} = view;
		const endpoint = {
			uid: subject.id,
			hostname: fields.text('host', 'subdomain'),
			ip: fields.text('ip')?.match(IPV4)?.[0],
			port: typeof port === 'number' && port <= 65_535 ? port : undefined,
			svc_name: fields.text('service'),
		};
		return { ...hostResources(view), evidences: [{ dst_endpoint: endpoint }] };
	},
};
