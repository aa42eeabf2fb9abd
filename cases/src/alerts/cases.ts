import { byPriority, type Priority } from '../../../nodes/ThreatIntel/findings/priority';
import { selectFor, upsert } from '../database/bulk';
import type { Database } from '../database/schema';
import type { CaseRow } from '../database/tables/cases';
import type { NameRow } from '../database/tables/names';
import { selectDeliveries } from '../delivery/queue';
import { keepUnheard } from '../delivery/reminders';
import type { NewDelivery } from '../delivery/source';
import { digestOf } from '../digest';
import { FOUND } from '../store/entries';
import { finishWork, readDueWork } from '../work/queue';
import { toDelivery, type Alert } from './alert';
import type { AlertSettings } from './settings';
import { isTicketComing } from './tickets';

/** Few enough for one short transaction. */
const CASES_PER_WRITE = 100;

/** What a case's last urgent alert covered. */
interface Covered {
	openedAt: number;
	priority: Priority;
	revision: number;
}

const coveredKeyOf = ({ id }: CaseRow) => `urgent ${id}`;

async function readCovered(db: Database, name: string, row: CaseRow): Promise<Covered | undefined> {
	const reminder = await db
		.selectFrom('reminders')
		.select('data')
		.where('name', '=', name)
		.where('key', '=', coveredKeyOf(row))
		.executeTakeFirst();
	return reminder && (JSON.parse(reminder.data) as Covered);
}

const selectOpenFindings = (db: Database, { id }: CaseRow, lowest: Priority) =>
	db
		.selectFrom('findings')
		.where('caseId', '=', id)
		.where('state', '=', 'open')
		.where('priority', '<=', lowest);

/** The entry that last brought news of an urgent finding. */
async function readLatestNews(db: Database, row: CaseRow, lowest: Priority) {
	const latest = selectOpenFindings(db, row, lowest).select(({ fn }) =>
		fn.max('newsRevision').as('revision'),
	);
	return await db
		.selectFrom('entries')
		.select(['revision', 'key', 'type', 'origin', 'at'])
		.where('revision', '=', latest)
		.executeTakeFirst();
}

/** Whether the case was as urgent when it was imported, and has stayed open since. */
async function wasImportedSo(db: Database, row: CaseRow): Promise<boolean> {
	const imported = await selectOpenFindings(db, row, row.priority)
		.select('id')
		.where('origin', '=', 'import')
		.whereRef('newsRevision', '=', 'factsRevision')
		.limit(1)
		.executeTakeFirst();
	return imported !== undefined;
}

/** Gives the `eventId` of an urgent alert that is due, and notes what it covers. */
async function noteUrgent(
	db: Database,
	name: NameRow,
	row: CaseRow,
	lowest: Priority,
): Promise<string | undefined> {
	const news = await readLatestNews(db, row, lowest);
	if (!news) return undefined;
	// An imported case has had its alerts. What has happened to it since this Name began is news.
	if (news.origin === 'import' && (news.type === FOUND.type || news.at <= name.startedAt)) return undefined;

	const covered = await readCovered(db, name.name, row);
	if (covered && news.revision <= covered.revision) return undefined;
	// A person's or a BIN's next leak is another incident. A device's next login, or a flaw's next host, is not.
	if (row.groupBy !== 'person' && row.groupBy !== 'bin') {
		if (covered?.openedAt === row.openedAt && byPriority(row, covered) >= 0) return undefined;
		if (await wasImportedSo(db, row)) return undefined;
	}

	const now: Covered = { openedAt: row.openedAt, priority: row.priority, revision: news.revision };
	const reminder = { name: name.name, key: coveredKeyOf(row), caseId: row.id, data: JSON.stringify(now) };
	await upsert(db, 'reminders', ['name', 'key'], [reminder]);
	return digestOf('urgent', row.id, news.key);
}

async function urgentAlerts(db: Database, name: NameRow, row: CaseRow, settings: AlertSettings) {
	const eventId = await noteUrgent(db, name, row, settings.lowestPriority);
	const unsent = await selectDeliveries(db, name.name, row.id).where('attempts', '=', 0).execute();
	const queued = unsent.find(({ data }) => (JSON.parse(data) as Alert).type === 'urgent');
	if (!eventId && !queued) return [];
	const waits = await isTicketComing(db, row);

	// One that has not gone out yet will describe the case as it is then.
	if (queued) {
		await db
			.updateTable('deliveries')
			.set({ priority: row.priority, dueAt: waits ? queued.dueAt : 0 })
			.where('name', '=', name.name)
			.where('eventId', '=', queued.eventId)
			.execute();
	}
	if (queued || !eventId) return [];
	const headline = `${row.priority}, ${row.name}`;
	const alert: Alert = { type: 'urgent', caseId: row.id, priority: row.priority, headline, text: '' };
	return [{ ...toDelivery(eventId, alert), notBefore: waits ? Date.now() + settings.ticketWaitMs : 0 }];
}

async function overdueAlerts(db: Database, name: NameRow, row: CaseRow): Promise<NewDelivery[]> {
	const alert = toDelivery(digestOf('overdue', row.id, row.dueOn), {
		type: 'overdue',
		caseId: row.id,
		priority: row.priority,
		headline: 'Overdue',
		text: `It was due on ${row.dueOn}. Deal with it and close its ticket, or accept the risk.`,
	});
	const unheard = await keepUnheard(db, name.name, [alert]);
	const wasImportedOverdue = row.origin === 'import' && (row.overdueAt ?? 0) <= name.startedAt;
	return wasImportedOverdue ? [] : unheard;
}

/** Works through the cases that have changed, and gives their alerts. Call it inside a write. */
export async function alertsOfChangedCases(
	db: Database,
	name: NameRow,
	settings: AlertSettings,
): Promise<NewDelivery[]> {
	const work = await readDueWork(db, name.name, CASES_PER_WRITE);
	const rows = await selectFor(
		work.map(({ caseId }) => caseId),
		(some) => db.selectFrom('cases').selectAll().where('id', 'in', some).orderBy('revision'),
	);
	for (const one of work) await finishWork(db, one);

	// A case that comes back is urgent anew.
	const over = rows.filter(({ state }) => state !== 'open').map(coveredKeyOf);
	await selectFor(over, (some) =>
		db.deleteFrom('reminders').where('name', '=', name.name).where('key', 'in', some),
	);

	const alerts: NewDelivery[] = [];
	for (const row of rows.filter(({ state }) => state === 'open')) {
		const isUrgent = byPriority(row, { priority: settings.lowestPriority }) <= 0;
		if (isUrgent && settings.types.includes('urgent'))
			alerts.push(...(await urgentAlerts(db, name, row, settings)));
		if (row.isOverdue && settings.types.includes('overdue'))
			alerts.push(...(await overdueAlerts(db, name, row)));
	}
	return alerts;
}
