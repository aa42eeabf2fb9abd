import { parseBoolean, parseEmail, tryParse } from '../../../../nodes/ThreatIntel/core/input';
import type { JsonRecord } from '../../../../nodes/ThreatIntel/core/json';
import { isLeak } from '../../../../nodes/ThreatIntel/core/kinds';
import { toIso } from '../../../../nodes/ThreatIntel/core/time';
import type { Login } from '../../../../nodes/ThreatIntel/records/facts';
import { selectFor } from '../../database/bulk';
import type { Database } from '../../database/schema';
import type { FindingRow } from '../../database/tables/cases';
import type { EntryRow } from '../../database/tables/log';
import { digestOf } from '../../digest';
import { FOUND } from '../../store/entries';
import type { Found } from '../../store/found';
import { rowIdOf } from '../../store/known';
import { hostOf, spellTerm } from '../../store/terms';
import { passes, type CaseFilter } from '../../work/filter';
import { INCLUDE_OLD } from '../fields';
import { keepUnheard } from '../reminders';
import { sampleCase } from '../sample';
import type { NewDelivery, Source } from '../source';

/** Which entry, and which of its logins. */
type Reference = { key: string; login: number };

type ItemFacts = Pick<
	Found,
	'id' | 'kind' | 'status' | 'priority' | 'title' | 'subject' | 'details' | 'facts' | 'signals' | 'watchlists'
>;

/** A record may hold several logins. Any other finding counts as one, without an account. */
function loginsOf({ kind, details, subject }: ItemFacts): Login[] {
	if (kind !== 'credential') return [{ account: null, site: null }];
	if (details.logins?.length) return details.logins.map((login) => ({ role: subject.role, ...login }));
	return [{ account: details.account ?? subject.name, site: details.site ?? null, role: subject.role }];
}

/** It is the same for all that must come only once, such as a finding and its escalation. */
function eventIdOf(found: Found, login: Login, finding: FindingRow, entry: EntryRow): string {
	if (!isLeak(found.kind)) return digestOf(finding.id, found.status === 'reopened' && entry.key);
	if (login.role !== 'customer' || !login.account) return digestOf(finding.id, login.account, login.site);
	// Where the password is unknown, the theft stands for it.
	const password = found.passwordId ?? [found.details.source, found.details.leakedAt];
	return digestOf(spellTerm('account', login.account), password);
}

async function toDeliveries(db: Database, entries: EntryRow[], filter: CaseFilter): Promise<NewDelivery[]> {
	const reports = entries
		.map((entry) => ({ entry, found: FOUND.dataOf(entry) }))
		.filter(({ found }) => found.status !== 'resolved' && passes({ ...filter, roles: undefined }, found));
	const rows = await selectFor(
		reports.map(({ found }) => found.subject.id),
		(some) => db.selectFrom('findings').selectAll().where('subjectId', 'in', some),
	);
	const byRevision = new Map(rows.map((row) => [row.factsRevision, row]));
	const byId = new Map(rows.map((row) => [row.id, row]));

	return reports.flatMap(({ entry, found }) => {
		const finding = byRevision.get(entry.revision) ?? byId.get(rowIdOf(found));
		if (!finding || finding.state === 'accepted') return [];
		return loginsOf(found).flatMap((login, index) => {
			if (!passes(filter, { ...found, role: login.role })) return [];
			const data: Reference = { key: entry.key, login: index };
			const eventId = eventIdOf(found, login, finding, entry);
			return { eventId, caseId: entry.caseId, priority: found.priority, label: found.title, data };
		});
	});
}

/** A step may mail it, so only an account that is one plain address counts. */
function emailOf(account: string | null | undefined): string | null {
	const email = tryParse(parseEmail, account);
	return email && email === account?.toLowerCase() ? email : null;
}

/** Only `title` is safe to render: the rest is outside text. */
function toFindingItem(found: ItemFacts, index: number): JsonRecord {
	const { details, facts } = found;
	const login = loginsOf(found)[index];
	return {
		findingId: found.id,
		title: found.title,
		kind: found.kind,
		status: found.status,
		priority: found.priority,
		account: login?.account ?? null,
		email: emailOf(login?.account),
		site: login?.site ?? null,
		role: login?.role ?? null,
		device: details.device ?? null,
		cardId: facts.cardid ?? null,
		fingerprint: facts.cardfingerprint ?? null,
		bin: details.bin ?? null,
		last4: details.last4 ?? null,
		expiresOn: details.expiresOn ?? null,
		host: hostOf(found) ?? null,
		source: details.source ?? null,
		leakedAt: details.leakedAt ?? null,
		signals: found.signals,
		watchlists: found.watchlists,
	};
}

function sampleFinding({ kinds, roles }: CaseFilter): ItemFacts {
	const kind = kinds?.[0] ?? 'credential';
	const common = {
		id: 'example',
		kind,
		status: 'new' as const,
		priority: 'P2' as const,
		title: 'Test: a made-up finding',
		subject: { id: 'example', name: 'www.example.com' },
		details: {},
		facts: {},
		signals: [],
		watchlists: sampleCase().watchlists,
	};
	if (kind === 'card') {
		const details = { bin: '000000', last4: '0000', expiresOn: '2099-12', source: 'shop.example.com' };
		return { ...common, details, facts: { cardid: 'example-card', cardfingerprint: 'example-fingerprint' } };
	}
	if (kind !== 'credential') return common;
	const subject = { id: 'example', name: 'test.user@example.com', role: roles?.[0] ?? 'employee' };
	return { ...common, subject, details: { site: 'login.example.com' } };
}

export const findings: Source = {
	choice: {
		name: 'Findings',
		action: 'On finding',
		description: 'One item for each card, login or flaw',
	},
	fields: [INCLUDE_OLD],
	open({ parameters, filter }) {
		const includesOld = parameters.required(INCLUDE_OLD, parseBoolean);
		return {
			entries: {
				types: [FOUND.type],
				async toDeliveries(db, entries, { name }) {
					const wanted = entries.filter(({ origin }) => includesOld || origin === 'watch');
					return await keepUnheard(db, name, await toDeliveries(db, wanted, filter));
				},
			},
			async toItem(store, { caseId, data }) {
				const { key, login } = JSON.parse(data) as Reference;
				const entry = await store.db
					.selectFrom('entries')
					.selectAll()
					.where('key', '=', key)
					.executeTakeFirst();
				if (!entry) return undefined;
				const item = toFindingItem(FOUND.dataOf(entry), login);
				const url = store.linkTo(caseId) ?? null;
				return { caseId, ...item, origin: entry.origin, foundAt: toIso(entry.at), url };
			},
			sample() {
				const { caseId, origin, openedAt, url } = sampleCase();
				return { caseId, ...toFindingItem(sampleFinding(filter), 0), origin, foundAt: openedAt, url };
			},
		};
	},
};
