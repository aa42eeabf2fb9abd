import { oneOf, refuse } from '../../../../nodes/ThreatIntel/core/input';
import { counted } from '../../../../nodes/ThreatIntel/findings/kinds/kind';
import { retryParked, skipParked, type ItemKey } from '../../delivery/parked';
import type { Transaction } from '../../store/transaction';
import type { Call } from '../call';
import { required } from '../query';
import type { FormResult } from '../results';
import { changeTicked } from './ticked';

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

export async function handleParked(call: Call, form: URLSearchParams): Promise<FormResult> {
	const { change, done } = CHOICES[required(form, 'choice', 'Choice', oneOf(['retry', 'skip'] as const))];

	async function handle(tx: Transaction, item: string): Promise<void> {
		if (!(await change(tx, parseRow(item))))
			refuse('An item had already been retried or skipped', 'This page shows those that are left.');
	}
	return await changeTicked(call, form, handle, (count) => `${done} ${counted(count, 'item')}.`);
}
