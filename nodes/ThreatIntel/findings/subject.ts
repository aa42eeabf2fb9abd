import { hexId } from '../records/identity/hexId';
import { ROLES, type Role } from '../records/facts';
import { isUnder } from '../core/hosts';
import type { Organisation } from './organisation';
import type { ParsedRecord } from '../records/record';

/** Without a name, sharing an ID would put strangers on one ticket. */
export const subjectIdOf = (record: ParsedRecord): string =>
	hexId(record.subjectType, record.subjectKey ?? { findingId: record.findingId });

const domainOf = (address: string) => address.slice(address.lastIndexOf('@') + 1);

/** Undefined where the subject is not a person. Of several logins in one record, the one nearest to us counts. */
export function roleOf(record: ParsedRecord, organisation: Organisation): Role | undefined {
	if (record.subjectType !== 'person') return undefined;
	const { domains, executives, staffSites, isComplete } = organisation;
	const { accountAddress, statedRole, details } = record;
	const logins = details.logins ?? [];
	const addresses = [accountAddress, ...logins.map(({ account }) => account?.toLowerCase())].filter(
		(account): account is string => !!account?.includes('@'),
	);

	// What the user watches and lists outranks the service's label, which knows neither.
	if (statedRole === 'executive' || addresses.some((address) => executives.has(address))) return 'executive';
	if ([details, ...logins].some(({ site }) => site && isUnder(staffSites, site))) return 'employee';
	if (statedRole) return statedRole;
	if (addresses.some((address) => isUnder(domains, domainOf(address)))) return 'employee';
	return addresses.length > 0 && isComplete && domains.size > 0 ? 'customer' : 'unknown';
}

/** A stranger's role ranks above a customer's, since they may be staff. */
export function highestRole(roles: Array<Role | undefined>): Role | undefined {
	return ROLES.find((role) => role !== 'customer' && roles.includes(role)) ?? roles.find(Boolean);
}
