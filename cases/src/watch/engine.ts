import type { IPollFunctions } from 'n8n-workflow';
import { Fault } from '../../../nodes/ThreatIntel/core/fault';
import { parseJson, type JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import { inBatches } from '../../../nodes/ThreatIntel/core/steps';
import { withPlan, type KeptLookUps, type Plan } from '../../../nodes/ThreatIntel/trigger/plan';
import { warn } from '../../../nodes/ThreatIntel/trigger/poll';
import { Poller, type Host } from '../../../nodes/ThreatIntel/trigger/poller';
import type { State } from '../../../nodes/ThreatIntel/trigger/state/schema';
import { upsert } from '../database/bulk';
import type { Database } from '../database/schema';
import type { EngineStateRow } from '../database/tables/watch';
import { STATUS, type WatchStatus } from '../store/entries';
import { WATCH } from '../store/entry';
import type { Found } from '../store/found';
import { recordFindings } from '../store/record';
import type { Store } from '../store/store';
import type { Transaction } from '../store/transaction';
import { toFindings } from './present';

/** SQLite holds n8n up during a statement, so none takes more than this many. */
const FINDINGS_PER_STATEMENT = 250;

type EngineKey = Pick<EngineStateRow, 'name' | 'role'>;

export interface PollRequest {
	context: IPollFunctions;
	store: Store;
	timeZone: string;
	activation?: Host['activation'];
	/** Changes the plan that the node's parameters give. */
	adjust(plan: Plan): Plan;
	/** Infinity for no Status. */
	statusIntervalMs: number;
	/** Leaves out findings that should not be recorded after all. */
	sift?(db: Database, findings: Found[]): Promise<Found[]>;
}

export interface PollResult {
	/** The engine's newest state, which is saved only when it holds something that a restart must not lose. */
	state?: State;
	emitted: number;
	/** What the plain trigger would have thrown. */
	fault?: Fault;
}

/** The root package's engine, with its memory in the tenant's database. */
export class Engine {
	private poller = new Poller();
	readonly lookUps: KeptLookUps = { lists: new Map() };
	/** The database's copy, as this process last read or wrote it. */
	private stored?: { revision?: number; state: unknown };

	constructor(private readonly key: EngineKey) {}

	async poll(request: PollRequest): Promise<PollResult> {
		const { context, store, activation, adjust, statusIntervalMs } = request;
		const stored = await this.load(store.db);
		if (activation) this.lookUps.signature = undefined;

		let state: State | undefined;
		let findings: Found[] = [];
		const forCases = (plan: Plan): Plan => ({
			...plan,
			isGrouped: true,
			present: async (emissions) => {
				findings = await toFindings(plan, emissions);
				return [];
			},
		});
		const outcome = await this.poller.poll({
			delivery: 'certain',
			activation,
			load: () => stored.state,
			save: (next) => (state = next),
			warn: (message) => warn(context, message),
			readStatusInterval: () => statusIntervalMs,
			withPlan: async (task) =>
				await withPlan(context, this.lookUps, async (plan) => await task(adjust(forCases(plan)))),
		});
		if (outcome instanceof Fault) return { state, emitted: 0, fault: outcome };
		if (outcome && state) await this.save(request, stored.revision, state, findings, outcome.statusItem);
		return { state, emitted: findings.length };
	}

	private selectRow(db: Database) {
		return db.selectFrom('engineStates').where(({ and }) => and(this.key));
	}

	private async readRevision(db: Database): Promise<number | undefined> {
		return (await this.selectRow(db).select('revision').executeTakeFirst())?.revision;
	}

	/** After a failed save, a restore or another process's poll, it goes on from the database, as after a restart. */
	private async load(db: Database): Promise<NonNullable<Engine['stored']>> {
		if (this.stored && this.stored.revision === (await this.readRevision(db))) return this.stored;
		const row = await this.selectRow(db).selectAll().executeTakeFirst();
		this.poller = new Poller();
		this.stored = { revision: row?.revision, state: row && (parseJson(row.state) ?? null) };
		return this.stored;
	}

	/** The state and its findings are saved together, or neither is, and only over the revision that was read. */
	private async save(
		{ store, timeZone, sift }: PollRequest,
		readRevision: number | undefined,
		state: State,
		findings: Found[],
		status?: JsonRecord,
	): Promise<void> {
		const { name, role } = this.key;
		const write = async (tx: Transaction) => {
			if ((await this.readRevision(tx.db)) !== readRevision) return false;
			for (const some of inBatches(findings, FINDINGS_PER_STATEMENT))
				await recordFindings(tx, sift ? await sift(tx.db, some) : some, { origin: role, timeZone });
			if (status) await tx.append(STATUS.make(WATCH, { ...status, name } as unknown as WatchStatus));
			const row = { name, role, revision: state.revision, state: JSON.stringify(state) };
			await upsert(tx.db, 'engineStates', ['name', 'role'], [row]);
			return true;
		};
		this.stored = undefined;
		if (await store.write({ actor: name }, write)) this.stored = { revision: state.revision, state };
	}
}
