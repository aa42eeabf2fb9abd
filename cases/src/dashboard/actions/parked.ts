import { oneOf } from '../../../../nodes/ThreatIntel/core/input';
import { counted } from '../../../../nodes/ThreatIntel/findings/kinds/kind';
import { retryParked, skipParked, type ItemKey } from '../../delivery/parked';
import type { Call } from '../call';
import { required } from '../query';
import type { FormResult } from '../results';
import { readTicked } from './fields';

const CHOICES = {
	retry: { change: retryParked, done: 'Handed out again:' },
	skip: { change: skipParked, done: 'Skipped' },
};

/** A row's value. An event's ID has no space, and a Name may. */
export const rowValueOf = ({ eventId, name }: ItemKey): string => `${eventId} ${name}`;

function parseRow(item: string): ItemKey {
	const [eventId = '', ...words] = item.split(' ');
	return { eventId, name: words.join(' ') };
}

export async function handleParked({ store, email }: Call, form: URLSearchParams): Promise<FormResult> {
	const keys = readTicked(form).map(parseRow);
	const { change, done } = CHOICES[required(form, 'choice', 'Choice', oneOf(['retry', 'skip'] as const))];
	let count = 0;
	for (const key of keys)
		if (await store.write({ actor: email }, async (tx) => await change(tx, key))) count++;
	const gone = keys.length - count;
	return {
		done: count > 0 ? `${done} ${counted(count, 'item')}.` : undefined,
		refusals: gone > 0 ? [`${counted(gone, 'item')} had already been retried or skipped.`] : [],
	};
}
