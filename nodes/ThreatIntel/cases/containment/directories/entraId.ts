import type { Json, JsonRecord } from '../../../core/json';
import { DISABLES, instantOf, loginsAmong, type Account, type Directory } from './directory';
import { pathOf, recordIn, UsersApi } from './http';

const CURE = "Check the OAuth2 credential, whose client secret may have expired, and the app's permissions.";
const FIELDS = [
	'id',
	'userPrincipalName',
	'mail',
	'proxyAddresses',
	'userType',
	'accountEnabled',
	'onPremisesSyncEnabled',
	'lastPasswordChangeDateTime',
	'signInSessionsValidFromDateTime',
].join();
const ROLES = '/transitiveMemberOf/microsoft.graph.directoryRole?$count=true';
const SLOW = 'Revoking takes minutes, and access tokens last until they expire.';

function remediesFor(api: UsersApi, user: JsonRecord): Pick<Account, 'measures' | 'limits'> {
	if (user.userType === 'Guest')
		return { measures: {}, limits: 'This is a guest: tell their own organisation.' };
	const path = pathOf(String(user.id));
	// A new password would have to pass through n8n, which may save it with the execution.
	const password = { effect: DISABLES, take: () => api.write('PATCH', path, { accountEnabled: false }) };
	const sessions = {
		effect: 'All refresh tokens and browser sessions are revoked. To undo, the owner signs in again.',
		take: () => api.write('POST', `${path}/revokeSignInSessions`),
	};
	// The next sync would enable the account again.
	return user.onPremisesSyncEnabled
		? {
				measures: { sessions },
				limits: `Reset the password in Active Directory, from which this account is synced. ${SLOW}`,
			}
		: { measures: { password, sessions }, limits: SLOW };
}

function accountOf(api: UsersApi, user: JsonRecord, isAdmin: boolean): Account {
	const name = String(user.userPrincipalName);
	const isEnabled = user.accountEnabled !== false;
	const sessionsFrom = String(user.signInSessionsValidFromDateTime ?? 'an unknown time');
	return {
		id: String(user.id),
		name,
		logins: loginsAmong([name, name.split('@')[0], user.mail, user.proxyAddresses]),
		isEnabled,
		isAdmin,
		passwordChangedAt: instantOf(user.lastPasswordChangeDateTime),
		isStopped: !isEnabled,
		sessionsFrom,
		state: `The account is ${isEnabled ? 'enabled' : 'disabled'}, and sessions from before ${sessionsFrom} are void.`,
		...remediesFor(api, user),
	};
}

const listIn = (body: Json | undefined) => recordIn(body).value;

export function entraId(url: string): Directory {
	const api = new UsersApi(`${url}/v1.0/users`, CURE);
	return {
		name: 'Entra ID',
		address: url,

		*search(login) {
			const text = login.replaceAll("'", "''");
			const filter = login.includes('@')
				? `userPrincipalName eq '${text}' or mail eq '${text}' or proxyAddresses/any(alias:alias eq 'smtp:${text}')`
				: `startswith(userPrincipalName,'${text}@')`;
			const users = yield* api.get(`?$filter=${encodeURIComponent(filter)}`, listIn);
			return users.map(({ id, userPrincipalName }) => ({ id: String(id), name: String(userPrincipalName) }));
		},

		*read({ id }, afterMs) {
			const path = pathOf(id);
			const [user = {}] = yield* api.get(
				`${path}?$select=${FIELDS}`,
				(body) => recordIn(body).id && [recordIn(body)],
				afterMs,
			);
			const roles = yield* api.get(`${path}${ROLES}`, listIn);
			return accountOf(api, user, roles.length > 0);
		},
	};
}
