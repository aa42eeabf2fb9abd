import type { Refusal, Reply } from '../sandbox/http';
import { TicketSystemStandIn, PERSON, ticketAt, type Closing, type Ticket } from './ticket-system';
import { demand, demandLengths, type Received } from './server';

export const SERVICENOW = { subdomain: 'stand-in', user: 'n8n', password: 'servicenow-password' };

const TABLE = '/api/now/table/incident';
const STATE = { new: '1', inProgress: '2', resolved: '6', closed: '7' };
const SOLVED = 'Solution provided';
const UNSOLVED = 'No resolution provided';
const CLOSE_CODES = [SOLVED, UNSOLVED];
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
	due_date: 19,
	assignment_group: 80,
	assigned_to: 80,
	close_code: 40,
	close_notes: 4000,
};

type Columns = Record<string, string>;

interface Incident {
	columns: Columns;
	workNotes: string[];
	createdAt: number;
	updatedAt: number;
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
	const isExplained = CLOSE_CODES.includes(columns.close_code ?? '') && columns.close_notes;
	demand(columns.state !== STATE.resolved || isExplained, 'Resolution code and notes are mandatory', 403);
	return columns;
}

/** Work notes have no value, and a display value that holds them all, the newest first. */
function cellOf({ columns, workNotes }: Incident, name: string) {
	const journal = workNotes.map((text) => `2025-01-02 03:04:05 - n8n (Work notes)\n${text}\n\n`).reverse();
	if (name === 'work_notes') return { value: '', display_value: journal.join('') };
	const value = name === 'active' ? String(columns.state !== STATE.closed) : (columns[name] ?? '');
	return name === 'resolved_by'
		? { value: 'sys0', display_value: value }
		: { value, display_value: `Label of ${value}` };
}

function shown(incident: Incident, { sysparm_fields = '', sysparm_display_value }: Columns) {
	const cell = (name: string) =>
		sysparm_display_value === 'all' ? cellOf(incident, name) : cellOf(incident, name).value;
	return Object.fromEntries(sysparm_fields.split(',').map((name) => [name, cell(name)]));
}

/** ServiceNow's Table API. */
export class ServiceNow extends TicketSystemStandIn {
	readonly incidents: Incident[] = [];
	/** As under an access rule: the reply is 200, and the state stays. */
	ignoresState = false;

	tickets(): Ticket[] {
		return this.incidents.map(({ columns, workNotes }) => ({
			title: columns.short_description ?? '',
			description: columns.description ?? '',
			priority: `P${Number(columns.impact) + Number(columns.urgency) - 1}`,
			isOpen: Number(columns.state) < Number(STATE.resolved),
			comments: [...workNotes],
			labels: /^Labels: (.*)/m.exec(columns.description ?? '')?.[1]?.split(', ') ?? [],
		}));
	}

	closeTicket(index: number, how: Closing): void {
		const resolution = { close_code: how === 'wontDo' ? UNSOLVED : SOLVED, close_notes: 'By hand' };
		this.change(
			ticketAt(this.incidents, index),
			{ ...resolution, state: how === 'forGood' ? STATE.closed : STATE.resolved },
			PERSON,
		);
	}

	reopenTicket(index: number): void {
		this.change(ticketAt(this.incidents, index), { state: STATE.inProgress }, PERSON);
	}

	retitleTicket(index: number, title: string): void {
		this.change(ticketAt(this.incidents, index), { short_description: title }, PERSON);
	}

	protected override refuse({ message, reply }: Refusal): Reply {
		return {
			status: reply.status,
			body: { error: { message: 'Operation Failed', detail: message }, status: 'failure' },
		};
	}

	protected answer({ method, path, query, headers, body }: Received): Reply {
		const authorization = `Basic ${btoa(`${SERVICENOW.user}:${SERVICENOW.password}`)}`;
		demand(headers.authorization === authorization, 'Not signed in', 401);
		const route = `${method} ${path}`;
		if (route === `GET ${TABLE}`) return { status: 200, body: { result: this.search(query) } };
		if (route === `POST ${TABLE}`)
			return { status: 201, body: { result: shown(this.create(readColumns(body)), query) } };

		const incident = this.incidents.find(({ columns }) => path === `${TABLE}/${columns.sys_id}`);
		demand(incident, 'No such route or incident', 404);
		if (method === 'PATCH') {
			demand(incident.columns.state !== STATE.closed, 'A closed incident is read-only', 403);
			const { work_notes: note, ...changes } = readColumns(body);
			if (this.ignoresState) delete changes.state;
			this.change(incident, changes, 'n8n');
			if (note) incident.workNotes.push(note);
		}
		return { status: 200, body: { result: shown(incident, query) } };
	}

	private create(sent: Columns): Incident {
		this.demandTeam(sent.short_description ?? '');
		const serial = this.incidents.length + 1;
		const columns = checked({ state: STATE.new, ...sent, sys_id: `sys${serial}`, number: `INC${serial}` });
		const incident = { columns, workNotes: [], createdAt: Date.now(), updatedAt: Date.now() };
		this.incidents.push(incident);
		return incident;
	}

	private change(incident: Incident, changes: Columns, by: string): void {
		const resolved_at = new Date(Date.now()).toISOString().slice(0, 19).replace('T', ' ');
		const resolution = Number(changes.state) >= Number(STATE.resolved) && { resolved_at, resolved_by: by };
		incident.columns = checked({ ...incident.columns, ...changes, ...resolution });
		incident.updatedAt = Date.now();
	}

	private search(query: Columns) {
		const known =
			/^(?:correlation_idIN([0-9a-f,]+)|correlation_display=Threat Intel(?:\^sys_updated_onRELATIVEGT@minute@ago@(\d+))?)\^ORDERBYDESCsys_created_on$/;
		const [isKnown, ids, minutes = Infinity] = known.exec(query.sysparm_query ?? '') ?? [];
		demand(isKnown, `Only a hex ID may enter a query: ${query.sysparm_query}`);
		const start = Number(query.sysparm_offset);
		return this.incidents
			.filter(
				(incident) => this.isIndexed(incident) && incident.updatedAt > Date.now() - Number(minutes) * 60_000,
			)
			.filter(({ columns }) => !ids || ids.split(',').includes(columns.correlation_id ?? ''))
			.reverse()
			.slice(start, start + Number(query.sysparm_limit))
			.map((incident) => shown(incident, query));
	}
}
