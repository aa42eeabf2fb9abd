import type { INodeProperties } from 'n8n-workflow';
import type { Cutoff } from '../core/input';
import { DAY_MS } from '../core/time';
import type { ParsedRecord } from '../records/record';
import { onlyWhere } from '../versions';

const ZONE_HINTS = {
	utc: 'In UTC, unless it has an offset',
	workflow: "In the workflow's time zone, unless it has an offset",
};

/** A date parameter once for each version, since the picker itself shows no time zone. */
export const dateFields = (field: INodeProperties): INodeProperties[] =>
	Object.entries(ZONE_HINTS).map(([zone, hint]) =>
		onlyWhere(({ dateZone }) => dateZone === zone, { ...field, hint }),
	);

/** An undated record passes. One that is dated only with a day counts for all of that day, in the cutoff's zone. */
export function isFrom(from: Cutoff | undefined, record: ParsedRecord): boolean {
	if (!from || record.time === undefined) return true;
	return record.time >= (record.isDayOnly ? from.day : from.time);
}

export function isBefore(to: Cutoff | undefined, record: ParsedRecord): boolean {
	if (!to || record.time === undefined) return true;
	return record.time < (record.isDayOnly ? to.day + (to.isMidnight ? 0 : DAY_MS) : to.time);
}
