import { LIMITS } from '../../core/limits';
import { DAY_MS } from '../../core/time';
import { isFrom } from '../../n8n/dates';
import type { ParsedRecord } from '../../records/record';
import type { Policy } from '../settings';
import type { Progress } from '../state/schema';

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
