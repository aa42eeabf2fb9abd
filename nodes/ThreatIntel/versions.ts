import type { INodeProperties } from 'n8n-workflow';

/** All of them behave alike, and differ only in a default. Each stays listed, so that saved workflows open. */
export const VERSIONS = [1, 2, 2.1, 3];

/** The parameter, with another default from one version on. n8n saves no default, so an older node must keep its own. */
export function withNewDefault(field: INodeProperties, since: number, initial: string): INodeProperties[] {
	const shownIn = (versions: number[]) => ({ show: { '@version': versions } });
	return [
		{ ...field, displayOptions: shownIn(VERSIONS.filter((version) => version < since)) },
		{ ...field, default: initial, displayOptions: shownIn(VERSIONS.filter((version) => version >= since)) },
	];
}
