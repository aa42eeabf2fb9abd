import type { Refusal, Reply } from '../sandbox/http';
import { TicketSystemStandIn, PERSON, ticketAt, type Closing, type Ticket } from './ticket-system';
import { demand, demandLengths, type Received } from './server';

export const THEHIVE_KEY = 'thehive-key';

const MAX_LENGTHS = { type: 32, source: 32, sourceRef: 128, title: 512, description: 1_048_576 };
const STAGES: Record<string, string> = {
	New: 'New',
	InProgress: 'InProgress',
	Imported: 'Imported',
	Ignored: 'Closed',
	Duplicate: 'Closed',
	FalsePositive: 'Closed',
};
const CLOSINGS: Record<Closing, string> = { done: 'Duplicate', wontDo: 'Ignored', forGood: 'Imported' };

type Alert = Record<keyof typeof MAX_LENGTHS | '_id' | 'status', string> & {
	severity: number;
	tags: string[];
	assignee?: string;
	comments: string[];
	createdAt: number;
	_updatedAt?: number;
	_updatedBy?: string;
	closedDate?: number;
};

type Test = { _field: 'source' | 'sourceRef' | '_updatedAt'; _value: string | number };
type Condition = Partial<Record<'_eq' | '_startsWith' | '_gte', Test>> & { _or?: Condition[] };

interface Step {
	_name: string;
	idOrName?: string;
	_and?: Condition[];
	_fields?: Array<{ _createdAt?: string }>;
	from?: number;
	to?: number;
}

function checked(alert: Alert): Alert {
	for (const name of Object.keys(MAX_LENGTHS)) demand(Reflect.get(alert, name), `${name} is required`);
	demandLengths(alert, MAX_LENGTHS);
	demand([1, 2, 3, 4].includes(alert.severity), 'severity is a number from 1 to 4');
	demand(STAGES[alert.status], `No such status: ${alert.status}`);
	return alert;
}

const identityOf = ({ type, source, sourceRef }: Alert) => [type, source, sourceRef].join();
const shown = (alert: Alert) => ({ ...alert, comments: undefined, stage: STAGES[alert.status] });

function meets(alert: Alert, { _eq, _startsWith, _gte, _or }: Condition): boolean {
	if (_or) return _or.some((condition) => meets(alert, condition));
	if (_gte) return Number(alert[_gte._field]) >= Number(_gte._value);
	const test = _eq ?? _startsWith;
	demand(test && /^(?:[0-9a-f]+|threat-intel)$/.test(String(test._value)), 'Only a hex ID may enter a query');
	return _eq
		? alert[test._field] === test._value
		: String(alert[test._field]).startsWith(String(test._value));
}

/** TheHive 5. */
export class TheHive extends TicketSystemStandIn {
	readonly alerts: Alert[] = [];

	tickets(): Ticket[] {
		return this.alerts.map(({ title, description, severity, status, comments, tags }) => ({
			title,
			description,
			priority: `P${5 - severity}`,
			isOpen: !['Closed', 'Imported'].includes(STAGES[status] ?? ''),
			comments: [...comments],
			labels: tags,
		}));
	}

	closeTicket(index: number, how: Closing): void {
		this.change(ticketAt(this.alerts, index), { status: CLOSINGS[how] }, PERSON);
	}

	reopenTicket(index: number): void {
		this.change(ticketAt(this.alerts, index), { status: 'InProgress' }, PERSON);
	}

	retitleTicket(index: number, title: string): void {
		this.change(ticketAt(this.alerts, index), { title }, PERSON);
	}

	protected override isWrite(request: Received): boolean {
		return super.isWrite(request) && request.path !== '/api/v1/query';
	}

	protected override refuse({ message, reply }: Refusal): Reply {
		return { status: reply.status, body: { type: 'BadRequest', message } };
	}

	protected answer({ method, path, headers, body }: Received): Reply {
		demand(headers.authorization === `Bearer ${THEHIVE_KEY}`, 'Not signed in', 401);
		const route = `${method} ${path.replace('/api/v1', '').replace(/~\d+/, '{id}')}`;
		const sent = JSON.parse(body || '{}') as Alert & { message: string; addTags?: string[]; query: Step[] };
		if (route === 'POST /query') return { status: 200, body: this.query(sent.query) };
		if (route === 'POST /alert') return { status: 201, body: shown(this.create(sent)) };

		const alert = this.alerts.find(({ _id }) => path.split('/')[4] === _id);
		demand(alert, 'No such alert', 404);
		if (route === 'GET /alert/{id}') return { status: 200, body: shown(alert) };
		if (route === 'POST /alert/{id}/comment') {
			demand(sent.message, 'message is required');
			return { status: 201, body: { _id: `~90${alert.comments.push(sent.message)}`, message: sent.message } };
		}
		demand(route === 'PATCH /alert/{id}', 'No such route', 404);
		demand(alert.status !== 'Imported', 'The alert is in a case');
		const { addTags = [], ...changes } = sent;
		this.change(alert, { ...changes, tags: [...new Set([...alert.tags, ...addTags])] }, 'n8n');
		return { status: 204 };
	}

	private create(sent: Alert): Alert {
		demand(!this.alerts.some((alert) => identityOf(alert) === identityOf(sent)), 'The alert already exists');
		this.demandTeam(sent.title);
		const _id = `~${this.alerts.length + 1}`;
		const alert = checked({ ...sent, _id, status: 'New', comments: [], createdAt: Date.now() });
		this.alerts.push(alert);
		return alert;
	}

	private change(alert: Alert, changes: Partial<Alert>, _updatedBy: string): void {
		Object.assign(alert, checked({ ...alert, ...changes }), { _updatedAt: Date.now(), _updatedBy });
		if (changes.status) alert.closedDate = STAGES[changes.status] === 'Closed' ? Date.now() : undefined;
	}

	private query(steps: Step[]): object[] {
		const step = (name: string) => steps.find(({ _name }) => _name === name);
		const page = <Row>(rows: Row[]) => rows.slice(step('page')?.from, step('page')?.to);
		if (step('comments')) {
			const alert = this.alerts.find(({ _id }) => _id === step('getAlert')?.idOrName);
			demand(alert, 'No such alert', 404);
			return page(alert.comments).map((message) => ({ message }));
		}
		demand(step('listAlert'), 'Only alerts and their comments can be listed');
		const found = this.alerts.filter(
			(alert) => this.isIndexed(alert) && step('filter')?._and?.every((condition) => meets(alert, condition)),
		);
		if (step('sort')?._fields?.[0]?._createdAt === 'desc') found.reverse();
		return page(found).map(shown);
	}
}
