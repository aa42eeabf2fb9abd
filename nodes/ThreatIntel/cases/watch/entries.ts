import { entryType } from '../entry';

/** In place of a case's ID, for entries about the watch and the log themselves. */
export const WATCH = 'watch';

/** The trigger's Status item. */
export interface Status {
	healthy: boolean;
	from: string;
	to: string;
	findings: { emitted: number };
	problems: string[];
	incidents?: Array<{ cause: string; from: string; to: string | null }>;
}

/** Emissions that never reached the log. `missing` is null where a Status is missing too. */
export interface Gap {
	since: number;
	missing: number | null;
}

export const STATUS = entryType<Status & { gap?: Gap }>('status');

/**
 * Ends a gap. `unfilled` emissions were counted, and could not be told from what was there before. `gone` has the IDs
 * of open flaws that the listing lacked, which the next one is to confirm.
 */
export const FILLED = entryType<{ recorded: number; unfilled: number; gone?: string[] }>('filled');

/** The daily clearing of old cases, with an estimate of the log's size after it. */
export const SWEPT = entryType<{ deletedCases: number; rows: number; bytes: number }>('swept');

export const DAMAGED = entryType<{ count: number; firstRowIds: number[] }>('damaged');

/** A ticket system cannot be reached, or with a null `reason` can be again. */
export const OUTAGE = entryType<{ system: string; reason: string | null }>('outage');
