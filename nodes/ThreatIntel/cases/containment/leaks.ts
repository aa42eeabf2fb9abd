import { DAY_MS, dayOf } from '../../core/time';
import { byPriority } from '../../findings/priority';
import { partition } from '../../findings/group';
import type { Login, Role } from '../../records/facts';
import type { CaseFinding } from '../case';
import { digestOf } from '../entry';
import type { Settings } from './settings';

/** One staff login of one finding. */
export interface Leak {
	key: string;
	/** As the leak spells it, which is criminals' text. */
	account: string;
	/** What to search for: in lower case, and without our own Windows domain. */
	login: string;
	/** Whether it is a bare name, which anyone may have picked at some site. */
	isBareName: boolean;
	sites: string[];
	finding: CaseFinding;
}

const STAFF: Array<Role | undefined> = ['executive', 'employee'];

/** Anything else can be no login of a directory, and so never reaches one. */
export const isSearchable = (login: string): boolean =>
	/^[\p{L}\p{N}][\p{L}\p{M}\p{N}@._'+ -]{0,253}$/u.test(login);

export const loginsOf = ({ details, subject }: CaseFinding): Login[] =>
	details.logins ?? [{ account: details.account ?? null, site: details.site ?? null, role: subject.role }];

export const leakKey = (finding: CaseFinding, account: string | null): string =>
	digestOf(finding.key, account?.toLowerCase());

/** Leaves out each login that only came along with its device, such as a private address. */
export function leaksOf(
	finding: CaseFinding,
	{ minPriority, windowsDomain }: Pick<Settings, 'minPriority' | 'windowsDomain'>,
): Leak[] {
	if (finding.kind !== 'credential' || byPriority(finding, { priority: minPriority }) > 0) return [];
	return partition(loginsOf(finding), ({ account }) => account?.toLowerCase() ?? '').flatMap((logins) => {
		const { account } = logins[0];
		if (!account) return [];
		const text = account.toLowerCase().normalize();
		const isInOurDomain = !!windowsDomain && text.startsWith(`${windowsDomain}\\`);
		if (!isInOurDomain && !logins.some(({ role }) => STAFF.includes(role))) return [];
		return {
			key: leakKey(finding, account),
			account,
			login: isInOurDomain ? text.slice(text.indexOf('\\') + 1) : text,
			isBareName: !isInOurDomain && !text.includes('@'),
			sites: logins.flatMap(({ site }) => site ?? []),
			finding,
		};
	});
}

/**
 * The last moment at which the password may have been stolen. A month or a day counts to its end. Without the date of
 * the leak it is when the service found it, since an earlier change of the password proves nothing.
 */
export function stolenBy({ details, observedAt }: CaseFinding): number {
	const date = details.leakedAt ?? observedAt;
	if (!date) return Infinity;
	const start = new Date(date);
	if (/^\d{4}-\d\d$/.test(date)) return start.setUTCMonth(start.getUTCMonth() + 1);
	return start.getTime() + (start.getTime() % DAY_MS === 0 ? DAY_MS : 0);
}

export const isInfected = ({ finding }: Leak): boolean => finding.signals.includes('malware');

/** Malware takes a browser's cookies with its passwords. */
export const hasStolenSessions = (leak: Leak): boolean =>
	isInfected(leak) || leak.finding.signals.includes('session');

/** The same for each login that one infection took, but each stolen session is news. Undefined without a device. */
export function infectionOf({ finding, sites }: Leak): string | undefined {
	const { group, details, observedAt, priority, signals } = finding;
	if (group.by !== 'device') return undefined;
	const day = details.leakedAt ?? observedAt?.slice(0, 10) ?? dayOf(finding.foundAt);
	const stolen = [signals.includes('plaintext'), signals.includes('session') && sites];
	return digestOf(group.id, details.malware, day, priority, stolen);
}
