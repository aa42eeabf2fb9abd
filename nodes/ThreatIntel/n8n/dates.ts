import type { INodeProperties } from 'n8n-workflow';
import type { Cutoff } from '../core/input';
import { DAY_MS } from '../core/time';
import type { ParsedRecord } from '../records/record';

/** The picker itself shows no time zone. */
export const withZoneHint = (field: INodeProperties): INodeProperties => ({
	...field,
	hint: "In the workflow's time zone, unless it has an offset",
});

/** An undated record passes. One that is dated only with a day counts for all of that day, in the cutoff's zone. */
export function isFrom(from: Cutoff | undefined, record: ParsedRecord): boolean {
	if (!from || record.time === undefined) return true;
	return record.time >= (record.isDayOnly ? from.day : from.time);
}

export function isBefore(to: Cutoff | undefined, record: ParsedRecord): boolean {
	if (!to || record.time === undefined) return true;
	return record.time < (record.isDayOnly ? to.day + (to.isMidnight ? 0 : DAY_MS) : to.time);
}
