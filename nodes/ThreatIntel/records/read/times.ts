import { cached } from '../../core/remember';
import { DAY_MS, dayOf, parseIso } from '../../core/time';
import { names } from './names';

const MONTHS = names('jan feb mar apr may jun jul aug sep oct nov dec');

const YEAR = String.raw`(?<year>(?:19|20)\d\d)`;
const CLOCK = String.raw`(?:,? (?<clock>\d\d?:\d\d.*))?`;

/** With slashes, the day and the month can be told apart only where one of them is over 12. */
const WRITTEN_DATES = [
	String.raw`${YEAR}(?<month>\d\d)(?<day>\d\d)(?:[T _-]?(?<clock>\d{4}(?:\d\d)?)Z?)?`,
	String.raw`${YEAR}[/.](?<month>\d\d?)[/.](?<day>\d\d?)${CLOCK}`,
	String.raw`(?<day>\d\d?)\.(?<month>\d\d?)\.${YEAR}${CLOCK}`,
	String.raw`(?<day>1[3-9]|[23]\d)[/-](?<month>\d\d?)[/-]${YEAR}${CLOCK}`,
	String.raw`(?<month>\d\d?)[/-](?<day>1[3-9]|[23]\d)[/-]${YEAR}${CLOCK}`,
	String.raw`(?<day>\d\d?)[ -](?<month>[a-z]{3,9})[ -]${YEAR}${CLOCK}`,
	String.raw`(?<month>[a-z]{3,9})\.? (?<day>\d\d?),? ${YEAR}${CLOCK}`,
].map((form) => new RegExp(`^${form}$`, 'i'));

const HTTP_DATE = /^\w{3}, \d\d? \w{3} \d{4} \d\d:\d\d:\d\d (GMT|[+-]\d{4})$/;

const twoDigits = (number: string | number) => String(number).padStart(2, '0');

const monthOf = (text: string): number => Number(text) || MONTHS.indexOf(text.slice(0, 3).toLowerCase()) + 1;

function parseWrittenDate(text: string): number | undefined {
	const parts = WRITTEN_DATES.find((form) => form.test(text))?.exec(text)?.groups;
	if (!parts) return undefined;
	const { year, month = '', day = '', clock = '00:00' } = parts;
	const date = `${year}-${twoDigits(monthOf(month))}-${twoDigits(day)}`;
	const withColons = clock.includes(':') ? clock.replace(/^\d:/, '0$&') : clock.replace(/\d\d(?=\d)/g, '$&:');
	return parseIso(`${date} ${withColons}`) ?? parseIso(date);
}

function parseEpochOrHttp(text: string): number | undefined {
	if (/^\d{9,10}(\.\d+)?$/.test(text)) return Math.round(Number(text) * 1000);
	if (/^\d{12,13}$/.test(text)) return Number(text);
	return HTTP_DATE.test(text) ? Date.parse(text) : undefined;
}

/** Databases write a zero time for "none". */
const unlessZero = (time?: number) => (time && time > 0 ? time : undefined);

/** A record's time as epoch milliseconds, from any form that can mean only one instant. */
export function readTime(text: string): number | undefined {
	if (text.length < 8 || text.length > 50) return undefined;
	if (text[4] === '-') return unlessZero(parseIso(text));
	// Micro- and nanoseconds.
	if (/^1\d{15}(\d{3})?$/.test(text)) return Number(text.slice(0, 13));
	return parseWrittenDate(text) ?? unlessZero(parseEpochOrHttp(text));
}

export const isMonth = (text: string): boolean => /^(19|20)\d\d-(0[1-9]|1[0-2])$/.test(text);

const EXPIRY_FORMS = [
	/^(?<month>[01]?\d|[a-z]{3,9}) ?[/.,| -] ?(?<year>\d\d|20\d\d)$/i,
	/^(?<month>0[1-9]|1[0-2])(?<year>\d\d|20\d\d)$/,
	/^(?<year>20\d\d)[/.-](?<month>\d\d?)(?:[/.-]\d\d?(?:[T ].*)?)?$/,
	/^(?<year>20\d\d|[2-9]\d)[/-]?(?<month>\d\d)$/,
	/^(?<year>20\d\d)(?<month>\d\d)[0-3]\d$/,
	// A spreadsheet drops the zero of 0139 and 012039, turns 01/39 into 39-Jan, or makes it the first of that month.
	/^(?<month>[1-9])(?<year>[1-6]\d|20[1-6]\d)$/,
	/^(?<year>[1-6]\d|20\d\d)[ -](?<month>[a-z]{3,9})$/i,
	// It takes a year from 30 on for one of the last century.
	/^(?<year>19[34]\d)-(?<month>\d\d)-01(?:[T ].*)?$/,
	/^0?1[/. -](?<month>0?\d|1[0-2]|[a-z]{3,9})[/. -](?<year>\d\d|20\d\d|19[34]\d)(?: 0?0:00.*)?$/i,
	/^(?<month>0?\d|1[0-2])[/-]0?1[/-](?<year>\d\d|20\d\d|19[34]\d)(?: (?:0?0|12):00.*)?$/,
	// The last day of the month, in a year of two digits.
	/^(?:2[89]|3[01])[ -](?<month>[a-z]{3,9})[ -](?<year>\d\d)$/i,
	/^(?<month>0?\d|1[0-2])\/3[01]\/(?<year>\d\d)$/,
];

/** Spreadsheets count days from here. */
const SPREADSHEET_EPOCH = Date.UTC(1899, 11, 30);

/** Only the first or last of a month counts, since a spreadsheet takes 05/26 for 26 May of the current year. */
function monthsEdgeOf(text: string): number | undefined {
	const time = /^[4-6]\d{4}$/.test(text) ? SPREADSHEET_EPOCH + Number(text) * DAY_MS : readTime(text);
	return time && [time, time + DAY_MS].some((day) => dayOf(day).endsWith('-01')) ? time : undefined;
}

/** A card's expiry as YYYY-MM. */
export const readExpiry = cached((written): string | undefined => {
	const text = written.replace(/^'|(?<=^\d{3,6})[.,]0+$/g, '');
	const parts = EXPIRY_FORMS.find((form) => form.test(text))?.exec(text)?.groups;
	if (!parts) {
		const time = /^\d{10}(\d{3})?$/.test(text) ? readTime(text) : monthsEdgeOf(text);
		return time ? dayOf(time).slice(0, 7) : undefined;
	}
	const month = monthOf(parts.month ?? '');
	return month >= 1 && month <= 12
		? `20${twoDigits(Number(parts.year) % 100)}-${twoDigits(month)}`
		: undefined;
});
