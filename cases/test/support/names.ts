import { keepName } from '../../src/names/hold';

/** Gives a tenant a Name, as publishing a trigger does. `use` has `name` and `on`, and may have `filter`. */
export async function giveName(tenant, use) {
	const holder = {
		id: `workflow/${use.name}`,
		workflowId: 'workflow',
		instanceId: 'n8n',
		label: use.name,
		isRestarted: false,
	};
	return await keepName(tenant.store, holder, { followsCases: use.on !== 'watch', ...use });
}
