import {
	call,
	expr,
	jsonOf,
	loop,
	nodeType,
	output,
	set,
	threatIntel,
	threatIntelTrigger,
	UNPICKED,
	type Blueprint,
	type Step,
} from '../canvas';

export interface TicketSystem {
	name: string;
	/** What its files' names start with. */
	number: number;
	textFormat: string;
	/** The sub-workflow that files one group. */
	filer: Blueprint;
	/** Whether its search may miss a ticket that was just made. */
	searchLags?: boolean;
}

const EVENTS = ['credential', 'card', 'vulnerability'];
/** A customer's leak is no ticket for the security team. */
const ROLES = ['employee', 'executive'];

const DIGEST = `($json.status + $json.findings.map(({ id, severity }) => id + severity).sort().join()).hash('sha256').slice(0, 12)`;

// Outside the loop, so that a retry keeps it.
const addReference = set(
	'Add a reference',
	{ reference: `=Ref {{ $now.toMillis() }}-{{ ${DIGEST} }}` },
	{ keep: true },
);

const each = loop('Each group');

// A retry starts at the node that failed. That is this one, so it searches again and reads the settings anew.
const file = call('File group', { workflowId: UNPICKED, options: {} }, { blanks: ['workflowId'] });

const sort = nodeType('sort', 1)('Sort by group', {
	sortFieldsUi: { sortField: [{ fieldName: 'id' }] },
	options: {},
});

const recall = set(
	'Recall last ticket',
	{
		knownTicket: expr(
			`$('${file.name}').isExecuted && ${jsonOf(file)}.group === $json.id ? ${jsonOf(file)}.ticket : ''`,
		),
	},
	{ keep: true },
);

/** The steps that give groups, and then the loop that files them. */
function filingEach(source: Step[], searchLags = false): Pick<Blueprint, 'rows' | 'chains'> {
	const before = [...source, addReference, ...(searchLags ? [sort] : []), each];
	const within = searchLags ? [recall, file] : [file];
	return { rows: [[...before, ...within]], chains: [before, [output(each, 1), ...within, each]] };
}

const AFTER_A_FAILURE =
	'After a failure, correct the cause and **retry the execution**. It goes on with the group that failed, and files nothing twice.';

export function watcher({ name, number, textFormat, filer, searchLags }: TicketSystem): Blueprint {
	const trigger = threatIntelTrigger('Findings by group', {
		events: EVENTS,
		statuses: ['new', 'escalated', 'resolved', 'reopened'],
		output: 'group',
		options: { minPriority: 'P3', roles: ROLES, textFormat },
	});
	return {
		file: `${number}b-findings-to-${name.toLowerCase()}.json`,
		name: `Findings to ${name}`,
		setup: `## Findings to ${name}
One ticket for each person, device, BIN or flaw, from P3 up.

**Fill in**
1. The Threat Intel credential, in the trigger.
2. In **File group**, the workflow "${filer.name}". Import it first, from \`${filer.file}\`.

**A test run files tickets for real**, for up to fifteen current findings: five of each event.

${AFTER_A_FAILURE}${searchLags ? ` Wait a few minutes first: ${name}'s search is slow to show a new ticket.` : ''}`,
		...filingEach([trigger], searchLags),
	};
}

export function dayOne({ name, number, textFormat, filer }: TicketSystem): Blueprint {
	const start = nodeType('manualTrigger', 1)('Run once');
	const current = threatIntel('Current P1 and P2 groups', {
		resource: 'finding',
		operation: 'getAll',
		events: EVENTS,
		returnAll: true,
		output: 'group',
		options: { minPriority: 'P2', roles: ROLES, textFormat },
	});
	return {
		file: `${number}c-day-one-to-${name.toLowerCase()}.json`,
		name: `Day one: existing findings to ${name}`,
		setup: `## Day one: existing findings to ${name}
The trigger passes over what was there before it started. Publish "Findings to ${name}", then run this once.

**Fill in**
1. The Threat Intel credential, in **${current.name}**. Execute that step alone to see how many tickets you will get.
2. In **File group**, the workflow "${filer.name}". Import it first, from \`${filer.file}\`.

**A run files tickets for real**, one for every current P1 and P2 group, the most urgent first. After a failure, run it again: what is filed stays as it is.`,
		...filingEach([start, current]),
	};
}
