// Takes over what people have done to a ticket. Built-in systems read it, and workflows report it with Update Ticket.
import { oneLine } from '../../../nodes/ThreatIntel/core/text';
import { DAY_MS } from '../../../nodes/ThreatIntel/core/time';
import { localDay } from '../../../nodes/ThreatIntel/core/zone';
import { counted } from '../../../nodes/ThreatIntel/findings/kinds/kind';
import { byPriority } from '../../../nodes/ThreatIntel/findings/priority';
import type { Tables } from '../database/schema';
import { REQUEST_TIMEOUT_MS } from '../http';
import { settle, undoClosing, unsettle } from '../store/changes';
import { isSameTheft } from '../store/coverage';
import { NOTICE } from '../store/entries';
import { makeException } from '../store/exceptions';
import { selectFindings, toCaseFinding, withIds, type FindingCondition } from '../store/read';
import type { Transaction } from '../store/transaction';
import { TICKET_CHANGED, TICKET_CLOSED, TICKET_REOPENED } from './entries';
import { confirm, dropIntent, intentOf } from './intents';
import { MISSING, setAside } from './problems';
import type { Closing, RemoteTicket } from './systems/system';
import { closerKeyOf, closingOf, isOnTicket, namesOf, NO_PROBLEM, readTicketFindings } from './ticket';
import { deleteTicket, saveTicket, talliesOf, type Ticket } from './ticket';
import { MAX_LISTED } from './wording';

const MAX_NAME_LENGTH = 100;
const SOMEONE = 'a person';

/** What is known of a ticket as it is now. A workflow may know only a part. */
export type Observed = Partial<Pick<RemoteTicket, 'name' | 'url' | 'title' | 'dueOn'>> & { closed?: Closing };

type Known = Pick<
	Tables['tickets'],
	'state' | 'stage' | 'name' | 'url' | 'dueOn' | 'remoteDueOn' | 'closing' | 'closedAt'
>;

const timeOf = ({ at = Infinity }: Closing) => Math.min(at, Date.now());

/** Whether a person has changed how a closed ticket was closed, as from Done to Won't Do. */
function isCorrected(row: Known, now: Closing): boolean {
	if ((closingOf(row)?.how ?? 'done') === now.how) return false;
	const isLater = row.stage === 'closedByPerson' && timeOf(now) > (row.closedAt ?? 0);
	return !now.mayBeOurs || now.how === 'done' || isLater;
}

/** Whether there is anything to learn but its title. */
export function differs(row: Known, { name, url, dueOn, closed }: Observed): boolean {
	if (row.state !== (closed ? 'closed' : 'open') || (closed && isCorrected(row, closed))) return true;
	const isMoved = (name ?? row.name) !== row.name || (url ?? row.url) !== row.url;
	return isMoved || (dueOn !== undefined && dueOn !== (row.remoteDueOn ?? row.dueOn));
}

/** The findings that stood on the ticket when it was closed. A comment may have landed just too late. */
function shownBy(ticket: Ticket, closedAt: number): FindingCondition {
	const { reportedRevision, commentedAt, revisionBeforeComment } = ticket.row;
	const isTooLate = commentedAt !== null && closedAt <= commentedAt;
	return (findings) =>
		findings.and([
			isOnTicket(ticket)(findings),
			findings('findings.revision', '<=', isTooLate ? (revisionBeforeComment ?? 0) : reportedRevision),
			findings('findings.changedAt', '<', isTooLate ? closedAt : Number.MAX_SAFE_INTEGER),
		]);
}

/** Leaks that came before the exception was known, and that it would have covered: the same theft on one more site. */
async function repeatsOf(tx: Transaction, ticket: Ticket, shown: FindingCondition): Promise<string[]> {
	const { ofCase, row } = ticket;
	if (ofCase.kind !== 'credential') return [];
	const known = (await selectFindings(tx.db).where(shown).limit(MAX_LISTED).execute()).map(toCaseFinding);
	const open = await readTicketFindings(tx.db, ticket, { states: ['open'], limit: MAX_LISTED });
	return open
		.filter((news) => byPriority(news, { priority: row.priority ?? ofCase.highestPriority }) >= 0)
		.filter(({ found }) => found.status === 'relisted' || known.some((one) => isSameTheft(found, one.found)))
		.map(({ id }) => id);
}

