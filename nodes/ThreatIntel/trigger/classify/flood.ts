import { DAY_MS, HOUR_MS } from '../../core/time';
import type { Priority } from '../../findings/priority';
import type { ParsedRecord } from '../../records/record';
import { unpackRow } from '../state/rows';
import type { Progress, TargetState } from '../state/schema';
import type { Candidate } from './candidate';
import type { ListedRow } from './listedRow';
import type { TargetMemory } from './memory';

/** A row that resembles a known one and is dated this long ago is old, however long its target has been watched. */
const OLD_AFTER_MS = 7 * DAY_MS;

/** Whether a new record counts towards the flood limit. A P1 does only if it is dated and resembles a known row. */
export function floodTraitsOf(
	{ record, listed, priority }: { record: ParsedRecord; listed?: ListedRow; priority: Priority },
	memory: TargetMemory,
	{ mode, since }: Progress,
	now: number,
): Pick<Candidate, 'mayBeOld' | 'isLikelyRepeat'> {
	if (mode !== 'watching') return {};
	const { time, kindName } = record;
	const known = listed ? memory.rowsOf(listed.account) : [];
	const hasLikeSecret = known.some((entry) => !listed?.hasOtherSecretThan(unpackRow(entry)));
	// Many cards share their last four digits and expiry.
	const resemblesKnown = kindName === 'card' ? hasLikeSecret : known.length > 0;
	const mayBeOld =
		resemblesKnown && time !== undefined
			? time < Math.max(since, now - OLD_AFTER_MS)
			: priority !== 'P1' && (time ?? -Infinity) < since;
	return { mayBeOld, isLikelyRepeat: mayBeOld && hasLikeSecret };
}

type Released = NonNullable<TargetState['released']>;

const lastDayOf = (released: Released = [], now: number) =>
	released.filter(([time]) => Math.abs(now - time) < DAY_MS);

/** How many more records that may be old a target may emit now. */
export const floodRoomOf = ({ released }: TargetState, floodLimit: number, now: number): number =>
	lastDayOf(released, now).reduce((room, [, count]) => room - count, floodLimit);

/** Counts are kept by the hour, each under the time of its last record. */
export function withReleased({ released }: TargetState, count: number, now: number): Released | undefined {
	const recent = lastDayOf(released, now);
	if (count === 0) return recent.length > 0 ? recent : undefined;
	const isThisHour = ([time]: Released[number]) => Math.floor(time / HOUR_MS) === Math.floor(now / HOUR_MS);
	return [...recent.filter((hour) => !isThisHour(hour)), [now, count + (recent.find(isThisHour)?.[1] ?? 0)]];
}
