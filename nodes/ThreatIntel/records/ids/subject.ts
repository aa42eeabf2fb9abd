import { hexId } from '../../core/hexId';
import { addressKey, hostKey } from '../../core/hosts';
import { MASK } from '../../core/span';
import { oneLine } from '../../core/text';
import { isPlaceholder } from '../read/forms';
import type { RecordFacts } from '../recordFacts';
import { nameKeyOf } from '../victim';

/* One ID for one person, device, host or card, however a record spells it. */

const MAX_KEY_LENGTH = 2000;

/** Subjects of one type and name are the same subject, whichever kind of finding names them. */
export const SUBJECT_TYPES = {
	credential: 'person',
	card: 'card',
	document: 'document',
	cve: 'cve',
	vulnerability: 'host',
	host: 'host',
	port: 'host',
	subdomain: 'host',
	ransomware: 'victim',
} as const;

export interface Subject {
	/** The account, masked card, host, document or CVE. */
	name?: string;
	id: string;
	/** The hardware ID or name of the device that a login was stolen from. */
	device?: string | null;
}

/** A login that is also the password is masked, and is no name. */
export const isNamed = ({ kind, subjectName }: RecordFacts): boolean =>
	subjectName !== undefined && !(subjectName === MASK && kind === 'credential');

function nameOf({ kind, subjectName: name, details }: RecordFacts): string | undefined {
	if (kind === 'card' && details.last4 && !/\d/.test(name ?? ''))
		return `${details.bin ?? ''}******${details.last4}`;
	return kind === 'credential' && name && isPlaceholder(name) ? undefined : name;
}

/** What a subject's ID is made from. */
function keyOf(facts: RecordFacts, name: string): string | undefined {
	const tidy = (text: string) => oneLine(text, MAX_KEY_LENGTH);
	switch (SUBJECT_TYPES[facts.kind]) {
		case 'person':
			return name === MASK ? undefined : tidy(addressKey(name) ?? name).toLowerCase();
		case 'host':
			return tidy(hostKey(name)).replace(/\.$/, '').toLowerCase() || undefined;
		case 'victim':
			return nameKeyOf(name);
		case 'card': {
			const number = tidy(name.replace(/[ -]/g, '').replace(/[x•#.]/gi, '*'));
			// Many cards share their first six and last four digits.
			return number ? `${number} ${facts.expiresAt || ''}` : undefined;
		}
		default:
			return tidy(name).toLowerCase();
	}
}

/** What firmware reports where its maker filled in nothing, and so many machines share. */
const NO_HARDWARE_ID =
	/^(?:[0-]+|[f-]+|03000200-0400-0500-0006-000700080009|to be filled.*|default string)$/i;

function deviceOf({ leak, details }: RecordFacts): string | null | undefined {
	const id = leak?.device(leak.contents.credential.deviceId)?.replace(/^\{(.+)\}$/, '$1');
	return id && !NO_HARDWARE_ID.test(id) && !id.includes('***') ? id : details.device;
}

/** `finding` is asked only where the subject has no name, since sharing an ID would put strangers on one ticket. */
export function subjectOf(facts: RecordFacts, finding: { findingId: string; time?: number }): Subject {
	const name = nameOf(facts);
	// Those whose login is a placeholder may share a finding's ID, so the time tells them apart too.
	const key =
		(name && keyOf(facts, name)) ??
		(isNamed(facts) ? [finding.findingId, finding.time ?? null] : { findingId: finding.findingId });
	const device = facts.kind === 'credential' ? deviceOf(facts) : undefined;
	return { name, id: hexId(SUBJECT_TYPES[facts.kind], key), device };
}
