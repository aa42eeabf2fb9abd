import type { JsonRecord } from '../../core/json';
import { parseIso, toIso } from '../../core/time';
import { PRIORITIES, type Priority } from '../../findings/priorityTable';
import type { Task } from '../task';
import { closingOf, isAmong, request, unlessMissing, type Content, type Desk, type Seen } from './desk';
import type { TicketLink } from './entries';

export interface ServiceNowSettings {
	site: string;
	closeCode: string;
	wontDo: string[];
	extraFields: JsonRecord;
}

type Incident = Record<string, { value: string; display_value: string } | undefined>;

const SOURCE = 'Threat Intel';
const STATE = { inProgress: '2', resolved: '6', cancelled: '8' };
const PAGE_SIZE = 200;
const LEVELS: Record<Priority, { impact: number; urgency: number }> = {
	P1: { impact: 1, urgency: 1 },
	P2: { impact: 2, urgency: 1 },
	P3: { impact: 2, urgency: 2 },
	P4: { impact: 3, urgency: 2 },
};
const STATUS_COLUMNS = 'sys_id,number,state,active';

const valueOf = (incident: Incident, column: string) => incident[column]?.value ?? '';
const isOpen = (incident: Incident) =>
	valueOf(incident, 'active') === 'true' && valueOf(incident, 'state') !== STATE.resolved;

/** An incident has no labels, so they end its description. */
function columnsOf({ title, description, priority, dueAt, labels = [] }: Partial<Content>): object {
	return {
		short_description: title,
		description: description && `${description}\n\nLabels: ${labels.join(', ').slice(0, 120)}`,
		...(priority && LEVELS[priority]),
		due_date: dueAt && toIso(dueAt).slice(0, 19).replace('T', ' '),
	};
}

/** The incidents of ServiceNow's Table API. */
export class ServiceNow implements Desk {
	readonly system = 'ServiceNow';
	readonly format = 'plain';

	constructor(private readonly settings: ServiceNowSettings) {}

	*changed(minutes?: number): Task<Map<string, boolean>> {
		const recent = minutes ? `^sys_updated_onRELATIVEGT@minute@ago@${minutes}` : '';
		const incidents = yield* this.search(`correlation_display=${SOURCE}${recent}`);
		return new Map(incidents.map((incident) => [valueOf(incident, 'sys_id'), isOpen(incident)]));
	}

	*find(marks: string[]): Task<string[]> {
		return (yield* this.search(`correlation_idIN${marks.join()}`)).map((incident) =>
			valueOf(incident, 'sys_id'),
		);
	}

	*read(id: string): Task<Seen | undefined> {
		const columns = `${STATUS_COLUMNS},short_description,impact,urgency,close_code,resolved_at,resolved_by,sys_updated_by`;
		const incident = yield* unlessMissing(this.api('GET', `/${id}`, { sysparm_fields: columns }));
		if (!incident) return undefined;
		const value = (column: string) => valueOf(incident, column);
		const level = Math.min(Number(value('impact')) + Number(value('urgency')) - 2, 3);
		const seen = { ...this.linkOf(incident), title: value('short_description'), priority: PRIORITIES[level] };
		if (isOpen(incident)) return seen;
		const as = value('state') === STATE.cancelled ? 'Canceled' : value('close_code');
		const closed = {
			how: closingOf(this.settings.wontDo, as),
			as,
			at: parseIso(value('resolved_at')),
			by: incident.resolved_by?.display_value || value('sys_updated_by') || undefined,
			mayBeOurs: isAmong([this.settings.closeCode], as),
			isFinal: value('active') !== 'true',
		};
		return { ...seen, closed };
	}

	/** Work notes can be read only as a display value. */
	*texts(id: string): Task<string> {
		const incident = yield* this.api('GET', `/${id}`, { sysparm_fields: 'description,work_notes' });
		return `${valueOf(incident, 'description')}\n${incident.work_notes?.display_value}`;
	}

	*create(content: Content, { mark, group, assignee }: Parameters<Desk['create']>[1]): Task<TicketLink> {
		const columns = {
			...this.settings.extraFields,
			...columnsOf(content),
			...{ correlation_id: mark, correlation_display: SOURCE },
			...(group && { assignment_group: group }),
			...(assignee && { assigned_to: assignee }),
		};
		return this.linkOf(yield* this.api('POST', '', { sysparm_fields: STATUS_COLUMNS }, columns));
	}

	*edit(id: string, changes: Partial<Content>): Task {
		yield* this.patch(id, columnsOf(changes));
	}

	*comment(id: string, text: string): Task {
		yield* this.patch(id, { work_notes: text });
	}

	/** ServiceNow answers 200 to a change that an access rule has dropped. */
	*reopen(id: string): Task<boolean> {
		return isOpen(yield* this.patch(id, { state: STATE.inProgress }));
	}

	*close(id: string): Task<boolean> {
		const resolution = {
			close_code: this.settings.closeCode,
			close_notes: 'Nothing of this is open any more.',
		};
		return !isOpen(yield* this.patch(id, { state: STATE.resolved, ...resolution }));
	}

	private *api<Reply = Incident>(
		method: string,
		path: string,
		query: Record<string, string>,
		body?: object,
	): Task<Reply> {
		const pairs = Object.entries({ ...query, sysparm_display_value: 'all' });
		const text = pairs.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join('&');
		return (yield* request<{ result: Reply }>(
			method,
			`${this.settings.site}/api/now/table/incident${path}?${text}`,
			body,
		)).result;
	}

	private patch(id: string, columns: object): Task<Incident> {
		return this.api('PATCH', `/${id}`, { sysparm_fields: STATUS_COLUMNS }, columns);
	}

	private linkOf(incident: Incident): TicketLink {
		const id = valueOf(incident, 'sys_id');
		return { id, name: valueOf(incident, 'number'), url: `${this.settings.site}/incident.do?sys_id=${id}` };
	}

	private *search(condition: string): Task<Incident[]> {
		const incidents: Incident[] = [];
		const query = { sysparm_query: `${condition}^ORDERBYDESCsys_created_on`, sysparm_fields: STATUS_COLUMNS };
		for (;;) {
			const paging = { sysparm_limit: String(PAGE_SIZE), sysparm_offset: String(incidents.length) };
			const page = yield* this.api<Incident[]>('GET', '', { ...query, ...paging });
			incidents.push(...page);
			if (page.length < PAGE_SIZE) return incidents;
		}
	}
}
