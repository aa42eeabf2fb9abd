import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { Client } from 'pg';
import type { Credential } from './credentials';
import type { Row } from './database';
import type { N8n } from './instance';

/** Looks into a tenant's database from outside n8n. It is the built-in one, or in queue mode n8n's own PostgreSQL. */
export class CasesDatabase {
	constructor(
		private readonly n8n: N8n,
		private readonly tenant: string,
	) {}

	get file(): string {
		return join(this.n8n.userFolder, '.n8n', 'threat-intel-cases', `${this.tenant}.sqlite`);
	}

	/** The fields of the credential that opens it. */
	credentialData(accessKey: string): Credential['data'] {
		const common = { tenant: this.tenant, dashboardUrl: `${this.n8n.url}/form/threat-intel-main` };
		if (!this.n8n.queue) return { ...common, database: 'builtIn', accessKey };
		const { host, port, user, password, database } = this.n8n.queue.postgres;
		return {
			...common,
			database: 'postgres',
			host,
			port,
			user,
			password,
			databaseName: database,
			usesTls: false,
		};
	}

	/** Put a name with a capital in double quotes, as PostgreSQL needs. */
	async query(sql: string): Promise<Row[]> {
		if (!this.n8n.queue) {
			const file = new DatabaseSync(this.file, { readOnly: true, timeout: 5000 });
			try {
				return file.prepare(sql).all();
			} finally {
				file.close();
			}
		}
		const schema = `threat_intel_${this.tenant.replaceAll('-', '_')}`;
		const client = new Client({ ...this.n8n.queue.postgres, options: `-c search_path=${schema}` });
		await client.connect();
		try {
			return (await client.query<Row>(sql)).rows;
		} finally {
			await client.end();
		}
	}

	/** Takes what follows `from`, such as `entries where type = 'found'`. */
	async count(from: string): Promise<number> {
		const [row] = await this.query(`select count(*) as count from ${from}`);
		return Number(row?.count);
	}

	/** The Watch Trigger's first Status comes once it has learnt what exists already. */
	async hasBaseline(): Promise<boolean> {
		return (await this.count("entries where type = 'status'")) > 0;
	}
}
