import { Fault } from '../../core/fault';
import { DAY_MS, dayOf } from '../../core/time';
import { localDay } from '../../core/zone';

const DEFAULT_WEEKS = 13;
const MAX_DAYS = 1830;

/** The workflow's time zone. Days are YYYY-MM-DD. */
export interface Calendar {
	zone: string;
	startOf(day: string): number;
}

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

export const isIn = ({ from, to }: Stretch, time?: number): boolean =>
	time !== undefined && from <= time && time < to;

export const addDays = (day: string, days: number): string => dayOf(Date.parse(day) + days * DAY_MS);

const mondayOf = (day: string) => addDays(day, -((new Date(day).getUTCDay() + 6) % 7));

/** The Monday that begins so many weeks, of which the last holds `lastDay`. */
export const weeksBefore = (lastDay: string, weeks: number): string =>
	addDays(mondayOf(lastDay), 7 - 7 * weeks);

/** The whole days of two times, but nothing after now. */
export function periodOf(asked: Partial<Stretch>, { zone, startOf }: Calendar, now: number): Period {
	const lastDay = localDay(Math.min(asked.to ?? now, now), zone);
	const firstDay =
		asked.from === undefined ? weeksBefore(lastDay, DEFAULT_WEEKS) : localDay(asked.from, zone);
	const days = (Date.parse(lastDay) - Date.parse(firstDay)) / DAY_MS;
	if (days < 0) throw new Fault('input', "'From' is after 'To', or in the future", 'Choose an earlier day.');
	if (!(days <= MAX_DAYS))
		throw new Fault('input', 'The period is longer than five years', "Choose a later 'From'.");

	const endOf = (day: string) => Math.min(startOf(addDays(day < lastDay ? day : lastDay, 1)), now + 1);
	const weeks: Period['weeks'] = [];
	for (let day = firstDay; day <= lastDay; day = addDays(mondayOf(day), 7))
		weeks.push({ firstDay: day, from: startOf(day), to: endOf(addDays(mondayOf(day), 6)) });
	return { firstDay, lastDay, from: startOf(firstDay), to: endOf(lastDay), weeks };
}
