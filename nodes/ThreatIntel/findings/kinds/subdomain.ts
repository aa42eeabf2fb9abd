import { ABOUT_A_HOST, ENDPOINT_DETECTION } from './exposure';
import type { Kind } from './kind';

export const subdomain: Kind = {
	...ABOUT_A_HOST,
	defaultSeverity: 'info',

	describe: ({ subject }) => ({
		headline: 'Discovered subdomain',
		titleParts: [[': ', subject.name]],
		summary: 'A subdomain is visible from the internet.',
		facts: [['Subdomain', subject.name]],
		nextSteps: [
			'Find its owner, and add it to your inventory.',
			'If it is unused or points at a released service, remove its DNS record before someone takes it over.',
		],
	}),

	ocsf: ENDPOINT_DETECTION,
};
