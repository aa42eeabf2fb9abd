import { hexId } from '../../core/hexId';
import { cached } from '../../core/remember';
import type { KindName } from '../../core/kinds';
import type { Details } from '../facts';
import { nameKeyOf } from '../victim';

export type GroupBy = 'device' | 'person' | 'bin' | 'flaw' | 'host' | 'domain' | 'victim';

/** What one ticket should cover. */
export type Group = { id: string; by: GroupBy; name: string };

interface Member {
	kindName: KindName;
	details: Details;
	domain?: string;
	findingId: string;
	subject: { name?: string; id: string; device?: string | null };
}

const idOf = (by: GroupBy, name: string | null | undefined, ...scope: string[]) =>
	hexId(by, ...scope, name?.toLowerCase() ?? null);

const deviceIdOf = cached((name) => idOf('device', name));
const binIdOf = cached((bin) => idOf('bin', bin));

const group = (by: GroupBy, id: string, name?: string | null): Group => ({ id, by, name: name ?? 'unknown' });

function groupOfCard({ details }: Member, target: string): Group {
	// Ranges within six digits may be those of different banks.
	const bin = /^\d{7,}$/.test(target) ? target : (details.bin ?? /^\d{6}$/.exec(target)?.[0]);
	// A short card's mask hides its BIN, which the target still names.
	return group('bin', bin ? binIdOf(bin) : idOf('bin', null), /^\d{6}/.exec(target)?.[0] ?? details.bin);
}

function groupOfFlaw(member: Member): Group {
	const { kindName: kind, details, domain = '' } = member;
	// Two flaws without a name need not be one.
	if (!details.name) return group('flaw', idOf('flaw', null, kind, member.findingId));
	// A CVE is one finding, however many domains list it.
	return group('flaw', idOf('flaw', details.name, kind, kind === 'cve' ? '' : domain), details.name);
}

/** A person's or a host's group has the subject's ID, which tickets made from single findings carry too. */
export function groupOf(member: Member, target: string): Group {
	switch (member.kindName) {
		case 'credential': {
			const { device, id, name } = member.subject;
			return device ? group('device', deviceIdOf(device), member.details.device) : group('person', id, name);
		}
		case 'card':
			return groupOfCard(member, target);
		case 'port':
			return group('host', member.subject.id, member.subject.name);
		case 'vulnerability':
		case 'cve':
			return groupOfFlaw(member);
		case 'ransomware': {
			const { subject, details } = member;
			return group('victim', idOf('victim', nameKeyOf(details.group ?? ''), subject.id), subject.name);
		}
		default:
			return group('domain', idOf('domain', member.domain, member.kindName), member.domain);
	}
}
