import { MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { batched } from './batched';
import { confirmCreate, dropIntent, intentOf, type Intent } from './intents';
import { resultOf, type TicketResult } from './output';
import { putOff } from './problems';
import { adopt, rememberCards, rerouteCards, sharesMark, unknownAmong } from './recover';
import { codeOf, codesIn } from './references';
import { recoveredIdOf } from './routes';
import { routeFindings } from './routing';
import type { RemoteTicket, TicketSystem } from './systems/system';
import { readTicketFindings, saveTicket, type Ticket } from './ticket';
import { MAX_LISTED } from './wording';
import type { Changed, TicketWriter } from './writer';

const SEARCH_EVERY_MS = 2 * MINUTE_MS;

/** Looks for a ticket before it is made. Its reply may have been lost, or the database that knew of it. */
export class TicketFinder {
	/** Cases that are worked on at the same time share one search. */
	private readonly findByMark = batched(async (marks: string[]) => {
		const found = await this.system.find([...new Set(marks)]);
		return marks.map((mark) => found.filter((remote) => remote.marks.includes(mark)));
	});

	constructor(
		private readonly system: TicketSystem,
		private readonly write: TicketWriter,
		private readonly searchLagMs: number,
		private readonly results: TicketResult[],
	) {}

	/** Gives undefined if there is none and the ticket may be made. Otherwise it has stored what it found. */
	async findLost(ticket: Ticket): Promise<Changed<unknown> | undefined> {
		const unknown = await unknownAmong(ticket.setup.store.db, ticket, await this.candidatesFor(ticket));
		const intent = intentOf(ticket.row);

		for (const [index, remote] of unknown.entries()) {
			const texts = await this.system.readTexts(remote.id);
			if (intent && texts.includes(intent.ref)) {
				const filed = await this.write(ticket, async (tx, current) => {
					await confirmCreate(tx, current, intent, remote);
					await saveTicket(tx, current, { needsLook: 1 });
				});
				if (filed.ticket) this.results.push(resultOf(filed.ticket, 'create'));
				return filed;
			}
			if (!sharesMark(ticket)) {
				const earlier = unknown.slice(index + 1);
				return await this.write(
					ticket,
					async (tx, current) => await adopt(tx, current, remote, { texts, earlier }),
				);
			}
			if (!intent)
				await this.write(ticket, async (tx, current) => await rememberCards(tx, current, remote.id, texts));
		}

		if (intent) return await this.waitOrGiveUp(ticket, intent);
		if (unknown.length === 0) return undefined;
		return await this.write(ticket, async (tx, current) => {
			await rerouteCards(tx, current);
			await routeFindings(tx.db, current.setup, [current.row.caseId]);
		});
	}

	private async candidatesFor(ticket: Ticket): Promise<RemoteTicket[]> {
		const { row, setup } = ticket;
		const recoveredId = row.remoteId === null && row.intent === null ? recoveredIdOf(row.route) : undefined;
		if (recoveredId === undefined) return await this.findByMark(row.mark);
		const remote = await this.system.read(recoveredId);
		if (!remote || remote.marks.length === 0) return [];
		// On another site, that ID may be the ticket of another case.
		const codes = codesIn(await this.system.readTexts(remote.id));
		const cards = await readTicketFindings(setup.store.db, ticket, {
			states: ['open', 'accepted', 'settled'],
			limit: MAX_LISTED,
		});
		return cards.some((card) => codes.has(codeOf(card))) ? [remote] : [];
	}

	/** A new ticket may stay out of the search for a while, so a write in doubt is not repeated before that is over. */
	private async waitOrGiveUp(ticket: Ticket, intent: Intent): Promise<Changed<unknown>> {
		const now = Date.now();
		// If the clock has gone back since the intent, the wait starts anew.
		const at = Math.min(intent.at, now);
		if (now >= at + this.searchLagMs) return await this.write(ticket, dropIntent);
		return await this.write(ticket, async (tx, current) => {
			current.row.intent = JSON.stringify({ ...intent, at });
			await putOff(tx, current, Math.min(at + this.searchLagMs, now + SEARCH_EVERY_MS));
		});
	}
}
