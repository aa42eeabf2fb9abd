// How the site is set up: its projects, statuses and languages.
export const JIRA = {
	projectId: '10000',
	issueTypeId: '10001',
	email: 'n8n@example.com',
	apiToken: 'jira-token',
	cloudId: '00000000-1111-2222-3333-444444444444',
};

const USUAL_PRIORITIES = ['1', '2', '3', '4', '5'];

export const PROJECTS = [
	{ id: JIRA.projectId, key: 'SEC', name: 'Security', priorityIds: USUAL_PRIORITIES },
	{ id: '10010', key: 'FRAUD', name: 'Fraud', priorityIds: USUAL_PRIORITIES },
	// A scheme of its own, whose IDs do not run in its order.
	{ id: '10020', key: 'OPS', name: 'Operations', priorityIds: ['10102', '10100', '10101'] },
	{ id: '10030', key: 'HELP', name: 'Help desk', priorityIds: USUAL_PRIORITIES, hasCustomers: true },
];

export type Project = (typeof PROJECTS)[number];

export const ISSUE_TYPES = [
	{ id: '10003', name: 'Subtask', subtask: true },
	{ id: '10002', name: 'Bug', subtask: false },
	{ id: JIRA.issueTypeId, name: 'Task', subtask: false },
];

export const USERS = [{ accountId: 'account-1', displayName: 'Test Analyst' }];

/** With the category of each. */
export const STATUSES = {
	'To Do': 'new',
	'In Progress': 'indeterminate',
	"Won't Do": 'done',
	Done: 'done',
	Archived: 'done',
};

export type Status = keyof typeof STATUSES;

export const RESOLUTIONS = ["Won't Do", 'Done', 'Duplicate', 'False Positive'];

export type Language = 'en' | 'de' | 'nl';

export const TRANSLATIONS: Record<Language, Record<string, string>> = {
	en: {},
	de: {
		'To Do': 'Zu erledigen',
		'In Progress': 'In Arbeit',
		"Won't Do": 'Wird nicht erledigt',
		Done: 'Fertig',
		Task: 'Aufgabe',
		'The field cannot be set.': 'Das Feld kann nicht festgelegt werden.',
	},
	nl: {
		'To Do': 'Nog doen',
		'In Progress': 'Actief',
		"Won't Do": 'Wordt niet gedaan',
		Done: 'Gereed',
		Task: 'Taak',
		'The field cannot be set.': 'Het veld kan niet worden ingesteld.',
	},
};
