import { setImmediate } from 'node:timers/promises';
import { tenantKeyOf, type TenantAccess } from '../database/credential';
import type { Database } from '../database/schema';
import { Transaction, type Cause } from './transaction';

/** One tenant's cases. */
export class Store {
	readonly tenant: string;
	readonly tenantKey: string;
	readonly dashboardUrl?: string;
	readonly isBuiltIn: boolean;

	/** `db` is for reading. Inside `write`, use the transaction's own, or SQLite's one connection waits for itself. */
	constructor(
		readonly db: Database,
		{ tenant, dashboardUrl, login }: TenantAccess,
	) {
		this.tenant = tenant;
		this.tenantKey = tenantKeyOf({ tenant, login });
		this.dashboardUrl = dashboardUrl;
		this.isBuiltIn = login.type === 'builtIn';
	}

	/**
	 * Runs `change` in a transaction, and brings the cases that it touched up to date in the same one. A tenant has one
	 * writer at a time, so keep it short, and make no request to another system in it.
	 */
	async write<Result>(cause: Cause, change: (tx: Transaction) => Promise<Result>): Promise<Result> {
		const result = await this.db.transaction().execute(async (db) => {
			const tx = await Transaction.begin(db, cause);
			const changed = await change(tx);
			await tx.finish();
			return changed;
		});
		// A loop of writes lets others in between them.
		await setImmediate();
		return result;
	}

	/** The case's page, if the credential names a dashboard. */
	linkTo(caseId: string): string | undefined {
		return this.dashboardUrl && `${this.dashboardUrl}?case=${caseId}`;
	}
}
