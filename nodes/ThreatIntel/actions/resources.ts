import type { INodeProperties, INodePropertyOptions } from 'n8n-workflow';
import { labelsOf } from '../n8n/subtitle';
import { dataLeak } from './dataLeak';
import { entryResource } from './entries';
import { exposure } from './exposure';
import { finding } from './finding';
import { report } from './report';
import type { Resource } from './operation';
import { service } from './service';
import { watchlist } from './watchlist';

export const RESOURCES = {
	asset: entryResource('asset'),
	bin: entryResource('bin'),
	dataLeak,
	domain: entryResource('domain'),
	executive: entryResource('executive'),
	exposure,
	finding,
	keyword: entryResource('keyword'),
	ransomGroup: entryResource('ransomGroup'),
	report,
	service,
	watchlist,
} satisfies Record<string, Resource>;

const choicesOf = (table: Record<string, Pick<Resource, 'choice'>>): INodePropertyOptions[] =>
	Object.entries(table).map(([value, { choice }]) => ({ ...choice, value }));

export const RESOURCE: INodeProperties = {
	displayName: 'Resource',
	name: 'resource',
	type: 'options',
	noDataExpression: true,
	default: 'dataLeak',
	options: choicesOf(RESOURCES),
};

export const OPERATION: INodeProperties = {
	displayName: 'Operation',
	name: 'operation',
	type: 'options',
	noDataExpression: true,
	default: '',
};

function propertiesOf(
	resource: string,
	{ operations, defaultOperation, notice }: Resource,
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

const OPERATION_CHOICES = Object.values<Resource>(RESOURCES).flatMap(({ operations }) =>
	choicesOf(operations),
);

export const ACTION_SUBTITLE = `=${labelsOf('operation', OPERATION_CHOICES)}: ${labelsOf('resource', choicesOf(RESOURCES))}`;

export const ACTION_PROPERTIES = [
	RESOURCE,
	...Object.entries(RESOURCES).flatMap(([name, resource]) => propertiesOf(name, resource)),
];
