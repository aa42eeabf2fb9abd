import { byPriority } from '../../../nodes/ThreatIntel/findings/priority';
import type { Database } from '../database/schema';
import type { DeliveryRow } from '../database/tables/deliveries';
import { deleteDeliveries, queueDeliveries } from '../delivery/queue';
import { digestOf } from '../digest';
import { WATCH } from '../store/entry';
import type { Store } from '../store/store';
import type { Alert, Digest } from './alert';

/** Past this many, one digest stands for all. */
const MAX_MESSAGES = 10;
/** More than fit into a chat message. The rest are only counted. */
const MAX_ALERTS_IN_DIGEST = 50;

interface Unsent extends Pick<Digest, 'count' | 'alerts'> {
	row: DeliveryRow;
}

function toUnsent(row: DeliveryRow): Unsent {
	const data = JSON.parse(row.data) as Alert | Digest;
	return data.type === 'digest'
		? { row, count: data.count, alerts: data.alerts }
		: { row, count: 1, alerts: [data] };
}

const countOf = (group: Unsent[]) => group.reduce((sum, { count }) => sum + count, 0);

/** A new P1 is never buried among other alerts, so it has a group of its own. */
async function readCrowdedGroups(db: Database, name: string): Promise<Unsent[][]> {
	const rows = await db
		.selectFrom('deliveries')
		.selectAll()
		.where('name', '=', name)
		.where('attempts', '=', 0)
		.orderBy('position')
		.execute();
	const unsent = rows.map(toUnsent);
	const pages = ({ row, alerts }: Unsent) =>
		row.priority === 'P1' && alerts.every(({ type }) => type === 'urgent');
	const groups = [unsent.filter(pages), unsent.filter((one) => !pages(one))];
	return groups.filter((group) => group.length > 1 && countOf(group) > MAX_MESSAGES);
}

/** Those without a case come first, since nothing else leads to them. */
const byNeed = (a: Alert, b: Alert) => (a.priority ?? '').localeCompare(b.priority ?? '');

async function merge(db: Database, name: string, group: Unsent[]): Promise<void> {
	const rows = group.map(({ row }) => row);
	const eventIds = rows.map(({ eventId }) => eventId);
	const alerts = group.flatMap((one) => one.alerts).sort(byNeed);
	const digest: Digest = {
		type: 'digest',
		count: countOf(group),
		alerts: alerts.slice(0, MAX_ALERTS_IN_DIGEST),
	};
	await deleteDeliveries(db, name, eventIds);
	await queueDeliveries(db, name, [
		{
			eventId: digestOf(eventIds),
			caseId: WATCH,
			priority: rows.toSorted(byPriority)[0]?.priority ?? 'P4',
			label: `Alert: a digest of ${digest.count}`,
			data: digest,
			notBefore: Math.min(...rows.map(({ dueAt }) => dueAt)),
		},
	]);
}

/** Replaces the alerts that wait with a digest, if they are too many. Otherwise it only reads. */
export async function foldIntoDigests(store: Store, name: string): Promise<void> {
	if ((await readCrowdedGroups(store.db, name)).length === 0) return;
	await store.write({ actor: name }, async ({ db }) => {
		for (const group of await readCrowdedGroups(db, name)) await merge(db, name, group);
	});
}
