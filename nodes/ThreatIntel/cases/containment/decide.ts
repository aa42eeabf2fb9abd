import { digestOf } from '../entry';
import { MEASURES, type Account, type MeasureName } from './directories/directory';
import { hasStolenSessions, stolenBy, type Leak } from './leaks';
import type { Outcome } from './entries';

/** Either the measures to ask for, or why there are none. */
export type Verdict = { why: string } & ({ measures: MeasureName[] } | { outcome: Outcome });

export const isProtected = ({ isAdmin, logins }: Account, protectedAccounts: string[]): boolean =>
	isAdmin || logins.some((login) => protectedAccounts.includes(login));

export const isPasswordNewer = ({ passwordChangedAt = -Infinity }: Account, { finding }: Leak): boolean =>
	passwordChangedAt > stolenBy(finding);

/** An approval holds only while this stays the same. */
export const fingerprintOf = ({
	id,
	logins,
	isEnabled,
	isAdmin,
	passwordChangedAt,
	measures,
}: Account): string => digestOf(id, logins, isEnabled, isAdmin, passwordChangedAt, Object.keys(measures));

/** The first rule that applies wins. */
export function decide(account: Account, leaks: Leak[], protectedAccounts: string[]): Verdict {
	const possible = MEASURES.filter((name) => account.measures[name]);
	if (!account.isEnabled) {
		const rest = leaks.some(hasStolenSessions)
			? `, but stolen sessions may outlive that. ${account.limits}`
			: '.';
		return { outcome: 'disabled', why: `The account is disabled${rest}` };
	}
	if (isProtected(account, protectedAccounts))
		return { outcome: 'protected', why: 'This is an admin or protected account. Contain it by hand, now.' };

	if (leaks.every((leak) => isPasswordNewer(account, leak))) {
		if (!leaks.some(hasStolenSessions))
			return { outcome: 'passwordNewer', why: 'The password was changed after the leak.' };
		const why = 'The password was changed after the leak, but stolen sessions outlive it.';
		if (possible.includes('sessions')) return { measures: ['sessions'], why };
		return { outcome: 'needsPerson', why: `${why} ${account.limits}` };
	}

	const why = 'Nothing shows that the password was changed after the leak.';
	return possible.length > 0
		? { measures: possible, why }
		: { outcome: 'needsPerson', why: `${why} ${account.limits}` };
}

/** Whether a leak is so plain and so urgent that it may be acted on without asking. */
export function needsNoApproval(account: Account, leak: Leak): boolean {
	const { login, finding } = leak;
	const isExactAddress = login.includes('@') && account.logins.includes(login);
	return finding.priority === 'P1' && finding.origin !== 'dayOne' && isExactAddress;
}