/** Deals with the findings that a closing was about: "won't do" makes an exception, and anything else settles them. */
export async function applyClosing(
	tx: Transaction,
	ticket: Ticket,
	closing: Closing,
	shown: FindingCondition,
): Promise<void> {
	const { row, setup, ofCase } = ticket;
	const reason = `${namesOf(ticket).name} was closed as ${oneLine(closing.as, MAX_NAME_LENGTH)}`;
	const closer = closerKeyOf(row);
	if (closing.how === 'done') {
		await settle(tx, row.caseId, shown, { reason, ticket: closer });
		return;
	}
	const any = await tx.db.selectFrom('findings').select('id').where(shown).limit(1).executeTakeFirst();
	if (!any && ofCase.groupBy !== 'flaw') return;
	const repeats = withIds(await repeatsOf(tx, ticket, shown));
	await makeException(tx, row.caseId, {
		kind: closing.how,
		reason,
		until: timeOf(closing) + setup.acceptDays * DAY_MS,
		shown: (findings) => findings.or([shown(findings), repeats(findings)]),
		shownPriority: row.priority ?? undefined,
		ticket: closer,
	});
}

/** Makes a change in the name of whoever closed the ticket, and as of then. */
export async function asCloser(
	tx: Transaction,
	{ ofCase }: Ticket,
	closing: Closing,
	change: () => Promise<void>,
): Promise<void> {
	const actor = oneLine(closing.by ?? SOMEONE, MAX_NAME_LENGTH);
	const at = Math.min(Math.max(timeOf(closing), ofCase.openedAt), Date.now());
	await tx.as({ ...tx.cause, actor, at }, change);
}

async function learnClosing(tx: Transaction, ticket: Ticket, closed: Closing): Promise<void> {
	const { row } = ticket;
	const closedAt = timeOf(closed);
	const shown = shownBy(ticket, closedAt);
	const closing = JSON.stringify({ how: closed.how, as: closed.as, by: closed.by, at: closedAt });
	await saveTicket(tx, ticket, { closedAt, closing }, 'personClosed');
	await asCloser(tx, ticket, closed, async () => {
		const as = oneLine(closed.as, MAX_NAME_LENGTH);
		await tx.append(TICKET_CLOSED.make(row.caseId, { ...namesOf(ticket), as }));
		if (row.state === 'closed' && closingOf(row)?.how !== 'done')
			await undoClosing(tx, row.caseId, closerKeyOf(row), `${row.name} was changed to ${as}`);
		await applyClosing(tx, ticket, closed, shown);
	});
	if (row.stage === 'reopened')
		await setAside(tx, ticket, 'The ticket was closed again as soon as it was reopened');
}

async function learnReopening(tx: Transaction, ticket: Ticket): Promise<void> {
	const { row, latestRevision } = ticket;
	// What ended while it was closed is no reason to close it again.
	const reportedRevision = talliesOf(ticket, 'open').length > 0 ? row.reportedRevision : latestRevision;
	await saveTicket(tx, ticket, { closedAt: null, commentedAt: null, reportedRevision }, 'personReopened');
	await tx.as({ ...tx.cause, actor: SOMEONE }, async () => {
		await tx.append(TICKET_REOPENED.make(row.caseId, namesOf(ticket)));
		await undoClosing(tx, row.caseId, closerKeyOf(row), `${row.name} was reopened`);
	});
}

/** Follows a ticket's name, title and due date. */
export async function learnFields(tx: Transaction, ticket: Ticket, observed: Observed): Promise<void> {
	const { row, setup } = ticket;
	const { name = row.name, url = row.url, title = row.title, dueOn } = observed;
	const isDueMoved = dueOn !== undefined && dueOn !== (row.remoteDueOn ?? row.dueOn);
	const due = isDueMoved ? { dueOn, agreedDueOn: dueOn, remoteDueOn: dueOn } : {};
	await saveTicket(tx, ticket, { ...due, name, url, title, site: setup.site ?? row.site });

	const names = namesOf({ ...ticket, row });
	if (name !== row.name)
		await tx.append(TICKET_CHANGED.make(row.caseId, { ...names, change: `is now ${name}` }));
	if (isDueMoved)
		await tx.append(TICKET_CHANGED.make(row.caseId, { ...names, change: `is now due on ${dueOn}` }));
}

/** Follows whether a ticket is open, and how it was closed. */
export async function learnState(
	tx: Transaction,
	ticket: Ticket,
	closed: Closing | undefined,
): Promise<void> {
	if (ticket.row.stage === 'missing') {
		await saveTicket(tx, ticket, NO_PROBLEM, 'reappeared');
		await tx.append(
			TICKET_CHANGED.make(ticket.row.caseId, { ...namesOf(ticket), change: 'can be seen again' }),
		);
	}
	const isKnownClosed = ticket.row.state === 'closed';
	if (closed && (!isKnownClosed || isCorrected(ticket.row, closed))) await learnClosing(tx, ticket, closed);
	if (closed?.isFinal) await saveTicket(tx, ticket, {}, 'reopenRefused');
	if (!closed && isKnownClosed) await learnReopening(tx, ticket);
}

