import { DAY_MS, HOUR_MS } from '../../core/time';
import type { TargetState } from '../state/schema';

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
