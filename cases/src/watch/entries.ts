import { counted } from '../../../nodes/ThreatIntel/findings/kinds/kind';
import { entryType } from '../store/entry';

/** `before` is the time up to which nothing had happened in the deleted cases. */
export const SWEPT = entryType<{ cases: number; before: number }>(
	'swept',
	({ cases }) => `Retention deleted ${counted(cases, 'case')}`,
);

export const DAY_ONE_ENDED = entryType<{ name: string }>(
	'dayOneEnded',
	({ name }) => `Day one of ${name} has recorded all that exists`,
);
