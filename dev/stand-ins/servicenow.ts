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

export const SERVICENOW = {
	subdomain: 'stand-in',
	user: 'n8n',
	password: 'servicenow-password',
	groupId: 'a'.repeat(32),
	userId: 'b'.repeat(32),
};

const STATE = { new: '1', inProgress: '2', resolved: '6', closed: '7' };
const CLOSE_CODES: Record<Closing, string> = {
	done: 'Solution provided',
	duplicate: 'Duplicate',
	wontDo: 'No resolution provided',
	falsePositive: 'False positive',
	forGood: 'Solution provided',
};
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
	assignment_group: 32,
	assigned_to: 32,
	category: 40,
	close_code: 40,
	close_notes: 4000,
};

type Columns = Record<string, string>;

interface Row extends Stored {
	columns: Columns;
	workNotes: string[];
}

const rowOf = (columns: Columns): Row => ({
	columns: { active: 'true', ...columns },
	workNotes: [],
	createdAt: 0,
});
const timeOf = (time: number) => new Date(time).toISOString().slice(0, 19).replace('T', ' ');

const OTHER_TABLES: Record<string, Row[]> = {
	sys_user_group: [
		rowOf({ sys_id: SERVICENOW.groupId, name: 'Security' }),
		rowOf({ sys_id: 'c'.repeat(32), name: 'Fraud' }),
	],
	sys_user: [rowOf({ sys_id: SERVICENOW.userId, name: PERSON, user_name: 'analyst' })],
};

const OPERATORS: Record<string, (value: string, wanted: string) => boolean> = {
	'=': (value, wanted) => value.toLowerCase() === wanted.toLowerCase(),
	'!=': (value, wanted) => value !== wanted,
	IN: (value, wanted) => value !== '' && `,${wanted},`.includes(`,${value},`),
	LIKE: (value, wanted) => value.toLowerCase().includes(wanted.toLowerCase()),
	ISEMPTY: (value) => value === '',
	'RELATIVEGT@minute@ago@': (value, minutes) => value > timeOf(Date.now() - Number(minutes) * 60_000),
};
const CONDITION = new RegExp(`^([a-z_]+)(${Object.keys(OPERATORS).join('|')})(.*)$`);

/** Work notes have no value, and a display value that holds them all, the newest first. */
function cellOf({ columns, workNotes }: Row, name: string) {
	if (name === 'work_notes') {
		const journal = workNotes.map((text) => `2025-01-02 03:04:05 - n8n (Work notes)\n${text}\n\n`);
		return { value: '', display_value: journal.reverse().join('') };
	}
	const value = columns[name] ?? '';
	return name === 'resolved_by'
		? { value: 'sys0', display_value: value }
		: { value, display_value: `Label of ${value}` };
}

/** ServiceNow's Table API. */
export class ServiceNow extends TicketSystemStandIn<Row> {
	readonly credentialType = 'serviceNowBasicApi';
	readonly authorization = `Basic ${btoa(`${SERVICENOW.user}:${SERVICENOW.password}`)}`;
	readonly hosts = [`${SERVICENOW.subdomain}.service-now.com`];
	readonly incidents: Row[] = [];
	protected readonly stored = this.incidents;
	override siteWithoutSocket = `https://${SERVICENOW.subdomain}.service-now.com`;
	/** As under access rules, and always with a 200: a write is dropped, a column left out, a condition ignored. */
	readOnlyColumns: string[] = [];
	unreadableColumns: string[] = [];
	unsearchableColumns: string[] = [];

	credential() {
		const { subdomain, user, password } = SERVICENOW;
		return { subdomain, user, password };
	}

	tickets(): Ticket[] {
		return this.incidents.map((incident) => {
			const { columns } = incident;
			return {
				id: columns.sys_id ?? '',
				name: columns.number ?? '',
				title: columns.short_description ?? '',
				description: columns.description ?? '',
				priority: `P${Number(columns.impact) + Number(columns.urgency) - 1}`,
				dueOn: columns.due_date?.slice(0, 10),
				isOpen: Number(columns.state) < Number(STATE.resolved),
				isMissing: isMissing(incident),
				comments: [...incident.workNotes],
				labels: /^Labels: (.*)/m.exec(columns.description ?? '')?.[1]?.split(', ') ?? [],
			};
		});
	}

	closeTicket(index: number, how: Closing): void {
		const state = how === 'forGood' ? STATE.closed : STATE.resolved;
		this.change(
			this.storedAt(index),
			{ state, close_code: CLOSE_CODES[how], close_notes: 'By hand' },
			PERSON,
		);
	}

	reopenTicket(index: number): void {
		this.change(this.storedAt(index), { state: STATE.inProgress }, PERSON);
	}

	retitleTicket(index: number, title: string): void {
		this.change(this.storedAt(index), { short_description: title }, PERSON);
	}

	/** To a time that is on that day in most zones. */
	moveDueDate(index: number, day: string): void {
		this.change(this.storedAt(index), { due_date: `${day} 10:00:00` }, PERSON);
	}

	moveTicket(index: number): void {
		this.change(this.storedAt(index), { assignment_group: SERVICENOW.groupId }, PERSON);
	}

