import { HOUR_MS } from '../../core/time';
import type { Entry } from '../entry';
import { STATUS, type Status } from '../watch/entries';
import type { Stretch } from './period';

const NO_POLLS = 'The watch did not run';
const NO_STATUS = 'No Status came from the watch';

export interface Blindness extends Stretch {
	cause: string;
	/** Whether it still lasts, so that `to` is now. */
	lasts: boolean;
}

export function median(values: number[]): number | undefined {
	const sorted = values.toSorted((a, b) => a - b);
	const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
	return low === undefined || high === undefined ? undefined : (low + high) / 2;
}

type Counted = Status & { polls?: number };

const spanOf = ({ from, to }: Status) => Date.parse(to) - Date.parse(from);

/** Each Status repeats an incident that goes on, so the last word on it counts. */
function incidentsOf(statuses: Status[], now: number): Blindness[] {
	const incidents = new Map<string, Blindness>();
	for (const status of statuses) {
		for (const { cause, from, to } of status.incidents ?? []) {
			const lasts = to === null && status === statuses.at(-1);
			const end = lasts ? now : Date.parse(to ?? status.to);
			incidents.set(`${from} ${cause}`, { cause, from: Date.parse(from), to: end, lasts });
		}
	}
	return [...incidents.values()];
}

/** A watch that does not run cannot say so. It shows in a Status that is missing, or late without more polls. */
function silencesOf(statuses: Counted[], now: number): Blindness[] {
	const counted = statuses.filter((status) => spanOf(status) > 0);
	const usualSpan = median(counted.map(spanOf)) ?? HOUR_MS;
	const usualPolls = median(counted.map(({ polls = 0 }) => polls)) ?? 0;
	return statuses.flatMap((status, index) => {
		const [from, to, next] = [Date.parse(status.from), Date.parse(status.to), statuses[index + 1]];
		const silences: Blindness[] = [];
		if (to - from > 2 * usualSpan && (status.polls ?? 0) < 1.5 * usualPolls)
			silences.push({ cause: NO_POLLS, from: from + usualSpan, to, lasts: false });
		if (next ? Date.parse(next.from) > to : now - to > 2 * usualSpan)
			silences.push({ cause: NO_STATUS, from: to, to: next ? Date.parse(next.from) : now, lasts: !next });
		return silences;
	});
}

/** Overlaps count once. */
function lengthOf(byStart: Stretch[]): number {
	let [length, reached] = [0, -Infinity];
	for (const { from, to } of byStart) {
		length += Math.max(0, to - Math.max(from, reached));
		reached = Math.max(reached, to);
	}
	return length;
}

/** When the watch could not see all that it should. Undefined if it had not reported by the period's end. */
export function watchIn(period: Stretch, entries: Entry[], now: number) {
	const statuses = STATUS.in(entries).map(({ data }) => data);
	const since = Math.max(period.from, Date.parse(statuses[0]?.from ?? ''));
	if (!(since < period.to)) return undefined;
	const all = [...incidentsOf(statuses, now), ...silencesOf(statuses, now)].sort((a, b) => a.from - b.from);
	const blind = all.filter(({ from, to }) => to > since && from < period.to);
	const blindMs = lengthOf(
		blind.map(({ from, to }) => ({ from: Math.max(from, since), to: Math.min(to, period.to) })),
	);
	return {
		since,
		blind,
		blindMs,
		share: 1 - blindMs / (period.to - since),
		lasting: all.filter(({ lasts }) => lasts),
	};
}
