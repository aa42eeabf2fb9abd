import '../sqlite/register';
import { digestOf } from '../../cases/src/digest';
import { settle } from '../../cases/src/store/changes';
import { CASE_EVENTS, STATUS } from '../../cases/src/store/entries';
import { WATCH } from '../../cases/src/store/entry';
import { toFound, type Found } from '../../cases/src/store/found';
import { shownAt } from '../../cases/src/store/read';
import { recordFindings } from '../../cases/src/store/record';
import type { Store } from '../../cases/src/store/store';
import { termOf } from '../../cases/src/store/terms';
import type { Transaction } from '../../cases/src/store/transaction';
import type { JsonRecord } from '../../nodes/ThreatIntel/core/json';
import type { KindName } from '../../nodes/ThreatIntel/core/kinds';
import { inBatches } from '../../nodes/ThreatIntel/core/steps';
import { DAY_MS, HOUR_MS, toIso } from '../../nodes/ThreatIntel/core/time';
import { describe } from '../../nodes/ThreatIntel/findings/finding';
import { ParsedRecord } from '../../nodes/ThreatIntel/records/record';
import { STYLE } from './style';

export const BANK = {
	domain: 'example.com',
	bins: ['411111', '555555', '378282'],
	cardsPerBin: 200,
	staffLeaks: 20,
	flaws: 2,
	/** How long a case stays open. */
	openDays: 5,
};

const WATCHLISTS = [{ id: 'bank', name: 'Bank' }];
const ORGANISATION = {
	domains: new Set([BANK.domain]),
	executives: new Set<string>(),
	staffSites: new Set<string>(),
	customerSites: new Set<string>(),
	isComplete: true,
};

function read(kind: KindName, raw: JsonRecord, target: string, now: number): Found {
	const record = new ParsedRecord(kind, raw, { domain: kind === 'card' ? undefined : target });
	const context = { status: 'new', target, watchlists: WATCHLISTS, organisation: ORGANISATION, now } as const;
	return toFound(describe({ record, context }, STYLE).finding);
}

/** Reading millions of cards would take most of the time, so a day's cards are variations of its first. */
export function cardsOf(bin: string, count: number, now: number): Found[] {
	const raw = {
		cardid: 'first',
		cardnumber: `${bin}0000000000`,
		expirydate: '05/39',
		bank_name: 'Example Bank',
		created_at: toIso(now),
	};
	const first = read('card', raw, bin, now);
	return Array.from({ length: count }, (_, serial) => {
		const idOf = (what: string) => digestOf(what, bin, now, serial);
		const last4 = String(serial % 10_000).padStart(4, '0');
		return {
			...first,
			id: idOf('finding'),
			emissionId: idOf('emission'),
			numberId: idOf('number'),
			subject: { name: `${bin}******${last4}`, id: idOf('subject') },
			details: { ...first.details, last4 },
			facts: { ...first.facts, cardid: `card-${now}-${serial}`, cardfingerprint: idOf('one') + idOf('two') },
		};
	});
}

/** One in five is from an infected device. */
export function loginsOf(count: number, day: number, now: number): Found[] {
	return Array.from({ length: count }, (_, serial) => {
		const name = `staff.${day}.${serial}`;
		const login = {
			email: `${name}@${BANK.domain}`,
			password: `Secret-${name}`,
			url: 'https://sso.example.com',
			created_at: toIso(now),
		};
		const infection: JsonRecord =
			serial % 5 === 0 ? { computer_name: `LAPTOP-${day}-${serial}`, malware: 'Lumma' } : {};
		return read('credential', { ...login, ...infection }, BANK.domain, now);
	});
}

function flawsOf(count: number, day: number, now: number): Found[] {
	return Array.from({ length: count }, (_, serial) => {
		const raw = { host: `app${serial}.${BANK.domain}`, name: `Flaw ${day}-${serial}`, severity: 'high' };
		return read('vulnerability', raw, BANK.domain, now);
	});
}

/** Stands in for the entries and search terms that a ticket leaves. */
async function noteTicket(tx: Transaction, caseId: string, name: string): Promise<void> {
	await tx.append(
		CASE_EVENTS.ticketFiled.make(caseId, {
			system: 'Jira',
			name,
			url: `https://jira.example.com/browse/${name}`,
		}),
	);
	await tx.db
		.insertInto('caseTerms')
		.values(termOf(caseId, 'ticket', name))
		.execute();
}

async function liveOneDay(tx: Transaction, day: number, scale: number): Promise<void> {
	const { db, now } = tx;
	const record = async (findings: Found[]) => {
		for (const some of inBatches(findings, 500))
			await recordFindings(tx, some, { origin: 'watch', timeZone: 'UTC' });
	};
	await record(BANK.bins.flatMap((bin) => cardsOf(bin, BANK.cardsPerBin * scale, now)));
	await record([...loginsOf(BANK.staffLeaks * scale, day, now), ...flawsOf(BANK.flaws * scale, day, now)]);

	const open = await db
		.selectFrom('cases')
		.select(['id', 'kind', 'openedAt', 'revision'])
		.where('state', '=', 'open')
		.execute();
	for (const [serial, { id, kind, openedAt, revision }] of open.entries()) {
		if (openedAt === now) await noteTicket(tx, id, `SEC-${day * 10_000 + serial}`);
		if (openedAt > now - BANK.openDays * DAY_MS || kind === 'vulnerability') continue;
		await settle(tx, id, shownAt(revision), { reason: 'Its ticket was closed', ticket: id });
	}
	const fixed = flawsOf(BANK.flaws * scale, day - BANK.openDays, now);
	await record(
		fixed.map((flaw) => ({ ...flaw, status: 'resolved', emissionId: digestOf('fixed', flaw.id) })),
	);

	for (let from = now - DAY_MS; from < now; from += HOUR_MS) {
		const status = {
			name: 'Watch',
			healthy: true,
			from: toIso(from),
			to: toIso(from + HOUR_MS),
			polls: 12,
			problems: [],
		};
		await tx.as(
			{ actor: 'Watch', at: from + HOUR_MS },
			async () => await tx.append(STATUS.make(WATCH, status)),
		);
	}
}

/** Gives a tenant the bank's last `days`, up to yesterday. With a `scale` of ten, each day has ten times the findings. */
export async function fillBank(
	store: Store,
	{ days, scale = 1 }: { days: number; scale?: number },
): Promise<void> {
	const end = Date.now();
	for (let day = 0; day < days; day++) {
		const at = end - (days - day) * DAY_MS;
		await store.write({ actor: 'Watch', at }, async (tx) => await liveOneDay(tx, day, scale));
	}
}
