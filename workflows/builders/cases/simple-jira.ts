import { version } from '../../../package.json';
import { expr, nodeType, output, UNPICKED, type Blueprint } from '../canvas';

const trigger = nodeType('n8n-nodes-threat-intel.threatIntelTrigger', 2.1)('Findings', {
	pollTimes: { item: [{ mode: 'everyX', value: 5, unit: 'minutes' }] },
	events: ['credential', 'card', 'vulnerability'],
	output: 'group',
	options: { minPriority: 'P3', roles: ['employee', 'executive'], textFormat: 'jira' },
});

// One at a time, since a Retry runs a node's whole batch again.
const each = nodeType('splitInBatches', 3)('Each group', { batchSize: 1, options: {} });

const create = nodeType('jira', 1)(
	'Create ticket',
	{
		operation: 'create',
		project: UNPICKED,
		issueType: UNPICKED,
		summary: '={{ $json.priority }}: {{ $json.title }}',
		additionalFields: {
			description: expr('$json.description'),
			// By the second, jira.json knows the ticket later.
			labels: expr("['threat-intel', 'threat-intel-' + $json.id]"),
		},
	},
	{ blanks: ['project', 'issueType'] },
);

export const simpleJira: Blueprint = {
	file: 'simple-jira.json',
	name: 'Threat Intel: simple tickets in Jira',
	setup: `## Simple tickets in Jira
Makes a ticket for each piece of news about a device, person, BIN or flaw, down to P3. It never updates or closes one.

**Fill in** the Threat Intel credential in **${trigger.name}**, and the Jira credential, project and issue type in **${create.name}**. Its screen needs Labels.

**A test run makes real tickets**, for up to fifteen current findings. If Jira is down, retry the failed execution. On n8n 2, \`watch.json\` and \`jira.json\` need no one for that.

Made by release ${version}. It runs on n8n 1 and 2.`,
	rows: [[trigger, each, create]],
	chains: [
		[trigger, each],
		[output(each, 1), create, each],
	],
};
