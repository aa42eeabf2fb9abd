/** Who "we" are, which tells a person's role where the record does not. Both nodes build it alike. */
export interface Organisation {
	domains: ReadonlySet<string>;
	/** Their addresses, in lower case. */
	executives: ReadonlySet<string>;
	/** Hosts at which only staff sign in. */
	staffSites: ReadonlySet<string>;
	/** False where a look-up failed, so that domains or executives may be missing. */
	isComplete: boolean;
}

/** Whether a host name is one of the domains, or lies under one. */
export function isUnder(domains: ReadonlySet<string>, hostName: string): boolean {
	if (domains.size === 0) return false;
	const labels = hostName.toLowerCase().split('.').slice(-10);
	return labels.some((_, start) => domains.has(labels.slice(start).join('.')));
}
