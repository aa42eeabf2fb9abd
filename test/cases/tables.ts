import { casesOf } from '../../nodes/ThreatIntel/cases/case';
import { fromRow, toRow } from '../../nodes/ThreatIntel/cases/entry';
import { Log, tableName } from '../../nodes/ThreatIntel/cases/log';

/** The Data Table nodes of a shipped file, in memory. */
export class Tables {
	/** Every step's name, in order. */
	steps = [];
	isFull = false;
	/** The nodes for other steps, by name: each takes one item, and gives one or several. */
	nodes = {};
	private readonly tables = new Map();
	private readonly lastIds = new Map();

	constructor(readonly tenant = 'main') {}

	/** A new one for each run, as in n8n. */
	log() {
		return new Log(this.tenant, tableName('main', 'log'));
	}

	rows(table = 'log') {
		const name = tableName(this.tenant, table);
		if (!this.tables.has(name)) this.tables.set(name, []);
		return this.tables.get(name);
	}

	clear(table) {
		this.rows(table).length = 0;
		this.lastIds.delete(tableName(this.tenant, table));
	}

	entries() {
		return this.rows().flatMap((row) => fromRow(row) ?? []);
	}

	cases() {
		return casesOf(this.entries(), Date.now());
	}

	append(entries) {
		return [entries].flat().map((entry) => this.insert(toRow(entry)));
	}

	insert(fields, table = 'log') {
		const name = tableName(this.tenant, table);
		const row = {
			...fields,
			id: (this.lastIds.get(name) ?? 0) + 1,
			createdAt: new Date(Date.now()).toISOString(),
		};
		this.lastIds.set(name, row.id);
		this.rows(table).push(row);
		return row;
	}

	/** Does a task's steps, and gives its result. */
	run(task) {
		let state = task.next();
		while (!state.done) state = task.next(this.answer(state.value));
		return state.value;
	}

	answer({ to, items }) {
		this.steps.push(to);
		if (this.isFull && /^(Append|Add|Update)/.test(to)) return items;
		const replies = items.flatMap((item) => (this.nodes[to] ? this.nodes[to](item) : this.do(to, item)));
		return replies.length > 0 ? replies : [{}];
	}

	private do(step, { table, ...item }) {
		const rows = this.tables.get(table);
		const isMeant = ({ id, caseId, isUncommitted }) =>
			id >= item.first && id <= item.last && (!item.caseId || caseId === item.caseId) && !isUncommitted;
		switch (step) {
			case 'List tables':
				return [...this.tables.keys()].map((name) => ({ id: name, name }));
			case 'Make log':
			case 'Make memory':
				this.rows(step.slice('Make '.length));
				return item;
			case 'Read log':
			case 'Read case':
				return rows
					.filter(isMeant)
					.reverse()
					.slice(0, item.limit ?? 1000);
			case 'Append':
			case 'Append in bulk':
				this.insert(item);
				return { success: true };
			case 'Delete case':
				return rows.filter(isMeant).flatMap((row) => rows.splice(rows.indexOf(row), 1));
			case 'Read memory':
				return rows
					.filter(({ name }) => name === item.name)
					.map((row) => ({ ...row }))
					.slice(0, 1);
			case 'Add memory':
				return { ...this.insert(item, 'memory') };
			case 'Update memory':
				return rows
					.filter(({ id, token }) => id === item.id && token === item.seen)
					.map((row) => ({ ...Object.assign(row, { token: item.token, data: item.data }) }));
			default:
				throw new Error(`No node does the step "${step}"`);
		}
	}
}
