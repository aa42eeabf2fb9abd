import type { Identity } from './identity';

/** How records become findings, as far as that depends on the node's version. */
export interface FindingRules {
	/** By the service's row IDs, or by what a record says. */
	identity: Identity;
	/** Of credentials, cards and victims: hide what looks secret, or show only what is known to be harmless. */
	masking: 'denyList' | 'allowList';
	/** Whether subjects and groups go by the thing meant, and not by how a record spells it. */
	ignoresSpelling: boolean;
	ocsfTime: 'record' | 'emission';
}
