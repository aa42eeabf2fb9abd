import { sql } from 'kysely';
import { DAY_MS } from '../../../nodes/ThreatIntel/core/time';
import { PRIORITIES } from '../../../nodes/ThreatIntel/findings/priorityTable';
import type { Database } from '../database/schema';
import { isWork } from '../store/search';

/** The days up to which each column of ages reaches. */
export const AGES = { '0–2 days': 3, '3–13': 14, '14–59': 60, '60+': Infinity };

export interface OpenCounts {
	total: number;
	overdue: number;
	/** In the order of `AGES`. */
	byAge: number[];
}

type AgeCount = { ageColumn: number; isOverdue: number; count: number };

const sumOf = (tallies: AgeCount[]) => tallies.reduce((sum, { count }) => sum + count, 0);

const countsOf = (tallies: AgeCount[]): OpenCounts => ({
	total: sumOf(tallies),
	overdue: sumOf(tallies.filter(({ isOverdue }) => isOverdue)),
	byAge: Object.keys(AGES).map((_, column) => sumOf(tallies.filter(({ ageColumn }) => ageColumn === column))),
});

export const selectOpenWork = (db: Database) =>
	db.selectFrom('cases').where('cases.state', '=', 'open').where(isWork);

export async function countOpen(db: Database, now: number) {
	const passedLimits = Object.values(AGES)
		.filter(Number.isFinite)
		.map((days) => sql`case when ${sql.ref('openedAt')} <= ${now - days * DAY_MS} then 1 else 0 end`);
	const tallies = await selectOpenWork(db)
		.select(({ fn }) => [
			'priority',
			'isOverdue',
			sql<number>`${sql.join(passedLimits, sql` + `)}`.as('ageColumn'),
			fn.countAll<number>().as('count'),
		])
		.groupBy(['priority', 'isOverdue', 'ageColumn'])
		.execute();
	return {
		open: countsOf(tallies),
		openByPriority: PRIORITIES.map((priority) => ({
			priority,
			...countsOf(tallies.filter((tally) => tally.priority === priority)),
		})),
	};
}

/** Open cases whose ticket is wanted and not yet made, or at which a ticket workflow has yet to look. */
export async function countAwaitingTicket(db: Database) {
	const filers = db.selectFrom('names').select('name').where('on', 'in', ['ticketWork', 'ticketTasks']);
	return await selectOpenWork(db)
		.select(({ fn }) => [fn.countAll<number>().as('count'), fn.min<number | null>('openedAt').as('since')])
		.where(({ or, not, exists, selectFrom }) => {
			const tickets = selectFrom('tickets').select('caseId').whereRef('caseId', '=', 'cases.id');
			const work = selectFrom('work').select('caseId').whereRef('caseId', '=', 'cases.id');
			return or([
				exists(tickets.where('tickets.state', '=', 'none')),
				not(exists(tickets)).and(exists(work.where('work.name', 'in', filers))),
			]);
		})
		.executeTakeFirstOrThrow();
}

/** The systems that are failing now. */
export const readOutages = async (db: Database) =>
	await db
		.selectFrom('outages')
		.select(['system', 'reason', 'since'])
		.where('endedAt', 'is', null)
		.orderBy('since')
		.execute();
