import {
	_,
	branch,
	byId,
	expr,
	httpRequest,
	jsonOf,
	nodeType,
	output,
	UNPICKED,
	type Blueprint,
} from '../canvas';
import * as filing from './filing';
import { compare, decide, GROUP, isUrgentEnough, RANK, SETTINGS, start, TICKET } from './filing';

const jira = nodeType('jira', 1);

const LABEL = `'threat-intel-' + ${GROUP}.id`;
const priority = byId(expr(`${SETTINGS}.priorityIds[${RANK}]`));

const settings = filing.settings({
	priorityIds: ['array', '["1", "2", "3", "4", "5"]'],
	doneStatuses: ['array', '["Done", "Resolved", "Closed"]'],
	resolution: 'Done',
});

const search = jira(
	'Search tickets',
	{
		operation: 'getAll',
		limit: 1,
		options: { fields: 'created', jql: `=labels = "{{ ${LABEL} }}" ORDER BY created DESC` },
	},
	{ alwaysOutputData: true },
);

const KEY = `${GROUP}.knownTicket || $json.key`;
const found = branch('Found?', `Boolean(${KEY})`);

// The search lags behind writes, so what it says of a ticket may be out of date.
const read = jira('Read ticket', {
	operation: 'get',
	issueKey: expr(KEY),
	additionalFields: { fields: 'description,priority,status' },
});
const ISSUE = jsonOf(read);
const issueKey = expr(`${ISSUE}.key`);

const readComments = jira(
	'Read comments',
	{ resource: 'issueComment', operation: 'getAll', issueKey, returnAll: true, options: {} },
	{ alwaysOutputData: true },
);

const listTransitions = jira(
	'List transitions',
	{ operation: 'transitions', issueKey, additionalFields: { expand: 'transitions.fields' } },
	{ alwaysOutputData: true, executeOnce: true },
);

const transitionsTo = (category: string) =>
	`$input.all().map(item => item.json).filter(({ to }) => to?.statusCategory.key === '${category}')`;
const REOPENING = `${transitionsTo('new')}.first() ?? ${transitionsTo('indeterminate')}.first()`;
// "Won't do" and "Cancelled" are in the category too.
const CLOSING = `${transitionsTo('done')}.find(({ to }) => ${SETTINGS}.doneStatuses.includes(to.name))`;

const ticket = filing.describeTicket(
	{
		id: `${ISSUE}.key`,
		state: `${ISSUE}.fields.status.statusCategory.key !== 'done' ? 'open' : $input.all().some(({ json }) => json.to && json.to.statusCategory.key !== 'done') ? 'closed' : 'final'`,
		texts: `$('${readComments.name}').all().map(({ json }) => json.body?.content?.last()?.content?.first()?.text).concat(${ISSUE}.fields.description)`,
		isLower: `${SETTINGS}.priorityIds.indexOf(${ISSUE}.fields.priority?.id) > ${RANK}`,
	},
	{ reopening: ['object', expr(`${REOPENING} ?? {}`)], closing: ['object', expr(`${CLOSING} ?? {}`)] },
);

const create = jira(
	'Create ticket',
	{
		operation: 'create',
		project: UNPICKED,
		issueType: UNPICKED,
		summary: expr(`${GROUP}.title`),
		additionalFields: {
			description: `=${filing.DESCRIPTION}`,
			labels: expr(`['threat-intel', ${LABEL}]`),
			priority,
		},
	},
	{ blanks: ['project', 'issueType'] },
);

/** The Jira node can't send a resolution, and edits the ticket after the move, which a closed one may refuse. */
function transition(name: string, body: string) {
	return httpRequest(name, {
		method: 'POST',
		url: `={{ ${ISSUE}.self }}/transitions`,
		authentication: 'predefinedCredentialType',
		nodeCredentialType: 'jiraSoftwareCloudApi',
		sendBody: true,
		specifyBody: 'json',
		jsonBody: expr(`JSON.stringify(${body})`),
		// n8n 1 would fail to parse the empty reply.
		options: { response: { response: { responseFormat: 'text' } } },
	});
}

const reopen = transition('Reopen ticket', `{ transition: { id: ${TICKET}.reopening.id } }`);
const close = transition(
	'Close ticket',
	`{ transition: { id: ${TICKET}.closing.id }, fields: ${TICKET}.closing.fields?.resolution ? { resolution: { name: ${SETTINGS}.resolution } } : undefined }`,
);

const raise = jira('Raise priority', { operation: 'update', issueKey, updateFields: { priority } });

const CANNOT_CLOSE = `{{ ${filing.IS_ALL_RESOLVED} && !${TICKET}.closing.id ? 'Please close this ticket: no transition leads from its status to ' + ${SETTINGS}.doneStatuses.join(' or ') + '.\\n\\n' : '' }}`;

const comment = jira('Add comment', {
	resource: 'issueComment',
	operation: 'add',
	issueKey,
	comment: `=${CANNOT_CLOSE}${filing.COMMENT}`,
	options: { wikiMarkup: true },
});

const mustClose = branch('All resolved?', `${filing.IS_ALL_RESOLVED} && Boolean(${TICKET}.closing.id)`);
const result = filing.result(create, 'key');

export const fileInJira: Blueprint = {
	file: '1a-file-in-jira.json',
	name: 'File one group in Jira',
	setup: filing.setupNote('Jira', [
		'The Jira Cloud credential, in the Jira nodes, **Reopen ticket** and **Close ticket**.',
		'Project and issue type, in **Create ticket**. Its screen needs Labels and Priority.',
		"**Settings**, unless you use Jira's defaults. List the priority IDs from the highest down: P1 to P4 get the first four.",
	]),
	rows: [
		[start, settings, search, found, read, readComments, listTransitions, ticket],
		[compare, decide, _, _, _, _, mustClose, close],
		[_, _, _, isUrgentEnough, _, comment],
		[_, _, reopen, _, raise],
		[filing.referenceNote('A label'), _, create, _, _, _, _, _, result],
	],
	chains: [
		[start, settings, search, found, read, readComments, listTransitions, ticket, compare, decide],
		[output(found, 1), compare],
		[output(decide, 'Nothing'), mustClose, close, result],
		[output(decide, 'Comment'), isUrgentEnough, comment, mustClose],
		[output(decide, 'Reopen'), reopen, isUrgentEnough],
		[output(decide, 'Create'), create, result],
		[output(isUrgentEnough, 1), raise, comment],
		[output(mustClose, 1), result],
	],
};
