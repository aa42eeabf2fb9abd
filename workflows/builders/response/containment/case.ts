import {
	_,
	branch,
	byId,
	call,
	expr,
	jsonOf,
	note,
	output,
	route,
	set,
	UNPICKED,
	type Blueprint,
} from '../../canvas';
import { block, COLUMNS_FROM_ITEM, dataTable, RETRIED, sameTableAs, sendEmail, where } from '../nodes';
import { ACCOUNT, CASE, decide, FACTS, LEAK, lookUp, PLAN, SETTINGS, start, weigh } from './decision';

const OPEN = 'Open the case';
const TABLE = { dataTableId: sameTableAs(OPEN) };

/** A dry run must not count as having handled the leak. A second password may come with the same ID, and a later date. */
const KEY = block(`
	[
		${LEAK}.id,
		${LEAK}.leakedAt ?? ${LEAK}.observedAt ?? 'undated',
		${CASE}.login,
		${SETTINGS}.dryRun === false ? 'live' : 'dry'
	].join(' ')`);

const unhandled = dataTable('Not handled before', {
	operation: 'rowNotExists',
	...TABLE,
	...where({ leak: expr(KEY) }),
});

const time = (code: string) => `(${code}?.replace(/T(..:..).*/, ' $1 UTC') ?? 'unknown')`;

const describe = set('Describe the case', {
	leak: expr(KEY),
	account: expr(`${FACTS}.name`),
	action: expr('$json.plan.action'),
	outcome: expr(
		`$json.plan.outcome === 'waiting' && ${SETTINGS}.dryRun !== false ? 'dry run' : $json.plan.outcome`,
	),
	note: expr(
		block(`
			[${ACCOUNT}].flatMap(account => [
				${LEAK}.priority + ': ' + ${LEAK}.title,
				'Leaked: ' + ${time(`${LEAK}.leakedAt`)},
				'Found: ' + ${time(`${LEAK}.observedAt`)},
				account && 'Last password change: ' + ${time('account.passwordChangedAt')},
				'\\n' + $json.plan.why,
				$json.plan.action === 'reset' && '\\nOn approval: ' + account.reset,
				$json.plan.action !== 'none' && account.revoke && '\\nOn approval: ' + account.revoke,
				$json.plan.action !== 'none' && '\\n' + account.limits
			]).filter(line => line).join('\\n')`),
	),
});

const open = dataTable(
	OPEN,
	{ operation: 'insert', dataTableId: UNPICKED, columns: COLUMNS_FROM_ITEM, options: {} },
	{ blanks: ['dataTableId'] },
);
const OPENED = jsonOf(open);

// Writing before reading settles a race: of two cases for one account, the one with the lower ID asks.
const others = dataTable(
	'Cases of this account',
	{ operation: 'get', ...TABLE, ...where({ account: expr('$json.account') }), returnAll: true },
	{ alwaysOutputData: true },
);

const next = route(
	'What next?',
	{
		Covered: block(`
			[${OPENED}].some(mine => $('${others.name}').all().some(({ json: other }) =>
				other.id < mine.id &&
				other.outcome === mine.outcome &&
				[mine.action, 'reset'].includes(other.action) &&
				Date.now() - new Date(other.createdAt).getTime() < ${SETTINGS}.hoursToAnswer * 3600 * 1000))`),
		Ask: `${OPENED}.outcome === 'waiting'`,
		Tell: 'true',
	},
	{ executeOnce: true },
);

const covered = set('Covered', { outcome: 'covered by an earlier case' });

const update = (name: string) =>
	dataTable(name, {
		operation: 'update',
		...TABLE,
		...where({ id: expr(`${OPENED}.id`) }),
		columns: COLUMNS_FROM_ITEM,
		options: {},
	});
const recordCovered = update('Record that');

const MAIL = { fromEmail: expr(`${SETTINGS}.sender`), toEmail: expr(`${SETTINGS}.approvers`) };
const WHO = `{{ ${FACTS}.name }} in {{ ${jsonOf(lookUp)}.directory }}`;

// A form, because n8n's Approval buttons are links, which a mail scanner follows.
const ask = sendEmail('Ask for approval', {
	operation: 'sendAndWait',
	...MAIL,
	subject: `=Approve containment of ${WHO}`,
	message: `=Account: ${WHO}\n{{ ${OPENED}.note }}\n\nWithout an answer in {{ ${SETTINGS}.hoursToAnswer }} hours, nothing is changed.`,
	responseType: 'customForm',
	formFields: {
		values: [
			{
				fieldLabel: 'Decision',
				fieldType: 'dropdown',
				fieldOptions: { values: [{ option: 'Approve' }, { option: 'Decline' }] },
				requiredField: true,
			},
			{ fieldLabel: 'Your name', requiredField: true },
		],
	},
	options: {
		messageButtonLabel: 'Open the form',
		responseFormTitle: 'Contain this account?',
		limitWaitTime: { values: { resumeAmount: expr(`${SETTINGS}.hoursToAnswer`), resumeUnit: 'hours' } },
		appendAttribution: false,
	},
});

