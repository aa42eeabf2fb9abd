import type { Identity } from './identity';

/** How records become findings, as far as that depends on the node's version. */
export interface FindingRules {
	identity: Identity;
	/** Whether subjects and groups go by the thing meant, and not by how a record spells it. */
	ignoresSpelling: boolean;
	ocsfTime: 'record' | 'emission';
}
