import type { INodeParameters } from 'n8n-workflow';
import { _, branch, expr, nodeType, output, type Blueprint, type Settings } from '../builders';
import * as filing from './filing';
import { compare, decide, GROUP, isUrgentEnough, RANK, SETTINGS, start, TICKET } from './filing';

const STATE = { inProgress: '2', resolved: '6' };
/** ServiceNow would cut the reference off a text of over 4,000 characters. This leaves room for it and a title. */
const MAX_DESCRIPTION = 3700;

/** A picker warns of any name that it has not listed, and lists no inherited column. An expression it leaves alone. */
const typed = (name: string) => expr(`'${name}'`);

// The node's own Incident resource has no correlation ID.
function incidents(name: string, parameters: INodeParameters, settings?: Settings) {
	const table = { authentication: 'basicAuth', resource: 'tableRecord', tableName: typed('incident') };
	return nodeType('serviceNow', 1)(name, { ...table, ...parameters }, settings);
}

function columns(values: Record<string, string>): INodeParameters {
	const field = Object.entries(values).map(([column, value]) => ({ column: typed(column), value }));
	return { dataToSend: 'columns', fieldsToSend: { field } };
}

const update = (name: string, values: Record<string, string>) =>
	incidents(name, { operation: 'update', id: expr(`${TICKET}.id`), ...columns(values) });

const IMPACT = `${SETTINGS}.impacts[${RANK}]`;
const URGENCY = `${SETTINGS}.urgencies[${RANK}]`;
const priority = { impact: expr(IMPACT), urgency: expr(URGENCY) };

const settings = filing.settings({
	impacts: ['array', '[1, 2, 2, 3]'],
	urgencies: ['array', '[1, 1, 2, 2]'],
	closeCode: 'Solution provided',
});

const search = incidents(
	'Search incidents',
	{
		operation: 'getAll',
		limit: 1,
		options: {
			sysparm_query: `=correlation_id={{ ${GROUP}.id }}^ORDERBYDESCsys_created_on`,
			sysparm_fields: typed('sys_id,active,state,impact,urgency,description,work_notes'),
			// Work notes can be read only as a display value.
			sysparm_display_value: 'all',
		},
	},
	{ alwaysOutputData: true },
);

const found = branch('Found?', 'Boolean($json.sys_id)');

const ticket = filing.describeTicket({
	id: '$json.sys_id.value',
	state: `$json.active.value !== 'true' ? 'final' : $json.state.value === '${STATE.resolved}' ? 'closed' : 'open'`,
	texts: '[$json.description.value, $json.work_notes?.display_value]',
	isLower: `Number($json.impact.value) + Number($json.urgency.value) > ${IMPACT} + ${URGENCY}`,
});

const create = incidents('Create incident', {
	operation: 'create',
	...columns({
		short_description: expr(`${GROUP}.title.slice(0, 160)`),
		description: `=${filing.description(MAX_DESCRIPTION)}`,
		...priority,
		correlation_id: expr(`${GROUP}.id`),
		correlation_display: 'Threat Intel',
	}),
});

const reopen = update('Reopen incident', { state: STATE.inProgress });
// ServiceNow answers 200 to a change that an access rule has dropped.
const isReopened = branch('Reopened?', `$json.state !== '${STATE.resolved}'`);
const raise = update('Raise priority', priority);
const comment = update('Add work note', { work_notes: `=${filing.comment(MAX_DESCRIPTION)}` });
const mustClose = branch('All resolved?', filing.IS_ALL_RESOLVED);

const close = update('Resolve incident', {
	state: STATE.resolved,
	close_code: expr(`${SETTINGS}.closeCode`),
	close_notes: 'Threat Intel no longer finds any of this.',
});

const result = filing.result(create, 'sys_id');

export const fileInServiceNow: Blueprint = {
	file: '3a-file-in-servicenow.json',
	name: 'File one group in ServiceNow',
	setup: filing.setupNote('ServiceNow', [
		'The ServiceNow credential, in the ServiceNow nodes. Its user must be able to read work notes.',
		'Any field that your instance requires, such as the caller, in **Create incident**.',
		'In **Settings**, a resolution code that your instance has.',
	]),
	rows: [
		[start, settings, search, found, ticket],
		[compare, decide, _, _, _, _, _, mustClose, close],
		[_, _, _, _, isUrgentEnough, _, comment],
		[_, _, reopen, isReopened, _, raise],
		[filing.referenceNote('The correlation ID'), _, _, _, create, _, _, _, _, result],
	],
	chains: [
		[start, settings, search, found, ticket, compare, decide],
		[output(found, 1), compare],
		[output(decide, 'Nothing'), mustClose, close, result],
		[output(decide, 'Comment'), isUrgentEnough, comment, mustClose],
		[output(decide, 'Reopen'), reopen, isReopened, isUrgentEnough],
		[output(isReopened, 1), create],
		[output(decide, 'Create'), create, result],
		[output(isUrgentEnough, 1), raise, comment],
		[output(mustClose, 1), result],
	],
};
