// The bank's findings, as the Watch Trigger would record them.
import { digestOf } from '../../../cases/src/digest';
import { toFound, type Found } from '../../../cases/src/store/found';
import type { JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import type { KindName } from '../../../nodes/ThreatIntel/core/kinds';
import { toIso } from '../../../nodes/ThreatIntel/core/time';
import { describe } from '../../../nodes/ThreatIntel/findings/finding';
import { ParsedRecord } from '../../../nodes/ThreatIntel/records/record';
import { STYLE } from '../style';

export const BANK = {
	domain: 'example.com',
	bins: ['411111', '555555', '378282'] as const,
	cardsPerBin: 200,
	staffLeaks: 20,
	flaws: 2,
	/** How long a flaw lasts, and how long people take over a ticket. */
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

export function flawsOf(count: number, day: number, now: number): Found[] {
	return Array.from({ length: count }, (_, serial) => {
		const raw = { host: `app${serial}.${BANK.domain}`, name: `Flaw ${day}-${serial}`, severity: 'high' };
		return read('vulnerability', raw, BANK.domain, now);
	});
}
