import type { INodeParameters } from 'n8n-workflow';
import { DECISIONS } from '../../../nodes/ThreatIntel/cases/containment/answer';
import { MAIL_STEP } from '../../../nodes/ThreatIntel/cases/containment/run';
import {
	_,
	expr,
	httpRequest,
	nodeType,
	output,
	route,
	stableId,
	type Blueprint,
	type Step,
} from '../canvas';
import { beside, everyMinute, field, GOES_ON, MADE_BY, SAVES_FAILURES_ONLY, skeleton } from './skeleton';

const RULES = 'Contain';

const form = nodeType('form', 2.5);
const REQUEST = { fieldType: 'hiddenField', fieldName: 'request' };

// Opening the link only shows a button, so a mail scanner that follows it does nothing.
const approvalForm = (path: string) =>
	nodeType('formTrigger', 2.6)(
		'Approval form',
		{
			authentication: 'n8nUserAuth',
			formTitle: 'A leaked account',
			formDescription: 'Only approvers can see and answer the request.',
			formFields: { values: [REQUEST] },
			options: { appendAttribution: false, buttonLabel: 'Show the request', path },
		},
		{ webhookId: stableId(path) },
	);

const STYLE = `:root { --container-width: 640px; }
.form-header { text-align: left; overflow-wrap: anywhere; }
.form-header table { margin: 8px 0; border-collapse: collapse; width: 100%; font-size: 14px; }
.form-header th, .form-header td { padding: 6px 12px 6px 0; border-bottom: 1px solid #dbdfe7; vertical-align: top; }
.form-header th { width: 30%; }
.form-header p, .form-header table { color: #2d2e2e; line-height: 1.4; }
.form-header strong { color: #b3261e; }`;

const waitsAtMost = (resumeAmount: number) => ({ limitWaitTime: true, resumeAmount, resumeUnit: 'minutes' });

// The facts go into the description, since n8n would run an expression that a leak put into a Custom HTML field.
const showRequest = form('Show the request', {
	formFields: {
		values: [
			{ ...REQUEST, fieldValue: field('request') },
			{
				fieldType: 'radio',
				fieldName: 'decision',
				fieldLabel: 'Decision',
				fieldOptions: { values: Object.values(DECISIONS).map((option) => ({ option })) },
				requiredField: true,
			},
		],
	},
	...waitsAtMost(30),
	options: {
		formTitle: field('title'),
		formDescription: field('html'),
		buttonLabel: 'Answer',
		customCss: STYLE,
	},
});

const showEnding = form('Show the ending', {
	operation: 'completion',
	completionTitle: field('title'),
	completionMessage: field('html'),
	...waitsAtMost(5),
	options: {},
});

const whichPage = route('Which page?', {
	Request: `$json.page === 'request'`,
	Ending: `$json.page === 'ending'`,
});

const sendMail = nodeType('emailSend', 2.1)(
	MAIL_STEP,
	{
		fromEmail: field('from'),
		toEmail: field('to'),
		subject: field('subject'),
		emailFormat: 'text',
		text: field('text'),
		options: { appendAttribution: false },
	},
	GOES_ON,
);

interface Directory {
	/** Names the file and the form. */
	slug: string;
	name: string;
	operation: string;
	/** The parameter that says where it is, unless it has a default. */
	address?: string;
	steps: Step[];
	/** What to fill in first, and what it does to an account. */
	access: string;
	effect: string;
}

