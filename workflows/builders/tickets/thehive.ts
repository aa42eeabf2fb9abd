import { _, branch, byId, expr, jsonOf, nodeType, output, type Blueprint } from '../canvas';
import * as filing from './filing';
import { compare, decide, GROUP, isUrgentEnough, RANK, SETTINGS, start, TICKET } from './filing';

const theHive = nodeType('theHiveProject', 1);

const SOURCE = 'threat-intel';
const SEVERITY = `${SETTINGS}.severities[${RANK}]`;
const alertId = byId(expr(`${TICKET}.id`));

const SEVERITIES = ['Low', 'Medium', 'High', 'Critical'].map((name, index) => ({ name, value: index + 1 }));

/** As the node describes them, so that the editor finds nothing changed. */
const COLUMNS: Record<string, object> = {
	id: { displayName: 'ID', defaultMatch: true },
	title: { displayName: 'Title' },
	description: { displayName: 'Description' },
	type: { displayName: 'Type' },
	source: { displayName: 'Source' },
	sourceRef: { displayName: 'Source Reference' },
	severity: { displayName: 'Severity (Severity of information)', type: 'options', options: SEVERITIES },
	tags: { displayName: 'Tags' },
};
const REQUIRED = ['title', 'description', 'type', 'source', 'sourceRef'];

function mapped(value: Record<string, string>) {
	const isUpdate = 'id' in value;
	const schema = Object.keys(value).map((id) => ({
		id,
		required: REQUIRED.includes(id),
		defaultMatch: false,
		canBeUsedToMatch: isUpdate,
		display: true,
		removed: false,
		type: 'string',
		...COLUMNS[id],
	}));
	return { mappingMode: 'defineBelow', value, matchingColumns: isUpdate ? ['id'] : [], schema };
}

const settings = filing.settings({
	severities: ['array', '[4, 3, 2, 1]'],
	closedStatus: 'Ignored',
	reopenedStatus: 'New',
});

const search = theHive(
	'Search alerts',
	{
		resource: 'alert',
		operation: 'search',
		limit: 1,
		filters: {
			values: [
				{ field: 'source', value: SOURCE },
				{ field: 'sourceRef', operator: '_startsWith', value: expr(`${GROUP}.id`) },
			],
		},
		sort: { fields: [{ field: '_createdAt', direction: 'desc' }] },
		options: {},
	},
	{ alwaysOutputData: true },
);
const ALERT = jsonOf(search);

const found = branch('Found?', 'Boolean($json._id)');

const readComments = theHive(
	'Read comments',
	{
		resource: 'comment',
		operation: 'search',
		searchIn: 'alert',
		alertId: byId(expr('$json._id')),
		returnAll: true,
		filters: {},
		sort: {},
		options: {},
	},
	{ alwaysOutputData: true },
);

const ticket = filing.describeTicket({
	id: `${ALERT}._id`,
	// Statuses are configurable, and stages are not. An imported alert is in a case.
	state: `({ Closed: 'closed', Imported: 'final' })[${ALERT}.stage] ?? 'open'`,
	texts: `$input.all().map(({ json }) => json.message).concat(${ALERT}.description)`,
	isLower: `${ALERT}.severity < ${SEVERITY}`,
});

const create = theHive('Create alert', {
	resource: 'alert',
	operation: 'create',
	alertFields: mapped({
		title: expr(`${GROUP}.title`),
		description: `=${filing.DESCRIPTION}`,
		type: expr(`${GROUP}.kind`),
		source: SOURCE,
		// TheHive refuses a reference twice, so a later alert adds the ID of the one before it.
		sourceRef: `={{ ${GROUP}.id }}{{ ${TICKET}.id ?? '' }}`,
		severity: expr(SEVERITY),
		tags: `=${SOURCE},{{ ${GROUP}.kind }}`,
	}),
	observableUi: {},
});

const setStatus = (name: string, setting: string) =>
	theHive(name, { resource: 'alert', operation: 'status', alertId, status: expr(`${SETTINGS}.${setting}`) });

const reopen = setStatus('Reopen alert', 'reopenedStatus');
const close = setStatus('Close alert', 'closedStatus');

const raise = theHive('Raise severity', {
	resource: 'alert',
	operation: 'update',
	alertUpdateFields: mapped({ id: expr(`${TICKET}.id`), severity: expr(SEVERITY) }),
});

const comment = theHive('Add comment', {
	resource: 'comment',
	operation: 'add',
	id: alertId,
	message: `=${filing.COMMENT}`,
});

const mustClose = branch('All resolved?', filing.IS_ALL_RESOLVED);
const result = filing.result(create, '_id');

export const fileInTheHive: Blueprint = {
	file: '2a-file-in-thehive.json',
	name: 'File one group in TheHive',
	setup: filing.setupNote('TheHive', [
		'The TheHive 5 credential, in the TheHive nodes. Its user needs the permission to reopen alerts.',
		'In **Settings**, the status that closes an alert, if you have a better one than Ignored.',
	]),
	rows: [
		[start, settings, search, found, readComments, ticket],
		[compare, decide, _, _, _, _, mustClose, close],
		[_, _, _, isUrgentEnough, _, comment],
		[_, _, reopen, _, raise],
		[filing.referenceNote('The source reference'), _, create, _, _, _, _, _, result],
	],
	chains: [
		[start, settings, search, found, readComments, ticket, compare, decide],
		[output(found, 1), compare],
		[output(decide, 'Nothing'), mustClose, close, result],
		[output(decide, 'Comment'), isUrgentEnough, comment, mustClose],
		[output(decide, 'Reopen'), reopen, isUrgentEnough],
		[output(decide, 'Create'), create, result],
		[output(isUrgentEnough, 1), raise, comment],
		[output(mustClose, 1), result],
	],
};
