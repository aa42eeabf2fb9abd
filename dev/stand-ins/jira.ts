import type { Refusal, Reply } from '../sandbox/http';
import { TicketSystemStandIn, PERSON, type Closing, type Ticket } from './ticket-system';
import { demand, demandLengths, type Received } from './server';

export const JIRA = {
	projectId: '10000',
	issueTypeId: '10001',
	email: 'n8n@example.com',
	apiToken: 'jira-token',
};

const PROJECTS = [
	{ id: JIRA.projectId, key: 'SEC', name: 'Security' },
	{ id: '10010', key: 'FRAUD', name: 'Fraud' },
];
const ISSUE_TYPES = [{ id: JIRA.issueTypeId, name: 'Task', subtask: false }];
const PRIORITY_IDS = ['1', '2', '3', '4', '5'];
const MAX_TEXT_LENGTH = 32_767;
/** Jira may give fewer than were asked for. This few makes every longer list need its next page. */
const COMMENTS_PER_PAGE = 2;
const ISSUES_PER_PAGE = 50;

/** With the category of each. */
const STATUSES = {
	'To Do': 'new',
	'In Progress': 'indeterminate',
	"Won't Do": 'done',
	Done: 'done',
	Archived: 'done',
};

type Status = keyof typeof STATUSES;

const CLOSINGS: Record<Closing, Status> = { done: 'Done', wontDo: "Won't Do", forGood: 'Archived' };

interface Fields {
	project: { id?: string; key?: string };
	issuetype: { id?: string; name?: string };
	summary: string;
	description: string;
	labels: string[];
	priority?: { id: string };
	duedate?: string;
	assignee?: { id: string };
}

interface Issue {
	id: string;
	key: string;
	fields: Fields;
	comments: string[];
	status: Status;
	resolution?: string;
	moves: Array<{ at: number; by: string }>;
	createdAt: number;
	updatedAt: number;
}

interface Sent {
	jql: string;
	maxResults: number;
	nextPageToken?: string;
	fields: Fields & { resolution?: { name: string } };
	update?: { labels?: Array<{ add: string }> };
	transition: { id: string };
	body: unknown;
}

const asDocument = (text: string) => ({
	type: 'doc',
	version: 1,
	content: text.split('\n\n').map((part) => ({ type: 'paragraph', content: [{ type: 'text', text: part }] })),
});

const described = (name: Status) => ({ name, statusCategory: { key: STATUSES[name] } });
const timeOf = (time: number) => new Date(time).toISOString().replace('Z', '+0000');
const ok = (body: unknown): Reply => ({ status: 200, body });

/** Jira Cloud. */
export class Jira extends TicketSystemStandIn {
	readonly issues: Issue[] = [];
	/** Where each status can lead. */
	readonly workflow: Record<Status, Status[]> = {
		'To Do': ['In Progress', "Won't Do", 'Done'],
		'In Progress': ["Won't Do", 'Done'],
		"Won't Do": ['Archived', 'In Progress'],
		Done: ['Archived', 'In Progress', 'To Do'],
		Archived: [],
	};
	/** Whether the move to Done has a screen that requires a resolution. Without one, it refuses a resolution. */
	asksForResolution = false;
	/** Fields that the project's screens lack. */
	hiddenFields: string[] = [];
	/** Jira then treats a request as a stranger's, whose search finds nothing. */
	isTokenExpired = false;
	/** The keys of the projects that the account may not browse. Jira denies that they and their issues exist. */
	hiddenProjects: string[] = [];
	private lastNumber = 0;

	tickets(): Ticket[] {
		return this.issues.map(({ fields: { summary, description, priority, labels }, status, comments }) => ({
			title: summary,
			description,
			priority: `P${priority?.id}`,
			isOpen: STATUSES[status] !== 'done',
			comments: [...comments],
			labels,
		}));
	}

	closeTicket(index: number, how: Closing): void {
		this.move(this.issueAt(index), CLOSINGS[how], PERSON);
	}

	reopenTicket(index: number): void {
		this.move(this.issueAt(index), 'In Progress', PERSON);
	}

	retitleTicket(index: number, title: string): void {
		this.issueAt(index).fields.summary = title;
	}

	/** What is wrong with a field stands under the field's name, and nowhere else. */
	protected override refuse({ message, reply }: Refusal): Reply {
		const complaints = [...message.matchAll(/^(\w+): (.*)/gm)].map(([, field, words]) => [field, words]);
		const errorMessages = complaints.length > 0 ? [] : [message];
		return { status: reply.status, body: { errorMessages, errors: Object.fromEntries(complaints) } };
	}

