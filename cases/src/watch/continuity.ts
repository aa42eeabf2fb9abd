import { readFileSync, writeFileSync } from 'node:fs';
import type { IDataObject } from 'n8n-workflow';
import { attempt } from '../../../nodes/ThreatIntel/core/fault';
import { localTime } from '../../../nodes/ThreatIntel/core/zone';
import { makeFolder, pathInFolder } from '../database/builtIn';
import { digestOf } from '../digest';
import { NOTICE } from '../store/entries';
import { WATCH } from '../store/entry';
import type { Store } from '../store/store';

// A database cannot tell by itself that it was cleared or restored. So n8n's static data keeps the tenant's ID, and a
// file in n8n's folder keeps its revision, since n8n saves no static data for a poll that starts no execution.

const keyOf = (tenant: string) => `tenant ${tenant}`;

/** Whether this trigger has ever opened a tenant. If not, its first poll cannot be that of a restart. */
export const hasSeen = (staticData: IDataObject): boolean =>
	Object.keys(staticData).some((key) => key.startsWith(keyOf('')));

const CLEARED = {
	headline: 'The database of cases was made anew',
	text: "Its earlier cases are gone, and the watch has taken a new, silent baseline. If you have a backup, restore it. Otherwise switch on 'Day One' in the Watch Trigger: it records what is listed now, and the cases find their tickets again.",
};

const restored = (lastChange: string) => ({
	headline: 'The database of cases was restored from a backup',
	text: `Its last change is of ${lastChange}. The watch records again what has leaked since, and the cases find their tickets again. Exceptions and notes that were made since then are lost, and your own steps may get items again, with the same eventId.`,
});

async function addNotice(store: Store, notice: typeof CLEARED, key: string): Promise<void> {
	await store.write({ actor: WATCH }, async (tx) => await tx.append(NOTICE.make(WATCH, notice, { key })));
}

/** Says once that the database is not the one that this trigger last wrote to. */
export async function noteContinuity(store: Store, staticData: IDataObject, timeZone: string): Promise<void> {
	const { db, tenant } = store;
	const readTenant = async () => await db.selectFrom('tenant').selectAll().executeTakeFirstOrThrow();
	const { id } = await readTenant();
	if ((staticData[keyOf(tenant)] ?? id) !== id) await addNotice(store, CLEARED, digestOf('cleared', id));
	staticData[keyOf(tenant)] = id;

	// With PostgreSQL, n8n's folder may be empty or read-only. The tickets then still show a restore.
	const path = pathInFolder(`${tenant}.${id}.revision`);
	const lastRevision = Number(await attempt(() => readFileSync(path, 'utf8')));
	// It is read after the file, in which another watch of the tenant may just have noted a later one.
	const { revision } = await readTenant();
	if (lastRevision > revision) {
		const latest = await db
			.selectFrom('entries')
			.select('at')
			.orderBy('revision', 'desc')
			.limit(1)
			.executeTakeFirst();
		await addNotice(
			store,
			restored(localTime(latest?.at ?? 0, timeZone)),
			digestOf('restored', lastRevision),
		);
	}
	if (lastRevision === revision) return;
	await attempt(() => {
		makeFolder();
		writeFileSync(path, String(revision));
	});
}
