import { ENDPOINT_DETECTION } from './exposure';
import { counted, type Kind } from './kind';

const NEXT_STEPS = [
	'Find its owner, and add it to your inventory.',
	'If it is unused or points at a released service, remove its DNS record before someone takes it over.',
];

export const subdomain: Kind = {
	describe: ({ subject }) => ({
		headline: 'Discovered subdomain',
		titleParts: [[': ', subject.name]],
		summary: 'A subdomain is visible from the internet.',
		facts: [['Subdomain', subject.name]],
		nextSteps: NEXT_STEPS,
	}),

	describeGroup: ({ lead, members, unlisted = 0 }) => ({
		headline: counted(members.length + unlisted, 'discovered subdomain'),
		titleParts: members.length === 1 ? [[': ', lead.subject.name]] : [[' of ', lead.domain]],
		summary: 'Subdomains are visible from the internet. Take these steps for each.',
		facts: [],
		lists: [['Subdomains', members.map(({ subject }) => subject.name)]],
		nextSteps: NEXT_STEPS,
	}),

	ocsf: ENDPOINT_DETECTION,
};
