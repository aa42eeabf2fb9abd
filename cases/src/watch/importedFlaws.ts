import type { IPollFunctions } from 'n8n-workflow';
import { scan } from '../../../nodes/ThreatIntel/actions/finding/collect';
import { attempt, Fault } from '../../../nodes/ThreatIntel/core/fault';
import { isLeak } from '../../../nodes/ThreatIntel/core/kinds';
import { withPlan, type KeptLookUps, type Plan } from '../../../nodes/ThreatIntel/trigger/plan';
import type { Store } from '../store/store';
import { listOf, resolveUnlisted, type Listing } from '../store/unwatched';

/** Undefined unless every list of exposure was read whole. */
async function listExposure({ targets, organisation, policy, failures }: Plan): Promise<Listing | undefined> {
	const search = { organisation, concurrency: policy.concurrency, matches: () => true };
	const exposure = targets.filter(({ kind }) => !isLeak(kind));
	const findingIds = new Set<string>();
	const faults = await scan(exposure, search, ({ record }) => findingIds.add(record.findingId));
	const lists = new Set(exposure.map(({ kind, name }) => listOf(kind, name)));
	return faults.length + failures.length === 0 ? { findingIds, lists } : undefined;
}

/** A flaw that was fixed just before the move is in no baseline of this watch, so the engine never misses it. */
export async function checkImportedFlaws(
	context: IPollFunctions,
	store: Store,
	name: string,
	lookUps: KeptLookUps,
): Promise<void> {
	const imported = store.db.selectFrom('unwatchedFlaws').select('findingId').where('source', '=', 'import');
	if (!(await imported.limit(1).executeTakeFirst())) return;
	// The watch reports what is wrong with the service, and the next hour tries again.
	const listing = await attempt(async () => await withPlan(context, lookUps, listExposure));
	if (listing && !(listing instanceof Fault))
		await resolveUnlisted(store, { actor: name }, 'import', listing);
}
