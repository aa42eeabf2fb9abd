import type { Refusal, Reply } from '../../../../dev/sandbox/http';
import { Desk, type Ticket } from './desk';
import { demand, demandLengths, type Received } from './server';

export const JIRA = {
	projectId: '10000',
	issueTypeId: '10001',
	email: 'n8n@example.com',
	apiToken: 'jira-token',
};

const PRIORITIES: Record<string, string> = { 1: 'Highest', 2: 'High', 3: 'Medium', 4: 'Low', 5: 'Lowest' };
const MAX_TEXT_LENGTH = 32_767;
/** Jira may give fewer than were asked for. This few makes every longer list need its next page. */
const COMMENTS_PER_PAGE = 2;

/** With the category of each. */
const STATUSES = {
	'To Do': 'new',
	'In Progress': 'indeterminate',
	"Won't Do": 'done',
	Done: 'done',
	Archived: 'done',
};

type Status = keyof typeof STATUSES;

interface Fields {
	project: { id: string };
	issuetype: { id: string };
	summary: string;
	description: string;
	labels: string[];
	priority: { id: string };
}

interface Issue {
	key: string;
	fields: Fields;
	comments: string[];
	status: Status;
	resolution?: string;
	isIndexed: boolean;
}

interface Sent {
	jql: string;
	maxResults: number;
	fields: Fields & { resolution?: { name: string } };
	transition: { id: string };
	body: unknown;
}

const asDocument = (text: string) => ({
	type: 'doc',
	version: 1,
	content: text.split('\n\n').map((part) => ({ type: 'paragraph', content: [{ type: 'text', text: part }] })),
});

const described = (name: Status) => ({ name, statusCategory: { key: STATUSES[name] } });

function checked(fields: Fields): Fields {
	demand(fields.project.id === JIRA.projectId, 'project: valid project is required');
	demand(fields.issuetype.id === JIRA.issueTypeId, 'issuetype: Specify an issue type');
	demand(PRIORITIES[fields.priority.id], 'priority: The priority selected is invalid.');
	demand(/^[^\r\n]+$/.test(fields.summary), 'The summary must be one line');
	demand(typeof fields.description === 'string', 'Version 2 takes the description as text');
	demand(
		fields.labels.every((label) => /^\S{1,255}$/.test(label)),
		'A label is one word of up to 255 characters',
	);
	demandLengths(fields, { summary: 255, description: MAX_TEXT_LENGTH });
	return fields;
}

/** Jira Cloud. */
export class Jira extends Desk {
	readonly issues: Issue[] = [];
	/** While set, new issues stay out of the search results. */
	isIndexLagging = false;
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

	tickets(): Ticket[] {
		return this.issues.map(({ fields: { summary, description, priority }, status, comments }) => ({
			title: summary,
			description,
			level: String(PRIORITIES[priority.id]),
			isOpen: STATUSES[status] !== 'done',
			comments: [...comments],
		}));
	}

	closeAll({ forGood }: { forGood: boolean }): void {
		for (const issue of this.issues) issue.status = forGood ? 'Archived' : "Won't Do";
	}

	/** What is wrong with a field stands under the field's name, and nowhere else. */
	protected override refuse({ message, reply }: Refusal): Reply {
		const [, field, complaint] = /^(\w+): (.*)/.exec(message) ?? [];
		const body = field
			? { errorMessages: [], errors: { [field]: complaint } }
			: { errorMessages: [message], errors: {} };
		return { status: reply.status, body };
	}

	protected override isWrite(request: Received): boolean {
		return super.isWrite(request) && !request.path.endsWith('/search/jql');
	}

