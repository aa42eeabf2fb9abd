import type { INodeParameters } from 'n8n-workflow';
import { expr, jsonOf, nodeType, set, type Settings } from '../../canvas';
import { block, RETRIED } from '../nodes';
import { directory, LOGIN } from './directory';

const ldap = nodeType('ldap', 1);

const DISABLED = 2;
const DOMAIN_USERS = '513';
/** Of 1601, from which the directory counts, before 1970. */
const EPOCH_MS = 11_644_473_600_000;
/** Matches through any depth of nested groups. */
const IN_CHAIN = '1.2.840.113556.1.4.1941';
/** Powerful, but without `adminCount`. */
const OTHER_ADMIN_GROUPS = ['DnsAdmins', 'Group Policy Creator Owners', 'Protected Users'];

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

/** The node fills its pickers from the directory, and flags a fixed value that it has not loaded. */
const fixed = (value: string | string[]) =>
	Array.isArray(value) ? expr(JSON.stringify(value)) : `=${value}`;

const search = (name: string, parameters: INodeParameters, settings?: Settings) =>
	ldap(name, { returnAll: true, ...parameters }, { ...RETRIED, alwaysOutputData: true, ...settings });

const settings = set('Settings', { netbiosDomain: 'EXAMPLE' });

// n8n 1 does not escape a custom filter and n8n 2 does, so nothing that needs escaping may reach it.
const cleanLogin = set('Clean the login', {
	login: expr(
		`${LOGIN}.replace($json.netbiosDomain.trim().toLowerCase() + '\\\\', '').replace(/[^\\p{L}\\p{N}@._'+ -]/gu, '?')`,
	),
});
const SAFE_LOGIN = `{{ ${jsonOf(cleanLogin)}.login }}`;

const BY_LOGIN = {
	searchFor: 'custom',
	customFilter: `=(&(sAMAccountType=805306368)(|(mail=${SAFE_LOGIN})(userPrincipalName=${SAFE_LOGIN})(sAMAccountName=${SAFE_LOGIN})(proxyAddresses=smtp:${SAFE_LOGIN})))`,
	options: { attributes: fixed(ATTRIBUTES) },
};

const find = search('Find the account', { baseDN: '', ...BY_LOGIN }, { blanks: ['baseDN'] });
const BASE_DN = `$('${find.name}').params.baseDN`;

const findRoles = search(
	'Find its admin groups',
	{
		baseDN: expr(`${BASE_DN}.match(/DC=.*/i)[0]`),
		searchFor: fixed(
			`(|(adminCount=1)${OTHER_ADMIN_GROUPS.map((group) => `(sAMAccountName=${group})`).join('')})`,
		),
		attribute: fixed(`member:${IN_CHAIN}:`),
		searchText: expr('$json.dn'),
		options: { attributes: fixed(['cn']) },
	},
	{ notes: 'Ignore the marks beside the pickers: they list no filters' },
);

const USER = jsonOf(find);

// Forcing a change would let whoever holds the password pick the next, and does nothing if it never expires.
const disable = ldap(
	'Disable the account',
	{
		operation: 'update',
		dn: expr(`${USER}.dn`),
		attributes: {
			replace: [
				{ id: 'userAccountControl', value: expr(`String(${USER}.userAccountControl | ${DISABLED})`) },
			],
		},
	},
	RETRIED,
);

const readBack = search('Read it back', { baseDN: expr(BASE_DN), ...BY_LOGIN });

const IS_DISABLED = `($json.userAccountControl & ${DISABLED}) > 0`;

export const activeDirectory = directory({
	file: 'directory-active-directory.json',
	name: 'Active Directory',
	fillIn: `1. The domain's short name, as in \`EXAMPLE\\jdoe\`, in **Settings**.
2. The base DN of your users, such as \`DC=example,DC=com\`, in **Find the account**.
3. An LDAP credential with TLS, in the four LDAP nodes. Its account must be able to read users and groups, and to write \`userAccountControl\`.

It **disables** the account, since a forced change would let the thief pick the new password. **LDAP ends no session.**
The LDAP node may mark its pickers when you open it. Leave them as they are: the search does not use their lists.`,
	before: [settings, cleanLogin],
	find,
	matches: `$('${find.name}').all().map(item => item.json).filter(entry => entry.dn)`,
	findRoles,
	account: {
		id: 'user.objectGUID',
		name: 'user.sAMAccountName',
		names: `[user.sAMAccountName, user.userPrincipalName, user.mail, [user.proxyAddresses].flat().map(alias => alias.slice(5))]`,
		isEnabled: `(user.userAccountControl & ${DISABLED}) === 0`,
		// A primary group is not among a group's members, and a service would stop with its account.
		isAdmin: block(`
			$json.dn !== undefined || user.adminCount === '1' ||
					user.primaryGroupID !== '${DOMAIN_USERS}' || user.servicePrincipalName.length > 0`),
		passwordChangedAt: `user.pwdLastSet > 0 ? new Date(user.pwdLastSet / 10000 - ${EPOCH_MS}).toISOString() : null`,
		reset: `'The account is disabled, so nobody can sign in to it. To undo: set a new password, and only then enable it.'`,
		revoke: 'null',
		limits: `'LDAP ends no session: Kerberos tickets, VPN and web sessions last until they expire or you end them.'`,
	},
	reset: disable,
	readBack,
	isConfirmed: IS_DISABLED,
	shown: `${IS_DISABLED} ? 'The account is disabled.' : 'The account is still enabled.'`,
});
