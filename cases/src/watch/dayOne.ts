import type { IPollFunctions } from 'n8n-workflow';
import { byPriority, type Priority } from '../../../nodes/ThreatIntel/findings/priority';
import type { Plan } from '../../../nodes/ThreatIntel/trigger/plan';
import type { State } from '../../../nodes/ThreatIntel/trigger/state/schema';
import { upsert } from '../database/bulk';
import type { Database } from '../database/schema';
import { WATCH } from '../store/entry';
import type { Store } from '../store/store';
import { Engine } from './engine';
import { DAY_ONE_ENDED } from './entries';
import { withoutOldNews } from './oldNews';
import type { WatchSettings } from './parameters';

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