	protected answer({ method, path, query, headers, body }: Received): Reply {
		demand(headers.authorization === `Basic ${btoa(`${JIRA.email}:${JIRA.apiToken}`)}`, 'Not signed in', 401);
		const sent = JSON.parse(body || '{}') as Sent;
		const key = /SEC-\d+/.exec(path)?.[0];
		const route = `${method} ${path.replace('/rest/api', '').replace(String(key), '{key}')}`;

		if (route === 'GET /2/issuetype')
			return { status: 200, body: [{ id: JIRA.issueTypeId, subtask: false }] };
		if (route === 'POST /2/search/jql') return { status: 200, body: this.search(sent) };
		if (route === 'POST /2/issue') return { status: 201, body: this.create(sent.fields) };

		const issue = this.issues.find((candidate) => candidate.key === key);
		demand(issue, 'No such route or issue', 404);
		switch (route) {
			case 'GET /2/issue/{key}': {
				const status = described(issue.status);
				const asked = Object.entries({ ...issue.fields, status }).filter(([name]) =>
					query.fields?.split(',').includes(name),
				);
				return {
					status: 200,
					body: { key, self: `${this.url}/rest/api/2/issue/${key}`, fields: Object.fromEntries(asked) },
				};
			}
			case 'GET /2/issue/{key}/transitions': {
				const transitions = this.transitionsOf(issue);
				const isExpanded = query.expand === 'transitions.fields';
				return {
					status: 200,
					body: { transitions: transitions.map((one) => (isExpanded ? one : { ...one, fields: undefined })) },
				};
			}
			case 'POST /2/issue/{key}/transitions':
				this.move(issue, sent);
				return { status: 204 };
			case 'PUT /2/issue/{key}':
				demand(STATUSES[issue.status] !== 'done', 'A closed issue is not editable');
				issue.fields = checked({ ...issue.fields, ...sent.fields });
				return { status: 204 };
			case 'POST /2/issue/{key}/comment':
				demand(typeof sent.body === 'string', 'Version 2 takes a comment as text');
				demandLengths(sent, { body: MAX_TEXT_LENGTH });
				return { status: 201, body: { id: String(issue.comments.push(sent.body)) } };
			default: {
				demand(route === 'GET /3/issue/{key}/comment', 'No such route', 404);
				const startAt = Number(query.startAt ?? 0);
				const page = issue.comments.slice(startAt, startAt + COMMENTS_PER_PAGE);
				const comments = page.map((text) => ({ body: asDocument(text) }));
				const total = issue.comments.length;
				return { status: 200, body: { startAt, maxResults: COMMENTS_PER_PAGE, total, comments } };
			}
		}
	}

	private transitionsOf({ status }: Issue) {
		return this.workflow[status].map((to) => ({
			id: String(Object.keys(STATUSES).indexOf(to) * 10 + 1),
			to: described(to),
			fields: to === 'Done' && this.asksForResolution ? { resolution: { required: true } } : {},
		}));
	}

	private move(issue: Issue, { transition, fields }: Sent): void {
		const chosen = this.transitionsOf(issue).find(({ id }) => id === transition.id);
		demand(chosen, `Transition id '${transition.id}' is not valid for this issue.`);
		demand(
			!chosen.fields.resolution === !fields?.resolution,
			'resolution: It is required, or not on the screen.',
		);
		Object.assign(issue, { status: chosen.to.name, resolution: fields?.resolution?.name });
	}

	private search({ jql, maxResults }: Sent) {
		const label = /^labels = "(threat-intel-[0-9a-f]+)" ORDER BY created DESC$/.exec(jql)?.[1];
		demand(label, `Only a hex ID may enter a query: ${jql}`);
		const found = this.issues.filter(({ fields, isIndexed }) => isIndexed && fields.labels.includes(label));
		return {
			issues: found
				.reverse()
				.slice(0, maxResults)
				.map(({ key }) => ({ key })),
			isLast: true,
		};
	}

	private create(fields: Fields) {
		const key = `SEC-${this.issues.length + 1}`;
		const isIndexed = !this.isIndexLagging;
		this.issues.push({ key, fields: checked(fields), comments: [], status: 'To Do', isIndexed });
		return { key };
	}
}
