import { counted } from '../../../nodes/ThreatIntel/findings/kinds/kind';
import { selectFor } from '../database/bulk';
import type { Database } from '../database/schema';
import type { EntryRow } from '../database/tables/log';
import { DELIVERY } from '../delivery/entries';
import type { NewDelivery } from '../delivery/source';
import { NOTICE } from '../store/entries';
import { watchlistsOf } from '../store/read';
import { passes } from '../work/filter';
import { quote, toDelivery, type Alert } from './alert';
import type { AlertSettings } from './settings';

export const NOTICE_TYPES = [NOTICE.type, DELIVERY.type];

/** An undelivered alert raises no further one, so the Names of alerts are left out. */
function alertOf(entry: EntryRow, alertNames: string[]): Alert | undefined {
	if (entry.type === NOTICE.type) {
		const { headline, text } = NOTICE.dataOf(entry);
		// A headline may name a ticket or an account.
		return { type: 'notice', headline: quote(headline), text };
	}
	const { name, outcome, count, error } = DELIVERY.dataOf(entry);
	if (outcome !== 'parked' || alertNames.includes(name)) return undefined;
	return {
		type: 'parked',
		headline: `'${quote(name)}' has parked ${counted(count, 'item')}`,
		text: `${quote(error)}\nIt waits until someone retries or skips it on the dashboard, under 'Needs a person'.`,
	};
}

/** The alerts of notices and of parked items. */
export async function alertsOfEntries(
	db: Database,
	entries: EntryRow[],
	{ filter, types }: AlertSettings,
): Promise<NewDelivery[]> {
	const names = await db.selectFrom('names').select('name').where('on', '=', 'alerts').execute();
	const alertNames = names.map(({ name }) => name);
	const raised = entries.flatMap((entry) => {
		const alert = alertOf(entry, alertNames);
		return alert && types.includes(alert.type) ? { entry, alert } : [];
	});
	const rows = await selectFor(
		raised.map(({ entry }) => entry.caseId),
		(some) => db.selectFrom('cases').selectAll().where('id', 'in', some),
	);
	return raised.flatMap(({ entry, alert }) => {
		const row = rows.find(({ id }) => id === entry.caseId);
		if (!row) return toDelivery(entry.key, alert);
		if (!passes(filter, { ...row, watchlists: watchlistsOf(row) })) return [];
		return toDelivery(entry.key, { ...alert, caseId: row.id, priority: row.priority });
	});
}
