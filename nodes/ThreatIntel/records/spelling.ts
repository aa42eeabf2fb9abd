import { addressKey, hostKey } from '../core/hosts';
import { binGroup, deviceGroup, type GroupId } from './identity/group';
import { hexId } from './identity/hexId';
import type { RecordFacts } from './identity/recordFacts';
import { SUBJECT_TYPES, subjectKeyOf } from './identity/subject';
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

/** It has the released ID wherever a record has the usual spelling. */
export function meantSubjectOf(facts: RecordFacts, released: RecordFacts, time?: number): Subject {
	const { kind, expiresAt } = facts;
	const type = SUBJECT_TYPES[kind];
	const name = subjectNameOf(facts);
	const meant = name && (RESPELL[type]?.(name) ?? name);
	const key = meant === released.subject.key ? meant : subjectKeyOf({ kind, subjectName: meant, expiresAt });
	// Strangers whose login is a placeholder may share a finding's ID, so the time tells them apart too.
	const id =
		key === released.subject.key
			? released.subject.id
			: hexId(type, key ?? [released.findingId, time ?? null]);
	return { name, id, device: kind === 'credential' ? meantDeviceOf(facts) : undefined };
}

/** Undefined for a kind whose group has one spelling. `target` is the watched BIN of a card. */
export function meantGroupOf(
	{ kind, details }: RecordFacts,
	{ id, device }: Subject,
	target = '',
): GroupId | undefined {
	if (kind === 'port') return { id, by: 'host' };
	if (kind === 'credential') return device ? deviceGroup(device) : { id, by: 'person' };
	// Ranges within six digits may be those of different banks.
	const bin = /^\d{7,}$/.test(target) ? target : (details.bin ?? /^\d{6}$/.exec(target)?.[0]);
	return kind === 'card' && bin ? binGroup(bin) : undefined;
}
