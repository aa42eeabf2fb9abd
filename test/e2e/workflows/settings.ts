import type { AssignmentCollectionValue, INodeParameters } from 'n8n-workflow';
import { readShipped } from './shipped';

/** The addresses of a setup in which these fields of the file's Settings node are filled in. */
export function withSettings(file: string, values: Record<string, string | number | boolean>) {
	const node = readShipped(file).nodes.find(({ name }) => name === 'Settings');
	const shipped = (node?.parameters.assignments as AssignmentCollectionValue).assignments;
	expect(shipped.map(({ name }) => name)).toEqual(expect.arrayContaining(Object.keys(values)));
	const assignments = shipped.map((field) => ({ ...field, value: values[field.name] ?? field.value }));
	return { Settings: { assignments: { assignments } } as INodeParameters };
}
