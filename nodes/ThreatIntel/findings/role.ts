import { rememberingLast } from '../core/remember';
import { addressKey, domainOfAddress, hostKey, isUnder, nearestOf } from '../core/hosts';
import { ROLES, type Details, type Login, type Role } from '../records/facts';
import { addressOf, windowsLoginOf } from '../records/read/forms';
import type { ParsedRecord } from '../records/record';
import type { Organisation } from './organisation';

/** A watched address may carry a +tag too. */
const executivesOf = rememberingLast(
	({ executives }: Organisation) => new Set([...executives].map(addressKey)),
);

/** A Windows domain's short name is usually the first word of its full one. */
const domainsByFirstWord = rememberingLast(
	({ domains }: Organisation) => new Map([...domains].map((domain) => [domain.split('.')[0], domain])),
);

/** A directory's own domain, at which no customer has a mailbox. */
const DIRECTORY_ENDING = /\.(?:local|internal|corp|lan|onmicrosoft\.com)$/;
/** Entra ID gives outsiders an account in the directory too. */
const GUEST_MARK = '#ext#';

/**
 * `example.com\jdoe`, `EXAMPLE\jdoe` and `jdoe@example.local` are jdoe@example.com, if that domain is watched.
 * Any other login to a directory is no address.
 */
function mailboxOf({ account }: Login, organisation: Organisation): string | undefined {
	if (!account) return undefined;
	const address = addressOf(account);
	if (address && (!DIRECTORY_ENDING.test(address) || address.includes(GUEST_MARK))) return address;
	const login = address
		? { name: address.slice(0, address.indexOf('@')), domain: domainOfAddress(address) }
		: windowsLoginOf(account);
	if (!login) return undefined;
	if (isUnder(organisation.domains, login.domain)) return `${login.name}@${login.domain}`;
	const word = DIRECTORY_ENDING.test(login.domain)
		? login.domain.replace(DIRECTORY_ENDING, '').split('.').at(-1)
		: login.domain;
	const domain = domainsByFirstWord(organisation).get(word);
	return domain && `${login.name}@${domain}`;
}

/** An entry with `www.` stands for the same site without it, but not for that site's other hosts. */
function entryFor(sites: ReadonlySet<string>, site: string | null): string | undefined {
	if (!site || sites.size === 0) return undefined;
	return sites.has(`www.${hostKey(site)}`) ? hostKey(site) : nearestOf(sites, site);
}

/** Of a site that lies under both lists, the nearer entry counts. */
function roleAtSite({ account, site }: Login, { staffSites, customerSites }: Organisation): Role {
	const ofStaff = entryFor(staffSites, site);
	const ofCustomers = entryFor(customerSites, site);
	if (ofStaff && ofStaff.length >= (ofCustomers?.length ?? 0)) return 'employee';
	// Customers have no Windows login.
	return ofCustomers && !account?.includes('\\') ? 'customer' : 'unknown';
}

function roleOfLogins(logins: Login[], organisation: Organisation, statedRole: Role | undefined): Role {
	const { domains, isComplete } = organisation;
	const addresses = logins.map((login) => mailboxOf(login, organisation));
	const hasAddress = (test: (address: string) => boolean) =>
		addresses.some((address) => address && test(address));

	// What the user watches and lists outranks the service's label, which knows neither.
	if (statedRole === 'executive' || hasAddress((address) => executivesOf(organisation).has(address)))
		return 'executive';
	if (logins.some((login) => roleAtSite(login, organisation) === 'employee')) return 'employee';
	if (statedRole) return statedRole;
	if (hasAddress((address) => isUnder(domains, domainOfAddress(address)))) return 'employee';
	if (addresses.some(Boolean)) return isComplete && domains.size > 0 ? 'customer' : 'unknown';
	return logins.every((login) => roleAtSite(login, organisation) === 'customer') ? 'customer' : 'unknown';
}

/** Undefined where the subject is not a person. Of several logins in one record, the one nearest to us counts. */
export function roleOf(
	record: ParsedRecord,
	organisation: Organisation,
	statedRole: Role | null = record.statedRole ?? null,
): Role | undefined {
	if (record.kindName !== 'credential') return undefined;
	const { summary, details } = record;
	const main = summary.login ?? { account: null, site: null };
	return roleOfLogins(
		details.logins ? [main, ...details.logins] : [main],
		organisation,
		statedRole ?? undefined,
	);
}

/** A record's details, with a role for each of its logins that owes nothing to the others. */
export function detailsWithRoles({ details, summary }: ParsedRecord, organisation: Organisation): Details {
	if (!details.logins) return details;
	const withRole = (login: Login, index: number): Login => {
		const stated = summary.loginRoles?.[index];
		// An employee is some shop's customer too.
		const role = roleOfLogins([login], organisation, stated === 'customer' ? undefined : stated);
		return { account: login.account, site: login.site, role: role === 'unknown' ? (stated ?? role) : role };
	};
	return { ...details, logins: details.logins.map(withRole) };
}

/** A stranger's role ranks above a customer's, since they may be staff. */
export function highestRole(roles: Array<Role | undefined>): Role | undefined {
	return ROLES.find((role) => role !== 'customer' && roles.includes(role)) ?? roles.find(Boolean);
}
