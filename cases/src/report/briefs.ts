import type { Priority } from '../../../nodes/ThreatIntel/findings/priority';
import { selectFor } from '../database/bulk';
import type { Database } from '../database/schema';
import type { CaseRow, CaseState } from '../database/tables/cases';
import type { TicketRow } from '../database/tables/tickets';
import { readCase, watchlistsOf } from '../store/read';
import { describeFindings, readLeadingFindings } from '../store/text';

/** A title counts the further findings without reading them. */
const FINDINGS_PER_TITLE = 10;

/** A case, as a list shows it. */
export interface Brief {
	id: string;
	revision: number;
	state: CaseState;
	priority: Priority;
	title: string;
	watchlists: string[];
	ticket: Pick<TicketRow, 'name' | 'url'> | null;
	openSince: number | null;
	closedAt: number | null;
	dueOn: string | null;
	/** The first instant at which it is overdue. */
	dueAt: number | null;
	isOverdue: boolean;
}

export const readTickets = async (db: Database, caseIds: string[]): Promise<TicketRow[]> =>
	await selectFor(caseIds, (some) =>
		db.selectFrom('tickets').selectAll().where('caseId', 'in', some).orderBy('system').orderBy('route'),
	);

async function titleOf(db: Database, row: CaseRow): Promise<string> {
	const { findings, total } = await readLeadingFindings(db, row, FINDINGS_PER_TITLE);
	return describeFindings(findings, { format: 'plain', timeZone: 'UTC' }, { total }).title;
}

export async function toBriefs(db: Database, rows: CaseRow[]): Promise<Brief[]> {
	const tickets = await readTickets(
		db,
		rows.map(({ id }) => id),
	);
	const briefs: Brief[] = [];
	for (const row of rows) {
		const filed = tickets.filter(({ caseId, name }) => caseId === row.id && name !== null);
		const ticket = filed.find(({ state }) => state === 'open') ?? filed[0];
		const isOpen = row.state === 'open';
		briefs.push({
			id: row.id,
			revision: row.revision,
			state: row.state,
			priority: row.priority,
			title: await titleOf(db, row),
			watchlists: watchlistsOf(row).map(({ name }) => name),
			ticket: ticket ? { name: ticket.name, url: ticket.url } : null,
			openSince: isOpen ? row.openedAt : null,
			closedAt: row.closedAt,
			dueOn: isOpen ? row.dueOn : null,
			dueAt: isOpen ? row.overdueAt : null,
			isOverdue: row.isOverdue === 1,
		});
	}
	return briefs;
}

export async function readBrief(db: Database, caseId: string): Promise<Brief | null> {
	const row = await readCase(db, caseId);
	const [brief = null] = await toBriefs(db, row ? [row] : []);
	return brief;
}
