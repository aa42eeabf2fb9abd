import type { IPollFunctions } from 'n8n-workflow';
import { isLeak } from '../../../nodes/ThreatIntel/core/kinds';
import { byPriority, type Priority } from '../../../nodes/ThreatIntel/findings/priority';
import type { Plan } from '../../../nodes/ThreatIntel/trigger/plan';
import type { State } from '../../../nodes/ThreatIntel/trigger/state/schema';
import { selectFor, upsert } from '../database/bulk';
import type { Database } from '../database/schema';
import { DAY_ONE_ENDED, SWEPT } from './entries';
import { WATCH } from '../store/entry';
import type { Found } from '../store/found';
import { KnownFindings } from '../store/known';
import type { Store } from '../store/store';
import { Engine } from './engine';
import type { WatchSettings } from './parameters';
import { hasOtherSecret } from './present';

/** Few enough that a P1's ticket, which waits for the same database, is not held up. */
const FINDINGS_PER_SAVE = 2000;

/** The engine as it runs for day one: it emits all that exists, from a priority up. */
function planForDayOne(plan: Plan, lowest: Priority): Plan {
	return {
		...plan,
		signature: `${plan.signature} ${lowest}`,
		policy: {
			...plan.policy,
			firstRun: 'emitExisting',
			statuses: ['new'],
			floodLimit: Infinity,
			maxPerPoll: FINDINGS_PER_SAVE,
		},
		isWanted: (record, assessment) =>
			plan.isWanted(record, assessment) && byPriority(assessment, { priority: lowest }) <= 0,
	};
}

/** Whether a leak is a known one under another emission ID: edited, listed again, or read with a new API key. */
function isOldNews(news: Found, known: Found): boolean {
	if (news.id === known.id && news.observedAt === known.observedAt) return true;
	const hasOtherSite = Boolean(news.details.site) && news.details.site !== known.details.site;
	const hasOtherDevice = news.group.by === 'device' && news.group.id !== known.group.id;
	return !hasOtherSecret(news, known) && !hasOtherSite && !hasOtherDevice;
}

/** Leaves out the leaks that the tenant has dealt with, or had until retention deleted them. */
async function withoutOldNews(db: Database, findings: Found[], startedAt: number): Promise<Found[]> {
	const known = await KnownFindings.load(db, findings);
	const lastSweep = await db
		.selectFrom('entries')
		.select('data')
		.where('type', '=', SWEPT.type)
		.orderBy('at', 'desc')
		.limit(1)
		.executeTakeFirst();
	const sweptBefore = lastSweep ? SWEPT.dataOf(lastSweep).before : -Infinity;
	const swept = await selectFor(
		findings.map(({ subject }) => subject.id),
		(some) => db.selectFrom('sweptSubjects').selectAll().where('subjectId', 'in', some),
	);
	const sweptIds = new Set(swept.map(({ subjectId }) => subjectId));

	return findings.filter((news) => {
		if (!isLeak(news.kind)) return true;
		if (news.observedAt ? Date.parse(news.observedAt) < sweptBefore : sweptIds.has(news.subject.id))
			return false;
		const earlier = known
			.ofSubject(news)
			.filter(({ origin, foundAt }) => origin !== 'dayOne' || foundAt < startedAt);
		return !earlier.some(({ found }) => isOldNews(news, found));
	});
}

function hasReadAll({ targets, datasets }: State): boolean {
	const present = Object.values(targets).filter(({ leftAt }) => leftAt === undefined);
	return (
		Object.values(datasets).every((askedAt) => askedAt === 'met') &&
		present.every(({ progress, hasWaiting }) => progress.mode === 'watching' && !hasWaiting)
	);
}

/** Records what exists already, with a second engine that reads the same targets until it has emitted them all. */
export class DayOne {
	private engine?: Engine;
	private engineStartedAt?: number;

	/** Goes on until `deadline`, or until it has to wait for the service. The next poll carries on. */
	async advance(
		context: IPollFunctions,
		store: Store,
		settings: WatchSettings,
		deadline: number,
	): Promise<void> {
		const { name, timeZone } = settings;
		const row = await store.db
			.selectFrom('watches')
			.selectAll()
			.where('name', '=', name)
			.executeTakeFirstOrThrow();
		const { dayOnePriority: lowest, dayOneStartedAt: startedAt } = row;
		if (startedAt !== this.engineStartedAt || row.dayOneEndedAt !== null) this.engine = undefined;
		if (lowest === null || startedAt === null || row.dayOneEndedAt !== null) return;
		this.engine ??= new Engine({ name, role: 'dayOne' });
		this.engineStartedAt = startedAt;

		while (Date.now() < deadline) {
			// The watch reads the same lists, and reports what is wrong with them.
			const { state, emitted } = await this.engine.poll({
				context,
				store,
				timeZone,
				statusIntervalMs: Infinity,
				adjust: (plan) => planForDayOne(plan, lowest),
				sift: async (db, findings) => await withoutOldNews(db, findings, startedAt),
			});
			if (state && hasReadAll(state)) return await endDayOne(store, name);
			if (emitted === 0) return;
		}
	}
}

async function forgetEngine(db: Database, name: string): Promise<void> {
	await db.deleteFrom('engineStates').where('name', '=', name).where('role', '=', 'dayOne').execute();
}

async function endDayOne(store: Store, name: string): Promise<void> {
	await store.write({ actor: name }, async (tx) => {
		await tx.db.updateTable('watches').set({ dayOneEndedAt: tx.now }).where('name', '=', name).execute();
		await forgetEngine(tx.db, name);
		await tx.append(DAY_ONE_ENDED.make(WATCH, { name }));
	});
}

/** Stores a watch's settings. Day one starts afresh when it is switched on, or given another priority. */
export async function saveSettings(
	store: Store,
	{ name, keepDays, dayOnePriority }: WatchSettings,
): Promise<void> {
	const row = await store.db.selectFrom('watches').selectAll().where('name', '=', name).executeTakeFirst();
	const isSameDayOne = row?.dayOnePriority === (dayOnePriority ?? null);
	if (isSameDayOne && row.keepDays === keepDays) return;

	await store.write({ actor: name }, async ({ db, now }) => {
		const afresh = {
			name,
			dayOnePriority: dayOnePriority ?? null,
			dayOneStartedAt: now,
			dayOneEndedAt: null,
		};
		await upsert(db, 'watches', ['name'], [{ ...(isSameDayOne ? row : afresh), keepDays }]);
		if (!isSameDayOne) await forgetEngine(db, name);
	});
}
