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
