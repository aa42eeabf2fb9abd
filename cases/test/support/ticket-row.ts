export async function openTicketFor(tenant, caseId) {
	const row = { caseId, system: 'Jira', route: '', state: 'open', remoteId: caseId, tries: 0 };
	await tenant.store.db.insertInto('tickets').values(row).execute();
}
