import type { Fields } from '../../../dev/sandbox';
import { DOMAIN, type Stage } from './stage';

/** Trigger options under which a finding resolves as soon as the trigger can tell. */
export const RESOLVE_AT_ONCE = { resolveAfterHours: 0, fullScanMinutes: 0 };

/** One flaw, on the hosts numbered from `first`. Its severity sets its priority: critical is P1, and medium P3. */
export function flaw(
	{ sandbox }: Stage,
	name: string,
	{ hosts = 1, first = 1, severity = 'medium' } = {},
): Fields[] {
	return sandbox.records.addMany('vulnerability', DOMAIN, hosts, (index) => ({
		name,
		type: 'http',
		severity,
		host: `web${first + index}.${DOMAIN}`,
	}));
}
