import { isLeak } from '../../core/kinds';
import { oneLine } from '../../core/text';
import { DAY_MS } from '../../core/time';
import { digestOf, type Entry } from '../entry';
import { ACCEPTED } from '../exceptions';
import { shownIn } from './adoption';
import type { Seen } from './desk';
import { CLOSED, FILED, REOPENED, UPDATED, type Effect, type Ticket, type TicketLink } from './entries';
import type { Written } from './entries';
import { dueAtOf, priorityOf, type Job, type Policy } from './needs';

/** What a look at the ticket system has shown. `texts` is read only where a write is in doubt. */
export interface Sight {
	seen?: Seen;
	texts: string;
}

export const updated = (job: Job, { tells, writes }: Effect, at?: number): Entry =>
	UPDATED.make(job.of.id, job.filing.system, { ...job.place, tells, writes }, { at });

export function filed(
	job: Job,
	{ id, name, url }: TicketLink,
	{ tells, writes }: Effect,
	at?: number,
): Entry {
	const data = { ...job.place, id, name, url, ...(writes as Written), tells };
	return FILED.make(job.of.id, job.filing.system, data, { at });
}

/** A ticket that the log does not know: ours, whose reply was lost, or one to adopt. */
function learnOfTicket(job: Job, seen: Seen, texts: string, policy: Policy): Entry {
	const intent = job.filing.unconfirmed;
	if (intent?.data.does === 'create' && texts.includes(intent.data.ref))
		return filed(job, seen, intent.data, intent.at);
	const { title, priority = priorityOf(job) } = seen;
	const writes = { title, priority, dueAt: dueAtOf(job, policy), shows: '', isAdopted: true };
	return filed(job, seen, {
		writes,
		tells: shownIn(texts, job.findings, seen.closed?.at).map(({ revision }) => revision),
	});
}

const timeOf = ({ at = Infinity }: { at?: number }) => Math.min(at, Date.now());

function learnOfClosing(
	job: Job,
	ticket: Ticket,
	closed: NonNullable<Seen['closed']>,
	policy: Policy,
): Entry[] {
	const { of, filing } = job;
	const at = timeOf(closed);
	if (closed.mayBeOurs && filing.unconfirmed?.data.does === 'close')
		return [CLOSED.make(of.id, filing.system, { ...job.place, how: 'done', byPerson: false }, { at })];

	const mayBeFormerWorkflows =
		closed.mayBeOurs && ticket.isAdopted && at <= ticket.filedAt && !isLeak(of.kind);
	const how = mayBeFormerWorkflows ? 'done' : closed.how;
	const actor = oneLine(closed.by ?? 'a person', 100);
	const tooLate = new Set(filing.lastComment && at <= filing.lastComment.at ? filing.lastComment.tells : []);
	const shown = job.findings
		.filter(({ state }) => state === 'open' || (state === 'settled' && ticket.closed))
		.filter(({ revision }) => filing.told.has(revision) && !tooLate.has(revision))
		.map(({ key }) => key);
	const closing = { ...job.place, how, byPerson: true };
	const isException =
		(how === 'wontDo' || how === 'falsePositive') && (shown.length > 0 || of.group.by === 'flaw');
	if (!isException) return [CLOSED.make(of.id, actor, { ...closing, settles: shown }, { at })];

	const reason = `${ticket.name} was closed as ${oneLine(closed.as, 100)}`;
	const terms = {
		kind: how,
		reason,
		until: at + policy.acceptDays * DAY_MS,
		covers: shown,
		priority: ticket.priority,
	};
	return [
		ACCEPTED.make(of.id, actor, terms, { key: `ticket-${digestOf(ticket.id, at)}`, at }),
		CLOSED.make(of.id, actor, closing, { at }),
	];
}

/** Whether a person has changed a ticket from done to "won't do". */
function isCorrected(known: NonNullable<Ticket['closed']>, now: NonNullable<Seen['closed']>): boolean {
	if (known.how !== 'done' || (now.how !== 'wontDo' && now.how !== 'falsePositive')) return false;
	return !now.mayBeOurs || (known.byPerson && timeOf(now) > known.at);
}

/** The entries that bring the log a step nearer to what is there. None once they agree. */
export function learn(job: Job, { seen, texts }: Sight, policy: Policy): Entry[] {
	const { ticket, ticketIds, unconfirmed, system } = job.filing;
	if (!ticket || ticket.isFinal)
		return seen && !ticketIds.includes(seen.id) ? [learnOfTicket(job, seen, texts, policy)] : [];
	if (unconfirmed && texts.includes(unconfirmed.data.ref))
		return [updated(job, unconfirmed.data, unconfirmed.at)];

	const closed = seen ? seen.closed : { how: 'deleted' as const, as: '', mayBeOurs: false, isFinal: true };
	if (closed && (!ticket.closed || isCorrected(ticket.closed, closed)))
		return learnOfClosing(job, ticket, closed, policy);
	if (closed?.isFinal) return [updated(job, { writes: { isFinal: true } })];
	if (closed || !ticket.closed) return [];
	const byPerson = unconfirmed?.data.does !== 'reopen';
	return [REOPENED.make(job.of.id, byPerson ? 'a person' : system, { ...job.place, byPerson })];
}
