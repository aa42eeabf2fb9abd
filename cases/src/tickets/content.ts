import { clip } from '../../../nodes/ThreatIntel/core/text';
import type { Database } from '../database/schema';
import { MUTES } from '../store/entry';
import { liveExceptionsOf } from '../store/exceptions';
import type { CaseFinding } from '../store/read';
import { describeFindings, FINDINGS_PER_TEXT } from '../store/text';
import { OURS, type TicketContent } from './systems/system';
import { priorityOf, readTicketFindings, sumOf, talliesOf, type Ticket } from './ticket';
import { compose, describeReturn, disarm, linkLineOf } from './wording';

const MAX_LABEL_LENGTH = 100;

export const readOpenFindings = async (db: Database, ticket: Ticket): Promise<CaseFinding[]> =>
	await readTicketFindings(db, ticket, { states: ['open'], limit: FINDINGS_PER_TEXT });

/** What a person has dealt with or accepted is still part of the case. Cards are not: they were on their own ticket. */
async function readPastFindings(db: Database, ticket: Ticket, limit: number): Promise<CaseFinding[]> {
	if (ticket.ofCase.groupBy === 'bin') return [];
	const past = await readTicketFindings(db, ticket, { states: ['settled', 'accepted'], limit });
	const mutes = past.length > 0 ? await liveExceptionsOf(db, [MUTES]) : [];
	return past.filter(({ exceptionKey }) => !mutes.some(({ key }) => key === exceptionKey));
}

function labelsOf(kind: string, findings: CaseFinding[]): string[] {
	const watchlists = findings.flatMap(({ found }) => found.watchlists.map(({ name }) => `watchlist-${name}`));
	const toWord = (label: string) => label.replace(/[^\p{L}\p{N}]+/gu, '-').slice(0, MAX_LABEL_LENGTH);
	return [...new Set([OURS, kind, ...watchlists].map(toWord))];
}

/** What a ticket should say now. It names no age, since a description that says "today" is wrong tomorrow. */
export async function contentOf(
	db: Database,
	ticket: Ticket,
	{ open, dueOn, refLine }: { open: CaseFinding[]; dueOn: string; refLine: string },
): Promise<TicketContent> {
	const { setup, ofCase } = ticket;
	const { format, timeZone, limits } = setup;
	const past = await readPastFindings(db, ticket, FINDINGS_PER_TEXT - open.length);
	const shown = [...open, ...past];
	const total = sumOf(talliesOf(ticket, 'open'), 'count') + past.length;
	const { title, description } = describeFindings(shown, { format, timeZone }, { total });

	const paragraphs = [
		...(await describeReturn(db, setup, open)),
		disarm(setup, ofCase.advisory ?? '', shown),
		description,
	];
	const due = `Due ${dueOn}. This text is rewritten as the case changes, so write in comments.`;
	return {
		title: clip(title, limits.title),
		description: compose(paragraphs, [due, linkLineOf(ticket), refLine], limits.description),
		priority: priorityOf(ticket),
		dueOn,
		kind: ofCase.kind,
		labels: labelsOf(ofCase.kind, shown),
	};
}
