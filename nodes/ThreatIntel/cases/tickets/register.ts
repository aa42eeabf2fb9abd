import { HOUR_MS } from '../../core/time';
import { earliest, type Case } from '../case';
import type { Snapshot } from '../queue';

/** Whether each ticket of a case is open, by its ID, and when those of the last hour were made. */
type Memo = { tickets: Record<string, boolean>; madeAt: number[] };

const isOfLastHour = (time: number) => time > Date.now() - HOUR_MS;

/** What a run knows of one system's tickets across all cases, also those that it has not read. */
export class Register {
	private readonly memos = new Map<string, Memo>();

	constructor(private readonly system: string) {}

	get ticketIds(): Set<string> {
		return new Set([...this.memos.values()].flatMap(({ tickets }) => Object.keys(tickets)));
	}

	load(snapshots: Record<string, Snapshot>): void {
		for (const [id, { memo }] of Object.entries(snapshots)) if (memo) this.memos.set(id, memo as Memo);
	}

	/** A ticket that may have been made counts towards the cap too. */
	note(one: Case): Memo {
		const filings = one.filings.filter(({ system }) => system === this.system);
		const madeAt = filings.flatMap(({ ticket, unconfirmed }) => {
			if (unconfirmed?.data.does === 'create') return unconfirmed.at;
			return ticket && !ticket.isAdopted ? ticket.filedAt : [];
		});
		const tickets = filings.flatMap(({ ticket, ticketIds }) =>
			ticketIds.map((id) => [id, id === ticket?.id && !ticket.closed] as const),
		);
		const memo = { tickets: Object.fromEntries(tickets), madeAt: madeAt.filter(isOfLastHour) };
		this.memos.set(one.id, memo);
		return memo;
	}

	/** Whether the ticket system has one of the case's tickets in another state than the log. */
	differs(caseId: string, isOpenById: Map<string, boolean>): boolean {
		const tickets = Object.entries(this.memos.get(caseId)?.tickets ?? {});
		return tickets.some(([id, isOpen]) => isOpenById.get(id) === !isOpen);
	}

	/** How many tickets the cap still allows, and from when it allows one. */
	room(perHour: number): { count: number; from: number } {
		const made = [...this.memos.values()].flatMap(({ madeAt }) => madeAt.filter(isOfLastHour));
		const count = perHour - made.length;
		return { count, from: count > 0 ? 0 : (earliest(made) ?? 0) + HOUR_MS };
	}
}
