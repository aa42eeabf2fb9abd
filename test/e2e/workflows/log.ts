import { waitFor, type N8n } from '../../../dev/n8n';
import { casesOf, type Case } from '../../../nodes/ThreatIntel/cases/case';
import { fromRow, LOG_COLUMNS, toRow, type Entry } from '../../../nodes/ThreatIntel/cases/entry';
import { tableName } from '../../../nodes/ThreatIntel/cases/log';
import { createTable, findTable, type Row } from './tables';

/** A tenant's case log in the running n8n. */
export class CaseLog {
	readonly name: string;

	constructor(
		private readonly n8n: N8n,
		tenant = 'main',
	) {
		this.name = tableName(tenant, 'log');
	}

	/** None before a file has made the table. */
	async entries(): Promise<Entry[]> {
		const table = await findTable(this.n8n, this.name).catch(() => undefined);
		return ((await table?.rows()) ?? []).flatMap((row) => fromRow(row) ?? []);
	}

	async cases(): Promise<Case[]> {
		return casesOf(await this.entries(), Date.now());
	}

	/** As another file would. It makes the table if that is missing. */
	async append(entries: Entry[]): Promise<void> {
		const table = await findTable(this.n8n, this.name).catch(() =>
			createTable(this.n8n, [...LOG_COLUMNS], [], this.name),
		);
		await table.insert(entries.map(toRow) as Row[]);
	}

	/** Waits until there are that many entries of a type, and gives them. */
	until(type: string, count = 1): Promise<Entry[]> {
		return waitFor(`${count} entries of the type "${type}"`, async () => {
			const entries = (await this.entries()).filter((entry) => entry.type === type);
			return entries.length >= count && entries;
		});
	}
}
