import type { CaseRow } from '../database/tables/cases';
import type { EntryRow, MilestoneRow } from '../database/tables/log';
import { CASE_EVENTS } from './entries';

const { opened, reopened, updated, escalated, closed, ticketFiled, accountContained } = CASE_EVENTS;

/** A customer's case can gain a staff login and become work, so each later change also makes sure of its opening. */
const IMPLY_OPENING = [opened.type, reopened.type, updated.type, escalated.type];

function stepOf(entry: EntryRow): MilestoneRow['step'] | undefined {
	if (IMPLY_OPENING.includes(entry.type)) return 'opened';
	if (entry.type === closed.type) return closed.dataOf(entry).as === 'accepted' ? 'accepted' : 'closed';
	if (entry.type === ticketFiled.type) return 'ticketed';
	return entry.type === accountContained.type ? 'contained' : undefined;
}

/** The milestone that an entry marks, if any. Insert it only if it is new, since the first of its kind counts. */
export function milestonesOf(
	entry: EntryRow,
	{ role, openedAt }: Pick<CaseRow, 'role' | 'openedAt'>,
): MilestoneRow[] {
	const step = stepOf(entry);
	if (!step || role === 'customer') return [];
	const at = step === 'opened' ? openedAt : Math.max(entry.at, openedAt);
	return [{ caseId: entry.caseId, openedAt, step, at, afterMs: at - openedAt }];
}
