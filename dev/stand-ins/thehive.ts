import type { Refusal, Reply } from '../sandbox/http';
import { demand, demandLengths, type Received } from './server';
import {
	isMissing,
	PERSON,
	STRANGERS_TITLE,
	TicketSystemStandIn,
	type Closing,
	type Stored,
	type Ticket,
} from './ticket-system';

export const THEHIVE_KEY = 'thehive-key';

const MAX_LENGTHS = { type: 32, source: 32, sourceRef: 128, title: 512, description: 1_048_576 };
const USERS = [{ login: 'analyst@example.com', name: PERSON }];
const STAGES: Record<string, string> = {
	New: 'New',
	InProgress: 'InProgress',
	Imported: 'Imported',
	Ignored: 'Closed',
	Duplicate: 'Closed',
	FalsePositive: 'Closed',
	TruePositive: 'Closed',
};
const CLOSINGS: Record<Closing, string> = {
	done: 'TruePositive',
	duplicate: 'Duplicate',
	wontDo: 'Ignored',
	falsePositive: 'FalsePositive',
	forGood: 'TruePositive',
};

/** An alert, or one of TheHive's cases. */
interface Workable extends Stored {
	_id: string;
	status: string;
	comments: string[];
	_updatedAt?: number;
	_updatedBy?: string;
	closedDate?: number;
}

interface Alert extends Workable, Record<keyof typeof MAX_LENGTHS, string> {
	severity: number;
	tags: string[];
	assignee?: string;
	caseId?: string;
}

type Test = { _field: string; _value: string | number };
type Condition = Partial<Record<'_eq' | '_ne' | '_startsWith' | '_gte', Test>> & { _or?: Condition[] };

interface Step {
	_name: string;
	idOrName?: string;
	_and?: Condition[];
	from?: number;
	to?: number;
}

function check(alert: Alert): void {
	for (const name of Object.keys(MAX_LENGTHS)) demand(Reflect.get(alert, name), `${name} is required`);
	demandLengths(alert, MAX_LENGTHS);
	demand([1, 2, 3, 4].includes(alert.severity), 'severity is a number from 1 to 4');
	demand(STAGES[alert.status], `No such status: ${alert.status}`);
}

const shown = (item: Workable) => ({ ...item, comments: undefined, stage: STAGES[item.status] });

function meets(item: Workable, { _eq, _ne, _startsWith, _gte, _or }: Condition): boolean {
	if (_or) return _or.some((condition) => meets(item, condition));
	const test = _eq ?? _ne ?? _startsWith ?? _gte;
	demand(test && /^[\w-]+$/.test(String(test._value)), 'Only a hex ID or a word may enter a query');
	const value: unknown = test._field === 'stage' ? STAGES[item.status] : Reflect.get(item, test._field);
	if (_gte) return Number(value) >= Number(test._value);
	if (_startsWith) return String(value).startsWith(String(test._value));
	return (value === test._value) === Boolean(_eq);
}

function change(item: Workable, changes: Partial<Alert>, _updatedBy: string): void {
	Object.assign(item, changes, { _updatedAt: Date.now(), _updatedBy });
	if (changes.status) item.closedDate = STAGES[changes.status] === 'Closed' ? Date.now() : undefined;
}

function visible<Item extends Workable>(items: Item[], id?: string): Item {
	const item = items.find(({ _id }) => _id === id);
	demand(item && !isMissing(item), 'Not found', 404);
	return item;
}

/** TheHive 5. Once an alert is imported, people close and reopen its case, and the alert stays as it is. */
export class TheHive extends TicketSystemStandIn<Alert> {
	readonly credentialType = 'theHiveProjectApi';
	readonly authorization = `Bearer ${THEHIVE_KEY}`;
	readonly alerts: Alert[] = [];
	readonly cases: Workable[] = [];
	protected readonly stored = this.alerts;

	credential() {
		return { url: this.site, ApiKey: THEHIVE_KEY };
	}

	tickets(): Ticket[] {
		return this.alerts.map((alert) => ({
			id: alert._id,
			name: `Alert ${alert._id.slice(1)}`,
			title: alert.title,
			description: alert.description,
			priority: `P${5 - alert.severity}`,
			isOpen: STAGES[(this.caseOf(alert) ?? alert).status] !== 'Closed',
			isMissing: isMissing(alert),
			comments: [...alert.comments, ...(this.caseOf(alert)?.comments ?? [])],
			labels: alert.tags,
		}));
	}

	importTicket(index: number): void {
		const alert = this.storedAt(index);
		if (alert.caseId) return;
		const caseId = `~${800_001 + this.cases.length}`;
		this.cases.push({ _id: caseId, status: 'New', comments: [], createdAt: Date.now() });
		change(alert, { status: 'Imported', caseId }, PERSON);
	}

