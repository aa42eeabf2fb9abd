import { _, expr, input, nodeType, output, type Blueprint } from '../canvas';
import { action, beside, GOES_ON, MADE_BY, SAVES_FAILURES_ONLY, skeleton } from './skeleton';

const events = ['credential', 'card', 'vulnerability'];
/** A customer's leak is no ticket for the security team. */
const roles = ['employee', 'executive'];

const trigger = nodeType('n8n-nodes-threat-intel.threatIntelTrigger', 2.1)('Findings', {
	pollTimes: { item: [{ mode: 'everyX', value: 5, unit: 'minutes' }] },
	events,
	statuses: ['new', 'escalated', 'resolved', 'reopened'],
	output: 'group',
	options: { heartbeatHours: 1, roles },
});

// A Status counts the findings of its own poll, so they must not come after it.
const both = nodeType('merge', 3.2)('Findings and Status');

const dayOne = nodeType('manualTrigger', 1)('Day one');

const list = action(
	'List findings',
	{ resource: 'finding', operation: 'getAll', events, returnAll: true, output: 'group', options: { roles } },
	GOES_ON,
);

const { rules, rows, chains } = skeleton(
	'Record',
	'record',
	{ watched: expr(`$('${trigger.name}').params`), listed: expr(`$('${list.name}').params`) },
	[list],
);

export const watch: Blueprint = {
	file: 'watch.json',
	name: 'Threat Intel: watch',
	setup: `## Watch
Records each finding in the case log, a data table that it makes itself. The ticket, alert and containment workflows take it from there.

**Fill in** the Threat Intel credential, in **${trigger.name}** and **${list.name}**, and publish. If you change what the trigger watches, change **${list.name}** alike.

A test run of **${trigger.name}** records nothing. To record what exists already, run **${dayOne.name}** once.

${MADE_BY}`,
	rows: beside([[_], [trigger, both], [_, dayOne]], rows),
	chains: [[trigger, both, rules], [output(trigger, 1), input(both, 1)], [dayOne, rules], ...chains],
	settings: SAVES_FAILURES_ONLY,
};
