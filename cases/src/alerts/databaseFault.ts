import type { Fault } from '../../../nodes/ThreatIntel/core/fault';

/** A database that has failed without a break since some time. */
export interface DatabaseOutage {
	since: number;
	fault: Fault;
}

/** It is kept in memory, since the database cannot be asked to. Each node's reports stand until it takes them back. */
const outages = new Map<string, DatabaseOutage & { reporters: Set<string> }>();

/**
 * Reports that a tenant's database has failed, or without a `fault` that it has worked. The key is `store.tenantKey`,
 * or `tenantKeyOf(access)` where the store did not open.
 */
export function noteDatabaseFault(tenantKey: string, fault: Fault | undefined, reporter = 'watch'): void {
	const known = outages.get(tenantKey);
	if (fault) {
		const reporters = (known?.reporters ?? new Set<string>()).add(reporter);
		outages.set(tenantKey, { since: known?.since ?? Date.now(), fault, reporters });
		return;
	}
	known?.reporters.delete(reporter);
	if (known?.reporters.size === 0) outages.delete(tenantKey);
}

export const databaseOutageOf = (tenantKey: string): DatabaseOutage | undefined => outages.get(tenantKey);
