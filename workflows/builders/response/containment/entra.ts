import type { INodeParameters } from 'n8n-workflow';
import { httpRequest, jsonOf, set } from '../../canvas';
import { query, RETRIED } from '../nodes';
import { ACCOUNT, ACTION, directory, LOGIN, optionsFor } from './directory';

const settings = set('Settings', { graphUrl: 'https://graph.microsoft.com' });

// n8n's Entra ID node can't revoke, and its credential acts as a signed-in person, not as an app.
function graph(name: string, method: string, path: string, more: INodeParameters) {
	const url = `={{ ${jsonOf(settings)}.graphUrl.trim().replace(/\\/+$/, '') }}/v1.0/users${path}`;
	const access = { authentication: 'genericCredentialType', genericAuthType: 'oAuth2Api' };
	return httpRequest(name, { method, url, ...access, ...more, options: optionsFor(method) }, RETRIED);
}

const $select = [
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

const ESCAPED_LOGIN = `{{ ${LOGIN}.replaceAll("'", "''") }}`;
const USER = `/{{ ${ACCOUNT}.id }}`;

const $filter = `=userPrincipalName eq '${ESCAPED_LOGIN}' or mail eq '${ESCAPED_LOGIN}' or proxyAddresses/any(alias:alias eq 'smtp:${ESCAPED_LOGIN}')`;
const find = graph('Find the account', 'GET', '', query({ $filter, $select }));

const findRoles = graph(
	'Find its admin roles',
	'GET',
	'/{{ $json.value[0].id }}/transitiveMemberOf/microsoft.graph.directoryRole',
	{
		...query({ $count: 'true' }),
		sendHeaders: true,
		headerParameters: { parameters: [{ name: 'ConsistencyLevel', value: 'eventual' }] },
	},
);

// A new password would have to pass through n8n, which saves it with the execution.
const disable = graph('Disable the account', 'PATCH', USER, {
	sendBody: true,
	specifyBody: 'json',
	jsonBody: '{ "accountEnabled": false }',
});

const IS_GUEST = `user.userType === 'Guest'`;
/** The next sync would enable the account again. */
const IS_SYNCED = 'user.onPremisesSyncEnabled';

export const entraDirectory = directory({
	file: 'directory-entra-id.json',
	name: 'Entra ID',
	fillIn: `1. An app with the application permissions \`User.Read.All\`, \`RoleManagement.Read.Directory\`, \`User.EnableDisableAccount.All\` and \`User.RevokeSessions.All\`.
2. An OAuth2 credential for it, in the five HTTP Request nodes: grant type Client Credentials, your tenant's token URL, and the scope \`https://graph.microsoft.com/.default\`.

It **disables** the account, since a forced change would let the thief pick the new password.`,
	before: [settings],
	find,
	matches: `${jsonOf(find)}.value`,
	findRoles,
	account: {
		id: 'user.id',
		name: 'user.userPrincipalName',
		names: `[user.userPrincipalName, user.userPrincipalName.split('@')[0], user.mail, user.proxyAddresses?.map(alias => alias.slice(5))]`,
		isEnabled: 'user.accountEnabled !== false',
		isAdmin: '$json.value?.length !== 0',
		passwordChangedAt: 'user.lastPasswordChangeDateTime ?? null',
		reset: `${IS_GUEST} || ${IS_SYNCED} ? null : 'The account is disabled, so nobody can sign in to it. To undo: set a new password, and only then enable it.'`,
		revoke: `${IS_GUEST} ? null : 'All refresh tokens and browser sessions are revoked. To undo, the owner signs in again.'`,
		limits: `${IS_GUEST} ? 'This is a guest: tell their own organisation.' : (${IS_SYNCED} ? 'Reset the password in Active Directory, from which this account is synced. ' : '') + 'Revoking takes minutes, and access tokens last until they expire.'`,
	},
	reset: disable,
	revoke: graph('Revoke sessions', 'POST', `${USER}/revokeSignInSessions`, {}),
	secondsToSettle: 30,
	readBack: graph('Read it back', 'GET', USER, query({ $select })),
	isConfirmed: `(${ACTION} !== 'reset' || $json.accountEnabled === false) && $json.signInSessionsValidFromDateTime !== ${jsonOf(find)}.value[0].signInSessionsValidFromDateTime`,
	shown: `'The account is ' + ($json.accountEnabled ? 'enabled' : 'disabled') + ', and sessions from before ' + $json.signInSessionsValidFromDateTime + ' are void.'`,
});
