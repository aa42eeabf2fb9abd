// Finds the tickets that people have changed. A list may lag, so it only says which tickets to read.
import { inBatches } from '../../../nodes/ThreatIntel/core/steps';
import { HOUR_MS, MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { selectFor, upsert } from '../database/bulk';
import type { Database, Tables } from '../database/schema';
import type { TicketPollRow } from '../database/tables/tickets';
import { reviewCases } from '../work/review';
import { differs } from './learn';
import type { RemoteTicket, TicketSystem } from './systems/system';
import type { TicketSetup } from './ticket';

/** Only the list of all open tickets shows that one was deleted. The hourly run may come a little early. */
const LIST_OPEN_EVERY_MS = 0.9 * HOUR_MS;
/** After the clock has gone back, nobody knows how long ago the last list was. */
const WINDOW_AFTER_CLOCK_CHANGE_MS = 25 * HOUR_MS;
const TICKETS_PER_WRITE = 200;

const COMPARED = [
	'caseId',
	'system',
	'route',
	'state',
	'stage',
	'remoteId',
	'name',
	'url',
	'mark',
	'dueOn',
	'remoteDueOn',
	'closing',
	'closedAt',
] as const;

type Compared = Pick<Tables['tickets'], (typeof COMPARED)[number]>;

export async function readPoll(db: Database, name: string): Promise<TicketPollRow> {
	const row = await db.selectFrom('ticketPolls').selectAll().where('name', '=', name).executeTakeFirst();
	return (
		row ?? { name, system: null, site: null, changesListedAt: null, openListedAt: null, pausedUntil: null }
	);
}

export const savePoll = async (db: Database, row: TicketPollRow): Promise<void> =>
	await upsert(db, 'ticketPolls', ['name'], [row]);

async function differingAmong({ store, system }: TicketSetup, listed: RemoteTicket[]): Promise<Compared[]> {
	const byId = new Map(listed.map((remote) => [remote.id, remote]));
	const rows = await selectFor(byId.keys(), (some) =>
		store.db
			.selectFrom('tickets')
			.select(COMPARED)
			.where('system', '=', system)
			.where('remoteId', 'in', some),
	);
	return rows.filter((row) => {
		const remote = byId.get(row.remoteId ?? '');
		return remote && (!row.mark || remote.marks.includes(row.mark)) && differs(row, remote);
	});
}

/** Those that should be among the open ones and are not, and the missing ones that an open case still waits for. */
async function absentFrom({ store, system }: TicketSetup, open: RemoteTicket[], filedBefore: number) {
	const listedIds = new Set(open.map(({ id }) => id));
	const rows = await store.db
		.selectFrom('tickets')
		.select([...COMPARED, 'filedAt', 'problem'])
		.where('state', 'in', ['open', 'missing'])
		.execute();
	const isExpected = ({ state, filedAt, problem }: (typeof rows)[number]) =>
		state === 'open' ? (filedAt ?? 0) < filedBefore : problem !== null;
	return rows.filter((row) => row.system === system && isExpected(row) && !listedIds.has(row.remoteId ?? ''));
}

/** Has the Name read each ticket that a list shows otherwise than it is stored. It moves `poll` on. */
export async function pollTickets(
	system: TicketSystem,
	setup: TicketSetup,
	poll: TicketPollRow,
	searchLagMs: number,
): Promise<void> {
	const now = Date.now();
	const { name, changesListedAt, openListedAt } = poll;
	const passedMs = now - (changesListedAt ?? now);
	const windowMs = (passedMs < 0 ? WINDOW_AFTER_CLOCK_CHANGE_MS : passedMs) + searchLagMs + MINUTE_MS;
	const stale = await differingAmong(setup, await system.listChanged(Math.ceil(windowMs / MINUTE_MS)));

	const listsOpen = openListedAt === null || openListedAt > now || now - openListedAt >= LIST_OPEN_EVERY_MS;
	const open = listsOpen ? await system.listOpen() : [];
	const absent = listsOpen ? await absentFrom(setup, open, now - searchLagMs) : [];

	for (const some of inBatches(
		[...stale, ...(await differingAmong(setup, open)), ...absent],
		TICKETS_PER_WRITE,
	)) {
		await setup.store.write({ actor: setup.system }, async ({ db }) => {
			for (const { caseId, route } of some)
				await db
					.updateTable('tickets')
					.set({ needsLook: 1 })
					.where(({ and }) => and({ caseId, system: setup.system, route }))
					.execute();
			await reviewCases(
				db,
				name,
				some.map(({ caseId }) => caseId),
			);
		});
	}
	poll.changesListedAt = now;
	if (listsOpen) poll.openListedAt = now;
}
