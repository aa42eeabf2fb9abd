import { LIMITS } from '../../core/limits';
import { DAY_MS } from '../../core/time';
import { isFrom } from '../../n8n/dates';
import type { ParsedRecord } from '../../records/record';
import type { Policy } from '../settings';
import type { Progress } from '../state/schema';

/** A row that resembles a known one and is dated this long ago is old, however long its target has been watched. */
const OLD_AFTER_MS = 7 * DAY_MS;

/** Whether a record was there before its target was watched, as far as its date tells. */
export function predates(
	record: ParsedRecord,
	{ mode, since }: Progress,
	{ firstRun }: Policy,
	now: number,
): boolean {
	const { time } = record;
	if (time === undefined) return true;
	if (mode === 'emitSince' && typeof firstRun === 'object' && firstRun.time === since)
		return !isFrom(firstRun, record);
	const isFirstLook = since > now;
	// A date that is far ahead can only be a wrong one.
	if (mode !== 'emitSince' && time > now + (isFirstLook ? LIMITS.pollMs : DAY_MS)) return true;
	// A date without a time of day may stand for any moment of it.
	const isWholeDay = mode === 'skipExisting' && !isFirstLook && time % DAY_MS === 0;
	return time + (isWholeDay ? DAY_MS : 0) < since;
}

/** Whether a new record counts towards the flood limit. A P1 does only if it is dated and resembles a known row. */
export function mayBeOld(
	{ time }: ParsedRecord,
	{ mode, since }: Progress,
	{ isP1, resemblesKnown }: { isP1: boolean; resemblesKnown: boolean },
	now: number,
): boolean {
	if (mode !== 'watching') return false;
	if (resemblesKnown && time !== undefined) return time < Math.max(since, now - OLD_AFTER_MS);
	return !isP1 && (time ?? -Infinity) < since;
}
