import { isLeak } from '../../core/kinds';
import { DAY_MS } from '../../core/time';
import { byPriority } from '../../findings/priority';
import { partition } from '../../findings/group';
import type { Priority } from '../../findings/priorityTable';
import { earliest, type Case, type CaseFinding } from '../case';
import { digestOf, type Entry, type Remarks } from '../entry';
import { ESCALATED, FOUND } from '../found';
import { slotOf } from '../history';
import { emptyFiling, type Filing, type Place } from './entries';
import { nameOf, routeOf, type Route } from './routes';

export interface Policy {
	tenant: string;
	/** Whether the tickets of an earlier release's workflows are taken over. */
	adopts: boolean;
	lowestPriority: Priority;
	dueDays: Record<Priority, number>;
	acceptDays: number;
	ticketsPerHour: number;
	searchLagMs: number;
	routes: Route[];
	timeZone: string;
	dashboardUrl?: string;
}

/** The part of a case that goes to one place. */
export interface Job {
	of: Case;
	filing: Filing;
	/** For the entries of its next step. */
	place: Place;
	findings: CaseFinding[];
	/** The most urgent first. */
	open: CaseFinding[];
	/** The findings whose latest change the ticket has not heard of. */
	untold: CaseFinding[];
	notes: Array<Entry<Remarks>>;
}

/** A finding stays with the ticket that first heard of it, whatever the routes say later. */
export function jobsOf(one: Case, system: string, routes: Route[]): Job[] {
	const filings = one.filings.filter((filing) => filing.system === system);
	const owners = new Map(
		filings.flatMap(({ route, told, unconfirmed }) =>
			[...told, ...(unconfirmed?.data.tells ?? [])].map((revision) => [slotOf(revision), route] as const),
		),
	);
	const routeFor = (finding: CaseFinding) =>
		owners.get(slotOf(finding.revision)) ?? nameOf(routeOf(routes, finding));
	const notes = (one.entries as Array<Entry<Remarks>>).filter(({ data }) => data.note);

	return partition(one.findings, routeFor).map((findings) => {
		const route = routeFor(findings[0]);
		const filing = filings.find((other) => other.route === route) ?? emptyFiling({ system, route });
		return {
			of: one,
			filing,
			place: { system, route, asOf: Math.max(Date.now(), (filing.asOf ?? 0) + 1) },
			findings,
			open: findings.filter(({ state }) => state === 'open').sort(byPriority),
			untold: findings.filter(({ revision }) => !filing.told.has(revision)),
			notes: notes.filter(({ key }) => !filing.told.has(key)),
		};
	});
}

export const priorityOf = ({ open, of }: Job): Priority => open[0]?.priority ?? of.priority;

export const showsOf = ({ open }: Job): string => digestOf(open.map(({ revision }) => revision));

export const untoldOf = ({ untold }: Job): string => digestOf(untold.map(({ revision }) => revision));

/** A refused edit or closing must not hold up news. */
export const retryAtOf = (job: Job): number =>
	job.filing.refusal?.untold === untoldOf(job) ? job.filing.refusal.retryAt : 0;

/** A date that an escalation has set, or else the first by which an open finding is due. */
export function dueAtOf({ of, open, filing: { ticket } }: Job, { dueDays }: Policy): number {
	const set = ESCALATED.in(of.entries).findLast(({ data }) => data.dueAt)?.data.dueAt;
	const promised = ticket && !ticket.closed && !ticket.isStale ? ticket.dueAt : undefined;
	const dates = open.map(({ changedAt, priority }) => changedAt + dueDays[priority] * DAY_MS);
	return set ?? earliest([promised, ...dates]) ?? Date.now();
}

/** The trigger also counts the hosts that it never emitted, such as those of its baseline. */
export function hasUnloggedHosts({ of }: Job): boolean {
	const { status, open = 0 } = FOUND.in(of.entries).at(-1)?.data ?? {};
	if (status !== 'resolved' || (of.exception && of.exception.kind !== 'mute')) return false;
	return open === null || open > of.findings.filter(({ state }) => state !== 'resolved').length;
}

/** `look` writes nothing to the ticket system. It finds out what is there. */
export type Need = 'create' | 'reopen' | 'comment' | 'edit' | 'close' | 'look';

/** What the log alone says should happen next. A person's closing has settled what they saw, so what is open is news. */
export function needOf(job: Job, policy: Policy): Need | undefined {
	const { filing, open, untold, notes } = job;
	const { ticket } = filing;
	const isWanted = open[0] !== undefined && byPriority(open[0], { priority: policy.lowestPriority }) <= 0;
	const inDoubt = filing.unconfirmed || filing.refusal ? 'look' : undefined;

	if (!ticket || ticket.isFinal) {
		if (isWanted) return 'create';
		// A flaw's ticket from an earlier release must still hear that it is fixed.
		const isFixed = !isLeak(job.of.kind) && untold.some(({ state }) => state === 'resolved');
		return !ticket && policy.adopts && isFixed ? 'look' : inDoubt;
	}
	if (ticket.closed) return isWanted ? 'reopen' : notes.length > 0 ? 'comment' : inDoubt;
	if (untold.length > 0 || notes.length > 0) return 'comment';
	if (open.length > 0) return ticket.shows === showsOf(job) && !ticket.isStale ? inDoubt : 'edit';
	return ticket.isLeftOpen || hasUnloggedHosts(job) ? inDoubt : 'close';
}
