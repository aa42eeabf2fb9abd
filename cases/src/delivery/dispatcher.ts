import { attempt, Fault } from '../../../nodes/ThreatIntel/core/fault';
import type { JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import { HOUR_MS, MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import type { DeliveryRow } from '../database/tables/deliveries';
import type { NameRow } from '../database/tables/names';
import type { Store } from '../store/store';
import { acknowledge, type Handler } from './acknowledge';
import { readOn } from './cursor';
import { failedWith, type Ending } from './execution';
import { chooseItems, lease, leaseMsOf, renewLease, RENEW_LEASE_EVERY_MS } from './lease';
import { deleteDeliveries } from './queue';
import type { Source } from './source';
import { hasPassed } from './waits';

/** Executions run one after the other, but a slow one must not hold the rest back. */
const SLOW_MS = 2000;
const MAX_EXECUTIONS = 5;

/** n8n never tells of the end of an execution whose job its queue has lost. A lost hint would stop all its work. */
const lostAfterMsOf = ({ isHint }: Source) => (isHint ? 30 * MINUTE_MS : 12 * HOUR_MS);

/** An execution of the workflow whose end is not yet in the database. */
interface Execution {
	tenantKey: string;
	name: string;
	rows: DeliveryRow[];
	handler: Handler;
	startedAt: number;
	renewedAt: number;
	ending?: Ending;
}

/** n8n runs an execution on when its trigger is closed, so the trigger that follows must know of it. */
const executions = new Set<Execution>();

const executionsOf = (store: Store, name: string) =>
	[...executions].filter((one) => one.tenantKey === store.tenantKey && one.name === name);

/** Records an execution's end, or else keeps its lease. */
async function follow(store: Store, execution: Execution): Promise<void> {
	const { name, rows, handler, startedAt } = execution;
	if (Date.now() - startedAt > lostAfterMsOf(handler.source))
		execution.ending ??= failedWith('Its execution has not ended');
	const { ending } = execution;
	if (ending) {
		await store.write({ actor: name, name }, async (tx) => await acknowledge(tx, rows, ending, handler));
		executions.delete(execution);
	} else if (hasPassed(RENEW_LEASE_EVERY_MS, execution.renewedAt)) {
		await store.write(
			{ actor: name },
			async ({ db }) => await renewLease(db, rows, leaseMsOf(handler.source)),
		);
		execution.renewedAt = Date.now();
	}
}

export interface Outlet {
	execute(items: JsonRecord[]): Promise<Ending>;
	/** Called when an execution has ended, and the next may start. */
	onEnded(): void;
}

/** Queues one Name's items, hands them out, and records what becomes of them. */
export class Dispatcher {
	private lastStartedAt?: number;
	private isStopped = false;

	constructor(
		private readonly handler: Handler,
		private readonly batchSize: number,
		private readonly outlet: Outlet,
	) {}

	/** It starts no further execution, and still records the end of those that are running. */
	stop(): void {
		this.isStopped = true;
	}

	/** Records the ends that have come since the last step, and renews the leases of the rest. */
	async followExecutions(store: Store): Promise<void> {
		for (const execution of executions)
			if (execution.handler === this.handler) await follow(store, execution);
	}

	/** Gives whether there is more to do at once. */
	async step(store: Store, name: NameRow): Promise<boolean> {
		const own = executionsOf(store, name.name);
		for (const execution of own) await follow(store, execution);
		// An end changes the Name's row, so the next step reads it again.
		if (own.some(({ ending }) => ending)) return true;

		const { feed } = this.handler;
		const hasMoreEntries = feed.entries ? await readOn(store, name, feed.entries) : false;
		const hasMoreToCollect = (await feed.collect?.(store, name)) ?? false;
		const hasHandedOut = this.mayStart(name, own) && (await this.handOut(store, name, own));
		return hasMoreEntries || hasMoreToCollect || hasHandedOut;
	}

	private mayStart(name: NameRow, running: Execution[]): boolean {
		if (!hasPassed(this.handler.source.pauseMs ?? 0, this.lastStartedAt)) return false;
		if (running.length >= (name.failures > 0 ? 2 : MAX_EXECUTIONS)) return false;
		return running.every(({ startedAt }) => hasPassed(SLOW_MS, startedAt));
	}

	private async handOut(store: Store, name: NameRow, running: Execution[]): Promise<boolean> {
		const { source } = this.handler;
		const chosen = await chooseItems(store.db, name, {
			source,
			batchSize: this.batchSize,
			running: running.flatMap(({ rows }) => rows.map(({ eventId }) => eventId)),
		});
		if (chosen.length === 0) return false;
		const items = await attempt(async () => await this.makeItems(store, chosen));
		if (this.isStopped) return false;

		const isWanted = ({ eventId }: DeliveryRow) => items instanceof Fault || items.has(eventId);
		const rows = await store.write({ actor: name.name }, async ({ db }) => {
			const dropped = chosen.filter((row) => !isWanted(row)).map(({ eventId }) => eventId);
			await deleteDeliveries(db, name.name, dropped);
			const wanted = chosen.filter(isWanted);
			return wanted.length > 0 ? await lease(db, wanted, leaseMsOf(source)) : [];
		});
		if (rows.length === 0) return true;

		const ending =
			items instanceof Fault
				? Promise.resolve(failedWith(items.withCure))
				: this.outlet.execute(rows.map(({ eventId }) => items.get(eventId) as JsonRecord));
		void this.track(store, name.name, rows, ending);
		return false;
	}

	private async makeItems(store: Store, rows: DeliveryRow[]): Promise<Map<string, JsonRecord>> {
		const items = new Map<string, JsonRecord>();
		for (const row of rows) {
			const item = await this.handler.feed.toItem(store, row);
			if (item) items.set(row.eventId, { ...item, eventId: row.eventId, attempt: row.attempts + 1 });
		}
		return items;
	}

	private async track(
		store: Store,
		name: string,
		rows: DeliveryRow[],
		ending: Promise<Ending>,
	): Promise<void> {
		const now = Date.now();
		const { tenantKey } = store;
		const execution: Execution = {
			tenantKey,
			name,
			rows,
			handler: this.handler,
			startedAt: now,
			renewedAt: now,
		};
		this.lastStartedAt = now;
		executions.add(execution);
		execution.ending = await ending;
		// If this fails, the next trigger of that Name records it.
		if (this.isStopped) await attempt(async () => await follow(store, execution));
		else this.outlet.onEnded();
	}
}
