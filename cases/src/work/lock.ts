import { upsert } from '../database/bulk';
import { randomKey } from '../digest';
import type { Store } from '../store/store';
import type { Transaction } from '../store/transaction';
import { Fault } from '../../../nodes/ThreatIntel/core/fault';

/** Longer than any one request to another system may take. A run that dies holds the next one up for this long. */
export const LOCK_MS = 60_000;

export interface Lock {
	/** Call it in the transaction that records an intent. It fails if another run has taken over. */
	renew(tx: Transaction): Promise<void>;
}

/** Runs `task` as the only run that writes to a system, in any process. Undefined if another is at work. */
export async function withLock<Result>(
	store: Store,
	name: string,
	task: (lock: Lock) => Promise<Result>,
): Promise<Result | undefined> {
	const own = { name, holder: randomKey() };
	const isTaken = await store.write({ actor: name }, async ({ db, now }) => {
		const held = await db.selectFrom('locks').select('until').where('name', '=', name).executeTakeFirst();
		// A lock that ends later than any can was taken before the clock went back.
		if (held && held.until > now && held.until <= now + 2 * LOCK_MS) return false;
		await upsert(db, 'locks', ['name'], [{ ...own, until: now + LOCK_MS }]);
		return true;
	});
	if (!isTaken) return undefined;

	async function renew({ db }: Transaction): Promise<void> {
		const { numUpdatedRows } = await db
			.updateTable('locks')
			.set({ until: Date.now() + LOCK_MS })
			.where(({ and }) => and(own))
			.executeTakeFirstOrThrow();
		if (numUpdatedRows === 0n)
			throw new Fault('stopped', `Another run has taken over the work for ${name}`, 'Nothing needs doing.');
	}

	try {
		return await task({ renew });
	} finally {
		await store.write(
			{ actor: name },
			async ({ db }) =>
				await db
					.deleteFrom('locks')
					.where(({ and }) => and(own))
					.execute(),
		);
	}
}
