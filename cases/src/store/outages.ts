import { oneLine } from '../../../nodes/ThreatIntel/core/text';
import { upsert } from '../database/bulk';
import { OUTAGE_CHANGED } from './entries';
import { WATCH } from './entry';
import type { Store } from './store';

const MAX_REASON_LENGTH = 600;

/**
 * Notes that a system is failing, or without a `reason` that it works. Only a change is written. The alerts and the
 * dashboard read it, since nobody may look at a failed execution.
 */
export async function noteOutage(store: Store, system: string, reason?: string): Promise<void> {
	const known = await store.db
		.selectFrom('outages')
		.selectAll()
		.where('system', '=', system)
		.executeTakeFirst();
	const wasFailing = known !== undefined && known.endedAt === null;
	if (wasFailing === (reason !== undefined)) return;

	await store.write({ actor: system }, async (tx) => {
		const words = reason === undefined ? null : oneLine(reason, MAX_REASON_LENGTH);
		await tx.append(OUTAGE_CHANGED.make(WATCH, { system, reason: words }));
		if (words === null)
			await tx.db.updateTable('outages').set({ endedAt: tx.now }).where('system', '=', system).execute();
		else
			await upsert(tx.db, 'outages', ['system'], [{ system, reason: words, since: tx.now, endedAt: null }]);
	});
}