	protected override isWrite(request: Received): boolean {
		return super.isWrite(request) && !request.path.endsWith('/search/jql');
	}

	protected answer({ method, path, query, headers, body }: Received): Reply {
		demand(headers.authorization === `Basic ${btoa(`${JIRA.email}:${JIRA.apiToken}`)}`, 'Not signed in', 401);
		demand(method !== 'GET' || !body, 'A GET must have no body', 403);
		const sent = JSON.parse(body || '{}') as Sent;
		const idOrKey = /(?<=\/issue\/)[^/]+/.exec(path)?.[0];
		const route = `${method} ${path.replace('/rest/api', '').replace(/(?<=\/issue\/)[^/]+/, '{id}')}`;
		if (this.isTokenExpired) return route === 'POST /2/search/jql' ? ok({ issues: [] }) : { status: 401 };

		switch (route) {
			case 'GET /2/myself':
				return ok({ self: `${this.url}/rest/api/2/user?accountId=n8n`, accountId: 'n8n' });
			case 'GET /2/project/search':
				return ok({ values: PROJECTS, startAt: 0, maxResults: 100, total: PROJECTS.length });
			case 'GET /2/issuetype':
				return ok(ISSUE_TYPES);
			case 'POST /2/search/jql':
				return ok(this.search(sent));
			case 'POST /2/issue':
				return { status: 201, body: this.create(sent.fields) };
		}
		const project = /^GET \/2\/project\/(\w+)$/.exec(route)?.[1];
		if (project) {
			demand(
				this.projectOf({ id: project, key: project }),
				`No project could be found with key '${project}'.`,
				404,
			);
			return ok({ issueTypes: ISSUE_TYPES });
		}
		const issue = this.issues.find(({ id, key }) => id === idOrKey || key === idOrKey);
		demand(issue && this.projectOf(issue.fields.project), 'No such route or issue', 404);
		if (method !== 'GET') issue.updatedAt = Date.now();
		return this.answerAbout(issue, route, query, sent);
	}

	private projectOf(wanted: Fields['project']) {
		const project = PROJECTS.find(({ id, key }) => id === wanted.id || key === wanted.key);
		return project && !this.hiddenProjects.includes(project.key) ? project : undefined;
	}

	private issueAt(index: number): Issue {
		const issue = this.issues[index];
		if (!issue) throw new Error(`There is no issue at ${index}`);
		return issue;
	}

	private answerAbout(issue: Issue, route: string, query: Received['query'], sent: Sent): Reply {
		switch (route) {
			case 'GET /2/issue/{id}':
				return ok(this.shown(issue, query.fields?.split(',') ?? [], query.expand));
			case 'GET /2/issue/{id}/transitions': {
				const isExpanded = query.expand === 'transitions.fields';
				const all = this.transitionsOf(issue);
				return ok({ transitions: all.map((one) => (isExpanded ? one : { ...one, fields: undefined })) });
			}
			case 'POST /2/issue/{id}/transitions': {
				const chosen = this.transitionsOf(issue).find(({ id }) => id === sent.transition.id);
				demand(chosen, `Transition id '${sent.transition.id}' is not valid for this issue.`);
				const resolution = sent.fields?.resolution?.name;
				demand(
					!chosen.fields.resolution === !resolution,
					'resolution: It is required, or not on the screen.',
				);
				this.move(issue, chosen.to.name, 'n8n', resolution);
				return { status: 204 };
			}
			case 'PUT /2/issue/{id}': {
				demand(STATUSES[issue.status] !== 'done', 'A closed issue is not editable');
				const labels = new Set([
					...issue.fields.labels,
					...(sent.update?.labels?.map(({ add }) => add) ?? []),
				]);
				issue.fields = this.checked({
					...issue.fields,
					labels: [...labels],
					...(sent.fields as Partial<Fields>),
				});
				return { status: 204 };
			}
			case 'POST /2/issue/{id}/comment':
				demand(typeof sent.body === 'string', 'Version 2 takes a comment as text');
				demandLengths(sent, { body: MAX_TEXT_LENGTH });
				return { status: 201, body: { id: String(issue.comments.push(sent.body)) } };
			default: {
				demand(/^GET \/[23]\/issue\/{id}\/comment$/.test(route), 'No such route', 404);
				const startAt = Number(query.startAt ?? 0);
				const page = issue.comments.slice(startAt, startAt + COMMENTS_PER_PAGE);
				const comments = page.map((text) => ({ body: route.includes('/3/') ? asDocument(text) : text }));
				return ok({ startAt, maxResults: COMMENTS_PER_PAGE, total: issue.comments.length, comments });
			}
		}
	}

