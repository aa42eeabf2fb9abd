import { refuse } from '../../../nodes/ThreatIntel/core/input';
import { DAY_MS } from '../../../nodes/ThreatIntel/core/time';
import { localDay } from '../../../nodes/ThreatIntel/core/zone';
import { addDays, endOfDay } from '../days';

const DEFAULT_WEEKS = 13;
const MAX_DAYS = 1830;

/** `from` is part of it, and `to` is not. */
export interface Stretch {
	from: number;
	to: number;
}

export interface Period extends Stretch {
	firstDay: string;
	lastDay: string;
	/** From Monday to Sunday, cut to the period. */
	weeks: Array<Stretch & { firstDay: string }>;
}

const mondayOf = (day: string) => addDays(day, -((new Date(day).getUTCDay() + 6) % 7));

/** The Monday that begins so many weeks, of which the last holds `lastDay`. */
export const weeksBefore = (lastDay: string, weeks: number): string =>
	addDays(mondayOf(lastDay), 7 - 7 * weeks);

/** The whole days of two times, but nothing after now. */
export function periodOf(asked: Partial<Stretch>, zone: string, now: number): Period {
	const lastDay = localDay(Math.min(asked.to ?? now, now), zone);
	const firstDay =
		asked.from === undefined ? weeksBefore(lastDay, DEFAULT_WEEKS) : localDay(asked.from, zone);
	const days = (Date.parse(lastDay) - Date.parse(firstDay)) / DAY_MS;
	if (days < 0) refuse("'From' is after 'To', or in the future", 'Choose an earlier day.');
	if (!(days <= MAX_DAYS)) refuse('The period is longer than five years', "Choose a later 'From'.");

	const from = endOfDay(addDays(firstDay, -1), zone);
	const to = Math.min(endOfDay(lastDay, zone), now + 1);
	const weeks: Period['weeks'] = [];
	for (let day = firstDay; day <= lastDay; day = addDays(mondayOf(day), 7)) {
		const end = Math.min(endOfDay(addDays(mondayOf(day), 6), zone), to);
		weeks.push({ firstDay: day, from: weeks.at(-1)?.to ?? from, to: end });
	}
	return { firstDay, lastDay, from, to, weeks };
}
