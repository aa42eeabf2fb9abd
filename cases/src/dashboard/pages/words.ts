import type { KindName } from '../../../../nodes/ThreatIntel/core/kinds';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../../nodes/ThreatIntel/core/time';
import { localDay, localTime } from '../../../../nodes/ThreatIntel/core/zone';
import type { Site } from '../call';

export const KIND_LABELS: Record<KindName, string> = {
	credential: 'Leaked credential',
	card: 'Leaked card',
	document: 'Leaked document',
	vulnerability: 'Vulnerability',
	cve: 'CVE',
	host: 'Exposed host',
	port: 'Exposed port',
	subdomain: 'Subdomain',
	ransomware: 'Ransomware victim',
};

const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

/** Such as "2 Mar". */
export const shortDay = (day: string) => `${Number(day.slice(8))} ${MONTHS[Number(day.slice(5, 7)) - 1]}`;

export const longDay = (day: string) => `${shortDay(day)} ${day.slice(0, 4)}`;

export const dayAt = (time: number, { zone }: Site) => longDay(localDay(time, zone));

export const daysOf = ({ firstDay, lastDay }: { firstDay: string; lastDay: string }) =>
	`${longDay(firstDay)} to ${longDay(lastDay)}`;

export function moment(time: number, { zone }: Site): string {
	const local = localTime(time, zone);
	return `${longDay(local.slice(0, 10))}, ${local.slice(11)}`;
}

export function duration(ms: number | null): string {
	if (ms === null) return '–';
	if (ms < MINUTE_MS) return '< 1 min';
	if (ms < 2 * HOUR_MS) return `${Math.round(ms / MINUTE_MS)} min`;
	return ms < 2 * DAY_MS ? `${Math.round(ms / HOUR_MS)} h` : `${Math.round(ms / DAY_MS)} days`;
}
