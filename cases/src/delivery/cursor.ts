import type { Database } from '../database/schema';
import type { NameRow } from '../database/tables/names';
import type { Store } from '../store/store';
import { queueDeliveries } from './queue';
import type { EntryReader } from './source';

const REVISIONS_PER_WRITE = 500;

async function latestRevision(db: Database): Promise<number> {
	const { revision } = await db.selectFrom('tenant').select('revision').executeTakeFirstOrThrow();
	return revision;
}

/** The revision after which a new Name starts. */
export async function firstCursorOf(db: Database, { types, lookBackMs }: EntryReader): Promise<number> {
	if (!lookBackMs) return await latestRevision(db);
	const { first } = await db
		.selectFrom('entries')
		.select(({ fn }) => fn.min<number | null>('revision').as('first'))
		.where('type', 'in', types)
		.where('at', '>', Date.now() - lookBackMs)
		.executeTakeFirstOrThrow();
	return first === null ? await latestRevision(db) : first - 1;
}

/** Turns the next entries into deliveries, and gives whether more are waiting. With none, it writes nothing. */
export async function readOn(store: Store, name: NameRow, reader: EntryReader): Promise<boolean> {
	const from = name.cursor ?? 0;
	const latest = await latestRevision(store.db);
	if (latest <= from) return false;
	const to = Math.min(latest, from + REVISIONS_PER_WRITE);

	await store.write({ actor: name.name }, async ({ db }) => {
		const { numUpdatedRows } = await db
			.updateTable('names')
			.set({ cursor: to })
			.where('name', '=', name.name)
			.where('cursor', '=', from)
			.executeTakeFirstOrThrow();
		if (numUpdatedRows === 0n) return;
		// With the types in the query, SQLite would choose their index and read all entries that have them.
		const entries = await db
			.selectFrom('entries')
			.selectAll()
			.where('revision', '>', from)
			.where('revision', '<=', to)
			.orderBy('revision')
			.execute();
		const wanted = entries.filter(({ type }) => reader.types.includes(type));
		if (wanted.length > 0) await queueDeliveries(db, name.name, await reader.toDeliveries(db, wanted, name));
	});
	return to < latest;
}
