import type { Role, Signal } from '../../records/facts';
import { sortedList } from './entries';

/** Digests of one listed login, card or document, by which it is known again after the provider has edited it. */
export interface Row {
	/** Of its account and site, and of its key. An edit that changes the key changes `link`. */
	subject: string;
	site: string;
	link: string;
	/** Keyed, so that the state alone confirms no guess. */
	secret: string;
	/** Of its site and of those circumstances that it has, which `has` names with a bit each. */
	circumstances: string;
	has: number;
	/** Of its time, or else of its row ID. */
	origin: string;
	isDated: boolean;
	/** What its priority depends on. */
	signals: Signal[];
	isCritical: boolean;
	role?: Role;
}

/** In characters. With two for the flags that is 20, which keeps a login from a stealer log under 64 bytes of state. */
export const WIDTHS = { subject: 5, site: 2, link: 2, secret: 3, circumstances: 3, origin: 3 };

export const ROWS = sortedList(20);

export const absent = (field: keyof typeof WIDTHS): string => '-'.repeat(WIDTHS[field]);

/** A card has only a code, and a login has none, so the two share a bit. */
const SIGNAL_BITS: Signal[][] = [['plaintext'], ['malware'], ['session', 'securityCode']];
const ROLE_BITS: Array<Role | undefined> = [undefined, 'customer', 'employee', 'executive'];
const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';

export const toBits = (flags: boolean[]): number =>
	flags.reduce((bits, flag, index) => bits | (Number(flag) << index), 0);

export function packRow(row: Row): string {
	const { subject, site, link, secret, circumstances, has, origin, isDated, signals, isCritical, role } = row;
	const hasSignals = SIGNAL_BITS.map((names) => names.some((name) => signals.includes(name)));
	const rating = toBits([...hasSignals, isCritical]) | (Math.max(0, ROLE_BITS.indexOf(role)) << 4);
	const flags = [DIGITS[has | (Number(isDated) << 5)], DIGITS[rating]];
	return [subject, site, link, secret, circumstances, origin, ...flags].join('');
}

export function unpackRow(entry: string): Row {
	let read = 0;
	const next = (width: number) => entry.slice(read, (read += width));
	const [subject, site, link] = [next(WIDTHS.subject), next(WIDTHS.site), next(WIDTHS.link)];
	const [secret, circumstances, origin] = [
		next(WIDTHS.secret),
		next(WIDTHS.circumstances),
		next(WIDTHS.origin),
	];
	const [presence, rating] = [DIGITS.indexOf(next(1)), DIGITS.indexOf(next(1))];
	return {
		subject,
		site,
		link,
		secret,
		circumstances,
		origin,
		has: presence & 0b11111,
		isDated: presence >> 5 === 1,
		signals: SIGNAL_BITS.filter((_, index) => (rating >> index) & 1).flat(),
		isCritical: ((rating >> 3) & 1) === 1,
		role: ROLE_BITS[rating >> 4],
	};
}

/** The part of an entry that rows of one account and site share, and the part that names one of them. */
export const accountOf = (entry: string): string => entry.slice(0, WIDTHS.subject + WIDTHS.site);

export const headOf = (entry: string): string => entry.slice(0, WIDTHS.subject + WIDTHS.site + WIDTHS.link);

export const headAndSecretOf = (entry: string): string =>
	entry.slice(0, headOf(entry).length + WIDTHS.secret);

export const withRatingOf = (entry: string, other: string): string => entry.slice(0, -1) + other.slice(-1);

export const linkOf = (digest: bigint): string =>
	DIGITS.charAt(Number(digest >> 58n)) + DIGITS.charAt(Number((digest >> 52n) & 63n));
