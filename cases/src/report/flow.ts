import type { Database } from '../database/schema';
import { CASE_EVENTS } from '../store/entries';
import { isWork } from '../store/search';
import { median } from './median';
import type { Period, Stretch } from './period';
import { scanEntries } from './scan';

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

const OPENINGS = [CASE_EVENTS.opened.type, CASE_EVENTS.reopened.type];
const CLOSINGS = [CASE_EVENTS.closed.type];

/** Events of those types, but none of a customer's case. */
const selectEvents = (db: Database, types: string[]) =>
	db
		.selectFrom('entries')
		.where('entries.type', 'in', types)
		.where(({ exists, ref }) =>
			exists(db.selectFrom('cases').select('id').where('id', '=', ref('entries.caseId')).where(isWork)),
		);

async function countEvents(db: Database, types: string[], { from, to }: Stretch): Promise<number> {
	const { count } = await selectEvents(db, types)
		.select(({ fn }) => fn.countAll<number>().as('count'))
		.where('at', '>=', from)
		.where('at', '<', to)
		.executeTakeFirstOrThrow();
	return count;
}

/**
 * A case that comes back is new again, and an exception closes one, so that the figures add up. What was open at a
 * week's end is worked out backwards from what is open now, so nothing before the period is read.
 */
export async function readFlow(db: Database, period: Period, openNow: number) {
	const afterwards = { from: period.to, to: Number.MAX_SAFE_INTEGER };
	const openAtEnd =
		openNow - (await countEvents(db, OPENINGS, afterwards)) + (await countEvents(db, CLOSINGS, afterwards));

	const flow: Flow = { new: 0, closed: 0, openAtEnd };
	const weeks: Array<Flow & { firstDay: string }> = [];
	for (const week of period.weeks.toReversed()) {
		const opened = await countEvents(db, OPENINGS, week);
		const closed = await countEvents(db, CLOSINGS, week);
		weeks.unshift({
			firstDay: week.firstDay,
			new: opened,
			closed,
			openAtEnd: openAtEnd - flow.new + flow.closed,
		});
		flow.new += opened;
		flow.closed += closed;
	}
	return { flow, weeks };
}

/** From a case's opening to its first such event of the period. A case that opened twice counts twice. */
async function timeUntil(
	db: Database,
	type: string,
	period: Period,
	counts: (entry: { data: string }) => boolean = () => true,
): Promise<ResponseTimes> {
	const events = selectEvents(db, [type]).select(['revision', 'at', 'caseId', 'openedAt', 'data']);
	const durations = new Map<string, number>();
	let worst: { ms: number; caseId: string } | undefined;
	for await (const rows of scanEntries(events, period)) {
		for (const { at, caseId, openedAt } of rows.filter(counts)) {
			const opening = `${caseId} ${openedAt}`;
			if (openedAt === null || durations.has(opening)) continue;
			const ms = Math.max(0, at - openedAt);
			durations.set(opening, ms);
			if (!worst || ms > worst.ms) worst = { ms, caseId };
		}
	}
	return {
		count: durations.size,
		medianMs: median([...durations.values()]) ?? null,
		worstMs: worst?.ms ?? null,
		worstCaseId: worst?.caseId ?? null,
	};
}

export async function readResponseTimes(db: Database, period: Period) {
	const { ticketFiled, accountContained, closed } = CASE_EVENTS;
	return {
		toTicket: await timeUntil(db, ticketFiled.type, period),
		toContain: await timeUntil(db, accountContained.type, period),
		toClose: await timeUntil(db, closed.type, period, (entry) => closed.dataOf(entry).as !== 'accepted'),
	};
}
