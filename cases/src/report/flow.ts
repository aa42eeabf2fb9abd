import type { Database } from '../database/schema';
import type { MilestoneRow } from '../database/tables/log';
import { median } from './median';
import type { Period, Stretch } from './period';

export interface Flow {
	new: number;
	closed: number;
	openAtEnd: number;
}

export interface ResponseTimes {
	count: number;
	medianMs: number | null;
	worstMs: number | null;
	worstCaseId: string | null;
}

type Step = MilestoneRow['step'];

const OPENINGS: Step[] = ['opened'];
const CLOSINGS: Step[] = ['closed', 'accepted'];

const selectMilestones = (db: Database, steps: Step[], { from, to }: Stretch) =>
	db.selectFrom('milestones').where('step', 'in', steps).where('at', '>=', from).where('at', '<', to);

async function countMilestones(db: Database, steps: Step[], stretch: Stretch): Promise<number> {
	const { count } = await selectMilestones(db, steps, stretch)
		.select(({ fn }) => fn.countAll<number>().as('count'))
		.executeTakeFirstOrThrow();
	return count;
}

/**
 * A case that comes back is new again, and an exception closes one, so that the figures add up. What was open at a
 * week's end is worked out backwards from what is open now, so nothing before the period is read.
 */
export async function readFlow(db: Database, period: Period, openNow: number) {
	const afterwards = { from: period.to, to: Number.MAX_SAFE_INTEGER };
	const openedSince = await countMilestones(db, OPENINGS, afterwards);
	const closedSince = await countMilestones(db, CLOSINGS, afterwards);

	const flow: Flow = { new: 0, closed: 0, openAtEnd: openNow - openedSince + closedSince };
	const weeks: Array<Flow & { firstDay: string }> = [];
	for (const week of period.weeks.toReversed()) {
		const opened = await countMilestones(db, OPENINGS, week);
		const closed = await countMilestones(db, CLOSINGS, week);
		const openAtEnd = flow.openAtEnd - flow.new + flow.closed;
		weeks.unshift({ firstDay: week.firstDay, new: opened, closed, openAtEnd });
		flow.new += opened;
		flow.closed += closed;
	}
	return { flow, weeks };
}

/** From a case's opening to that step, for those that reached it in the period. */
async function timeUntil(db: Database, step: Step, period: Period): Promise<ResponseTimes> {
	const count = await countMilestones(db, [step], period);
	if (count === 0) return { count, medianMs: null, worstMs: null, worstCaseId: null };
	const times = selectMilestones(db, [step], period).select('afterMs');
	const middle = await times
		.orderBy('afterMs')
		.limit(count % 2 === 0 ? 2 : 1)
		.offset((count - 1) >> 1)
		.execute();
	const worst = await times.select('caseId').orderBy('afterMs', 'desc').limit(1).executeTakeFirst();
	return {
		count,
		medianMs: median(middle.map(({ afterMs }) => afterMs)) ?? null,
		worstMs: worst?.afterMs ?? null,
		worstCaseId: worst?.caseId ?? null,
	};
}

export const readResponseTimes = async (db: Database, period: Period) => ({
	toTicket: await timeUntil(db, 'ticketed', period),
	toContain: await timeUntil(db, 'contained', period),
	toClose: await timeUntil(db, 'closed', period),
});
