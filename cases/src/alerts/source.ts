import type { JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import { DAY_MS } from '../../../nodes/ThreatIntel/core/time';
import type { TenantAccess } from '../database/credential';
import type { DeliveryRow } from '../database/tables/deliveries';
import type { NameRow } from '../database/tables/names';
import type { Ending } from '../delivery/execution';
import { queueDeliveries } from '../delivery/queue';
import { SAMPLE_TICKET, sampleCase } from '../delivery/sample';
import type { EntryReader, Feed, Source } from '../delivery/source';
import { hasPassed } from '../delivery/waits';
import type { Store } from '../store/store';
import { hasDueWork } from '../work/queue';
import { startRun } from '../work/review';
import type { Alert, Digest } from './alert';
import { alertsOfChangedCases } from './cases';
import { DatabaseAlarm } from './databaseAlarm';
import { foldIntoDigests } from './digest';
import { readMessage, toAlertItem, toDigestItem, type Message } from './message';
import { alertsOfEntries, NOTICE_TYPES } from './notices';
import { ALERT_FIELDS, readAlertSettings, type AlertSettings } from './settings';
import { StuckTickets } from './stuck';
import { checkTroubles } from './troubles';

/** Slack takes one message a second. */
const PAUSE_MS = 1000;
const CHECK_HEALTH_EVERY_MS = 5000;
/** A dump should make one digest, but its first P1 must not wait for more than a few seconds' work. */
const WRITES_BEFORE_SENDING = 20;

class AlertFeed implements Feed {
	readonly entries: EntryReader = {
		types: NOTICE_TYPES,
		// A database that was made anew says so before any Name is back.
		lookBackMs: DAY_MS,
		toDeliveries: async (db, entries) => await alertsOfEntries(db, entries, this.settings),
	};
	private readonly stuckTickets = new StuckTickets();
	private readonly databaseAlarm: DatabaseAlarm;
	private checkedAt?: number;

	constructor(private readonly settings: AlertSettings) {
		this.databaseAlarm = new DatabaseAlarm(settings);
	}

	async collect(store: Store, row: NameRow): Promise<boolean> {
		const { name } = row;
		// A new channel hears of what is urgent or overdue now.
		if (row.lastRunAt === null) await startRun(store, name, 'alerts');
		await this.checkHealth(store, row);

		await foldIntoDigests(store, name);
		for (let writes = 0; await hasDueWork(store.db, name); writes++) {
			if (writes === WRITES_BEFORE_SENDING) return true;
			await store.write({ actor: name }, async ({ db }) => {
				await queueDeliveries(db, name, await alertsOfChangedCases(db, row, this.settings));
			});
			await foldIntoDigests(store, name);
		}
		return false;
	}

	async toItem(store: Store, { data }: DeliveryRow): Promise<JsonRecord | undefined> {
		const alert = JSON.parse(data) as Alert | Digest;
		if (alert.type === 'digest') return await toDigestItem(store, alert, this.settings);
		const message = await readMessage(store, alert, this.settings);
		return message && toAlertItem(message, store.tenant, this.settings.format);
	}

	sendWithoutDatabase(access: TenantAccess, send: (item: JsonRecord) => Promise<Ending>): void {
		if (this.settings.types.includes('database')) void this.databaseAlarm.check(access, send);
	}

	sample(): JsonRecord {
		const { caseId, title, description, url } = sampleCase();
		const message: Message = {
			type: 'urgent',
			headline: `P1: ${title}`,
			paragraphs: [description],
			caseId,
			priority: 'P1',
			kind: 'credential',
			url,
			ticketUrls: [SAMPLE_TICKET.url],
		};
		return toAlertItem(message, 'example', this.settings.format);
	}

	private async checkHealth(store: Store, row: NameRow): Promise<void> {
		if (!hasPassed(CHECK_HEALTH_EVERY_MS, this.checkedAt)) return;
		await checkTroubles(store, row, this.settings);
		if (this.settings.types.includes('stuck')) await this.stuckTickets.check(store, row);
		this.checkedAt = Date.now();
	}
}

export const alerts: Source = {
	choice: {
		name: 'Alerts',
		action: 'On alert',
		description: 'A ready message for each urgent, stuck or overdue case, and for trouble with the workflows',
	},
	fields: ALERT_FIELDS,
	followsCases: true,
	pauseMs: PAUSE_MS,
	open: (setup) => new AlertFeed(readAlertSettings(setup)),
};
