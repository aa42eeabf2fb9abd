import type { JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import { toIso } from '../../../nodes/ThreatIntel/core/time';
import type { CaseRow } from '../database/tables/cases';
import { watchlistsOf } from './read';
import type { Store } from './store';
import { accountsOf, hostOf } from './terms';
import { describeFindings, readLeadingFindings, type TextStyle } from './text';

const distinct = (values: Array<string | null | undefined>): string[] => [
	...new Set(values.flatMap((value) => value ?? [])),
];

/** A case as workflows get it. Only `title` and `description` are safe to render: the rest is outside text. */
export async function toCaseItem(store: Store, row: CaseRow, style: TextStyle): Promise<JsonRecord> {
	const { findings, total } = await readLeadingFindings(store.db, row);
	const { title, description } = describeFindings(findings, style, { total });
	const tickets = await store.db
		.selectFrom('tickets')
		.select(['system', 'remoteId', 'name', 'url', 'state'])
		.where('caseId', '=', row.id)
		.where('remoteId', 'is not', null)
		.execute();
	return {
		caseId: row.id,
		title,
		description,
		state: row.state,
		priority: row.priority,
		kind: row.kind,
		role: row.role,
		accounts: distinct(findings.flatMap(({ found }) => accountsOf(found))),
		device: row.groupBy === 'device' ? row.name : null,
		hosts: distinct(findings.map(({ found }) => hostOf(found))),
		watchlists: watchlistsOf(row),
		findings: row.findingCount,
		openFindings: row.openCount,
		origin: row.origin,
		openedAt: toIso(row.openedAt),
		closedAt: row.closedAt === null ? null : toIso(row.closedAt),
		dueOn: row.dueOn,
		isOverdue: row.isOverdue === 1,
		revision: row.revision,
		url: store.linkTo(row.id) ?? null,
		tickets: tickets.map(({ system, remoteId, name, url, state }) => ({
			system,
			id: remoteId,
			name,
			url,
			state,
		})),
	};
}
