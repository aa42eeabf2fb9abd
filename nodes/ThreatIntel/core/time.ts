import { rememberingLast } from './remember';

const ISO =
	/^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:[.,]\d+)?)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?(?: UTC)?)?$/i;
/** What most records have, on a day that every month has. */
const USUAL_ISO =
	/^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{3})?Z$/;
const HTTP_DATE = /^\w{3}, \d\d? \w{3} \d{4} \d\d:\d\d:\d\d (GMT|[+-]\d{4})$/;

export const MINUTE_MS = 60_000;
export const HOUR_MS = 3_600_000;
export const DAY_MS = 86_400_000;

/** ISO 8601 as epoch milliseconds. Without an offset it is UTC, never the host's own zone. */
export const parseIso = rememberingLast((text: string): number | undefined => {
	if (USUAL_ISO.test(text)) return Date.parse(text);
	const [, day, minutes = '00:00', seconds = '', zone = ''] = ISO.exec(text) ?? [];
	// Date.parse would move 30 February into March.
	if (!day || new Date(day).getUTCDate() !== Number(day.slice(8))) return undefined;
	const offset = /^[+-]/.test(zone) ? `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : '00'}` : 'Z';
	const time = Date.parse(`${day}T${minutes}${seconds.replace(',', '.')}${offset}`);
	return Number.isNaN(time) ? undefined : time;
});

function parseEpochOrHttp(text: string): number | undefined {
	if (/^\d{9,10}(\.\d+)?$/.test(text)) return Math.round(Number(text) * 1000);
	if (/^\d{12,13}$/.test(text)) return Number(text);
	return HTTP_DATE.test(text) ? Date.parse(text) : undefined;
}

/** A record's time in any unambiguous form. The zero times that databases write for "none" are none. */
export function parseRecordTime(text: string): number | undefined {
	const time = parseIso(text) ?? parseEpochOrHttp(text);
	return time !== undefined && time > 0 ? time : undefined;
}

/** A finding names its time more than once, and writing it is slow. */
export const toIso = rememberingLast((time: number) => new Date(time).toISOString());

export const dayOf = (time: number): string => toIso(time).slice(0, 10);

/** Such as "2026-03-01 (5 days ago)". */
export function describeAge(time: number, now: number): string {
	const days = Math.floor(now / DAY_MS) - Math.floor(time / DAY_MS);
	if (days < 0) return dayOf(time);
	const age = days > 730 ? `${Math.floor(days / 365.25)} years ago` : `${days} days ago`;
	return `${dayOf(time)} (${['today', 'yesterday'][days] ?? age})`;
}
