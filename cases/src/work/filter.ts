import type { KindName } from '../../../nodes/ThreatIntel/core/kinds';
import { byPriority, type Priority } from '../../../nodes/ThreatIntel/findings/priority';
import type { Role } from '../../../nodes/ThreatIntel/records/facts';
import type { Found } from '../store/found';

/** What a Case Trigger is limited to. A part that is left out lets everything pass. */
export interface CaseFilter {
	kinds?: KindName[];
	lowestPriority?: Priority;
	/** Only logins have a role, so the other kinds pass. */
	roles?: Role[];
	/** IDs or names, in lower case. */
	watchlists?: string[];
}

/** A case or a finding. */
export interface Filtered {
	kind: KindName;
	priority: Priority;
	role?: Role | null;
	watchlists: Found['watchlists'];
}

export function passes({ kinds, lowestPriority, roles, watchlists }: CaseFilter, one: Filtered): boolean {
	if (kinds && !kinds.includes(one.kind)) return false;
	if (lowestPriority && byPriority(one, { priority: lowestPriority }) > 0) return false;
	if (roles && one.role && !roles.includes(one.role)) return false;
	const names = one.watchlists.flatMap(({ id, name }) => [id, name]);
	return !watchlists || names.some((name) => watchlists.includes(name.trim().toLowerCase()));
}
