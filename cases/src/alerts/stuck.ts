import { inBatches } from '../../../nodes/ThreatIntel/core/steps';
import type { Database } from '../database/schema';
import type { NameRow } from '../database/tables/names';
import { queueDeliveries } from '../delivery/queue';
import { keepUnheard } from '../delivery/reminders';
import type { NewDelivery } from '../delivery/source';
import { digestOf } from '../digest';
import type { Store } from '../store/store';
import { workOf } from '../work/queue';
import { quote, toDelivery } from './alert';

/** One refusal may be over before anyone could act. */
const TRIES_UNTIL_STUCK = 2;
const TICKETS_PER_WRITE = 200;

/** A further try need not change the case, so these are found by their tickets' rows. */
const readStuckTickets = async (db: Database) =>
	await db
		.selectFrom('tickets')
		.select(['caseId', 'system', 'route', 'problem', 'problemSince'])
		.where('problemSince', '>', 0)
		.where('tries', '>=', TRIES_UNTIL_STUCK)
		.execute();

type StuckTicket = Awaited<ReturnType<typeof readStuckTickets>>[number];

const keyOf = ({ caseId, system, route, problemSince }: StuckTicket) =>
	`${caseId} ${system} ${route} ${problemSince}`;

async function toAlerts(db: Database, name: NameRow, tickets: StuckTicket[]): Promise<NewDelivery[]> {
	const caseIds = tickets.map(({ caseId }) => caseId);
	const cases = await db.selectFrom('cases').selectAll().where('id', 'in', caseIds).execute();
	const priorities = new Map(workOf(name, cases).map(({ caseId, priority }) => [caseId, priority]));
	return tickets.flatMap((ticket) => {
		const priority = priorities.get(ticket.caseId);
		if (!priority) return [];
		const system = quote(ticket.system);
		return toDelivery(digestOf('stuck', keyOf(ticket)), {
			type: 'stuck',
			caseId: ticket.caseId,
			priority,
			headline: 'Stuck',
			text: `${system} refuses it: ${quote(ticket.problem)}\nCorrect that in ${system}, or in the settings of its workflow. The case is tried again by itself.`,
		});
	});
}

/** Alerts once to each ticket that is stuck. It remembers which it has looked at, so that a quiet check only reads. */
export class StuckTickets {
	private lookedAt = new Set<string>();

	async check(store: Store, name: NameRow): Promise<void> {
		const stuck = await readStuckTickets(store.db);
		const fresh = stuck.filter((ticket) => !this.lookedAt.has(keyOf(ticket)));
		for (const some of inBatches(fresh, TICKETS_PER_WRITE)) {
			await store.write({ actor: name.name }, async ({ db }) => {
				await queueDeliveries(
					db,
					name.name,
					await keepUnheard(db, name.name, await toAlerts(db, name, some)),
				);
			});
		}
		this.lookedAt = new Set(stuck.map(keyOf));
	}
}
