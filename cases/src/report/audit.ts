import { toIso } from '../../../nodes/ThreatIntel/core/time';
import { selectFor } from '../database/bulk';
import type { Database } from '../database/schema';
import type { CaseRow } from '../database/tables/cases';
import type { EntryRow } from '../database/tables/log';
import { FOUND, STATUS } from '../store/entries';
import { isCaseId } from '../store/entry';
import { watchlistsOf } from '../store/read';
import { readTickets } from './briefs';
import { toCsv, type Columns } from './csv';
import { wordsOf } from './history';
import type { Stretch } from './period';
import { scanEntries } from './scan';

interface AuditRow extends ReturnType<typeof wordsOf> {
	entry: EntryRow;
	about?: Pick<CaseRow, 'name' | 'kind' | 'watchlists'>;
	ticket?: string;
}

const COLUMNS: Columns<AuditRow> = {
	time: ({ entry }) => toIso(entry.at),
	case_id: ({ entry }) => (isCaseId(entry.caseId) ? entry.caseId : null),
	case: ({ about }) => about?.name,
	kind: ({ about }) => about?.kind,
	priority: ({ entry }) => entry.priority,
	ticket: ({ ticket }) => ticket,
	finding_id: ({ entry }) => (entry.type === FOUND.type ? FOUND.dataOf(entry).id : null),
	event: ({ event }) => event,
	actor: ({ entry }) => entry.actor,
	detail: ({ detail }) => detail,
	type: ({ entry }) => entry.type,
	watchlist: ({ about }) =>
		about &&
		watchlistsOf(about)
			.map(({ name }) => name)
			.join(', '),
};

async function* readAudit(db: Database, period: Stretch, zone: string): AsyncGenerator<AuditRow[]> {
	const events = db.selectFrom('entries').selectAll().where('type', '!=', STATUS.type);
	for await (const entries of scanEntries(events, period)) {
		const ids = entries.map(({ caseId }) => caseId);
		const cases = await selectFor(ids, (some) =>
			db.selectFrom('cases').select(['id', 'name', 'kind', 'watchlists']).where('id', 'in', some),
		);
		const casesById = new Map(cases.map((row) => [row.id, row]));
		const tickets = new Map<string, string[]>();
		for (const { caseId, name } of await readTickets(db, ids))
			if (name) tickets.set(caseId, [...(tickets.get(caseId) ?? []), name]);

		yield entries.map((entry) => ({
			...wordsOf(entry, zone),
			entry,
			about: casesById.get(entry.caseId),
			ticket: tickets.get(entry.caseId)?.join(', '),
		}));
	}
}

/** A row for each entry of the period but the watch's hourly Status, with the priority that held at the time. */
export const auditCsv = (db: Database, period: Stretch, zone: string): AsyncGenerator<string> =>
	toCsv(COLUMNS, readAudit(db, period, zone));
