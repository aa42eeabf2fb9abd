import type { Refusal, Reply } from '../../../../dev/sandbox/http';
import { Desk, type Ticket } from './desk';
import { demand, demandLengths, type Received } from './server';

export const SERVICENOW = { subdomain: 'stand-in', user: 'n8n', password: 'servicenow-password' };

const TABLE = '/api/now/table/incident';
const STATE = { new: '1', resolved: '6', closed: '7' };
/** ServiceNow would cut a longer value, and ignore an unknown column, without a word. Here both are refused. */
const COLUMN_LENGTHS = {
	short_description: 160,
	description: 4000,
	work_notes: 4000,
	correlation_id: 100,
	correlation_display: 100,
	impact: 1,
	urgency: 1,
	state: 1,
	close_code: 40,
	close_notes: 4000,
};

/** What the editor's pickers load. The dictionary leaves out the columns that Incident inherits from Task. */
const PICKERS: Record<string, object[]> = {
	'GET /api/now/doc/table/schema': [{ label: 'Incident', value: 'incident' }],
	'GET /api/now/table/sys_dictionary': [{ column_label: 'Caller', element: 'caller_id' }],
};

type Columns = Record<string, string>;

interface Incident {
	columns: Columns;
	workNotes: string[];
}

function readColumns(body: string): Columns {
	const columns = Object.entries(JSON.parse(body) as object).map(([name, value]) => [name, String(value)]);
	for (const [name = ''] of columns) demand(name in COLUMN_LENGTHS, `No such column: ${name}`);
	const sent: Columns = Object.fromEntries(columns);
	demandLengths(sent, COLUMN_LENGTHS);
	return sent;
}

function checked(columns: Columns): Columns {
	demand(/^[123]{2}$/.test(`${columns.impact}${columns.urgency}`), 'impact and urgency run from 1 to 3');
	const isExplained = columns.close_code === 'Solution provided' && columns.close_notes;
	demand(columns.state !== STATE.resolved || isExplained, 'Resolution code and notes are mandatory', 403);
	return columns;
}

/** Work notes have no value, and a display value that holds them all, the newest first. */
function cellOf({ columns, workNotes }: Incident, name: string) {
	const journal = workNotes.map((text) => `2025-01-02 03:04:05 - n8n (Work notes)\n${text}\n\n`).reverse();
	if (name === 'work_notes') return { value: '', display_value: journal.join('') };
	const value = name === 'active' ? String(columns.state !== STATE.closed) : columns[name];
	return { value, display_value: `Label of ${value}` };
}

/** ServiceNow's Table API. */
export class ServiceNow extends Desk {
	readonly hosts = [`${SERVICENOW.subdomain}.service-now.com`];
	readonly incidents: Incident[] = [];
	/** As under an access rule: the reply is 200, and the state stays. */
	ignoresState = false;

	tickets(): Ticket[] {
		return this.incidents.map(({ columns, workNotes }) => ({
			title: String(columns.short_description),
			description: String(columns.description),
			level: `P${Number(columns.impact) + Number(columns.urgency) - 1}`,
			isOpen: Number(columns.state) < Number(STATE.resolved),
			comments: [...workNotes],
		}));
	}

	closeAll({ forGood }: { forGood: boolean }): void {
		const resolution = { close_code: 'Solution provided', close_notes: 'By hand' };
		for (const { columns } of this.incidents) {
			Object.assign(columns, resolution, { state: forGood ? STATE.closed : STATE.resolved });
		}
	}

	protected override refuse({ message, reply }: Refusal): Reply {
		return {
			status: reply.status,
			body: { error: { message: 'Operation Failed', detail: message }, status: 'failure' },
		};
	}

	protected answer({ method, path, query, headers, body }: Received): Reply {
		demand(
			headers.authorization === `Basic ${btoa(`${SERVICENOW.user}:${SERVICENOW.password}`)}`,
			'Not signed in',
			401,
		);
		const route = `${method} ${path}`;
		if (route in PICKERS) return { status: 200, body: { result: PICKERS[route] } };
		if (route === `GET ${TABLE}`) return { status: 200, body: { result: this.search(query) } };
		if (route === `POST ${TABLE}`) {
			const columns = checked({
				state: STATE.new,
				...readColumns(body),
				sys_id: `sys${this.incidents.length + 1}`,
			});
			this.incidents.push({ columns, workNotes: [] });
			return { status: 201, body: { result: columns } };
		}
		const incident = this.incidents.find(({ columns }) => route === `PATCH ${TABLE}/${columns.sys_id}`);
		demand(incident, 'No such route or incident', 404);
		demand(incident.columns.state !== STATE.closed, 'A closed incident is read-only', 403);
		const { work_notes: note, ...changes } = readColumns(body);
		if (this.ignoresState) delete changes.state;
		incident.columns = checked({ ...incident.columns, ...changes });
		if (note) incident.workNotes.push(note);
		return { status: 200, body: { result: incident.columns } };
	}

	private search({ sysparm_query = '', sysparm_limit, sysparm_display_value }: Columns) {
		const id = /^correlation_id=([0-9a-f]+)\^ORDERBYDESCsys_created_on$/.exec(sysparm_query)?.[1];
		demand(id, `Only a hex ID may enter a query: ${sysparm_query}`);
		const shown = (cell: ReturnType<typeof cellOf>) => (sysparm_display_value === 'all' ? cell : cell.value);
		return this.incidents
			.filter(({ columns }) => columns.correlation_id === id)
			.reverse()
			.slice(0, Number(sysparm_limit))
			.map((incident) =>
				Object.fromEntries(
					[...Object.keys(incident.columns), 'active', 'work_notes'].map((name) => [
						name,
						shown(cellOf(incident, name)),
					]),
				),
			);
	}
}
