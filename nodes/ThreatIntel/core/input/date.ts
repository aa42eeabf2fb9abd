import { DAY_MS, parseIso } from '../time';
import { parseToken, refuse, type Parser } from './parser';

const MONTHS = 'january february march april may june july august september october november december'.split(
	' ',
);
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? /i;
const CLOCK =
	/(?:T|,? (?:at )?)(\d\d?):(\d\d)(:\d\d(?:[.,]\d+)?)? ?([ap]m)? ?(Z|UTC|GMT)?([+-]\d\d(?::?\d\d)?)?(?: UTC| \(.+\))?$/i;

const DAY_FORMS = [
	/^(?<year>\d{4})[-/.年] ?(?<month>\d\d?|[a-z]{3,})[-/.月] ?(?<day>\d\d?)[.日]?$/i,
	/^(?<day>\d\d?)\. ?(?<month>\d\d?)\. ?(?<year>\d{4})$/,
	/^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[ /-]?(?<month>[a-z]{3,})\.?,?[ /-]?(?<year>\d{4})$/i,
	/^(?<month>[a-z]{3,})\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})$/i,
];
const EITHER_ORDER = /^(\d\d?)[/-](\d\d?)[/-](\d{4})$/;

const twoDigits = (number: unknown): string => String(number).padStart(2, '0');

function isoDayOf(text: string): string {
	const [, first, second, yearAfter] = (EITHER_ORDER.exec(text) ?? []).map(Number);
	if (first && second) {
		if (first !== second && Math.max(first, second) <= 12) {
			refuse(
				'is not a valid date',
				'It is ambiguous, since the day or the month may come first. Give the year first, such as 2026-01-31.',
			);
		}
		return [yearAfter, Math.min(first, second), Math.max(first, second)].map(twoDigits).join('-');
	}
	const { year, month = '', day } = DAY_FORMS.map((form) => form.exec(text)).find(Boolean)?.groups ?? {};
	const monthNumber = Number(month) || MONTHS.findIndex((name) => name.startsWith(month.toLowerCase())) + 1;
	return [year, monthNumber, day].map(twoDigits).join('-');
}

/** The date in ISO 8601, apart from its offset, which is empty if it names none. */
function toIso(text: string): { local: string; offset: string } {
	const [, hours = '0', minutes = '00', seconds = '', half, utc, offset] = CLOCK.exec(text) ?? [];
	const hour = half && Number(hours) <= 12 ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : hours;
	const day = isoDayOf(text.replace(WEEKDAY, '').replace(CLOCK, ''));
	return {
		local: `${day}T${twoDigits(hour)}:${minutes}${seconds.replace(',', '.')}`,
		offset: offset ?? (utc ? 'Z' : ''),
	};
}

/** A time that records are compared with, as epoch milliseconds. */
export interface Cutoff {
	time: number;
	/** Its calendar day as it was written, at midnight UTC: the time of a record that is dated only with that day. */
	day: number;
	/** Whether it is the first instant of that day. */
	isMidnight: boolean;
}

/** `wallClock` is the time as it was written, read as if in UTC. */
const cutoffOf = (time: number, wallClock = time): Cutoff => ({
	time,
	day: Math.floor(wallClock / DAY_MS) * DAY_MS,
	isMidnight: wallClock % DAY_MS === 0,
});

/** `inZone` places an ISO time that has no offset. */
export const cutoffParser =
	(inZone: (local: string) => number): Parser<Cutoff> =>
	(value) => {
		// Expressions give a Luxon DateTime or a Date, and both have a `toJSON`.
		const { toJSON } = Object(value) as { toJSON?: () => unknown };
		const text = parseToken(typeof toJSON === 'function' ? (toJSON.call(value) ?? 'invalid') : value);
		if (/^\d{13}$/.test(text)) return cutoffOf(Number(text));
		if (/^1\d{9}(?:\.\d+)?$/.test(text)) return cutoffOf(Math.round(Number(text) * 1000));
		if (/^\d{5}(?:\.\d+)?$/.test(text))
			refuse("is not a valid date, but may be a spreadsheet's day number", 'Format the column as dates.');

		const { local, offset } = toIso(text.replace(/\s+/g, ' '));
		const time =
			parseIso(local + offset) ??
			refuse('is not a valid date', 'Give the year first, such as 2026-01-31 or 2026-01-31T09:00:00Z.');
		return cutoffOf(offset ? time : inZone(local), parseIso(local));
	};
