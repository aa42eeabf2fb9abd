import type { Store } from '../store/store';

/** Puts off all that is due, so that no execution starts before the system wants to hear from us again. */
export async function pauseWork(store: Store, name: string, until: number): Promise<void> {
	await store.write({ actor: name }, async ({ db }) => {
		await db
			.updateTable('work')
			.set({ dueAt: until })
			.where('name', '=', name)
			.where('dueAt', '<', until)
			.execute();
	});
}