	private shown(
		{ id, key, fields, status, resolution, moves, createdAt }: Issue,
		names: string[],
		expand = '',
	) {
		const all = {
			...fields,
			status: described(status),
			resolution: resolution ? { name: resolution } : null,
			statuscategorychangedate: timeOf(moves.at(-1)?.at ?? createdAt),
		};
		const histories = moves
			.map(({ at, by }) => ({
				created: timeOf(at),
				author: { displayName: by },
				items: [{ field: 'status' }],
			}))
			.reverse();
		return {
			id,
			key,
			self: `${this.url}/rest/api/2/issue/${id}`,
			fields: Object.fromEntries(Object.entries(all).filter(([name]) => names.includes(name))),
			...(expand === 'changelog' && { changelog: { histories } }),
		};
	}

	private checked(fields: Fields): Fields {
		const { issuetype, priority, duedate, summary, description, labels } = fields;
		const hidden = this.hiddenFields.filter((name) => name in fields);
		demand(hidden.length === 0, hidden.map((name) => `${name}: Field '${name}' cannot be set.`).join('\n'));
		demand(this.projectOf(fields.project), 'project: valid project is required');
		demand(
			ISSUE_TYPES.some(({ id, name }) => id === issuetype.id || name === issuetype.name),
			'issuetype: Specify an issue type',
		);
		demand(!priority || PRIORITY_IDS.includes(priority.id), 'priority: The priority selected is invalid.');
		demand(!duedate || /^\d{4}-\d\d-\d\d$/.test(duedate), 'duedate: Error parsing date string');
		demand(/^[^\r\n]+$/.test(summary), 'The summary must be one line');
		demand(typeof description === 'string', 'Version 2 takes the description as text');
		demand(
			labels.every((label) => /^\S{1,255}$/.test(label)),
			'A label is one word of up to 255 characters',
		);
		demandLengths(fields, { summary: 255, description: MAX_TEXT_LENGTH });
		return fields;
	}

	private transitionsOf({ status }: Issue) {
		return this.workflow[status].map((to) => ({
			id: String(Object.keys(STATUSES).indexOf(to) * 10 + 1),
			to: described(to),
			fields: to === 'Done' && this.asksForResolution ? { resolution: { required: true } } : {},
		}));
	}

	private move(issue: Issue, status: Status, by: string, resolution?: string): void {
		Object.assign(issue, { status, resolution, updatedAt: Date.now() });
		issue.moves.push({ at: Date.now(), by });
	}

	private search({ jql, maxResults, nextPageToken = '0', fields }: Sent) {
		const label = '"threat-intel(?:-[0-9a-f]+)?"';
		const known = `^labels (= ${label}|in \\(${label}(?:, ${label})*\\))(?: AND updated >= -(\\d+)m)? ORDER BY created DESC$`;
		const [, list, minutes = Infinity] = new RegExp(known).exec(jql) ?? [];
		demand(list, `Only a hex ID may enter a query: ${jql}`);
		const found = this.issues
			.filter((issue) => this.isIndexed(issue) && issue.updatedAt >= Date.now() - Number(minutes) * 60_000)
			.filter((issue) => this.projectOf(issue.fields.project))
			.filter((issue) => issue.fields.labels.some((one) => list.includes(`"${one}"`)))
			.reverse();
		const end = Number(nextPageToken) + Math.min(maxResults, ISSUES_PER_PAGE);
		const issues = found
			.slice(Number(nextPageToken), end)
			.map((issue) => this.shown(issue, [fields].flat().map(String)));
		return end < found.length ? { issues, nextPageToken: String(end) } : { issues, isLast: true };
	}

	private create(fields: Fields) {
		this.demandTeam(this.checked(fields).summary, 'customfield_10001: ');
		const [id, key] = [
			String(20_000 + ++this.lastNumber),
			`${this.projectOf(fields.project)?.key}-${this.lastNumber}`,
		];
		const [createdAt, updatedAt] = [Date.now(), Date.now()];
		this.issues.push({ id, key, fields, comments: [], status: 'To Do', moves: [], createdAt, updatedAt });
		return { id, key };
	}
}
