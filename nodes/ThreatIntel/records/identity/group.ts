import { cached } from '../../core/frozen/remember';
import { hexId } from './hexId';
import type { RecordFacts } from './recordFacts';

export type GroupBy = 'device' | 'person' | 'bin' | 'flaw' | 'host' | 'domain';

export interface GroupId {
	id: string;
	by: GroupBy;
}

const named = (by: GroupBy, name: string | null | undefined, ...scope: string[]): GroupId => ({
	id: hexId(by, ...scope, name?.toLowerCase() ?? null),
	by,
});

export const deviceGroup = cached((name) => named('device', name));
export const binGroup = cached((bin) => named('bin', bin));

/** A person's or a host's group has the subject's ID, which tickets made from single findings carry too. */
export function groupIdOf(facts: RecordFacts): GroupId {
	const { kind, details, domain } = facts;
	switch (kind) {
		case 'credential':
			return details.device ? deviceGroup(details.device) : { id: facts.subject.id, by: 'person' };
		case 'card':
			return details.bin ? binGroup(details.bin) : named('bin', null);
		case 'port':
			return { id: facts.subject.id, by: 'host' };
		case 'vulnerability':
		case 'cve':
			// Two flaws without a name need not be one.
			if (!details.name) return named('flaw', null, kind, facts.findingId);
			// A CVE is one finding, however many domains list it.
			return named('flaw', details.name, kind, kind === 'cve' ? '' : (domain ?? ''));
		default:
			return named('domain', domain, kind);
	}
}
