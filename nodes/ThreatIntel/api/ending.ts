import { Fault } from '../core/fault';
import { formatCount, LIMITS } from '../core/limits';
import type { Page } from './envelope';

/** What the last page read said of its list, and how many records a full page holds. */
export type Position = Pick<Page, 'number' | 'hasMore' | 'total' | 'lastPage'> & {
	size: number;
	pageSize: number;
};

/**
 * How a read of a list ended. Only `complete` shows that what was not seen is not listed.
 * `stopped`: the caller wanted no more. `failed`: a request did. `cutOff`: the list announced more than it sent.
 * `doubtful`: it announced nothing and refused the page after a full one, which may be its end or a limit on depth.
 */
export interface Ending {
	type: 'complete' | 'stopped' | 'failed' | 'cutOff' | 'doubtful';
	/** Set for `failed`, `cutOff` and `doubtful`. */
	fault?: Fault;
	/** The last page that was announced and not sent. */
	promisedPage?: number;
	/** Whether the page after the last one read was answered with 400 or 404. */
	wasRefused?: boolean;
}

export const positionAfter = (
	{ number, records, hasMore, total, lastPage, pageSize }: Page,
	before?: Position,
): Position => ({
	number,
	size: records.length,
	pageSize: pageSize ?? Math.max(records.length, before?.pageSize ?? 0),
	hasMore,
	total,
	lastPage,
});

export const recordsUpTo = ({ number, size, pageSize }: Position): number => (number - 1) * pageSize + size;

const CURE =
	"Try again. If it lasts, narrow the list with a filter, or ask for larger pages under 'query' in the credential's Field Overrides.";

function cutOff(read: number, total = 0): Fault {
	const announced = total > read ? `${formatCount(total)} records` : 'more records';
	return new Fault(
		'truncated',
		`The service announced ${announced}, but the list ended after ${formatCount(read)}`,
		CURE,
	);
}

const mayHaveMore = (read: number) =>
	new Fault(
		'truncated',
		`The service gave no page after the first ${formatCount(read)} records, so there may be more`,
		CURE,
	);

/** Judges whether a list was read whole, from its last page and from the sign that no other follows. */
export function endingAfter(last: Position | undefined, sign: 'lastPage' | 'emptyPage' | 'refusal'): Ending {
	const wasRefused = sign === 'refusal';
	if (!last) return { type: 'complete', wasRefused };
	const { number, size, pageSize, hasMore, total, lastPage } = last;
	const read = recordsUpTo(last);
	// More pages count as promised only after a full page. After a short one, the promise is more likely to be wrong.
	const isFull = size === pageSize;
	const announced = lastPage ?? (hasMore && sign === 'emptyPage' ? LIMITS.pages : 0);
	const promisedPage = isFull && announced > number ? announced : undefined;

	if (promisedPage || (total ?? 0) > read)
		return { type: 'cutOff', fault: cutOff(read, total), promisedPage, wasRefused };
	if (wasRefused && isFull && number > 1 && total !== read)
		return { type: 'doubtful', fault: mayHaveMore(read), wasRefused };
	return { type: 'complete', wasRefused };
}
