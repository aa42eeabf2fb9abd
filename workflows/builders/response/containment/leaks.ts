import { call, expr, set, threatIntelTrigger, UNPICKED, type Blueprint } from '../../canvas';
import { ADDRESSES, block, splitOut } from '../nodes';

const trigger = threatIntelTrigger('Staff credential leaked', {
	events: ['credential'],
	output: 'finding',
	options: { minPriority: 'P2', roles: ['employee', 'executive'], maxPerPoll: 25 },
});

const settings = set('Settings', {
	dryRun: ['boolean', true],
	sender: ADDRESSES.fromEmail,
	approvers: ADDRESSES.toEmail,
	hoursToAnswer: ['number', 24],
	protectedAccounts: 'breakglass@example.com, svc-n8n',
});

const FINDING = `$('${trigger.name}').item.json`;

const logins = set('Its staff logins', {
	settings: ['object', expr('$json')],
	leak: [
		'object',
		expr(
			block(`
				[${FINDING}].map(finding => ({
					id: finding.id,
					title: finding.title,
					priority: finding.priority,
					signals: finding.signals,
					leakedAt: finding.details.leakedAt,
					observedAt: finding.observedAt
				}))[0]`),
		),
	],
	login: [
		'array',
		expr(
			block(`
				[${FINDING}].flatMap(finding => [
					finding.details.account ?? '(none)',
					...(finding.details.logins ?? [])
						.map(login => login.account ?? '')
						.filter(account => account.toLowerCase().endsWith('@' + finding.target))
				]).map(account => account.trim().toLowerCase()).unique()`),
		),
	],
});

const eachLogin = splitOut('Each login', 'login', 'allOtherFields');

// An execution each, since an approval asks about one item and holds up all the others.
const start = call(
	'Start a case for each',
	{ workflowId: UNPICKED, mode: 'each', options: { waitForSubWorkflow: false } },
	{ blanks: ['workflowId'] },
);

const steps = [trigger, settings, logins, eachLogin, start];

export const containLeaks: Blueprint = {
	file: '10-contain-leaked-accounts.json',
	name: 'Contain leaked staff accounts',
	setup: `## Contain leaked staff accounts
Opens a case for each login of a P1 or P2 staff credential. Import \`contain-one-account.json\` and one \`directory-….json\` first.

**Fill in**
1. The Threat Intel credential, in the trigger.
2. The sender, the approvers and the accounts that must never be touched, in **Settings**.
3. The workflow *Contain one account*, in **Start a case for each**.

**It starts as a dry run**, which mails what it would ask and changes no account. Turn \`dryRun\` off in **Settings** when the mails look right.
A test run takes up to five current findings, and sends real mail.`,
	rows: [steps],
	chains: [steps],
};
