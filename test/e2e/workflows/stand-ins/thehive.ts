import type { Refusal, Reply } from '../../../../dev/sandbox/http';
import { Desk, type Ticket } from './desk';
import { demand, demandLengths, type Received } from './server';

export const THEHIVE_KEY = 'thehive-key';

const MAX_LENGTHS = { type: 32, source: 32, sourceRef: 128, title: 512, description: 1_048_576 };
const SEVERITIES = [undefined, 'Low', 'Medium', 'High', 'Critical'];
const STAGES: Record<string, string> = {
	New: 'New',
	InProgress: 'InProgress',
	Imported: 'Imported',
	Ignored: 'Closed',
	FalsePositive: 'Closed',
};

type Alert = Record<keyof typeof MAX_LENGTHS | '_id' | 'status', string> & {
	severity: number;
	comments: string[];
};

type Condition = Partial<Record<'_eq' | '_startsWith', { _field: 'source' | 'sourceRef'; _value: string }>>;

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
	demand(Number.isInteger(alert.severity) && SEVERITIES[alert.severity], 'severity is a number from 1 to 4');
	demand(STAGES[alert.status], `No such status: ${alert.status}`);
	return alert;
}

const identityOf = ({ type, source, sourceRef }: Alert) => [type, source, sourceRef].join();

function meets(alert: Alert, { _eq, _startsWith }: Condition): boolean {
	const test = _eq ?? _startsWith;
	demand(test && /^(?:[0-9a-f]+|threat-intel)$/.test(test._value), 'Only a hex ID may enter a query');
	return _eq ? alert[test._field] === test._value : alert[test._field].startsWith(test._value);
}

/** TheHive 5. */
export class TheHive extends Desk {
	readonly alerts: Alert[] = [];

	tickets(): Ticket[] {
		return this.alerts.map(({ title, description, severity, status, comments }) => ({
			title,
			description,
			level: String(SEVERITIES[severity]),
			isOpen: !['Closed', 'Imported'].includes(String(STAGES[status])),
			comments: [...comments],
		}));
	}

	closeAll({ forGood }: { forGood: boolean }): void {
		for (const alert of this.alerts) alert.status = forGood ? 'Imported' : 'FalsePositive';
	}

	protected override isWrite({ path }: Received): boolean {
		return path !== '/api/v1/query';
	}

	protected override refuse({ message, reply }: Refusal): Reply {
		return { status: reply.status, body: { type: 'BadRequest', message } };
	}

	protected answer({ method, path, headers, body }: Received): Reply {
		demand(headers.authorization === `Bearer ${THEHIVE_KEY}`, 'Not signed in', 401);
		const route = `${method} ${path}`;
		if (route === 'POST /api/v1/query') return { status: 200, body: this.query(JSON.parse(body).query) };

		const sent = JSON.parse(body) as Alert & { message: string };
		if (route === 'POST /api/v1/alert') {
			demand(
				!this.alerts.some((alert) => identityOf(alert) === identityOf(sent)),
				'The alert already exists',
			);
			const _id = `~${this.alerts.length + 1}`;
			this.alerts.push(checked({ ...sent, _id, status: 'New', comments: [] }));
			return { status: 201, body: { ...sent, _id } };
		}
		const alert = this.alerts.find(({ _id }) => path.split('/')[4] === _id);
		demand(alert, 'No such alert', 404);
		if (route === `POST /api/v1/alert/${alert._id}/comment`) {
			demand(sent.message, 'message is required');
			return { status: 201, body: { _id: `~90${alert.comments.push(sent.message)}`, message: sent.message } };
		}
		demand(route === `PATCH /api/v1/alert/${alert._id}`, 'No such route', 404);
		demand(alert.status !== 'Imported', 'The alert is in a case');
		Object.assign(alert, checked({ ...alert, ...sent }));
		return { status: 204 };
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
		const found = this.alerts.filter((alert) =>
			step('filter')?._and?.every((condition) => meets(alert, condition)),
		);
		if (step('sort')?._fields?.[0]?._createdAt === 'desc') found.reverse();
		return page(found).map((alert) => ({ ...alert, comments: undefined, stage: STAGES[alert.status] }));
	}
}
