import { Fault } from '../../../core/fault';
import { textOf, type JsonRecord } from '../../../core/json';
import { ask, type Task } from '../../task';
import { DISABLES, loginsAmong, type Account, type Directory } from './directory';

export const LDAP_STEPS = ['Find account', 'Find admin groups', 'Disable account'];

const ATTRIBUTES = [
	'objectGUID',
	'sAMAccountName',
	'userPrincipalName',
	'mail',
	'proxyAddresses',
	'userAccountControl',
	'pwdLastSet',
	'adminCount',
	'primaryGroupID',
	'servicePrincipalName',
];

/** An attribute and its value. Each is a search of its own, since the node escapes whatever goes into its filter. */
type Criterion = [attribute: string, value: string];

/** The named ones are powerful, but lack `adminCount`. */
const ADMIN_GROUPS: Criterion[] = [
	['adminCount', '1'],
	['sAMAccountName', 'DnsAdmins'],
	['sAMAccountName', 'Group Policy Creator Owners'],
	['sAMAccountName', 'Protected Users'],
];

const ownersOf = (login: string): Criterion[] => [
	['mail', login],
	['userPrincipalName', login],
	['sAMAccountName', login],
	['proxyAddresses', `smtp:${login}`],
];

const DISABLED = 2;
const DOMAIN_USERS = '513';
/** Of 1601, from which the directory counts in steps of 100 ns, before 1970. */
const EPOCH_MS = 11_644_473_600_000;
const CURE = "Check the LDAP credential, 'Base DN', and that n8n can reach the domain controller.";

/** The node hands its input on if it fails as a whole. */
const reasonIn = (reply?: JsonRecord) => textOf(reply?.error) ?? 'The LDAP node failed';

/** The entries that meet any of the criteria. */
function* search(
	step: string,
	criteria: Criterion[],
	scope: JsonRecord,
	afterMs?: number,
): Task<JsonRecord[]> {
	const items = criteria.map(([attribute, value]) => ({
		...scope,
		attribute,
		value,
		wanted: ATTRIBUTES.join(),
	}));
	const entries = yield* ask(step, items, afterMs);
	const failure = entries.find(({ dn }) => !dn);
	if (failure) throw new Fault('unavailable', reasonIn(failure), CURE);
	return [...new Map(entries.map((entry) => [entry.dn, entry])).values()];
}

// Forcing a change would let whoever holds the password pick the next, and does nothing if it never expires.
function* disable(account: string, flags: number): Task<string | undefined> {
	const [reply] = yield* ask('Disable account', [{ account, flags: String(flags | DISABLED) }]);
	return reply?.result === 'success' ? undefined : reasonIn(reply);
}

function accountOf(user: JsonRecord, isInAdminGroup: boolean): Account {
	const flags = Number(user.userAccountControl);
	if (!flags) throw new Fault('unavailable', "n8n's account may not read userAccountControl", CURE);
	const isEnabled = (flags & DISABLED) === 0;
	const passwordSet = Number(user.pwdLastSet);
	// A primary group is not among a group's members, and a service would stop with its account.
	const isSpecial = user.primaryGroupID !== DOMAIN_USERS || [user.servicePrincipalName].flat().some(Boolean);
	return {
		id: String(user.objectGUID),
		name: String(user.sAMAccountName),
		logins: loginsAmong([user.sAMAccountName, user.userPrincipalName, user.mail, user.proxyAddresses]),
		isEnabled,
		isAdmin: isInAdminGroup || user.adminCount === '1' || isSpecial,
		passwordChangedAt: passwordSet > 0 ? Math.round(passwordSet / 10_000 - EPOCH_MS) : undefined,
		isStopped: !isEnabled,
		state: isEnabled ? 'The account is enabled.' : 'The account is disabled.',
		measures: { password: { effect: DISABLES, take: () => disable(String(user.dn), flags) } },
		limits:
			'LDAP ends no session: Kerberos tickets, VPN and web sessions last until they expire or you end them.',
	};
}

export const activeDirectory = (baseDn: string): Directory => ({
	name: 'Active Directory',
	address: baseDn,

	*search(login) {
		const users = yield* search('Find account', ownersOf(login), { base: baseDn });
		return users.map((user) => ({ id: String(user.objectGUID), name: String(user.sAMAccountName) }));
	},

	*read({ id, name }, afterMs) {
		const users = yield* search('Find account', [['sAMAccountName', name]], { base: baseDn }, afterMs);
		const user = users.find(({ objectGUID }) => objectGUID === id);
		if (!user) throw new Fault('rejected', 'The account was renamed, moved or deleted', CURE);
		const domain = baseDn.slice(baseDn.search(/\bDC=/i));
		const groups = yield* search('Find admin groups', ADMIN_GROUPS, {
			base: domain,
			member: String(user.dn),
		});
		return accountOf(user, groups.length > 0);
	},
});
