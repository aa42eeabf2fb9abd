// What every file that uses the case log has: the Case node, and a node for each step that it hands out.
import type { INodeParameters, IWorkflowSettings } from 'n8n-workflow';
import { CASE_OPERATIONS } from '../../../nodes/ThreatIntel/actions/case';
import { LOG_COLUMNS } from '../../../nodes/ThreatIntel/cases/entry';
import { DEFAULT_TENANT, PAGE_SIZE, tableName } from '../../../nodes/ThreatIntel/cases/log';
import { MEMORY_COLUMNS } from '../../../nodes/ThreatIntel/cases/memory';
import { version } from '../../../package.json';
import { _, byId, expr, nodeType, noOp, note, output } from '../canvas';
import type { Chain, Rows, Settings, Step } from '../canvas';

export const field = (name: string) => expr(`$json.${name}`);

export const action = nodeType('n8n-nodes-threat-intel.threatIntel', 2.1);

export const everyMinute = nodeType('scheduleTrigger', 1.2)('Every minute', {
	rule: { interval: [{ field: 'minutes', minutesInterval: 1 }] },
});

export const MADE_BY = `Made by release ${version}. It needs n8n 2.`;

/** The log is the record, so only failures are worth an execution. */
export const SAVES_FAILURES_ONLY: IWorkflowSettings = { saveDataSuccessExecution: 'none' };

const dataTable = nodeType('dataTable', 1.1);
const RETRIED: Settings = { retryOnFail: true, maxTries: 3, waitBetweenTries: 2000 };
/** The Case node notices the failure, and gives its cure. */
export const GOES_ON: Settings = { onError: 'continueRegularOutput' };

type Condition = [column: string, test: 'eq' | 'gte' | 'lte', field: string];

const SPAN: Condition[] = [
	['id', 'gte', 'first'],
	['id', 'lte', 'last'],
];
const OF_CASE: Condition[] = [...SPAN, ['caseId', 'eq', 'caseId']];

const where = (conditions: Condition[]) => ({
	matchType: 'allConditions',
	filters: {
		conditions: conditions.map(([keyName, condition, name]) => ({
			keyName,
			condition,
			keyValue: field(name),
		})),
	},
});

const values = (names: readonly string[]) => ({
	mappingMode: 'defineBelow',
	value: Object.fromEntries(names.map((name) => [name, field(name)])),
	matchingColumns: [],
	schema: names.map((id) => ({
		...{ id, displayName: id, type: 'string' },
		...{ required: false, defaultMatch: false, display: true, removed: false },
	})),
});

const rowsOf = (name: string, operation: string, parameters: INodeParameters, settings: Settings) =>
	dataTable(name, { resource: 'row', operation, dataTableId: byId(field('table')), ...parameters }, settings);

function read(name: string, conditions: Condition[], limit: number | string, orderByDirection = 'DESC') {
	const order = { orderBy: true, orderByColumn: 'id', orderByDirection };
	return rowsOf(name, 'get', { ...where(conditions), limit, ...order }, RETRIED);
}

function make(name: string, columns: readonly string[]) {
	const column = columns.map((one) => ({ name: one, type: 'string' }));
	const parameters = {
		resource: 'table',
		operation: 'create',
		tableName: field('name'),
		columns: { column },
	};
	return dataTable(name, { ...parameters, options: {} }, GOES_ON);
}

const IN_BULK = { options: { optimizeBulk: true } };

// n8n inserts in bulk only where no expression gives the table.
const appendInBulk = rowsOf(
	'Append in bulk',
	'insert',
	{
		dataTableId: { __rl: true, mode: 'name', value: tableName(DEFAULT_TENANT, 'log') },
		columns: { mappingMode: 'autoMapInputData', value: {}, matchingColumns: [], schema: [] },
		...IN_BULK,
	},
	GOES_ON,
);

const TABLE_STEPS = [
	dataTable('List tables', { resource: 'table', operation: 'list', options: {} }, RETRIED),
	make('Make log', LOG_COLUMNS),
	read('Read log', SPAN, PAGE_SIZE),
	read('Read case', OF_CASE, field('limit')),
	rowsOf('Append', 'insert', { columns: values(LOG_COLUMNS), ...IN_BULK }, GOES_ON),
	appendInBulk,
	rowsOf('Delete case', 'deleteRows', { ...where(OF_CASE), options: {} }, RETRIED),
	make('Make memory', MEMORY_COLUMNS),
	read('Read memory', [['name', 'eq', 'name']], 1, 'ASC'),
	rowsOf('Add memory', 'insert', { columns: values(MEMORY_COLUMNS), options: {} }, GOES_ON),
	rowsOf(
		'Update memory',
		'update',
		{
			...where([
				['id', 'eq', 'id'],
				['token', 'eq', 'seen'],
			]),
			columns: values(['token', 'data']),
			options: {},
		},
		GOES_ON,
	),
];

const HOW_IT_WORKS = note(
	'### How it works\nThe Threat Intel node holds the settings and the rules. It hands one step at a time to a node on the right, and gets the result back. Leave those nodes and their connections as they are.',
);

export interface Skeleton {
	/** The Case node. Its output 0 is Done. */
	rules: Step;
	/** Columns 0 and 1 of the first three rows are free for what leads into `rules`. */
	rows: Rows;
	chains: Chain[];
}

/** `own` has a node for each step of the operation that is not about the tables, named as the step. */
export function skeleton(
	name: string,
	operation: string,
	parameters: INodeParameters,
	own: Step[] = [],
): Skeleton {
	const bulkTable = expr(`$('${appendInBulk.name}').params.dataTableId.value`);
	const rules = action(name, {
		resource: 'case',
		operation,
		tenant: DEFAULT_TENANT,
		...parameters,
		bulkTable,
	});
	const back = noOp('Result');
	const steps = (CASE_OPERATIONS[operation]?.steps ?? []).map((step) => {
		const node = [...own, ...TABLE_STEPS].find((one) => one.name === step);
		if (!node) throw new Error(`No node does the step "${step}"`);
		// Without an item, the run would end there.
		return { ...node, alwaysOutputData: true };
	});

	const column: Rows = steps.map((step) => [_, _, _, _, step]);
	const rows = beside([[], [_, _, rules, _, _, _, back], [], [HOW_IT_WORKS]], column);
	const chains = steps.map((step, index): Chain => [output(rules, index + 1), step, back]);
	return { rules, rows, chains: [...chains, [back, rules]] };
}

/** The rows of a skeleton, with these cells filled from the left. */
export const beside = (left: Rows, rows: Rows): Rows =>
	Array.from({ length: Math.max(left.length, rows.length) }, (_row, index) => {
		const [own = [], theirs = []] = [left[index], rows[index]];
		return Array.from({ length: Math.max(own.length, theirs.length) }, (_cell, at) => own[at] ?? theirs[at]);
	});