/** Confirms a closing or reopening of ours that the ticket shows to have happened, and says whether there was one. */
export async function confirmMove(
	tx: Transaction,
	ticket: Ticket,
	closed: Closing | undefined,
): Promise<boolean> {
	const intent = intentOf(ticket.row);
	const action = intent?.write.action;
	const hasHappened = (action === 'close' && closed?.mayBeOurs) || (action === 'reopen' && !closed);
	if (!intent || !hasHappened) return false;
	await confirm(tx, ticket, intent, intent.at);
	return true;
}

/** Nobody has dealt with the findings of a ticket that is gone, so they stay open. */
export async function learnMissing(tx: Transaction, ticket: Ticket): Promise<void> {
	const { caseId, system, state, name } = ticket.row;
	if (intentOf(ticket.row)?.write.action !== 'create') await dropIntent(tx, ticket);
	if (state !== 'open') return await saveTicket(tx, ticket, {}, 'vanished');

	await saveTicket(tx, ticket, { ...NO_PROBLEM, problem: MISSING, problemSince: tx.now }, 'vanished');
	await tx.append(TICKET_CHANGED.make(caseId, { ...namesOf(ticket), change: 'was deleted, or is hidden' }));
	if (talliesOf(ticket, 'open').length === 0) return;
	const notice = {
		headline: `${name} is missing from ${system}`,
		text: 'It was deleted, or is hidden from the account. Its case stays open, and gets a new ticket when there is news. Give the account access to the ticket, or close the case once it is dealt with.',
	};
	await tx.append(NOTICE.make(caseId, notice));
}

/** Finds out whether the write that was in doubt has happened. A create is looked for by its mark instead. */
async function resolveIntent(
	tx: Transaction,
	ticket: Ticket,
	remote: RemoteTicket,
	texts: string,
): Promise<void> {
	const intent = intentOf(ticket.row);
	if (!intent || intent.write.action === 'create' || (await confirmMove(tx, ticket, remote.closed))) return;
	const landedBy = Math.min(intent.at + 2 * REQUEST_TIMEOUT_MS, tx.now);
	if (texts.includes(intent.ref)) return await confirm(tx, ticket, intent, landedBy);
	// An edit is simply made again, but what it may have written must not pass for a person's.
	const { title, dueOn } = intent.write.action === 'update' ? intent.write.changes : {};
	if (intent.write.action === 'update') ticket.row.described = '';
	if (title === remote.title) ticket.row.ownTitle = title;
	if (dueOn !== undefined && dueOn === remote.dueOn) ticket.row.remoteDueOn = dueOn;
	await dropIntent(tx, ticket);
}

/** Its ID now means a stranger's ticket, or none, as on another site. The case starts afresh. */
async function forgetTicket(tx: Transaction, ticket: Ticket): Promise<void> {
	const change = { ...namesOf(ticket), change: 'is on another site, or has lost its mark' };
	await deleteTicket(tx, ticket);
	await tx.append(TICKET_CHANGED.make(ticket.row.caseId, change));
}

/** Takes over what reading a ticket has shown. `texts` are needed only where a comment is in doubt. */
export async function learnRemote(
	tx: Transaction,
	ticket: Ticket,
	remote: RemoteTicket | undefined,
	texts: string,
): Promise<void> {
	const { row, setup } = ticket;
	const isOnSameSite = (row.site ?? setup.site) === setup.site;
	if (!remote && isOnSameSite) return await learnMissing(tx, ticket);
	if (!remote?.marks.includes(row.mark)) return await forgetTicket(tx, ticket);

	await resolveIntent(tx, ticket, remote, texts);
	await learnFields(tx, ticket, remote);
	await learnState(tx, ticket, remote.closed);
	// Whoever closes it from now on has the last comment before them.
	if (!remote.closed && ticket.row.commentedAt !== null) await saveTicket(tx, ticket, { commentedAt: null });
}

/** Opens flaws again that were called fixed, and that the service has gone on listing. */
export async function reopenUnfixed(tx: Transaction, ticket: Ticket): Promise<void> {
	const { row, setup } = ticket;
	const closedOn = localDay(row.closedAt ?? tx.now, setup.timeZone);
	const reason = `the service still lists it ${counted(setup.verifyDays, 'day')} after ${row.name} was closed`;
	const note = `The service still lists this, though its ticket was closed on ${closedOn}. Fix it, or close the ticket as "won't do" to accept the risk.`;
	const isUnfixed: FindingCondition = (findings) =>
		findings.and([
			isOnTicket(ticket)(findings),
			findings('findings.changedAt', '<=', Date.now() - setup.verifyDays * DAY_MS),
		]);
	await unsettle(tx, row.caseId, isUnfixed, { reason, note });
}
