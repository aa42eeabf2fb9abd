import { DAY_MS } from '../../../nodes/ThreatIntel/core/time';
import type { Database } from '../database/schema';
import { digestOf } from '../digest';
import { NOTICE } from '../store/entries';
import { WATCH } from '../store/entry';
import type { Store } from '../store/store';
import { deleteName } from './hold';
import { isN8nStarting, isPublishedHere } from './holder';

const EXPIRY_DAYS = 30;

async function readAbandoned(db: Database) {
	const rows = await db
		.selectFrom('names')
		.select(['name', 'holder', 'seenAt'])
		.where('seenAt', '<', Date.now() - EXPIRY_DAYS * DAY_MS)
		.execute();
	return rows.filter(({ holder, name }) => !isPublishedHere(holder, name));
}

/** Deletes the Names that nobody has published for 30 days, each with a notice. With none, it writes nothing. */
export async function expireNames(store: Store): Promise<void> {
	if (isN8nStarting() || (await readAbandoned(store.db)).length === 0) return;
	await store.write({ actor: 'the clock' }, async (tx) => {
		for (const { name, seenAt } of await readAbandoned(tx.db)) {
			await deleteName(tx.db, name);
			const notice = {
				headline: `The Name '${name}' has expired`,
				text: `It has not been published for ${EXPIRY_DAYS} days, so what waited for it has been dropped. If it is published again, it starts afresh.`,
			};
			await tx.append(NOTICE.make(WATCH, notice, { key: digestOf('expired', name, seenAt) }));
		}
	});
}

/** Some Name has yet to read the entries after this revision, so retention must keep them. */
export async function revisionReadByAll(db: Database): Promise<number> {
	const { cursor } = await db
		.selectFrom('names')
		.select(({ fn }) => fn.min('cursor').as('cursor'))
		.executeTakeFirstOrThrow();
	return cursor ?? Number.MAX_SAFE_INTEGER;
}
