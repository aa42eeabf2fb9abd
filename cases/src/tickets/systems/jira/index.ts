import { parseObject, parsePhrase, refuse, type Parser } from '../../../../../nodes/ThreatIntel/core/input';
import { OPTIONS } from '../../../../../nodes/ThreatIntel/n8n/output';
import { EXTRA_FIELDS, parseNames, parsePicked, pickedField, textField, wontDoField } from '../fields';
import type { TicketSystemType } from '../system';
import { Jira, type JiraSettings } from './adapter';
import { JIRA_CREDENTIAL, jiraClient, signIn } from './api';
import { JIRA_PICKERS } from './pickers';

const PROJECT = pickedField('project', 'Project', "A project's key or ID", 'searchJiraProjects');
const ISSUE_TYPE = pickedField(
	'issueType',
	'Issue Type',
	"An issue type's name or ID. Without one it is Task, or else the project's first.",
	'searchJiraIssueTypes',
);
const ASSIGNEE = pickedField(
	'assignee',
	'Assignee',
	"A person's account ID. Leave empty for none.",
	'searchJiraAssignees',
);

const WONT_DO = wontDoField("Won't Do, Won't Fix, Declined, Cancelled, Canceled");
const PRIORITY_IDS = textField(
	'priorityIds',
	'Priority IDs',
	'1, 2, 3, 4, 5',
	'From the highest down. P1 to P4 get the first four. A project that lacks one of them uses its own highest four.',
);
const DONE_STATUSES = textField(
	'doneStatuses',
	'Done Statuses',
	'Done, Resolved, Closed',
	'The statuses to which a ticket may be closed',
);
const RESOLUTION = textField('resolution', 'Resolution', 'Done', 'For closing, if its screen asks for one');

const parseProject: Parser<string> = (value) =>
	parsePicked(value) ?? refuse('is empty', 'Pick the project in which tickets are to be filed.');

const parsePriorityIds: Parser<string[]> = (value) => {
	const ids = parseNames(value).flatMap((part) => part.split(' '));
	return ids.length >= 4 && ids.every((id) => /^\d+$/.test(id))
		? ids
		: refuse('is not a list of four or more IDs', 'Give numbers, such as 1, 2, 3, 4, 5.');
};

export const JIRA_CLOUD: TicketSystemType<JiraSettings> = {
	label: 'Jira',
	ticketsAre: 'issues',
	credential: { name: JIRA_CREDENTIAL, displayName: 'Jira Credential', required: true },
	fields: [{ ...PROJECT, required: true }, ISSUE_TYPE],
	options: [DONE_STATUSES, EXTRA_FIELDS, PRIORITY_IDS, RESOLUTION, WONT_DO],
	routeFields: [PROJECT, ISSUE_TYPE, ASSIGNEE],
	pickers: JIRA_PICKERS,

	readSettings(parameters) {
		const options = parameters.within(OPTIONS);
		return {
			project: parameters.required(PROJECT, parseProject),
			issueType: parameters.optional(ISSUE_TYPE, parsePicked),
			priorityIds: options.orDefault(PRIORITY_IDS, parsePriorityIds),
			doneStatuses: options.orDefault(DONE_STATUSES, parseNames),
			resolution: options.orDefault(RESOLUTION, parsePhrase),
			wontDo: options.orDefault(WONT_DO, parseNames),
			extraFields: options.orDefault(EXTRA_FIELDS, parseObject),
		};
	},

	async connect(login, settings) {
		const http = jiraClient(login);
		return new Jira(http, await signIn(http, login), settings);
	},
};
