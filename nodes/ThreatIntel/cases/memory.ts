import { isRecord, parseJson, type JsonRecord } from '../core/json';
import { randomKey } from './entry';
import { cannotWrite, tableName, type Log } from './log';
import { ask, type Task } from './task';

export const MEMORY_STEPS = ['Make memory', 'Read memory', 'Add memory', 'Update memory'];

export const MEMORY_COLUMNS = ['name', 'token', 'data'] as const;

/** One row of working memory. Each write changes its token, and succeeds only if nobody else has written since. */
export class MemoryRow<Data extends object> {
	private row?: JsonRecord;

	constructor(
		private readonly log: Log,
		private readonly name: string,
	) {}

	*read(): Task<Partial<Data>> {
		const table = yield* this.log.tableId('memory');
		[this.row] = yield* ask('Read memory', [{ table, name: this.name }]);
		const data = parseJson(String(this.row?.data));
		return isRecord(data) ? (data as Partial<Data>) : {};
	}

	/** False if another run was first. */
	*write(data: Data): Task<boolean> {
		const table = yield* this.log.tableId('memory');
		if (!this.row) {
			// A table has no unique key. If two runs add the row, both go on with the older one.
			yield* ask('Add memory', [{ table, name: this.name, token: 'new', data: '' }]);
			yield* this.read();
			if (this.isWritten()) return false;
		}
		const change = { table, id: this.row?.id ?? 0, seen: this.row?.token ?? '', token: randomKey() };
		const [reply] = yield* ask('Update memory', [{ ...change, data: JSON.stringify(data) }]);
		// A node that fails hands its input on.
		if (!this.row || reply?.table) throw cannotWrite(tableName(this.log.tenant, 'memory'));
		if (reply) this.row = reply;
		return reply !== undefined;
	}

	private isWritten(): boolean {
		return this.row !== undefined && this.row.token !== 'new';
	}
}
