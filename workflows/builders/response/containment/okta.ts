import type { INodeParameters } from 'n8n-workflow';
import { httpRequest, jsonOf, set, type Settings } from '../../canvas';
import { query, RETRIED } from '../nodes';
import { ACCOUNT, ACTION, directory, LOGIN, optionsFor } from './directory';

const settings = set('Settings', { oktaUrl: 'https://example.okta.com' });

// n8n's Okta node can't reset or revoke, and puts a login into the URL as it is.
function okta(
	name: string,
	method: string,
	path: string,
	more: INodeParameters,
	nodeSettings: Settings = RETRIED,
) {
	const url = `={{ ${jsonOf(settings)}.oktaUrl.trim().replace(/\\/+$/, '') }}/api/v1/users${path}`;
	const access = { authentication: 'predefinedCredentialType', nodeCredentialType: 'oktaApi' };
	return httpRequest(name, { method, url, ...access, ...more, options: optionsFor(method) }, nodeSettings);
}

const READ = { ...RETRIED, alwaysOutputData: true };
const QUOTED_LOGIN = `"{{ ${LOGIN}.replace(/["\\\\]/g, '?') }}"`;
const USER = `/{{ ${ACCOUNT}.id }}`;

const search = `=profile.login eq ${QUOTED_LOGIN} or profile.email eq ${QUOTED_LOGIN}`;
const find = okta('Find the account', 'GET', '', query({ search }), READ);

/** For anyone else, a reset would reach no password, or would turn a federated user into a local one. */
const HAS_PASSWORD_HERE = `['OKTA', 'IMPORT'].includes(user.credentials.provider.type)`;

export const oktaDirectory = directory({
	file: 'directory-okta.json',
	name: 'Okta',
	fillIn: `1. Your organisation's address, in **Settings**.
2. An Okta credential, in the five HTTP Request nodes. Its token must be able to read users and their roles, reset passwords and clear sessions.

It **resets** the password, since an expired one would let the thief pick the next.`,
	before: [settings],
	find,
	matches: `$('${find.name}').all().map(item => item.json).filter(entry => entry.id)`,
	findRoles: okta('Find its admin roles', 'GET', '/{{ $json.id }}/roles', {}, READ),
	account: {
		id: 'user.id',
		name: 'user.profile.login',
		names: `[user.profile.login, user.profile.login.split('@')[0], user.profile.email]`,
		isEnabled: `['ACTIVE', 'LOCKED_OUT', 'PASSWORD_EXPIRED', 'RECOVERY'].includes(user.status)`,
		isAdmin: '$json.id !== undefined',
		// A reset ends the old password before there is a new one.
		passwordChangedAt: `(user.status === 'RECOVERY' ? user.statusChanged : user.passwordChanged) ?? null`,
		reset: `${HAS_PASSWORD_HERE} ? 'The password stops working, and Okta mails the owner a link to set a new one. It cannot be brought back: to undo, the owner follows the link, or an admin sets a temporary password.' : null`,
		revoke: `'All Okta sessions and OAuth tokens are revoked. To undo, the owner signs in again.'`,
		limits: `(${HAS_PASSWORD_HERE} ? '' : 'Reset the password where it is kept: Okta does not hold it. ') + 'Sessions that apps keep themselves stay open.'`,
	},
	reset: okta('Reset the password', 'POST', `${USER}/lifecycle/reset_password`, query({ sendEmail: 'true' })),
	revoke: okta('Revoke sessions', 'DELETE', `${USER}/sessions`, query({ oauthTokens: 'true' })),
	readBack: okta('Read it back', 'GET', USER, {}),
	isConfirmed: `${ACTION} !== 'reset' || $json.status === 'RECOVERY'`,
	shown: `'The status is ' + $json.status + '. Okta lists no sessions to read back.'`,
});
