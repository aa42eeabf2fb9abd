import type { INodeParameters } from 'n8n-workflow';
import { filter, nodeType, type Settings, type Step } from '../canvas';

export const RETRIED: Settings = { retryOnFail: true, maxTries: 3, waitBetweenTries: 2000 };

export const schedule = (name: string, interval: INodeParameters) =>
	nodeType('scheduleTrigger', 1.2)(name, { rule: { interval: [interval] } });

export const splitOut = (name: string, fieldToSplitOut: string) =>
	nodeType('splitOut', 1)(name, { fieldToSplitOut, options: {} });

/** One item, with all that came in as a list under `field`. */
export const gather = (name: string, field: string) =>
	nodeType('aggregate', 1)(name, {
		aggregate: 'aggregateAllItemData',
		destinationFieldName: field,
		options: {},
	});

export const mailReport = (subject: string, html: string) =>
	nodeType('emailSend', 2.1)('Send report', {
		fromEmail: 'n8n@example.com',
		toEmail: 'security@example.com',
		subject,
		emailFormat: 'html',
		html,
		options: { appendAttribution: false },
	});

export const dataTable = nodeType('dataTable', 1);

const tables = (name: string, parameters: INodeParameters, settings?: Settings) =>
	nodeType('dataTable', 1.1)(name, { resource: 'table', ...parameters }, settings);

/** Makes a table of text columns if it is missing, and ends with its `id`. n8n's By Name would match a substring. */
export function ownTable(tableName: string, columns: string[]): [Step, Step, Step] {
	const column = columns.map((name) => ({ name, type: 'string' }));
	return [
		// It fails if the table exists beside a newer one whose name holds this name.
		tables(
			'Make table',
			{ operation: 'create', tableName, columns: { column }, options: { createIfNotExists: true } },
			{ onError: 'continueRegularOutput' },
		),
		tables(
			'List tables',
			{ operation: 'list', options: { filterName: tableName } },
			{ alwaysOutputData: true },
		),
		filter('Our table', `$json.name === '${tableName}'`, { alwaysOutputData: true }),
	];
}

/** Each field of the item goes to the column of its name. Picking another table keeps this, and would empty a mapping. */
export const COLUMNS_FROM_ITEM = {
	mappingMode: 'autoMapInputData',
	value: {},
	matchingColumns: [],
	schema: [],
};

/** The rows in which each of these columns has its value. */
export function where(values: Record<string, string>): INodeParameters {
	const conditions = Object.entries(values).map(([keyName, keyValue]) => ({ keyName, keyValue }));
	return { matchType: 'allConditions', filters: { conditions } };
}
