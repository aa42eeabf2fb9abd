import { addressKey, hostKey } from '../core/hosts';
import { hexId } from '../core/hexId';
import type { RecordFacts } from './recordFacts';
import { SUBJECT_TYPES, subjectKeyOf } from './ids/subject';
import { isPlaceholder } from './reader';

/* One name for one person, device, host or card, however a record spells it. */

export interface Subject {
	/** The account, masked card, host, document or CVE. */
	name?: string;
	id: string;
	/** The hardware ID or name of the device that a login was stolen from. */
	device?: string | null;
}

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

/** What firmware reports where its maker filled in nothing, and so many machines share. */
const NO_HARDWARE_ID =
	/^(?:[0-]+|[f-]+|03000200-0400-0500-0006-000700080009|to be filled.*|default string)$/i;

function meantDeviceOf({ leak, details }: RecordFacts): string | null | undefined {
	const id = leak?.device(leak.contents.credential.deviceId)?.replace(/^\{(.+)\}$/, '$1');
	return id && !NO_HARDWARE_ID.test(id) && !id.includes('***') ? id : details.device;
}

export function meantSubjectOf(
	facts: RecordFacts,
	released: RecordFacts,
	findingId: () => string,
	time?: number,
): Subject {
	const { kind, expiresAt } = facts;
	const type = SUBJECT_TYPES[kind];
	const name = subjectNameOf(facts);
	const meant = name && (RESPELL[type]?.(name) ?? name);
	const key = subjectKeyOf({ kind, subjectName: meant, expiresAt });
	// Strangers whose login is a placeholder may share a finding's ID, so the time tells them apart too.
	const stranger = () => (subjectKeyOf(released) ? [findingId(), time ?? null] : { findingId: findingId() });
	return {
		name,
		id: hexId(type, key ?? stranger()),
		device: kind === 'credential' ? meantDeviceOf(facts) : undefined,
	};
}
