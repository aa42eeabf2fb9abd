import type { KindName } from '../core/kinds';
import type { Role, Signal } from '../records/facts';
import type { Severity } from '../records/severity';

/** From the most urgent down. */
export const PRIORITIES = ['P1', 'P2', 'P3', 'P4'] as const;

export type Priority = (typeof PRIORITIES)[number];

/** The signals and severities that can decide a priority, as a reason words them. */
export const TRAITS = {
	relisted: 'that was seen before',
	expired: 'that has expired',
	session: 'with a stolen session',
	malware: 'from an infected device',
	plaintext: 'with its password in clear',
	securityCode: 'with its security code',
	remoteAccess: 'that gives remote access or opens a database',
	watchedDomain: 'under a watched domain',
	watchedKeyword: 'that a watched keyword names',
	critical: 'rated critical',
	high: 'rated high',
	medium: 'rated medium',
	unknown: 'that is not rated',
} satisfies Partial<Record<Signal | Severity, string>>;

export type Trait = keyof typeof TRAITS;

/** Each of these means P4, whatever else is true. */
export const OLD_NEWS: Trait[] = ['relisted', 'expired'];

export interface Rule extends Partial<Record<Priority, Trait[]>> {
	/** The priority of a finding with none of those traits, and how its reason ends. */
	rest: [Priority, string?];
	/** How its reason begins. */
	noun: string;
}

const USABLE: Trait[] = ['session', 'malware', 'plaintext'];
const NOT_USABLE = 'with no sign of a clear password, a session or malware';
const FLAW: Omit<Rule, 'noun'> = {
	P1: ['critical'],
	P2: ['high'],
	P3: ['medium', 'unknown'],
	rest: ['P4', 'rated below medium'],
};

/** By a credential's role, else by kind. A test holds the table in docs/findings.md to this one. */
// prettier-ignore
export const PRIORITY_TABLE: Record<Role | Exclude<KindName, 'credential'>, Rule> = {
	executive:     { noun: "an executive's login",    P1: USABLE,                                    P4: ['relisted'], rest: ['P2', NOT_USABLE] },
	employee:      { noun: "an employee's login",     P1: ['session', 'malware'], P2: ['plaintext'], P4: ['relisted'], rest: ['P3', NOT_USABLE] },
	unknown:       { noun: 'a login of unknown role', P2: USABLE,                                    P4: ['relisted'], rest: ['P3', NOT_USABLE] },
	customer:      { noun: "a customer's login",      P3: USABLE,                                    P4: ['relisted'], rest: ['P4', NOT_USABLE] },
	card:          { noun: 'a card',                  P1: ['securityCode'],                          P4: OLD_NEWS,     rest: ['P2', 'without its security code'] },
	vulnerability: { noun: 'a vulnerability',         ...FLAW },
	cve:           { noun: 'a CVE',                   ...FLAW },
	port:          { noun: 'a port',                  P2: ['remoteAccess'], rest: ['P4', 'with no sign of remote access'] },
	document:      { noun: 'a leaked document',       rest: ['P3'] },
	ransomware:    { noun: 'a ransomware victim',     P1: ['watchedDomain'], P2: ['watchedKeyword'], rest: ['P4', 'that is on none of your watchlists'] },
	host:          { noun: 'a host',                  rest: ['P4', 'that is merely visible'] },
	subdomain:     { noun: 'a subdomain',             rest: ['P4', 'that is merely visible'] },
};
