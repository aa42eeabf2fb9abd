import type { Database } from '../database/schema';
import type { CaseRow } from '../database/tables/cases';
import { workOf } from '../work/queue';
import { quote } from './alert';

/** The address of a linked ticket is whatever a workflow gave, so one that could end its link is left out. */
const SAFE_LINK = /^https?:\/\/[^\s<>"|`]{1,300}$/i;

const readTickets = async (db: Database, caseId: string) =>
	await db
		.selectFrom('tickets')
		.select(['system', 'state', 'name', 'url', 'problem'])
		.where('caseId', '=', caseId)
		.execute();

export async function readTicketLinks(db: Database, caseId: string): Promise<string[]> {
	const tickets = await readTickets(db, caseId);
	return tickets.flatMap(({ state, url }) => (state === 'open' && url && SAFE_LINK.test(url) ? url : []));
}

/** The published Names that file tickets. */
const readFilers = async (db: Database) =>
	await db
		.selectFrom('names')
		.selectAll()
		.where('on', 'in', ['ticketWork', 'ticketTasks'])
		.where('isPublished', '=', 1)
		.execute();

/** Whether a case that has no ticket may get one in a moment. */
export async function isTicketComing(db: Database, row: CaseRow): Promise<boolean> {
	const tickets = await readTickets(db, row.id);
	if (tickets.some(({ state, problem }) => state === 'open' || problem !== null)) return false;
	return (await readFilers(db)).some((name) => workOf(name, [row]).length > 0);
}

/** For an alert that has no ticket to link to. */
export async function whyNoTicket(db: Database, row: CaseRow): Promise<string> {
	const tickets = await readTickets(db, row.id);
	const open = tickets.find(({ state }) => state === 'open');
	if (open) return `Its ticket is ${quote(open.name)} in ${quote(open.system)}.`;

	const because = (reason: string) => `It has no open ticket yet. ${reason}`;
	const troubled = tickets.find(({ problem }) => problem !== null);
	if (troubled) return because(`${quote(troubled.system)}: ${quote(troubled.problem)}`);

	const published = await readFilers(db);
	if (published.length === 0) return because('No ticket workflow is published.');
	const filers = published.filter((name) => workOf(name, [row]).length > 0);
	if (filers.length === 0) return because('The filters of the ticket workflow leave it out.');
	const failing = filers.find(({ error }) => error !== null);
	if (failing) return because(`'${quote(failing.name)}' is failing: ${quote(failing.error)}`);

	const waiting = await db.selectFrom('work').select('name').where('caseId', '=', row.id).execute();
	const isUnderWay =
		tickets.length > 0 || filers.some(({ name }) => waiting.some((work) => work.name === name));
	return because(isUnderWay ? 'It is still being filed.' : "The ticket workflow's settings give it none.");
}
