import type { Fields } from '../../../dev/sandbox';
import { DOMAIN, type Stage } from './stage';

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
