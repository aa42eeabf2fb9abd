import { cached, rememberingLast } from './remember';
import { localDay } from './zone';

export const MINUTE_MS = 60_000;
export const HOUR_MS = 3_600_000;
export const DAY_MS = 86_400_000;

const ISO =
	/^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:[.,]\d+)?)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?(?: UTC)?)?$/i;
/** What most records have, on a day that every month has. */
const USUAL_ISO =
	/^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{3})?Z$/;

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

/** A finding names its time more than once, and writing it is slow. */
export const toIso = rememberingLast((time: number) => new Date(time).toISOString());

export const dayOf = (time: number): string => toIso(time).slice(0, 10);

const nameOfDay = cached((day: number) => dayOf(day * DAY_MS));

/** Days since 1970, by the calendar of a zone. */
const dayNumberOf = (time: number, timeZone: string): number =>
	timeZone === 'UTC' ? Math.floor(time / DAY_MS) : Date.parse(localDay(time, timeZone)) / DAY_MS;

/** Such as "2026-03-01 (5 days ago)". Midnight in UTC stands for a day without a clock, which no zone moves. */
export function describeAge(time: number, now: number | undefined, timeZone = 'UTC'): string {
	const day = dayNumberOf(time, time % DAY_MS === 0 ? 'UTC' : timeZone);
	if (now === undefined) return nameOfDay(day);
	const days = dayNumberOf(now, timeZone) - day;
	if (days < 0) return nameOfDay(day);
	const age = days > 730 ? `${Math.floor(days / 365.25)} years ago` : `${days} days ago`;
	return `${nameOfDay(day)} (${['today', 'yesterday'][days] ?? age})`;
}
