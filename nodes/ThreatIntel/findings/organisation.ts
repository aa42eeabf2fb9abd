/** The hosts at which only staff sign in, and those at which customers do. */
export interface Sites {
	staffSites: ReadonlySet<string>;
	customerSites: ReadonlySet<string>;
}

export const NO_SITES: Sites = { staffSites: new Set(), customerSites: new Set() };

/** Who "we" are, which tells a person's role where the record does not. Both nodes build it alike. */
export interface Organisation extends Sites {
	domains: ReadonlySet<string>;
	/** Their addresses, in lower case. */
	executives: ReadonlySet<string>;
	/** They are looked up only where ransomware victims are ranked. */
	keywords?: ReadonlySet<string>;
	/** False where a look-up failed, so that domains or executives may be missing. */
	isComplete: boolean;
}
