import type { JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import type { KindName } from '../../../nodes/ThreatIntel/core/kinds';
import type { Finding } from '../../../nodes/ThreatIntel/findings/finding';
import { Fields } from '../../../nodes/ThreatIntel/records/read/fields';

/** What only the Watch Trigger knows of a finding. */
export interface Extras {
	/** How many findings of its group the watch counts as open, with those of its baseline. Null if unknown. */
	open?: number | null;
	/** A keyed hash of the account and password, which is the same on every site that they leaked on. */
	passwordId?: string;
	/** A keyed hash of a card's whole number. */
	numberId?: string;
	/** A digest of the device's hardware ID. */
	hardwareId?: string;
}

/** A finding as the database keeps it, with no secret and no `record`. */
export interface Found extends Omit<Finding, 'description' | 'record'>, Extras {
	/** The few fields of the masked record that a ticket or a later step needs. */
	facts: Record<string, string>;
}

const FACTS: Partial<Record<KindName, string[]>> = {
	card: ['bankname', 'cardid', 'cardfingerprint'],
	vulnerability: ['type', 'description'],
	cve: ['score', 'weaknessid', 'description'],
	port: ['protocol', 'service', 'ip'],
	ransomware: ['description', 'summary'],
};
const MAX_FACT_LENGTH = 600;
export const BIN_LENGTH = 6;

function factsOf(kind: KindName, record: JsonRecord | null): Found['facts'] {
	const facts: Found['facts'] = {};
	const names = FACTS[kind];
	if (!names || !record) return facts;
	const fields = new Fields(record);
	for (const name of names) {
		const text = fields.text(name);
		if (text) facts[name] = text.slice(0, MAX_FACT_LENGTH);
	}
	return facts;
}

/** Takes a finding whose secrets are masked. Its fields are picked by name, so that nothing else can follow. */
export const toFound = (finding: Finding, extras: Extras = {}): Found => ({
	id: finding.id,
	emissionId: finding.emissionId,
	kind: finding.kind,
	status: finding.status,
	priority: finding.priority,
	reason: finding.reason,
	severity: finding.severity,
	title: finding.title,
	// Beside the last four digits of a short card in the same case, a long BIN would leave too little hidden.
	target: finding.kind === 'card' ? finding.target.slice(0, BIN_LENGTH) : finding.target,
	watchlists: finding.watchlists,
	subject: finding.subject,
	group: finding.group,
	signals: finding.signals,
	details: finding.details,
	observedAt: finding.observedAt,
	facts: factsOf(finding.kind, finding.record),
	open: extras.open,
	passwordId: extras.passwordId,
	numberId: extras.numberId,
	hardwareId: extras.hardwareId,
});

/** A secret's hash begins with a tag of its key, since a new API key changes every hash. */
export const KEY_TAG_LENGTH = 6;

/** False where that cannot be told, as for an imported finding, which has no hash of its secret. */
export function hasOtherSecret(one: Found, other: Found): boolean {
	const first = one.passwordId ?? one.numberId;
	const second = other.passwordId ?? other.numberId;
	return !!first && !!second && first !== second && second.startsWith(first.slice(0, KEY_TAG_LENGTH));
}
