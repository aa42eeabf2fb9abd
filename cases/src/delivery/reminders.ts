import { insertAll, selectFor } from '../database/bulk';
import type { Database } from '../database/schema';
import type { NewDelivery } from './source';

/** The items that a Name has never queued, by their `eventId`. It remembers them for as long as their case is kept. */
export async function keepUnheard(db: Database, name: string, items: NewDelivery[]): Promise<NewDelivery[]> {
	const known = await selectFor(
		items.map(({ eventId }) => eventId),
		(some) => db.selectFrom('reminders').select('key').where('name', '=', name).where('key', 'in', some),
	);
	const heard = new Set(known.map(({ key }) => key));
	const unheard: NewDelivery[] = [];
	for (const item of items) {
		if (!heard.has(item.eventId)) unheard.push(item);
		heard.add(item.eventId);
	}
	await insertAll(
		db,
		'reminders',
		unheard.map(({ eventId, caseId }) => ({ name, key: eventId, caseId, data: '' })),
	);
	return unheard;
}
