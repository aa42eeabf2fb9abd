import { countWaitingRequests } from '../containment/approvals';
import type { Database } from '../database/schema';
import { countParked, listParked } from '../delivery/parked';
import { toBriefs } from './briefs';
import { readCoverage, readLastingBlindness } from './coverage';
import { countExceptions, listExceptions } from './exceptions';
import { readFlow, readResponseTimes } from './flow';
import { countNeedy, listNeedy } from './needs';
import type { Period } from './period';
import { countAwaitingTicket, countOpen, readOutages, selectOpenWork } from './standing';

async function listOverdue(db: Database, limit: number) {
	const overdue = selectOpenWork(db).selectAll().where('isOverdue', '=', 1);
	return await toBriefs(db, await overdue.orderBy('priority').orderBy('openedAt').limit(limit).execute());
}

/**
 * `flow`, `weeks`, `times` and `watch` are of the period, and the rest is as things stand now. Each list has its first
 * `listLength` rows, and a count of all. Customers' logins are in no figure. Call `passTime` first.
 */
export async function readFigures(db: Database, period: Period, now: number, listLength: number) {
	const { firstDay, lastDay, from, to } = period;
	const { open, openByPriority } = await countOpen(db, now);
	const { flow, weeks } = await readFlow(db, period, open.total);
	const exceptions = await countExceptions(db, now);
	return {
		now,
		period: { firstDay, lastDay, from, to },
		needsPerson: await listNeedy(db, listLength),
		needsPersonCount: await countNeedy(db),
		parked: await listParked(db, listLength),
		parkedCount: await countParked(db),
		awaitingApproval: await countWaitingRequests(db),
		awaitingTicket: await countAwaitingTicket(db),
		overdue: await listOverdue(db, listLength),
		open,
		openByPriority,
		flow,
		weeks,
		times: await readResponseTimes(db, period),
		exceptions: await listExceptions(db, listLength),
		exceptionsInForce: exceptions.inForce,
		exceptionsEndingSoon: exceptions.endingSoon,
		watch: await readCoverage(db, period, now),
		blindNow: await readLastingBlindness(db, now),
		outages: await readOutages(db),
	};
}

export type Figures = Awaited<ReturnType<typeof readFigures>>;