const answer = set('Read the answer', {
	decision: expr(`$json.data?.Decision ?? ''`),
	approver: expr(
		`String($json.data?.['Your name'] ?? '').replace(/[^\\p{L}\\p{N} @._'-]/gu, '').trim().slice(0, 80)`,
	),
	answeredAt: expr('$now.toUTC().toISO()'),
	login: expr(`${CASE}.login`),
	approved: ['object', expr(`{ action: ${PLAN}.action, account: ${ACCOUNT} }`)],
});

const ANSWER = jsonOf(answer);

const isApproved = branch('Approved?', `$json.decision === 'Approve' && $json.approver !== ''`);

const contain = call(
	'Contain and read back',
	{ workflowId: byId(expr(`${jsonOf(lookUp)}.workflowId`)), options: {} },
	{ onError: 'continueRegularOutput' },
);

const outcome = set('Outcome', {
	outcome: expr(
		block(`
			!$('${contain.name}').isExecuted ? (${ANSWER}.decision === 'Decline' ? 'declined' : 'no answer')
			: $json.matches !== undefined ? 'changed meanwhile'
			: !$json.isConfirmed ? 'failed'
			: ${PLAN}.action === 'reset' ? 'contained'
			: ${FACTS}.isPasswordNewer ? 'sessions revoked' : 'needs a person'`),
	),
	approver: expr(`${ANSWER}.approver`),
	note: expr(
		block(`
			[${ANSWER}].flatMap(answer => [
				answer.approver && answer.decision + ': ' + answer.approver + ', at ' + answer.answeredAt +
					', through the form sent to ' + ${SETTINGS}.approvers + '.',
				!$('${contain.name}').isExecuted ? 'Nothing was changed, and the account is still at risk.'
				: $json.error ? 'The directory failed, perhaps half-way. Contain the account by hand: ' + $json.error
				: $json.readBack ? 'Read back at ' + $now.toUTC().toISO() + ': ' + $json.readBack
				: 'The account changed while the approval waited, so nothing was done. Look at it by hand.',
				'\\nThe request was:\\n' + ${OPENED}.note
			]).filter(line => line).join('\\n')`),
	),
});

const close = update('Close the case');

function tell(name: string, row: string, ending = '') {
	const subject = `=[{{ ${row}.outcome }}] Leaked login of ${WHO}`;
	const text = `={{ ${row}.note }}${ending}`;
	return sendEmail(
		name,
		{ ...MAIL, subject, emailFormat: 'text', text, options: { appendAttribution: false } },
		RETRIED,
	);
}

const tellOutcome = tell('Tell the outcome', '$json');
const tellWhyNot = tell('Tell why not', OPENED, '\nNothing was changed.');

export const containOne: Blueprint = {
	file: 'contain-one-account.json',
	name: 'Contain one account',
	setup: `## Contain one account
Finds the account, decides, asks a person, has the directory's workflow act, and records the outcome. *Contain leaked staff accounts* calls it and holds its settings.

**Fill in**
1. Your directory's workflow, in **Find the account**.
2. A data table with the text columns \`leak\`, \`account\`, \`action\`, \`outcome\`, \`approver\` and \`note\`, in **${OPEN}**.
3. An SMTP credential, in the three mail nodes.
4. An **Error Workflow**, in this workflow's settings, to hear of a directory or mail server that is down.

In n8n 2, publish it.`,
	rows: [
		[start, unhandled, lookUp, weigh, decide, describe, open, others],
		[_, covered, recordCovered, _, contain],
		[next, ask, answer, isApproved, _, outcome, close, tellOutcome],
		[
			_,
			tellWhyNot,
			note(
				'**Covered:** an earlier case for this account is waiting, or has just told the same.\n**Ask:** only a submitted form approves. Opening its link does nothing.\n**Tell:** a dry run, or an account that needs nothing or must be left alone.',
				3,
			),
		],
	],
	chains: [
		[start, unhandled, lookUp, weigh, decide, describe, open, others, next],
		[output(next, 'Covered'), covered, recordCovered],
		[output(next, 'Ask'), ask, answer, isApproved, contain, outcome, close, tellOutcome],
		[output(isApproved, 1), outcome],
		[output(next, 'Tell'), tellWhyNot],
	],
};
