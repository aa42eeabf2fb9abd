import type { JsonRecord } from '../../core/json';
import { MINUTE_MS } from '../../core/time';
import { PRIORITIES, type Priority } from '../../findings/priorityTable';
import type { Task } from '../task';
import { closingOf, isAmong, OURS, request, unlessMissing, type Content, type Desk, type Seen } from './desk';
import type { TicketLink } from './entries';

export interface TheHiveSettings {
	site: string;
	closedStatus: string;
	reopenedStatus: string;
	wontDo: string[];
	extraFields: JsonRecord;
}

interface Alert {
	_id: string;
	_updatedAt?: number;
	_updatedBy?: string;
	title: string;
	description: string;
	severity: number;
	status: string;
	/** Statuses are configurable, and stages are not. */
	stage: string;
	closedDate?: number;
}

const PAGE_SIZE = 200;

/** An imported alert is in a case of TheHive's, where people go on with it. */
const isOpen = ({ stage }: Alert) => stage !== 'Closed' && stage !== 'Imported';
const severityOf = (priority: Priority) => PRIORITIES.length - PRIORITIES.indexOf(priority);

/** TheHive 5. Its alerts have no due date, so that stands only in their text. */
export class TheHive implements Desk {
	readonly system = 'TheHive';
	readonly format = 'markdown';

	constructor(private readonly settings: TheHiveSettings) {}

	*changed(minutes?: number): Task<Map<string, boolean>> {
		const since = minutes ? Date.now() - minutes * MINUTE_MS : 0;
		const alerts = yield* this.search({ _gte: { _field: '_updatedAt', _value: since } });
		return new Map(alerts.map((alert) => [alert._id, isOpen(alert)]));
	}

	*find(marks: string[]): Task<string[]> {
		const _or = marks.map((mark) => ({ _startsWith: { _field: 'sourceRef', _value: mark } }));
		return (yield* this.search({ _or })).map(({ _id }) => _id);
	}

	*read(id: string): Task<Seen | undefined> {
		const alert = yield* unlessMissing(this.api<Alert>('GET', `alert/${id}`));
		if (!alert) return undefined;
		const { title, severity, status, stage, closedDate, _updatedAt, _updatedBy } = alert;
		const seen = { ...this.linkOf(alert), title, priority: PRIORITIES[PRIORITIES.length - severity] };
		if (isOpen(alert)) return seen;
		const { wontDo, closedStatus } = this.settings;
		const closing = {
			how: closingOf(wontDo, status),
			as: status,
			at: closedDate ?? _updatedAt,
			by: _updatedBy,
		};
		return {
			...seen,
			closed: { ...closing, mayBeOurs: isAmong([closedStatus], status), isFinal: stage === 'Imported' },
		};
	}

	*texts(id: string): Task<string> {
		const { description } = yield* this.api<Alert>('GET', `alert/${id}`);
		const comments = yield* this.query<{ message: string }>([
			{ _name: 'getAlert', idOrName: id },
			{ _name: 'comments' },
		]);
		return [description, ...comments.map(({ message }) => message)].join('\n');
	}

	*create(content: Content, { mark, serial, assignee }: Parameters<Desk['create']>[1]): Task<TicketLink> {
		const { title, description, priority, labels, kind } = content;
		// TheHive refuses a reference twice.
		const identity = { type: kind, source: OURS, sourceRef: `${mark}-${serial}` };
		const alert = {
			title,
			description,
			severity: severityOf(priority),
			tags: labels,
			...(assignee && { assignee }),
		};
		return this.linkOf(
			yield* this.api<Alert>('POST', 'alert', { ...this.settings.extraFields, ...identity, ...alert }),
		);
	}

	*edit(id: string, { title, description, priority, labels }: Partial<Content>): Task {
		yield* this.api('PATCH', `alert/${id}`, {
			title,
			description,
			severity: priority && severityOf(priority),
			addTags: labels,
		});
	}

	*comment(id: string, message: string): Task {
		yield* this.api('POST', `alert/${id}/comment`, { message });
	}

	*reopen(id: string): Task<boolean> {
		yield* this.api('PATCH', `alert/${id}`, { status: this.settings.reopenedStatus });
		return true;
	}

	*close(id: string): Task<boolean> {
		yield* this.api('PATCH', `alert/${id}`, { status: this.settings.closedStatus });
		return true;
	}

	private api<Reply>(method: string, path: string, body?: object): Task<Reply> {
		return request(method, `${this.settings.site}/api/v1/${path}`, body);
	}

	private linkOf({ _id }: Alert): TicketLink {
		return {
			id: _id,
			name: `Alert ${_id.replace('~', '')}`,
			url: `${this.settings.site}/alerts/${_id}/details`,
		};
	}

	private search(condition: object): Task<Alert[]> {
		const _and = [{ _eq: { _field: 'source', _value: OURS } }, condition];
		return this.query([{ _name: 'listAlert' }, { _name: 'filter', _and }]);
	}

	private *query<Row>(steps: object[]): Task<Row[]> {
		const rows: Row[] = [];
		for (;;) {
			const sort = { _name: 'sort', _fields: [{ _createdAt: 'desc' }] };
			const query = [...steps, sort, { _name: 'page', from: rows.length, to: rows.length + PAGE_SIZE }];
			const page = yield* this.api<Row[]>('POST', 'query', { query });
			rows.push(...page);
			if (page.length < PAGE_SIZE) return rows;
		}
	}
}
