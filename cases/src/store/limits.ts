import { parseText, refuse, type Parser } from '../../../nodes/ThreatIntel/core/input';
import { formatCount } from '../../../nodes/ThreatIntel/core/limits';

/** With its last lines, a comment still fits the smallest ticket system's. */
export const MAX_NOTE_LENGTH = 2000;
export const MAX_REASON_LENGTH = 500;
export const MAX_SUBJECT_LENGTH = 320;

export const textUpTo =
	(maxLength: number): Parser<string> =>
	(value) => {
		const text = parseText(value);
		return text.length <= maxLength
			? text
			: refuse('is too long', `Shorten it to ${formatCount(maxLength)} characters.`);
	};
