import { insertNew, selectFor } from '../database/bulk';
import type { NameRow } from '../database/tables/names';
import { queueDeliveries } from '../delivery/queue';
import { digestOf } from '../digest';
import { WATCH } from '../store/entry';
import type { Store } from '../store/store';
import { toDelivery, type Alert } from './alert';
import { readTroubles } from './health';
import type { AlertSettings } from './settings';

/** Alerts once to each trouble. A reminder lasts as long as its trouble, so a relapse gives a new alert. */
export async function checkTroubles(store: Store, row: NameRow, settings: AlertSettings): Promise<void> {
	const { name } = row;
	const troubles = await readTroubles(store.db, row, settings);
	const reminders = await store.db
		.selectFrom('reminders')
		.selectAll()
		.where('caseId', '=', WATCH)
		.where('name', '=', name)
		.execute();
	const heard = new Set(reminders.map(({ key }) => key));
	const present = new Set(troubles.flatMap(({ keys }) => keys));
	const due = troubles.filter(({ isDue, keys }) => isDue && keys.some((key) => !heard.has(key)));
	const over = reminders.filter(({ key }) => !present.has(key));
	if (due.length === 0 && over.length === 0) return;

	await store.write({ actor: name }, async ({ db }) => {
		await selectFor(
			over.map(({ key }) => key),
			(some) => db.deleteFrom('reminders').where('name', '=', name).where('key', 'in', some),
		);
		const remindersOfDue = due.flatMap(({ keys, allClear }) =>
			keys.map((key) => ({ name, key, caseId: WATCH, data: allClear ? JSON.stringify(allClear) : '' })),
		);
		await insertNew(db, 'reminders', remindersOfDue);
		await queueDeliveries(db, name, [
			...over.flatMap(({ key, data }) =>
				data ? toDelivery(digestOf('over', key), JSON.parse(data) as Alert) : [],
			),
			...due.map(({ keys, since, alert }) => toDelivery(digestOf(keys, since), alert)),
		]);
	});
}
