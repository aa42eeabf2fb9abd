import type { INodeProperties, INodePropertyOptions } from 'n8n-workflow';
import { labelsOf } from './subtitle';

type Choice = Omit<INodePropertyOptions, 'value'>;

interface DescribedResource {
	choice: Choice;
	defaultOperation: string;
	/** Shown with each of its operations. */
	notice?: string;
	operations: Record<string, { choice: Choice; fields: INodeProperties[] }>;
}

const choicesOf = (table: Record<string, { choice: Choice }>): INodePropertyOptions[] =>
	Object.entries(table).map(([value, { choice }]) => ({ ...choice, value }));

const OPERATION: INodeProperties = {
	displayName: 'Operation',
	name: 'operation',
	type: 'options',
	noDataExpression: true,
	default: '',
};

function propertiesOf(
	resource: string,
	{ operations, defaultOperation, notice }: DescribedResource,
): INodeProperties[] {
	const chooser = {
		...OPERATION,
		default: defaultOperation,
		options: choicesOf(operations),
		displayOptions: { show: { resource: [resource] } },
	};
	const fields = Object.entries(operations).flatMap(([operation, { fields: own }]) =>
		own.map((field) => ({
			...field,
			displayOptions: {
				show: { resource: [resource], operation: [operation], ...field.displayOptions?.show },
			},
		})),
	);
	const notices: INodeProperties[] = notice
		? [
				{
					displayName: notice,
					name: 'resourceNotice',
					type: 'notice',
					default: '',
					displayOptions: chooser.displayOptions,
				},
			]
		: [];
	return [chooser, ...notices, ...fields];
}

/** Turns a node's table of resources into its parameters and its subtitle. */
export function describeResources(resources: Record<string, DescribedResource>, defaultResource: string) {
	const resource: INodeProperties = {
		displayName: 'Resource',
		name: 'resource',
		type: 'options',
		noDataExpression: true,
		default: '',
		options: choicesOf(resources),
	};
	const operationChoices = Object.values(resources).flatMap(({ operations }) => choicesOf(operations));
	return {
		resource,
		operation: OPERATION,
		subtitle: `=${labelsOf('operation', operationChoices)}: ${labelsOf('resource', choicesOf(resources))}`,
		properties: [
			{ ...resource, default: defaultResource },
			...Object.entries(resources).flatMap(([name, one]) => propertiesOf(name, one)),
		],
	};
}
