import { upsert } from '../../src/database/bulk';
import { randomKey } from '../../src/digest';
import { blankRow } from '../../src/tickets/ticket';

/** Gives a case an open ticket in Jira, or one with these columns changed, as its ticket workflow would. */
export async function saveTicket(tenant, caseId, columns = {}) {
	const row = {
		...blankRow({ caseId, system: 'Jira', route: '', mark: null }),
		state: 'open',
		remoteId: '1',
		name: 'SEC-1',
		url: 'https://jira.example.com/browse/SEC-1',
		...columns,
	};
	await tenant.store.write({ actor: 'Jira', name: 'Jira' }, async (tx) => {
		await upsert(tx.db, 'tickets', ['caseId', 'system', 'route'], [row]);
		tx.touch({ caseId, key: randomKey(), revision: 0 });
	});
}
