import { DateTime } from 'luxon';

/** The first instant after a day, which is when an exception ends and a ticket falls overdue. */
export const endOfDay = (day: string, zone: string): number =>
	DateTime.fromISO(day, { zone }).plus({ days: 1 }).startOf('day').toMillis();

export const addDays = (day: string, days: number): string =>
	DateTime.fromISO(day, { zone: 'UTC' }).plus({ days }).toFormat('yyyy-MM-dd');
