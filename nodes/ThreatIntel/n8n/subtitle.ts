import type { INodeProperties } from 'n8n-workflow';

/** Part of an expression: the labels of what a parameter holds, in place of its internal values. */
export function labelsOf(parameter: string, choices: INodeProperties['options'] = []): string {
	const labels = JSON.stringify(
		Object.fromEntries(choices.flatMap((choice) => ('value' in choice ? [[choice.value, choice.name]] : []))),
	);
	return `{{ [].concat($parameter["${parameter}"]).map((value) => (${labels})[value] || value).join(", ") }}`;
}
