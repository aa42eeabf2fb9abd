import type { Json, JsonRecord } from '../../../../nodes/ThreatIntel/core/json';
import type { Login } from '../../http';
import { CloudApi, instantOf, recordIn } from './cloud';
import { DISABLES, loginsAmong, type Account, type Directory, type Measure } from './directory';

const ACCESS_CURE =
	"Check the OAuth2 credential, whose client secret may have expired, and the app's permissions.";
const FIELDS = [
	'id',
	'userPrincipalName',
	'mail',
	'proxyAddresses',
	'userType',
	'externalUserState',
	'accountEnabled',
	'onPremisesSyncEnabled',
	'lastPasswordChangeDateTime',
	'signInSessionsValidFromDateTime',
].join();
const SLOW = 'Revoking takes minutes, and access tokens last until they expire.';

export interface EntraOptions {
	url: string;
	marksAsCompromised: boolean;
}

const pathOf = (id: string) => `/users/${encodeURIComponent(id)}`;

const listIn = (body: Json) => recordIn(body).value;

/** Their own organisation signs them in, whether their type is Guest or Member. */
const isExternal = ({ externalUserState, userPrincipalName }: JsonRecord) =>
	Boolean(externalUserState) || String(userPrincipalName).includes('#EXT#');

function remediesFor(
	api: CloudApi,
	user: JsonRecord,
	{ marksAsCompromised }: EntraOptions,
): Pick<Account, 'measures' | 'limits' | 'passwordHeldBy'> {
	const path = pathOf(String(user.id));
	// A new password would have to pass through n8n, which may save it with the execution.
	const password: Measure = {
		effect: DISABLES,
		undo: 'Set a new password, and only then enable the account.',
		take: async () => await api.write('PATCH', path, { body: { accountEnabled: false } }),
	};
	const sessions: Measure = {
		effect: 'All refresh tokens and browser sessions are revoked.',
		undo: 'The owner signs in again.',
		take: async () => await api.write('POST', `${path}/revokeSignInSessions`),
	};
	const marking: Measure = {
		effect: 'The user is marked as compromised, so your Conditional Access policies for risky users apply.',
		undo: "Dismiss the user's risk in ID Protection.",
		take: async () =>
			await api.write('POST', '/identityProtection/riskyUsers/confirmCompromised', {
				body: { userIds: [user.id] },
			}),
	};
	const risk = marksAsCompromised ? marking : undefined;

	if (user.userType === 'Guest')
		return { measures: {}, limits: 'This is a guest: tell their own organisation.' };
	if (isExternal(user)) {
		const undo = 'Enable the account once their own organisation has set a new password.';
		return {
			measures: { password: { ...password, undo } },
			limits:
				"Entra ID cannot revoke an external member's sessions. Ask their own organisation to do that, and to set a new password.",
		};
	}
	// The next sync would enable the account again.
	if (user.onPremisesSyncEnabled)
		return {
			measures: { sessions, risk },
			passwordHeldBy: ['activeDirectory'],
			limits: `The password has to be stopped in Active Directory, from which this account is synced. ${SLOW}`,
		};
	return { measures: { password, sessions, risk }, limits: SLOW };
}

function accountOf(user: JsonRecord, isAdmin: boolean): Omit<Account, 'measures' | 'limits'> {
	const name = String(user.userPrincipalName);
	const isEnabled = user.accountEnabled !== false;
	const sessionsFrom = String(user.signInSessionsValidFromDateTime ?? 'an unknown time');
	const sessions = isExternal(user) ? 'its sessions go on' : `sessions from before ${sessionsFrom} are void`;
	return {
		id: String(user.id),
		name,
		logins: loginsAmong([name, name.split('@')[0], user.mail, user.proxyAddresses]),
		isEnabled,
		isAdmin,
		passwordChangedAt: instantOf(user.lastPasswordChangeDateTime),
		isStopped: !isEnabled,
		sessionsFrom,
		state: `The account is ${isEnabled ? 'enabled' : 'disabled'}, and ${sessions}.`,
	};
}

export function entraId(login: Login, name: string, options: EntraOptions): Directory {
	// Graph lists a user's roles only with this header and `$count`.
	const headers = { ConsistencyLevel: 'eventual' };
	const api = new CloudApi(login, { system: name, baseUrl: `${options.url}/v1.0`, headers }, ACCESS_CURE);
	return {
		kind: 'entraId',
		name,
		address: options.url,

		async search(term) {
			const text = term.replaceAll("'", "''");
			const $filter = term.includes('@')
				? `userPrincipalName eq '${text}' or mail eq '${text}' or proxyAddresses/any(alias:alias eq 'smtp:${text}')`
				: `startswith(userPrincipalName,'${text}@')`;
			const users = await api.list(
				'/users',
				{ $filter, $select: 'id,userPrincipalName,accountEnabled' },
				listIn,
			);
			return users.map(({ id, userPrincipalName, accountEnabled }) => ({
				id: String(id),
				name: String(userPrincipalName),
				isEnabled: accountEnabled !== false,
			}));
		},

		async read(id) {
			const user = await api.user(pathOf(id), { $select: FIELDS });
			const rolesPath = `${pathOf(id)}/transitiveMemberOf/microsoft.graph.directoryRole`;
			const roles = await api.list(rolesPath, { $count: 'true' }, listIn);
			return { ...accountOf(user, roles.length > 0), ...remediesFor(api, user, options) };
		},
	};
}
