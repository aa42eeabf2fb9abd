import type { Assessment } from '../../findings/priority';
import type { Status } from '../../findings/status';

/** A row's entry in the state, and the one that it takes the place of. */
export interface RowChange {
	entry: string;
	replaces?: string;
}

/** What is remembered of a record once it has been emitted or filtered. */
export interface Trace {
	digest: bigint;
	/** Of its severity. */
	rank: number;
	claims: bigint[];
	/** Further digests, which say that a gain or a group has been announced. */
	marks: bigint[];
	row?: RowChange;
	/** Of exposure, in an inventory. */
	entry?: string;
	status: Status;
}

/** A record that waits to be emitted. */
export interface Candidate extends Trace, Pick<Assessment, 'priority' | 'urgency'> {
	targetKey: string;
	/** As text, which takes a fraction of the memory and can be measured. */
	json: string;
	groupId: string;
	/** It counts towards the flood limit, and of those that do, likely repeats come last. */
	mayBeOld?: boolean;
	isLikelyRepeat?: boolean;
	/** A device's login that the filters cut, until it is known whether another of that device passes. */
	isFiltered?: boolean;
}
