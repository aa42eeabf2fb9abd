import { isRecord, textOf, type JsonRecord } from '../../core/json';
import { localDay } from '../../core/zone';
import { PRIORITIES } from '../../findings/priorityTable';
import { ask, type Task } from '../task';
import { closingOf, isAmong, orRefusal, OURS, Refusal, refusalOf, request, unlessMissing } from './desk';
import type { Content, Desk, Seen } from './desk';
import type { TicketLink } from './entries';
import type { Destination } from './routes';

export interface JiraSettings {
	/** Undefined where the node "Find site" is to tell it. */
	site?: string;
	project: string;
	issueType: string;
	/** From the highest down. P1 to P4 get the first four. */
	priorityIds: string[];
	doneStatuses: string[];
	resolution: string;
	wontDo: string[];
	extraFields: JsonRecord;
	timeZone: string;
}

interface Status {
	name: string;
	statusCategory: { key: string };
}

interface Issue {
	id: string;
	key: string;
	fields: {
		summary: string;
		description?: string;
		status: Status;
		priority?: { id: string };
		resolution?: { name: string };
		statuscategorychangedate?: string;
	};
	changelog?: {
		histories: Array<{ created: string; author?: { displayName: string }; items: Array<{ field: string }> }>;
	};
}

interface Transition {
	id: string;
	to: Status;
	fields?: { resolution?: object };
}

/** A project may leave these off its screens, and Jira then refuses the whole write. */
const OPTIONAL_FIELDS = ['priority', 'duedate'];

const isDone = ({ statusCategory }: Status) => statusCategory.key === 'done';
const byIdOr = (name: string, value: string) => (/^\d+$/.test(value) ? { id: value } : { [name]: value });

function closerOf({ changelog }: Issue): string | undefined {
	const moves =
		changelog?.histories.filter(({ items }) => items.some(({ field }) => field === 'status')) ?? [];
	return moves.sort((a, b) => Date.parse(a.created) - Date.parse(b.created)).at(-1)?.author?.displayName;
}

/** Jira Cloud, through version 2 of its API, which takes wiki markup. */
export class Jira implements Desk {
	readonly system = 'Jira';
	readonly format = 'jira';
	private site = '';

	constructor(private readonly settings: JiraSettings) {}

	/** Jira answers a stranger's search with no issues, so only this shows that the token still holds. */
	private *connect(): Task {
		if (this.settings.site) {
			this.site = this.settings.site;
			return void (yield* this.api('GET', 'myself'));
		}
		const [me = {}] = yield* ask('Find site', [{ issueKey: '../myself' }]);
		const [site, path] = textOf(me.self)?.split('/rest/api/') ?? [];
		if (!site || !path) throw refusalOf(me.error ?? "It did not tell its address. Set the option 'Site URL'");
		this.site = site;
	}

	*changed(minutes?: number): Task<Map<string, boolean>> {
		yield* this.connect();
		const issues = yield* this.search(`labels = "${OURS}"${minutes ? ` AND updated >= -${minutes}m` : ''}`);
		return new Map(issues.map(({ id, fields }) => [id, !isDone(fields.status)]));
	}

	*find(marks: string[]): Task<string[]> {
		const labels = marks.map((mark) => `"${OURS}-${mark}"`).join(', ');
		return (yield* this.search(`labels in (${labels})`)).map(({ id }) => id);
	}

	*read(id: string, { project = this.settings.project }: Destination): Task<Seen | undefined> {
		const query = 'fields=summary,status,priority,resolution,statuscategorychangedate&expand=changelog';
		const issue = yield* unlessMissing(this.api<Issue>('GET', `issue/${id}?${query}`));
		if (!issue) {
			// Jira answers the same for an issue that the account may no longer see, and then refuses its project too.
			yield* this.api('GET', `project/${encodeURIComponent(project.toUpperCase())}`);
			return undefined;
		}
		const { summary, status, priority, resolution, statuscategorychangedate = '' } = issue.fields;
		const { priorityIds, wontDo, doneStatuses } = this.settings;
		const level = priorityIds.indexOf(priority?.id ?? '');
		const seen = { ...this.linkOf(issue), title: summary, priority: PRIORITIES[Math.min(level, 3)] };
		if (!isDone(status)) return seen;
		const how = closingOf(wontDo, resolution?.name, status.name);
		const as = isAmong(wontDo, status.name) ? status.name : (resolution?.name ?? status.name);
		const at = Date.parse(statuscategorychangedate) || undefined;
		const mayBeOurs = isAmong(doneStatuses, status.name) && how === 'done';
		return { ...seen, closed: { how, as, at, by: closerOf(issue), mayBeOurs } };
	}

