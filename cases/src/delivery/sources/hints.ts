import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../../nodes/ThreatIntel/core/time';
import { SAMPLE_CASE_ID, WORK_LABELS } from '../../case-node/operation';
import type { Database } from '../../database/schema';
import type { NameRow } from '../../database/tables/names';
import { digestOf } from '../../digest';
import { WATCH } from '../../store/entry';
import type { Store } from '../../store/store';
import { readDueWork } from '../../work/queue';
import { queueDeliveries, selectDeliveries, tryAtOnce } from '../queue';
import type { Feed, Source } from '../source';
import { hasPassed, waitAfter } from '../waits';

type WorkName = keyof typeof WORK_LABELS;

/** People change tickets without telling us, also for some time after closing them. */
const READ_TICKETS_EVERY_MS = 15 * MINUTE_MS;
const CLOSED_TICKETS_MATTER_MS = 30 * DAY_MS;
const HURRY_AT_MOST_EVERY_MS = 2 * MINUTE_MS;

export async function hasLiveTicket(db: Database): Promise<boolean> {
	const some = db.selectFrom('tickets').select('caseId').limit(1);
	const recent = some
		.where('state', '=', 'closed')
		.where('closedAt', '>', Date.now() - CLOSED_TICKETS_MATTER_MS);
	return Boolean(
		(await some.where('state', '=', 'open').executeTakeFirst()) ?? (await recent.executeTakeFirst()),
	);
}

/** Stands for the work that is due, and changes when any of it is done or added. Undefined if there is none. */
async function summarizeDueWork(db: Database, name: string): Promise<string | undefined> {
	const { count, revisions, times } = await db
		.selectFrom('work')
		.select(({ fn }) => [
			fn.countAll<number>().as('count'),
			fn.sum('revision').as('revisions'),
			fn.max('dueAt').as('times'),
		])
		.where('name', '=', name)
		.where('dueAt', '<=', Date.now())
		.executeTakeFirstOrThrow();
	return count > 0 ? digestOf(count, revisions, times) : undefined;
}

/** Says to a built-in operation that it has work, or that it is time to look. */
class HintFeed implements Feed {
	/** The work at the last hint, and how many hints in a row have left it as it was. */
	private lastWork?: string;
	private idleRuns = 0;
	private hurriedForRevision = 0;

	constructor(
		private readonly on: WorkName,
		private readonly name: string,
	) {}

	async collect(store: Store, row: NameRow): Promise<boolean> {
		const { name, successes, succeededAt } = row;
		const queued = await selectDeliveries(store.db, name, WATCH).executeTakeFirst();
		if (queued) return queued.state === 'waiting' && (await this.hurryForP1(store, row));
		const work = await summarizeDueWork(store.db, name);
		// An operation that succeeds and does nothing, as while a dead run's lock lasts, must not run each second.
		const idleRuns = work !== undefined && work === this.lastWork ? this.idleRuns + 1 : 0;
		const hasWork = work !== undefined && hasPassed(waitAfter(idleRuns), succeededAt);
		if (work === undefined) this.lastWork = undefined;
		if (!hasWork && !(await this.isTimeToLook(store.db, succeededAt))) return false;

		const eventId = digestOf(name, work, successes);
		const hint = { eventId, caseId: WATCH, priority: 'P1' as const, label: WORK_LABELS[this.on], data: {} };
		await store.write({ actor: name }, async ({ db }) => await queueDeliveries(db, name, [hint]));
		this.lastWork = work;
		this.idleRuns = idleRuns;
		return false;
	}

	async toItem(_store: Store, { name }: { name: string }) {
		return { on: this.on, name };
	}

	sample() {
		return { on: this.on, name: this.name, caseId: SAMPLE_CASE_ID };
	}

	/** The system may be back long before a wait ends, so a new P1 is worth one more try. */
	private async hurryForP1(store: Store, { name, failedAt }: NameRow): Promise<boolean> {
		if (failedAt === null || !hasPassed(HURRY_AT_MOST_EVERY_MS, failedAt)) return false;
		const [first] = await readDueWork(store.db, name, 1);
		if (first?.priority !== 'P1' || first.isBacklog || first.revision <= this.hurriedForRevision)
			return false;
		await store.write({ actor: name }, async ({ db }) => await tryAtOnce(db, name));
		this.hurriedForRevision = first.revision;
		return true;
	}

	private async isTimeToLook(db: Database, lastRunAt: number | null): Promise<boolean> {
		if (hasPassed(HOUR_MS, lastRunAt)) return true;
		return (
			this.on === 'ticketWork' && hasPassed(READ_TICKETS_EVERY_MS, lastRunAt) && (await hasLiveTicket(db))
		);
	}
}

const hintsFor = (on: WorkName, description: string, followsCases: boolean): Source => ({
	choice: { name: WORK_LABELS[on], action: `On ${WORK_LABELS[on].toLowerCase()}`, description },
	fields: [],
	isHint: true,
	followsCases,
	open: ({ name }) => new HintFeed(on, name),
});

export const ticketWork = hintsFor(
	'ticketWork',
	'Starts the Case node that files in Jira, TheHive or ServiceNow',
	true,
);

export const containmentWork = hintsFor(
	'containmentWork',
	'Starts the Case node that contains accounts',
	true,
);

export const knownExploitedWork = hintsFor(
	'knownExploitedWork',
	'Starts the Case node that raises known exploited flaws, hourly',
	false,
);
