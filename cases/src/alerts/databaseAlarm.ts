import type { JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import { MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { localTime } from '../../../nodes/ThreatIntel/core/zone';
import { tenantKeyOf, type TenantAccess } from '../database/credential';
import type { Ending } from '../delivery/execution';
import { hasPassed, waitAfter } from '../delivery/waits';
import { digestOf } from '../digest';
import { quote, type Alert } from './alert';
import { databaseOutageOf } from './databaseFault';
import { messageOf, toAlertItem } from './message';
import type { AlertSettings } from './settings';

/** A restart of the database is over sooner. */
const LASTING_MS = MINUTE_MS;

/** Tells one channel that the database fails, and then that it works again, without ever using it. */
export class DatabaseAlarm {
	/** The start of the outage that the channel has heard of, until it hears of its end. */
	private reportedSince?: number;
	private isSending = false;
	private failures = 0;
	private failedAt?: number;

	constructor(private readonly settings: AlertSettings) {}

	/** It never fails. */
	async check(access: TenantAccess, send: (item: JsonRecord) => Promise<Ending>): Promise<void> {
		const news = this.newsOf(access);
		if (!news || this.isSending || !hasPassed(waitAfter(this.failures), this.failedAt)) return;
		const { alert, since } = news;
		const item = toAlertItem(messageOf(alert), access.tenant, this.settings.format);

		this.isSending = true;
		const ending = await send({
			...item,
			eventId: digestOf(alert.headline, since),
			attempt: this.failures + 1,
		});
		this.isSending = false;
		if (ending.status === 'failed') {
			this.failures++;
			this.failedAt = Date.now();
		} else {
			this.failures = 0;
			this.reportedSince = this.reportedSince === undefined ? since : undefined;
		}
	}

	private newsOf(access: TenantAccess): { alert: Alert; since: number } | undefined {
		const outage = databaseOutageOf(tenantKeyOf(access));
		const { reportedSince } = this;
		const timeOf = (time: number) => localTime(time, this.settings.timeZone);
		if (reportedSince === undefined && outage && hasPassed(LASTING_MS, outage.since)) {
			const { since, fault } = outage;
			const text = `${quote(fault.message)}. That has lasted since ${timeOf(since)}. Until it is mended, there are no new cases, tickets or other alerts.\n${fault.cure}`;
			return { since, alert: { type: 'database', headline: 'The database of cases is failing', text } };
		}
		if (reportedSince === undefined || outage) return undefined;
		const text = `It had been failing since ${timeOf(reportedSince)}. The workflows catch up by themselves.`;
		return {
			since: reportedSince,
			alert: { type: 'database', headline: 'The database of cases works again', text },
		};
	}
}
