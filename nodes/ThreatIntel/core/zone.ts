const formats = new Map<string, Intl.DateTimeFormat>();

/** Such as "2026-03-01 14:05". Swedish writes dates that way. */
export function localTime(time: number, timeZone: string): string {
	const format =
		formats.get(timeZone) ??
		new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' });
	formats.set(timeZone, format);
	return format.format(time);
}

export const localDay = (time: number, timeZone: string): string => localTime(time, timeZone).slice(0, 10);
