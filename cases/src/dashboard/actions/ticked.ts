import { attempt, Fault } from '../../../../nodes/ThreatIntel/core/fault';
import { refuse } from '../../../../nodes/ThreatIntel/core/input';
import type { Transaction } from '../../store/transaction';
import type { Call } from '../call';
import type { FormResult } from '../results';
import { keyOf } from './fields';

/** No page shows more at once. */
export const MAX_TICKED = 100;

export function readTicked(form: URLSearchParams, name = 'item'): string[] {
	const items = [...new Set(form.getAll(name))];
	if (items.length === 0) refuse('Nothing is ticked', 'Tick at least one row.');
	if (items.length > MAX_TICKED) refuse('Too many rows are ticked', `Tick at most ${MAX_TICKED} at a time.`);
	return items;
}

/** `refused` has the reason for each row's value. The form comes back with only those rows ticked. */
export function resultOf(
	form: URLSearchParams,
	done: string | undefined,
	refused: Map<string, string>,
): FormResult {
	if (refused.size === 0) return { done, refusals: [] };
	const typed = new URLSearchParams(
		[...form].filter(([name, value]) => name !== 'item' || refused.has(value)),
	);
	return { done, refusals: [...new Set(refused.values())], typed: String(typed) };
}

/** Each ticked row has a write of its own, so one that is refused does not hold back the others. */
export async function changeTicked(
	call: Call,
	form: URLSearchParams,
	change: (tx: Transaction, item: string, key: string) => Promise<void>,
	describeDone: (count: number) => string,
): Promise<FormResult> {
	const items = readTicked(form);
	const refused = new Map<string, string>();
	for (const item of items) {
		const key = keyOf(call, form, item);
		const once = async (tx: Transaction) => {
			if (!(await tx.hasEntry(key))) await change(tx, item, key);
		};
		const outcome = await attempt(async () => await call.store.write({ actor: call.email }, once));
		if (outcome instanceof Fault) refused.set(item, outcome.withCure);
	}
	const count = items.length - refused.size;
	return resultOf(form, count > 0 ? describeDone(count) : undefined, refused);
}