function blueprintOf({ slug, name, operation, address, steps, access, effect }: Directory): Blueprint {
	const trigger = approvalForm(`contain-${slug}`);
	const formPath = expr(`$('${trigger.name}').params.options.path`);
	const { rules, rows, chains } = skeleton(RULES, operation, { dryRun: true, formPath }, [
		sendMail,
		...steps,
	]);
	rules.blanks = [...(address ? [address] : []), 'approvers', 'sender'];
	return {
		file: `${slug}.json`,
		name: `Threat Intel: contain in ${name}`,
		setup: `## Contain in ${name}
Takes each leaked staff login in the case log to its account, asks an approver, and reads the account back. ${effect}

**Fill in**
1. ${access}
2. An SMTP credential, in **${MAIL_STEP}**.
3. The approvers, the sender and the accounts that must never be touched, in **${RULES}**. Each approver needs an n8n account.

**It starts as a dry run**, which mails what it would ask. When the mails look right, turn **Dry Run** off and publish again. A test run of **${everyMinute.name}** does what a published run would.

${MADE_BY}`,
		rows: [
			[_, _, _, _, showRequest],
			[_, _, _, whichPage, showEnding],
			...beside([[trigger], [everyMinute]], rows),
		],
		chains: [
			[everyMinute, rules],
			[trigger, rules, whichPage, showRequest, rules],
			[output(whichPage, 'Ending'), showEnding],
			...chains,
		],
		settings: SAVES_FAILURES_ONLY,
	};
}

const ldap = nodeType('ldap', 1);

const USER_ACCOUNT = 805306368;
/** Matches through any depth of nested groups. */
const IN_CHAIN = '1.2.840.113556.1.4.1941';

// The node escapes the value of each expression in a filter.
const search = (name: string, condition: string) =>
	ldap(
		name,
		{
			baseDN: field('base'),
			searchFor: 'custom',
			customFilter: `=(&({{ $json.attribute }}={{ $json.value }})(${condition}))`,
			returnAll: true,
			options: { attributes: field('wanted') },
		},
		GOES_ON,
	);

const activeDirectory = blueprintOf({
	slug: 'active-directory',
	name: 'Active Directory',
	operation: 'containInActiveDirectory',
	address: 'baseDn',
	steps: [
		search('Find account', `sAMAccountType=${USER_ACCOUNT}`),
		search('Find admin groups', `member:${IN_CHAIN}:={{ $json.member }}`),
		ldap(
			'Disable account',
			{
				operation: 'update',
				dn: field('account'),
				attributes: { replace: [{ id: 'userAccountControl', value: field('flags') }] },
			},
			GOES_ON,
		),
	],
	access: `An LDAP credential with TLS, in the three LDAP nodes, and the **Base DN**, in **${RULES}**. Its account must be able to read users and groups, and to write \`userAccountControl\`.`,
	effect: 'It **disables** the account. LDAP ends no session.',
});

// n8n's own nodes for these directories can't revoke sessions.
const callDirectory = (parameters: INodeParameters) =>
	httpRequest(
		'Call directory',
		{
			method: field('method'),
			url: field('url'),
			...parameters,
			options: {
				redirect: { redirect: { followRedirects: false } },
				response: { response: { fullResponse: true, neverError: true, responseFormat: 'text' } },
				timeout: 15_000,
			},
		},
		GOES_ON,
	);

const okta = blueprintOf({
	slug: 'okta',
	name: 'Okta',
	operation: 'containInOkta',
	address: 'oktaUrl',
	steps: [callDirectory({ authentication: 'predefinedCredentialType', nodeCredentialType: 'oktaApi' })],
	access: `An Okta credential, in **Call directory**, and the **Okta URL**, in **${RULES}**. Only a super admin's token can read a user's roles.`,
	effect: 'It **resets** the password and revokes the sessions.',
});

const entraId = blueprintOf({
	slug: 'entra-id',
	name: 'Entra ID',
	operation: 'containInEntraId',
	steps: [
		callDirectory({
			authentication: 'genericCredentialType',
			genericAuthType: 'oAuth2Api',
			sendHeaders: true,
			headerParameters: { parameters: [{ name: 'ConsistencyLevel', value: 'eventual' }] },
			// n8n leaves an empty object out of a GET.
			sendBody: true,
			specifyBody: 'json',
			jsonBody: field('body'),
		}),
	],
	access:
		"An OAuth2 credential, in **Call directory**: grant type Client Credentials, your tenant's token URL, and the scope `https://graph.microsoft.com/.default`. Its app needs the application permissions `User.Read.All`, `RoleManagement.Read.Directory`, `User.EnableDisableAccount.All` and `User.RevokeSessions.All`.",
	effect: 'It **disables** the account and revokes its sessions.',
});

export const CONTAINMENT = [activeDirectory, okta, entraId];
