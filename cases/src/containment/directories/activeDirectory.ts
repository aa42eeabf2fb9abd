import { AndFilter, EqualityFilter, ExtensibleFilter, OrFilter, type Entry, type Filter } from 'ldapts';
import { Fault } from '../../../../nodes/ThreatIntel/core/fault';
import { DISABLES, loginsAmong, type Account, type Directory, type Measure } from './directory';
import type { LdapConnection } from './ldap';

const BINARY_ATTRIBUTES = ['objectGUID', 'replPropertyMetaData'];
const NAMING_ATTRIBUTES = ['objectGUID', 'sAMAccountName', 'userAccountControl'];
const ATTRIBUTES = [
	...NAMING_ATTRIBUTES,
	'userPrincipalName',
	'mail',
	'proxyAddresses',
	'pwdLastSet',
	'replPropertyMetaData',
	'adminCount',
	'primaryGroupID',
	'servicePrincipalName',
];

const DISABLED = 2;
const DOMAIN_USERS = '513';
const USER_ACCOUNT = '805306368';
/** Matches through any depth of nested groups. */
const IN_CHAIN = '1.2.840.113556.1.4.1941';
/** The directory counts time from 1601, which is this long before 1970. */
const EPOCH_MS = 11_644_473_600_000;

/** `replPropertyMetaData` has a header, and then for each attribute its ID, its version and when it last changed. */
const METADATA = { headerBytes: 16, entryBytes: 48, timeOffset: 8, passwordId: 0x9005a };

// Filters are built as objects and sent as such, so no value is ever read as a filter's syntax.
const equals = (attribute: string, value: string | Buffer) => new EqualityFilter({ attribute, value });
const anyOf = (...filters: Filter[]) => new OrFilter({ filters });
const allOf = (...filters: Filter[]) => new AndFilter({ filters });

/** The named ones are powerful, but lack `adminCount`. */
const IS_ADMIN_GROUP = anyOf(
	equals('adminCount', '1'),
	equals('sAMAccountName', 'DnsAdmins'),
	equals('sAMAccountName', 'Group Policy Creator Owners'),
	equals('sAMAccountName', 'Protected Users'),
);

const hasLogin = (term: string) =>
	anyOf(
		equals('mail', term),
		equals('userPrincipalName', term),
		equals('sAMAccountName', term),
		equals('proxyAddresses', `smtp:${term}`),
	);

/** `pwdLastSet` is only the second choice, since ticking "must change password" and unticking it both change it. */
function passwordChangedAt({ replPropertyMetaData: metadata, pwdLastSet }: Entry): number | undefined {
	const { headerBytes, entryBytes, timeOffset, passwordId } = METADATA;
	if (Buffer.isBuffer(metadata)) {
		for (let start = headerBytes; start + entryBytes <= metadata.length; start += entryBytes)
			if (metadata.readUInt32LE(start) === passwordId)
				return Number(metadata.readBigUInt64LE(start + timeOffset)) * 1000 - EPOCH_MS;
	}
	// It counts in steps of 100 ns.
	return Number(pwdLastSet) > 0 ? Math.round(Number(pwdLastSet) / 10_000 - EPOCH_MS) : undefined;
}

function flagsOf({ userAccountControl }: Entry): number {
	const flags = Number(userAccountControl);
	if (flags) return flags;
	throw new Fault(
		'scope',
		"The LDAP credential's account may not read userAccountControl",
		'Let it read all properties of users.',
	);
}

const nameOf = (user: Entry) => ({
	id: (user.objectGUID as Buffer).toString('hex'),
	name: String(user.sAMAccountName),
	isEnabled: (flagsOf(user) & DISABLED) === 0,
});

function accountOf(ldap: LdapConnection, user: Entry, isInAdminGroup: boolean): Account {
	const { id, name, isEnabled } = nameOf(user);
	// A primary group is not among a group's members, and a service would stop with its account.
	const isSpecial = user.primaryGroupID !== DOMAIN_USERS || [user.servicePrincipalName].flat().some(Boolean);
	// Forcing a change would let whoever holds the password pick the next, and does nothing if it never expires.
	const password: Measure = {
		effect: DISABLES,
		undo: 'Set a new password, wait the hour in which the old one may still work, and only then enable the account.',
		take: async () => await ldap.replace(user.dn, 'userAccountControl', String(flagsOf(user) | DISABLED)),
	};
	return {
		id,
		name,
		logins: loginsAmong([name, user.userPrincipalName, user.mail, user.proxyAddresses]),
		isEnabled,
		isAdmin: isInAdminGroup || user.adminCount === '1' || isSpecial,
		passwordChangedAt: passwordChangedAt(user),
		isStopped: !isEnabled,
		state: `The account is ${isEnabled ? 'enabled' : 'disabled'}.`,
		measures: { password },
		limits:
			'LDAP ends no session: Kerberos tickets, VPN and web sessions last until they expire or you end them.',
	};
}

export function activeDirectory(ldap: LdapConnection, name: string, baseDn: string): Directory {
	// Admin groups lie outside most Base DNs, and so does the folder to which a help desk moves disabled accounts.
	const domain = baseDn.slice(baseDn.search(/\bDC=/i));
	const findUsers = async (base: string, filter: Filter, attributes: string[]) =>
		await ldap.search(base, {
			filter: allOf(filter, equals('sAMAccountType', USER_ACCOUNT)),
			attributes,
			explicitBufferAttributes: BINARY_ATTRIBUTES,
		});

	return {
		kind: 'activeDirectory',
		name,
		address: baseDn,

		async search(term) {
			return (await findUsers(baseDn, hasLogin(term), NAMING_ATTRIBUTES)).map(nameOf);
		},

		async read(id) {
			const [user] = await findUsers(domain, equals('objectGUID', Buffer.from(id, 'hex')), ATTRIBUTES);
			if (!user) throw new Fault('rejected', 'The account was deleted', 'Nothing needs doing.');
			const hasMember = new ExtensibleFilter({ matchType: 'member', rule: IN_CHAIN, value: user.dn });
			const groups = await ldap.search(domain, {
				filter: allOf(IS_ADMIN_GROUP, hasMember),
				attributes: ['cn'],
			});
			return accountOf(ldap, user, groups.length > 0);
		},

		close: async () => await ldap.close(),
	};
}
