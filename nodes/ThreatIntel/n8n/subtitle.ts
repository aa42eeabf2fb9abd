import type { INodePropertyOptions } from 'n8n-workflow';

/** Part of an expression: the labels of what a parameter holds, in place of its internal values. */
export function labelsOf(parameter: string, choices: INodePropertyOptions[]): string {
	const labels = JSON.stringify(Object.fromEntries(choices.map(({ value, name }) => [value, name])));
	return `{{ [].concat($parameter["${parameter}"]).map((value) => (${labels})[value] || value).join(", ") }}`;
}
