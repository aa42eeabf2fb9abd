import type { INodeProperties } from 'n8n-workflow';
import { Jira } from '../../cases/tickets/jira';
import { TICKET_STEPS } from '../../cases/tickets/run';
import { ServiceNow } from '../../cases/tickets/servicenow';
import { TheHive } from '../../cases/tickets/thehive';
import { parsePhrase, refuse, type Parser } from '../../core/input';
import { OPTIONS } from '../../n8n/output';
import { parseWebAddress, type CaseOperation } from './operation';
import { parseNames, readExtraFields, startTickets, text, ticketFields } from './tickets';

const choiceFor = (system: string, tickets: string) => ({
	name: `File in ${system}`,
	action: `File cases in ${system}`,
	description: `Keep ${tickets} in ${system} in step with the case log`,
});

const site = (example: string): INodeProperties => ({
	...text('siteUrl', 'Site URL', '', 'Its address, as in the credential'),
	placeholder: `e.g. ${example}`,
});

const wontDo = (names: string) =>
	text(
		'wontDo',
		"Counts as Won't Do",
		names,
		'The ways of closing that make an exception, separated by commas',
	);

const assignee = (what: string) => text('assignee', 'Assignee', '', `${what}. Leave empty for none.`);

const PROJECT = text('project', 'Project', '', "A project's key or ID");
const ISSUE_TYPE = text('issueType', 'Issue Type', '', "An issue type's name or ID");
const JIRA_SITE = site('https://example.atlassian.net');
const JIRA_WONT_DO = wontDo("Won't Do, Won't Fix, Declined, Cancelled, Canceled");
const PRIORITY_IDS = text(
	'priorityIds',
	'Priority IDs',
	'1, 2, 3, 4, 5',
	'From the highest down. P1 to P4 get the first four.',
);
const DONE_STATUSES = text(
	'doneStatuses',
	'Done Statuses',
	'Done, Resolved, Closed',
	'The statuses to which a ticket may be closed',
);
const RESOLUTION = text('resolution', 'Resolution', 'Done', 'For closing, if its screen asks for one');

const parsePriorityIds: Parser<string[]> = (value) => {
	const ids = parseNames(value).flatMap((part) => part.split(' '));
	return ids.length >= 4 && ids.every((id) => /^\d+$/.test(id))
		? ids
		: refuse('is not a list of four or more IDs', 'Give numbers, such as 1, 2, 3, 4, 5.');
};

const picked: Parser<string> = (value) =>
	value ? parsePhrase(value) : refuse('is empty', "Pick it in the node 'Project and issue type'.");

export const fileInJira: CaseOperation = {
	choice: choiceFor('Jira', 'issues'),
	fields: [
		PROJECT,
		ISSUE_TYPE,
		...ticketFields(
			[PROJECT, ISSUE_TYPE, assignee("A person's account ID")],
			[DONE_STATUSES, JIRA_SITE, JIRA_WONT_DO, PRIORITY_IDS, RESOLUTION],
		),
	],
	steps: [...TICKET_STEPS, 'Find site'],
	start(parameters, run) {
		const options = parameters.within(OPTIONS);
		const jira = new Jira({
			site: options.optional(JIRA_SITE, parseWebAddress),
			project: parameters.required(PROJECT, picked),
			issueType: parameters.required(ISSUE_TYPE, picked),
			priorityIds: options.orDefault(PRIORITY_IDS, parsePriorityIds),
			doneStatuses: options.orDefault(DONE_STATUSES, parseNames),
			resolution: options.orDefault(RESOLUTION, parsePhrase),
			wontDo: options.orDefault(JIRA_WONT_DO, parseNames),
			extraFields: readExtraFields(options),
			timeZone: parameters.parsers.zone,
		});
		return startTickets(jira, parameters, run);
	},
};

const THEHIVE_SITE = { ...site('https://thehive.example.com'), required: true };
const THEHIVE_WONT_DO = wontDo('Ignored');
const CLOSED_STATUS = text(
	'closedStatus',
	'Closed Status',
	'Ignored',
	'The status that an alert gets when nothing is open',
);
const REOPENED_STATUS = text(
	'reopenedStatus',
	'Reopened Status',
	'New',
	'The status that a closed alert gets for news',
);

export const fileInTheHive: CaseOperation = {
	choice: choiceFor('TheHive', 'alerts'),
	fields: [
		THEHIVE_SITE,
		...ticketFields([assignee("A user's login")], [CLOSED_STATUS, REOPENED_STATUS, THEHIVE_WONT_DO]),
	],
	steps: TICKET_STEPS,
	start(parameters, run) {
		const options = parameters.within(OPTIONS);
		const theHive = new TheHive({
			site: parameters.required(THEHIVE_SITE, parseWebAddress),
			closedStatus: options.orDefault(CLOSED_STATUS, parsePhrase),
			reopenedStatus: options.orDefault(REOPENED_STATUS, parsePhrase),
			wontDo: options.orDefault(THEHIVE_WONT_DO, parseNames),
			extraFields: readExtraFields(options),
		});
		return startTickets(theHive, parameters, run);
	},
};

const SERVICENOW_SITE = { ...site('https://example.service-now.com'), required: true };
const SERVICENOW_WONT_DO = wontDo('Canceled, No resolution provided, Not Solved (Too Costly)');
const CLOSE_CODE = text(
	'closeCode',
	'Resolution Code',
	'Solution provided',
	'For resolving an incident. Your instance must have it.',
);
const GROUP = text('group', 'Group', '', "An assignment group's name or sys_id");

export const fileInServiceNow: CaseOperation = {
	choice: choiceFor('ServiceNow', 'incidents'),
	fields: [
		SERVICENOW_SITE,
		...ticketFields([GROUP, assignee("A user's name or sys_id")], [CLOSE_CODE, SERVICENOW_WONT_DO]),
	],
	steps: TICKET_STEPS,
	start(parameters, run) {
		const options = parameters.within(OPTIONS);
		const serviceNow = new ServiceNow({
			site: parameters.required(SERVICENOW_SITE, parseWebAddress),
			closeCode: options.orDefault(CLOSE_CODE, parsePhrase),
			wontDo: options.orDefault(SERVICENOW_WONT_DO, parseNames),
			extraFields: readExtraFields(options),
		});
		return startTickets(serviceNow, parameters, run);
	},
};