	closeTicket(index: number, how: Closing): void {
		if (how === 'forGood') this.importTicket(index);
		this.setStatus(index, CLOSINGS[how]);
	}

	reopenTicket(index: number): void {
		this.setStatus(index, 'InProgress');
	}

	retitleTicket(index: number, title: string): void {
		change(this.storedAt(index), { title }, PERSON);
	}

	moveDueDate(index: number): void {
		this.storedAt(index);
	}

	moveTicket(index: number): void {
		change(this.storedAt(index), { assignee: USERS[0]?.login }, PERSON);
	}

	addStrangersTicket(): void {
		const identity = { type: 'other', source: 'helpdesk', sourceRef: String(this.alerts.length) };
		this.create({ ...identity, title: STRANGERS_TITLE, description: 'Again.', severity: 1 } as Alert);
	}

	protected override isWrite(request: Received): boolean {
		return super.isWrite(request) && request.path !== '/api/v1/query';
	}

	protected override refuse({ message, reply }: Refusal): Reply {
		return { status: reply.status, body: { type: 'BadRequest', message } };
	}

	protected answer({ method, path, headers, body }: Received): Reply {
		demand(headers.authorization === this.authorization && !this.isTokenExpired, 'Not signed in', 401);
		const route = `${method} ${path.replace('/api/v1', '').replace(/~\d+/, '{id}')}`;
		const sent = JSON.parse(body || '{}') as Alert & { message: string; addTags?: string[]; query: Step[] };
		if (route === 'GET /user/current') return { status: 200, body: { login: 'n8n' } };
		if (route === 'POST /query') return { status: 200, body: this.query(sent.query) };
		if (route === 'POST /alert') return { status: 201, body: shown(this.create(sent)) };

		const id = /~\d+/.exec(path)?.[0];
		const item = visible(route.includes(' /case/') ? this.cases : this.alerts, id);
		if (/^GET \/(?:alert|case)\/{id}$/.test(route)) return { status: 200, body: shown(item) };
		if (/^POST \/(?:alert|case)\/{id}\/comment$/.test(route)) {
			demand(sent.message, 'message is required');
			return { status: 201, body: { _id: `~90${item.comments.push(sent.message)}`, message: sent.message } };
		}
		demand(route === 'PATCH /alert/{id}', 'No such route', 404);
		const alert = visible(this.alerts, id);
		demand(!alert.caseId, 'The alert is in a case');
		const { addTags = [], ...changes } = sent;
		demand(!this.needsFieldToClose || STAGES[changes.status] !== 'Closed', 'Root cause is required');
		check({ ...alert, ...changes });
		change(alert, { ...changes, tags: [...new Set([...alert.tags, ...addTags])] }, 'n8n');
		return { status: 204 };
	}

	private caseOf({ caseId }: Alert): Workable | undefined {
		return this.cases.find(({ _id }) => _id === caseId);
	}

	private setStatus(index: number, status: string): void {
		const alert = this.storedAt(index);
		change(this.caseOf(alert) ?? alert, { status }, PERSON);
	}

	private create(sent: Alert): Alert {
		const isSame = ({ type, source, sourceRef, isDeleted }: Alert) =>
			sourceRef === sent.sourceRef && type === sent.type && source === sent.source && !isDeleted;
		demand(!this.alerts.some(isSame), 'The alert already exists');
		this.demandTeam(sent.title);
		const _id = `~${this.alerts.length + 1}`;
		const alert = { ...sent, tags: sent.tags ?? [], _id, status: 'New', comments: [], createdAt: Date.now() };
		check(alert);
		this.alerts.push(alert);
		return alert;
	}

	private query([first, ...steps]: Step[]): object[] {
		const page = steps.find(({ _name }) => _name === 'page');
		if (first?._name === 'listUser') return USERS.slice(page?.from, page?.to);
		const all = first?._name.endsWith('Case') ? this.cases : this.alerts;
		if (steps[0]?._name === 'comments')
			return visible(all, first?.idOrName)
				.comments.slice(page?.from, page?.to)
				.map((message) => ({ message }));

		demand(first?._name === 'listAlert' || first?._name === 'listCase', 'No such query');
		let found: Workable[] = all.filter((item) => !isMissing(item));
		for (const { _name, _and = [] } of steps) {
			const ids = new Set(_name === 'alerts' ? found.map(({ _id }) => _id) : []);
			if (_name === 'alerts')
				found = this.alerts.filter((one) => ids.has(one.caseId ?? '') && !isMissing(one));
			if (_name === 'filter')
				found = found.filter((item) => _and.every((condition) => meets(item, condition)));
			if (_name === 'sort') found = found.filter((item) => this.isIndexed(item)).reverse();
		}
		return found.slice(page?.from, page?.to).map(shown);
	}
}
