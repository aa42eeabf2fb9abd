import { DAY_MS } from '../../../nodes/ThreatIntel/core/time';
import { localDay } from '../../../nodes/ThreatIntel/core/zone';
import { byPriority } from '../../../nodes/ThreatIntel/findings/priority';
import { addDays } from '../days';
import type { CaseFinding } from '../store/read';
import type { Ticket } from './ticket';

export interface Due {
	dueOn: string;
	agreedDueOn: string;
	deadline: string | null;
}

const firstOf = (days: Array<string | null>) => days.filter((day) => day !== null).sort()[0];

/** By the calendar, since a day can have 23 hours. */
function dueDayOf({ setup, ofCase }: Ticket, { priority, found, changedAt }: CaseFinding): string {
	// A KEV listing brings its own deadline, so the priority to which it raised the finding does not count as well.
	const days = setup.dueDays[ofCase.deadline === null ? priority : found.priority];
	return addDays(localDay(changedAt + (days % 1) * DAY_MS, setup.timeZone), Math.floor(days));
}

/** The first day by which one of the findings is due. Of each priority, only the oldest matters. */
function firstDueDayOf(ticket: Ticket, findings: CaseFinding[]): string | null {
	const oldest = new Map<string, CaseFinding>();
	for (const finding of findings.toSorted((a, b) => b.changedAt - a.changedAt))
		oldest.set(finding.priority + finding.found.priority, finding);
	return firstOf([...oldest.values()].map((finding) => dueDayOf(ticket, finding))) ?? null;
}

/** For a ticket that is made or reopened. */
export function freshDue(ticket: Ticket, open: CaseFinding[]): Due {
	const { deadline } = ticket.ofCase;
	const agreedDueOn = firstDueDayOf(ticket, open) ?? localDay(Date.now(), ticket.setup.timeZone);
	return { dueOn: firstOf([agreedDueOn, deadline]) ?? agreedDueOn, agreedDueOn, deadline };
}

/** An open ticket keeps its day, also one that a person chose, unless it becomes more urgent or its deadline moves. */
export function followingDue(ticket: Ticket, open: CaseFinding[]): Due {
	const { row, ofCase } = ticket;
	const { priority, dueOn } = row;
	if (dueOn === null) return freshDue(ticket, open);
	const risen = priority === null ? [] : open.filter((finding) => byPriority(finding, { priority }) < 0);
	const agreedDueOn = firstOf([row.agreedDueOn ?? dueOn, firstDueDayOf(ticket, risen)]) ?? dueOn;
	const limit = ofCase.deadline === row.deadline ? dueOn : ofCase.deadline;
	return { dueOn: firstOf([agreedDueOn, limit]) ?? dueOn, agreedDueOn, deadline: ofCase.deadline };
}