	addStrangersTicket(): void {
		this.create({ short_description: STRANGERS_TITLE });
	}

	protected override refuse({ message, reply }: Refusal): Reply {
		return {
			status: reply.status,
			body: { error: { message: 'Operation Failed', detail: message }, status: 'failure' },
		};
	}

	protected answer({ method, path, query, headers, body }: Received): Reply {
		demand(headers.authorization === this.authorization && !this.isTokenExpired, 'Not signed in', 401);
		const [, table = '', id] = /^\/api\/now\/table\/(\w+)(?:\/(\w+))?$/.exec(path) ?? [];
		const rows = table === 'incident' ? this.incidents : OTHER_TABLES[table];
		demand(rows, 'Invalid table');
		if (method === 'GET' && !id) return this.search(rows, query);
		if (method === 'POST')
			return { status: 201, body: { result: this.shown(this.create(this.writable(body)), query) } };

		const incident = rows.find(({ columns }) => columns.sys_id === id);
		demand(
			incident && !isMissing(incident),
			"Record doesn't exist or ACL restricts the record retrieval",
			404,
		);
		if (method === 'PATCH') {
			demand(incident.columns.state !== STATE.closed, 'A closed incident is read-only', 403);
			const { work_notes: note, ...changes } = this.writable(body);
			demand(!this.needsFieldToClose || changes.state !== STATE.resolved, 'Root cause is required', 403);
			this.change(incident, changes, 'n8n');
			if (note) incident.workNotes.push(note);
		}
		return { status: 200, body: { result: this.shown(incident, query) } };
	}

	private writable(body: string): Columns {
		const sent = Object.entries(JSON.parse(body) as object).filter(
			([name]) => !this.readOnlyColumns.includes(name),
		);
		for (const [name] of sent) demand(name in COLUMN_LENGTHS, `No such column: ${name}`);
		const columns = Object.fromEntries(sent.map(([name, value]) => [name, String(value)]));
		demandLengths(columns, COLUMN_LENGTHS);
		return columns;
	}

	private shown(row: Row, { sysparm_fields = '', sysparm_display_value }: Columns) {
		const names = sysparm_fields.split(',').filter((name) => !this.unreadableColumns.includes(name));
		const cell = (name: string) =>
			sysparm_display_value === 'all' ? cellOf(row, name) : cellOf(row, name).value;
		return Object.fromEntries(names.map((name) => [name, cell(name)]));
	}

	private create(sent: Columns): Row {
		this.demandTeam(sent.short_description ?? '');
		const serial = this.incidents.length + 1;
		const defaults = {
			state: STATE.new,
			impact: '3',
			urgency: '3',
			sys_id: `sys${serial}`,
			number: `INC${serial}`,
		};
		const incident = { ...rowOf(defaults), createdAt: Date.now() };
		this.change(incident, sent, 'n8n');
		this.incidents.push(incident);
		return incident;
	}

	private change(incident: Row, changes: Columns, by: string): void {
		const now = timeOf(Date.now());
		const columns: Columns = { ...incident.columns, ...changes, sys_updated_on: now, sys_updated_by: by };
		demand(/^[123]{2}$/.test(`${columns.impact}${columns.urgency}`), 'impact and urgency run from 1 to 3');
		const isResolved = Number(columns.state) >= Number(STATE.resolved);
		const isExplained = Object.values(CLOSE_CODES).includes(columns.close_code ?? '') && columns.close_notes;
		demand(!isResolved || isExplained, 'Resolution code and notes are mandatory', 403);
		// Who resolved it, and when, stays as it is when the code changes.
		if (!isResolved) Object.assign(columns, { resolved_at: '', resolved_by: '' });
		else if (!columns.resolved_at) Object.assign(columns, { resolved_at: now, resolved_by: by });
		incident.columns = { ...columns, active: String(columns.state !== STATE.closed) };
	}

	private matcherOf(condition: string): (row: Row) => boolean {
		const [, column = '', operator = '', wanted = ''] = CONDITION.exec(condition) ?? [];
		const holds = OPERATORS[operator];
		demand(holds, `ServiceNow would ignore this condition: ${condition}`);
		if (this.unsearchableColumns.includes(column)) return () => true;
		return ({ columns }) => holds(columns[column] ?? '', wanted);
	}

	/** Hidden rows are counted, and taken out only after the page has been cut. */
	private search(rows: Row[], query: Columns): Reply {
		const [conditions = ''] = (query.sysparm_query ?? '').split('^ORDERBY');
		const groups = conditions
			.split(/(?<!\^)\^(?!\^|OR)/)
			.map((group) => group.split(/(?<!\^)\^OR/).map((condition) => this.matcherOf(condition)));
		const found = rows
			.filter((row) => !row.isDeleted && this.isIndexed(row))
			.filter((row) => groups.every((group) => group.some((matches) => matches(row))))
			.reverse();
		const start = Number(query.sysparm_offset);
		const page = found.slice(start, start + Number(query.sysparm_limit)).filter((row) => !row.isHidden);
		const result = page.map((row) => this.shown(row, query));
		return { status: 200, headers: { 'x-total-count': String(found.length) }, body: { result } };
	}
}
