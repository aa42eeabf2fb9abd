import type { JsonRecord } from '../../../core/json';
import { instantOf, loginsAmong, type Account, type Directory } from './directory';
import { pathOf, recordIn, UsersApi } from './http';

const CURE =
	"Check 'Okta URL' and the Okta credential. Only a super admin's token can read a user's roles, and a token ends after 30 days without use.";
const CAN_SIGN_IN = ['ACTIVE', 'LOCKED_OUT', 'PASSWORD_EXPIRED', 'RECOVERY'];
/** For anyone else, a reset would reach no password, or would turn a federated user into a local one. */
const KEEP_PASSWORDS_HERE = ['OKTA', 'IMPORT'];

function accountOf(api: UsersApi, user: JsonRecord, isAdmin: boolean): Account {
	const path = pathOf(String(user.id));
	const { login, email } = recordIn(user.profile);
	const isPasswordHere = KEEP_PASSWORDS_HERE.includes(
		String(recordIn(recordIn(user.credentials).provider).type),
	);
	const isStopped = user.status === 'RECOVERY';
	// An expired password would let whoever holds it pick the next.
	const password = {
		effect:
			'The password stops working, and Okta mails the owner a link to set a new one: decline if the thief may be reading that mailbox. To undo, the owner follows the link, or an admin sets a temporary password.',
		take: () => api.write('POST', `${path}/lifecycle/reset_password?sendEmail=true`),
	};
	const sessions = {
		effect: 'All Okta sessions and OAuth tokens are revoked. To undo, the owner signs in again.',
		take: () => api.write('DELETE', `${path}/sessions?oauthTokens=true`),
	};
	return {
		id: String(user.id),
		name: String(login),
		logins: loginsAmong([login, String(login).split('@')[0], email]),
		isEnabled: CAN_SIGN_IN.includes(String(user.status)),
		isAdmin,
		// A reset ends the old password before there is a new one.
		passwordChangedAt: instantOf(isStopped ? user.statusChanged : user.passwordChanged),
		isStopped,
		state: `The status is ${String(user.status)}. Okta lists no sessions, so only its reply shows a revocation.`,
		measures: isPasswordHere ? { password, sessions } : { sessions },
		limits: `${isPasswordHere ? '' : 'Reset the password where it is kept: Okta does not hold it. '}Sessions that apps keep themselves stay open.`,
	};
}

export function okta(url: string): Directory {
	const api = new UsersApi(`${url}/api/v1/users`, CURE);
	return {
		name: 'Okta',
		address: url,

		*search(login) {
			const other = login.includes('@') ? `profile.email eq "${login}"` : `profile.login sw "${login}@"`;
			const search = encodeURIComponent(`profile.login eq "${login}" or ${other}`);
			const users = yield* api.get(`?search=${search}`, (body) => body);
			return users.map(({ id, profile }) => ({ id: String(id), name: String(recordIn(profile).login) }));
		},

		*read({ id }, afterMs) {
			const [user = {}] = yield* api.get(
				pathOf(id),
				(body) => recordIn(body).status && [recordIn(body)],
				afterMs,
			);
			const roles = yield* api.get(`${pathOf(id)}/roles`, (body) => body);
			return accountOf(api, user, roles.length > 0);
		},
	};
}
