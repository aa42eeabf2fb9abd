import { DAY_MS, HOUR_MS, toIso } from '../../../nodes/ThreatIntel/core/time';
import { localDay } from '../../../nodes/ThreatIntel/core/zone';
import { insertAll, insertNew, upsert } from '../../src/database/bulk';
import { endOfDay } from '../../src/days';
import { randomKey } from '../../src/digest';
import { acceptCase, closeCase } from '../../src/store/decisions';
import { CASE_EVENTS, STATUS } from '../../src/store/entries';
import { WATCH } from '../../src/store/entry';
import { recordFindings } from '../../src/store/record';
import { termOf } from '../../src/store/terms';
import { blankRow } from '../../src/tickets/ticket';
import { card, flawOn, found, password } from '../support/findings';

export const CISO = 'ciso@example.com';

const DUE_DAYS = { P1: 1, P2: 3, P3: 14, P4: 60 };
const WATCHLISTS = [{ id: '1', name: 'Head office' }];

export const leak = (name, priority = 'P2', context = {}) => ({
	...found('credential', password(name), { watchlists: WATCHLISTS, ...context }),
	priority,
});

export const flaw = (name, priority = 'P2', { host = 'vpn', ...context } = {}) => ({
	...found('vulnerability', flawOn(host, 'High', name), { watchlists: WATCHLISTS, ...context }),
	priority,
});

export const asCustomer = (login) => ({ ...login, subject: { ...login.subject, role: 'customer' } });

export const customer = (name) => asCustomer(leak(name, 'P1'));

export const cards = (count) =>
	Array.from({ length: count }, (_, serial) => {
		const finding = found('card', card(serial), { watchlists: WATCHLISTS });
		return { ...finding, facts: { ...finding.facts, cardfingerprint: `fingerprint-${serial}` } };
	});

/** One case's life, written as the workflows write it. Each step has its time, and `await story.id` takes them all. */
export class Story {
	id;

	constructor(
		private readonly store,
		private readonly finding,
		at = Date.now(),
	) {
		this.id = store.write({ actor: 'watch', at }, async (tx) => {
			await recordFindings(tx, [finding], { origin: 'watch', timeZone: 'UTC' });
			const findings = tx.db.selectFrom('findings').select('caseId');
			return (await findings.where('findingId', '=', finding.id).executeTakeFirstOrThrow()).caseId;
		});
	}

	private step(actor, at, change) {
		this.id = this.id.then(async (caseId) => {
			await this.store.write({ actor, at }, async (tx) => await change(tx, caseId));
			return caseId;
		});
		return this;
	}

	private saveTicket(tx, caseId, columns) {
		const row = { ...blankRow({ caseId, system: 'Jira', route: '', mark: null }), ...columns };
		return upsert(tx.db, 'tickets', ['caseId', 'system', 'route'], [row]);
	}

	changed(at, status) {
		const news = { ...this.finding, status, emissionId: randomKey() };
		return this.step('watch', at, (tx) => recordFindings(tx, [news], { origin: 'watch', timeZone: 'UTC' }));
	}

	filed(at, name, url = `https://jira.example.com/browse/${name}`) {
		const dueOn = localDay(at + DUE_DAYS[this.finding.priority] * DAY_MS, 'UTC');
		const ticket = { state: 'open', remoteId: name, name, url, dueOn, overdueAt: endOfDay(dueOn, 'UTC') };
		return this.step('Jira', at, async (tx, caseId) => {
			await this.saveTicket(tx, caseId, ticket);
			await insertNew(tx.db, 'caseTerms', [termOf(caseId, 'ticket', name)]);
			await tx.append(CASE_EVENTS.ticketFiled.make(caseId, { system: 'Jira', name, url }));
		});
	}

	refused(at, problem) {
		return this.step('Jira', at, (tx, caseId) => this.saveTicket(tx, caseId, { problem, problemSince: at }));
	}

	contained(at) {
		const data = { directory: 'Okta', account: this.finding.subject.name };
		return this.step('Okta', at, (tx, caseId) => tx.append(CASE_EVENTS.accountContained.make(caseId, data)));
	}

	closed(at) {
		return this.step(CISO, at, (tx, caseId) => closeCase(tx, caseId, { reason: 'Dealt with' }));
	}

	accepted(at, until, reason, kind = 'risk') {
		return this.step(CISO, at, (tx, caseId) => acceptCase(tx, caseId, { kind, until, reason }));
	}

	/** Containment asks `approver` about its account. With an `outcome`, it has ended that way. */
	asked(at, { approver = CISO, expiresAt = null, outcome = 'asked' } = {}) {
		const { priority, subject, details } = this.finding;
		const account = subject.name;
		return this.step('Okta', at, async (tx, caseId) => {
			const { id: findingId } = await tx.db
				.selectFrom('findings')
				.select('id')
				.where('caseId', '=', caseId)
				.executeTakeFirstOrThrow();
			const id = randomKey();
			const summary = {
				account,
				priority,
				caseIds: [caseId],
				facts: [['Source', details.source]],
				warnings: [],
				words: ['On approval: its password is reset.', 'To undo: its owner sets a password.'],
			};
			const about = { caseId, directory: 'Okta', accountId: id, accountName: account };
			await insertNew(tx.db, 'directories', [
				{
					directory: 'Okta',
					name: 'Okta',
					kind: 'okta',
					approvers: JSON.stringify([approver]),
					firstRunAt: 0,
					probedAt: 0,
					pausedUntil: 0,
					mailTimes: '[]',
					mailedRevision: 0,
				},
			]);
			await insertAll(tx.db, 'leakChecks', [
				{
					...about,
					findingId,
					login: account,
					factsRevision: 0,
					outcome,
					checkedAt: at,
					isDryRun: 0,
					needsApproval: 0,
					requestId: id,
					hasRevokedSessions: 0,
				},
			]);
			await insertAll(tx.db, 'approvalRequests', [
				{
					...about,
					id,
					priority,
					state: outcome === 'asked' ? 'waiting' : outcome,
					details: JSON.stringify(summary),
					urgentRevision: 0,
					askedAt: at,
					expiresAt,
					tries: 0,
					retryAt: 0,
				},
			]);
		});
	}
}

/** A Status for every hour. `incidents` and `gaps` go by the end and the start of theirs; a gap gives its hours. */
export async function recordStatuses(store, start, end, { name = 'Watch', incidents = {}, gaps = {} } = {}) {
	await store.write({ actor: name }, async (tx) => {
		const rows = [];
		for (let from = start, to; from < end; from = to) {
			to = from + (gaps[from] ?? 1) * HOUR_MS;
			const status = { name, healthy: true, from: toIso(from), to: toIso(to), polls: 12, problems: [] };
			rows.push({ ...tx.toRow(STATUS.make(WATCH, { ...status, incidents: incidents[to] })), at: to });
		}
		await insertAll(tx.db, 'entries', rows);
	});
}

/** An item that a Name has failed on five times. */
export async function park(store, name, caseId, label, error) {
	const counts = { position: 1, dueAt: 0, attempts: 5, failures: 5, strikes: 5, successesBefore: 0 };
	const item = {
		name,
		eventId: randomKey(),
		caseId,
		priority: 'P2',
		label,
		data: '{}',
		state: 'parked',
		error,
	};
	await insertAll(store.db, 'deliveries', [{ ...counts, ...item, changedAt: Date.now() }]);
}
