import { setImmediate, setTimeout } from 'node:timers/promises';
import type { ITriggerFunctions } from 'n8n-workflow';
import { attempt, Fault } from '../../../nodes/ThreatIntel/core/fault';
import { MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { toNodeError } from '../../../nodes/ThreatIntel/n8n/nodeError';
import { noteDatabaseFault } from '../alerts/databaseFault';
import { CASES_CREDENTIAL, readTenantAccess, tenantKeyOf, type TenantAccess } from '../database/credential';
import { DatabaseFault } from '../database/faults';
import { openTenant } from '../database/open';
import { keepName, releaseName, type NameUse } from '../names/hold';
import { holderOf, markPublished, type Holder } from '../names/holder';
import { expireNames } from '../names/retention';
import { passTime } from '../store/clock';
import type { Handler } from './acknowledge';
import { firstCursorOf } from './cursor';
import { Dispatcher } from './dispatcher';
import { execute } from './execution';
import type { TriggerSettings } from './parameters';
import { hasPassed } from './waits';

const TICK_MS = 1000;
/** n8n does not start a trigger anew when its credential is edited. */
const READ_CREDENTIAL_EVERY_MS = 30_000;
/** A fault that lasts this long shows as one failed execution. */
const LASTING_FAULT_MS = MINUTE_MS;
/** Unpublishing does not wait longer than this for a database that hangs. */
const CLOSE_TIMEOUT_MS = 5000;

export const readAccess = async (context: ITriggerFunctions): Promise<TenantAccess> =>
	readTenantAccess(await context.getCredentials(CASES_CREDENTIAL));

/** A Case Trigger from its publishing to its closing. No fault ends it, since n8n would not start it again. */
export class PublishedTrigger {
	private readonly holder: Holder;
	private readonly use: NameUse;
	private readonly dispatcher: Dispatcher;
	private readonly markUnpublished: () => void;
	private accessReadAt = Date.now();
	private trouble?: { since: number; isShown: boolean };
	private isClosed = false;
	private hasNews = false;
	private running?: Promise<void>;
	private timer?: NodeJS.Timeout;

	constructor(
		private readonly context: ITriggerFunctions,
		private access: TenantAccess,
		{ name, on, filter, batchSize }: TriggerSettings,
		private readonly handler: Handler,
	) {
		const { entries } = handler.feed;
		this.holder = holderOf(context);
		this.use = {
			name,
			on,
			filter,
			followsCases: handler.source.followsCases,
			firstCursor: entries && (async (db) => await firstCursorOf(db, entries)),
		};
		this.dispatcher = new Dispatcher(handler, batchSize, {
			execute: async (items) => await execute(context, items),
			onEnded: () => void this.tick(),
		});
		this.markUnpublished = markPublished(this.holder, name);
	}

	/** A person who publishes hears of any fault. When n8n starts, the database may simply not be up yet. */
	async start(): Promise<void> {
		const name = await attempt(
			async () => await keepName(await openTenant(this.access), this.holder, this.use),
		);
		if (name instanceof Fault && !this.holder.isRestarted) {
			this.markUnpublished();
			throw name;
		}
		this.timer = setInterval(() => void this.tick(), TICK_MS).unref();
	}

	async close(): Promise<void> {
		this.isClosed = true;
		clearInterval(this.timer);
		this.dispatcher.stop();
		await Promise.race([this.release(), setTimeout(CLOSE_TIMEOUT_MS, undefined, { ref: false })]);
		this.markUnpublished();
		this.report(undefined);
	}

	/** Does all that can be done now. It never fails. */
	private async tick(): Promise<void> {
		this.hasNews = true;
		this.handler.feed.sendWithoutDatabase?.(this.access, async (item) => await execute(this.context, [item]));
		this.running ??= this.work().finally(() => (this.running = undefined));
		await this.running;
	}

	private async work(): Promise<void> {
		while (this.hasNews && !this.isClosed) {
			this.hasNews = false;
			const hasMore = await attempt(async () => await this.step());
			if (hasMore instanceof Fault) return this.showIfLasting(hasMore);
			this.trouble = undefined;
			this.hasNews ||= hasMore;
			await setImmediate();
		}
	}

	private async step(): Promise<boolean> {
		await this.refreshAccess();
		const store = await attempt(async () => await openTenant(this.access));
		if (store instanceof Fault) {
			this.report(store);
			throw store;
		}
		const hasMore = await attempt(async () => {
			const name = await keepName(store, this.holder, this.use);
			await passTime(store);
			await expireNames(store);
			return await this.dispatcher.step(store, name);
		});
		this.report(hasMore instanceof DatabaseFault ? hasMore : undefined);
		if (hasMore instanceof Fault) throw hasMore;
		return hasMore;
	}

	/** If n8n cannot give the credential just now, the last one serves. */
	private async refreshAccess(): Promise<void> {
		if (!hasPassed(READ_CREDENTIAL_EVERY_MS, this.accessReadAt)) return;
		this.accessReadAt = Date.now();
		const access = await attempt(async () => await readAccess(this.context));
		if (access instanceof Fault) return;
		if (tenantKeyOf(access) !== tenantKeyOf(this.access)) this.report(undefined);
		this.access = access;
	}

	private report(fault: Fault | undefined): void {
		noteDatabaseFault(tenantKeyOf(this.access), this.isClosed ? undefined : fault, this.holder.id);
	}

	private showIfLasting(fault: Fault): void {
		this.trouble ??= { since: Date.now(), isShown: false };
		if (this.trouble.isShown || !hasPassed(LASTING_FAULT_MS, this.trouble.since)) return;
		this.trouble.isShown = true;
		this.context.saveFailedExecution(toNodeError(this.context.getNode(), fault));
	}

	private async release(): Promise<void> {
		await this.running;
		await attempt(async () => {
			const store = await openTenant(this.access);
			await releaseName(store, this.holder, this.use.name);
			await this.dispatcher.followExecutions(store);
		});
	}
}