	*texts(id: string): Task<string> {
		const { fields } = yield* this.api<Issue>('GET', `issue/${id}?fields=description`);
		const bodies: string[] = [];
		for (;;) {
			const path = `issue/${id}/comment?startAt=${bodies.length}&maxResults=100`;
			const { comments, total } = yield* this.api<{ comments: Array<{ body: string }>; total: number }>(
				'GET',
				path,
			);
			bodies.push(...comments.map(({ body }) => body));
			if (comments.length === 0 || bodies.length >= total) return [fields.description, ...bodies].join('\n');
		}
	}

	*create(content: Content, where: Parameters<Desk['create']>[1]): Task<TicketLink> {
		const { project = this.settings.project, issueType = this.settings.issueType, assignee, mark } = where;
		const fields = {
			...this.settings.extraFields,
			...this.fieldsOf(content),
			project: byIdOr('key', project.toUpperCase()),
			issuetype: byIdOr('name', issueType),
			labels: [...content.labels, `${OURS}-${mark}`],
			...(assignee && { assignee: { id: assignee } }),
		};
		return this.linkOf(yield* this.write<Issue>('POST', 'issue', fields));
	}

	*edit(id: string, changes: Partial<Content>): Task {
		const update = { labels: changes.labels?.map((add) => ({ add })) };
		yield* this.write('PUT', `issue/${id}`, this.fieldsOf(changes), update);
	}

	*comment(id: string, body: string): Task {
		yield* this.api('POST', `issue/${id}/comment`, { body });
	}

	*reopen(id: string): Task<boolean> {
		const transitions = (yield* this.transitions(id)).filter(({ to }) => !isDone(to));
		return yield* this.move(
			id,
			transitions.find(({ to }) => to.statusCategory.key === 'new') ?? transitions[0],
		);
	}

	/** "Won't Do" and "Cancelled" are in the category Done too. */
	*close(id: string): Task<boolean> {
		const { doneStatuses, resolution } = this.settings;
		const transition = (yield* this.transitions(id)).find(
			({ to }) => isDone(to) && isAmong(doneStatuses, to.name),
		);
		return yield* this.move(
			id,
			transition,
			transition?.fields?.resolution && { resolution: { name: resolution } },
		);
	}

	private api<Reply>(method: string, path: string, body?: object): Task<Reply> {
		return request(method, `${this.site}/rest/api/2/${path}`, body);
	}

	private linkOf({ id, key }: Issue): TicketLink {
		return { id, name: key, url: `${this.site}/browse/${key}` };
	}

	private fieldsOf({ title, description, priority, dueAt }: Partial<Content>): object {
		const { priorityIds, timeZone } = this.settings;
		return {
			summary: title,
			description,
			priority: priority && { id: priorityIds[PRIORITIES.indexOf(priority)] },
			duedate: dueAt && localDay(dueAt, timeZone),
		};
	}

	private *write<Reply>(method: string, path: string, fields: object, update?: object): Task<Reply> {
		const reply = yield* orRefusal(this.api<Reply>(method, path, { fields, update }));
		if (!(reply instanceof Refusal)) return reply;
		const errors = isRecord(reply.body) && isRecord(reply.body.errors) ? reply.body.errors : {};
		const absent = OPTIONAL_FIELDS.filter((name) => /cannot be set/.test(String(errors[name])));
		if (absent.length === 0) throw reply;
		const rest = Object.entries(fields).filter(([name]) => !absent.includes(name));
		return yield* this.api<Reply>(method, path, { fields: Object.fromEntries(rest), update });
	}

	private *search(condition: string): Task<Issue[]> {
		const issues: Issue[] = [];
		const query = { jql: `${condition} ORDER BY created DESC`, fields: ['status'], maxResults: 100 };
		let nextPageToken: string | undefined;
		do {
			const page = yield* this.api<{ issues: Issue[]; nextPageToken?: string }>('POST', 'search/jql', {
				...query,
				nextPageToken,
			});
			issues.push(...page.issues);
			nextPageToken = page.nextPageToken ?? undefined;
		} while (nextPageToken);
		return issues;
	}

	private *transitions(id: string): Task<Transition[]> {
		const path = `issue/${id}/transitions?expand=transitions.fields`;
		return (yield* this.api<{ transitions: Transition[] }>('GET', path)).transitions;
	}

	private *move(id: string, transition?: Transition, fields?: object): Task<boolean> {
		if (transition)
			yield* this.api('POST', `issue/${id}/transitions`, { transition: { id: transition.id }, fields });
		return transition !== undefined;
	}
}
