import { ThreatIntelApi } from '../../credentials/ThreatIntelApi.credentials';
import { ThreatIntel } from '../../nodes/ThreatIntel/ThreatIntel.node';
import { ThreatIntelTrigger } from '../../nodes/ThreatIntel/ThreatIntelTrigger.node';

function linesOf(properties, prefix) {
	return properties.flatMap(({ name, type, default: initial, options = [], modes = [], displayOptions }) => {
		const { '@version': versions = [1], resource = [], operation = [] } = displayOptions?.show ?? {};
		if (!versions.includes(1) || type === 'notice') return [];
		const path = [prefix, ...resource, ...operation, name].join('.');
		const choices = [...options.map(({ value }) => value), ...modes.map((mode) => mode.name)];
		return [
			`${path}: ${type} = ${JSON.stringify(initial)}`,
			...(type === 'collection' ? linesOf(options, path) : choices.map((value) => `${path}: ${value}`)),
		];
	});
}

/** All that a workflow saved with version 1 can rely on: each parameter, its default and its values. */
export const releasedSurface = () => [
	...linesOf(new ThreatIntelApi().properties, 'credential'),
	...linesOf(new ThreatIntel().description.properties, 'action'),
	...linesOf(new ThreatIntelTrigger().description.properties, 'trigger'),
];
