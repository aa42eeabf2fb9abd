import { dayOf, parseIso, toIso } from './frozen/iso';
import { cached } from './frozen/remember';
import { localDay } from './zone';

export { dayOf, parseIso, toIso };

export const MINUTE_MS = 60_000;
export const HOUR_MS = 3_600_000;
export const DAY_MS = 86_400_000;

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
