import { addressKey, hostKey } from '../core/hosts';
import type { RecordFacts } from './identity/recordFacts';
import { SUBJECT_TYPES, subjectKeyOf } from './identity/subject';
import { isPlaceholder } from './reader';

/* One name for one person, device, host or card, however a record spells it. */

/** The account, masked card, host, document or CVE, to be shown. */
export function subjectNameOf({ kind, subjectName: name, details }: RecordFacts): string | undefined {
	if (kind === 'card' && details.last4 && !/\d/.test(name ?? ''))
		return `${details.bin ?? ''}******${details.last4}`;
	return kind === 'credential' && name && isPlaceholder(name) ? undefined : name;
}

const RESPELL: Partial<Record<string, (name: string) => string | undefined>> = {
	person: addressKey,
	host: hostKey,
	card: (number) => number.replace(/[ -]/g, '').replace(/[x•#.]/gi, '*'),
};

/** The same as the released key wherever a record has the usual spelling. */
export function meantSubjectKeyOf(facts: RecordFacts): string | undefined {
	const { kind, expiresAt } = facts;
	const name = subjectNameOf(facts);
	const subjectName = name && (RESPELL[SUBJECT_TYPES[kind]]?.(name) ?? name);
	return subjectKeyOf({ kind, subjectName, expiresAt });
}

/** What firmware reports where its maker filled in nothing, and so many machines share. */
const NO_HARDWARE_ID =
	/^(?:[0-]+|[f-]+|03000200-0400-0500-0006-000700080009|to be filled.*|default string)$/i;

export function meantDeviceOf({ leak, details }: RecordFacts): string | null | undefined {
	const id = leak?.device(leak.contents.credential.deviceId)?.replace(/^\{(.+)\}$/, '$1');
	return id && !NO_HARDWARE_ID.test(id) && !id.includes('***') ? id : details.device;
}
