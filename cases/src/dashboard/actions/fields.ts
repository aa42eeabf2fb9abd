import { isBlank, refuse, type Parser } from '../../../../nodes/ThreatIntel/core/input';
import { oneLine } from '../../../../nodes/ThreatIntel/core/text';
import { localDay } from '../../../../nodes/ThreatIntel/core/zone';
import { addDays, endOfDay } from '../../days';
import { digestOf, randomKey } from '../../digest';
import { MAX_REASON_LENGTH, textUpTo } from '../../store/limits';
import type { Call } from '../call';
import { dateIn, required } from '../query';

export const typedText =
	(maxLength: number): Parser<string> =>
	(value) =>
		isBlank(value) ? refuse('is empty', 'Fill it in.') : textUpTo(maxLength)(value);

export const readReason = (form: URLSearchParams): string =>
	oneLine(required(form, 'text', 'Reason', typedText(MAX_REASON_LENGTH)), MAX_REASON_LENGTH);

/** The days on which an exception may end. */
export function lastDaysFor({ now, zone, settings }: Call): { earliest: string; latest: string } {
	const today = localDay(now, zone);
	return { earliest: today, latest: addDays(today, settings.maxExceptionDays) };
}

/** Gives the end of that day. */
export const readUntil = (call: Call, form: URLSearchParams): number =>
	required(form, 'lastDay', 'Last day', (value) => {
		if (isBlank(value)) refuse('is empty', 'Every exception ends: choose a day.');
		const day = localDay(dateIn(call.zone)(value), call.zone);
		const { earliest, latest } = lastDaysFor(call);
		if (day < earliest || day > latest)
			refuse('is out of range', `Choose a day from ${earliest} to ${latest}.`);
		return endOfDay(day, call.zone);
	});

/** Each form that is shown has an ID of its own, so one that is sent twice, as by a double click, counts once. */
export const keyOf = ({ email }: Call, form: URLSearchParams, item: string): string =>
	form.has('formId') ? digestOf(email, String(form), item) : randomKey();
