import type { INodeParameters } from 'n8n-workflow';
import { _, branch, expr, jsonOf, nodeType, output, set, type Blueprint, type Settings } from '../canvas';
import * as filing from './filing';
import { compare, decide, GROUP, RANK, SETTINGS, start, TICKET } from './filing';

const STATE = { inProgress: '2', resolved: '6' };

// The node's own Incident resource has no correlation ID. As an expression, the table needs no right to list tables.
function incidents(name: string, parameters: INodeParameters, settings?: Settings) {
	const table = { authentication: 'basicAuth', resource: 'tableRecord', tableName: expr("'incident'") };
	return nodeType('serviceNow', 1)(name, { ...table, ...parameters }, settings);
}

/** Each write takes its columns from the node before it: the column pickers warn of all that Incident inherits. */
const FROM_INPUT = { dataToSend: 'mapInput' };

const update = (name: string) =>
	incidents(name, { operation: 'update', id: expr(`${TICKET}.id`), ...FROM_INPUT });

const IMPACT = `${SETTINGS}.impacts[${RANK}]`;
const URGENCY = `${SETTINGS}.urgencies[${RANK}]`;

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

const newIncident = set('New incident', {
	short_description: expr(`${GROUP}.title`),
	description: `=${filing.DESCRIPTION}`,
	impact: expr(IMPACT),
	urgency: expr(URGENCY),
	correlation_id: expr(`${GROUP}.id`),
	correlation_display: 'Threat Intel',
});
const create = incidents('Create incident', { operation: 'create', ...FROM_INPUT });

const inProgress = set('In progress', { state: STATE.inProgress });
const reopen = update('Reopen incident');
// ServiceNow answers 200 to a change that an access rule has dropped.
const isReopened = branch('Reopened?', `$json.state !== '${STATE.resolved}'`);

const raised = (column: string, value: string) =>
	expr(`${filing.IS_URGENT_ENOUGH} ? ${jsonOf(search)}.${column}.value : ${value}`);

const workNote = set('Note and priority', {
	work_notes: `=${filing.COMMENT}`,
	impact: raised('impact', IMPACT),
	urgency: raised('urgency', URGENCY),
});
const comment = update('Update incident');
const mustClose = branch('All resolved?', filing.IS_ALL_RESOLVED);

const resolution = set('Resolution', {
	state: STATE.resolved,
	close_code: expr(`${SETTINGS}.closeCode`),
	close_notes: 'Threat Intel no longer finds any of this.',
});
const close = update('Resolve incident');

const result = filing.result(create, 'sys_id');

export const fileInServiceNow: Blueprint = {
	file: '3a-file-in-servicenow.json',
	name: 'File one group in ServiceNow',
	setup: filing.setupNote('ServiceNow', [
		'The ServiceNow credential, in the ServiceNow nodes. Its user must be able to read work notes.',
		'Any field that your instance requires, such as the caller, in **New incident**.',
		'In **Settings**, a resolution code that your instance has.',
	]),
	rows: [
		[start, settings, search, found, ticket],
		[compare, decide, _, _, _, _, _, mustClose, resolution, close],
		[_, _, _, _, _, workNote, comment],
		[_, _, inProgress, reopen, isReopened],
		[filing.referenceNote('The correlation ID'), _, newIncident, create, _, _, _, _, _, _, result],
	],
	chains: [
		[start, settings, search, found, ticket, compare, decide],
		[output(found, 1), compare],
		[output(decide, 'Nothing'), mustClose, resolution, close, result],
		[output(decide, 'Comment'), workNote, comment, mustClose],
		[output(decide, 'Reopen'), inProgress, reopen, isReopened, workNote],
		[output(isReopened, 1), newIncident],
		[output(decide, 'Create'), newIncident, create, result],
		[output(mustClose, 1), result],
	],
};
