import { call, expr, jsonOf, set, UNPICKED, whenCalled } from '../../canvas';
import { block } from '../nodes';

export const start = whenCalled('One leaked login');
export const lookUp = call(
	'Find the account',
	{ workflowId: UNPICKED, options: {} },
	{ blanks: ['workflowId'] },
);

export const CASE = jsonOf(start);
export const [LEAK, SETTINGS] = [`${CASE}.leak`, `${CASE}.settings`];
export const ACCOUNT = `${jsonOf(lookUp)}.account`;

export const weigh = set('Weigh the leak', {
	// The login is criminals' text, and only this form of it goes into a mail.
	name: expr(`($json.account?.name ?? ${CASE}.login).replace(/[^\\p{L}\\p{N}@._'+-]/gu, '?').slice(0, 120)`),
	isProtected: [
		'boolean',
		expr(
			block(`
				$json.account?.isAdmin === true || ${SETTINGS}.protectedAccounts
					.toLowerCase().split(/[,;\\n]/).flatMap(entry => [entry.trim(), ...entry.split(/[\\s<>\\\\]/)])
					.some(entry => entry !== '' && ($json.account?.names ?? []).includes(entry))`),
		),
	],
	// A leak that is dated to the day may have happened at that day's end.
	isPasswordNewer: [
		'boolean',
		expr(
			block(`
				[${LEAK}.leakedAt ?? ${LEAK}.observedAt].some(leaked =>
					Date.parse($json.account?.passwordChangedAt) >
					Date.parse(leaked) + (/T00:00:00/.test(leaked) ? 24 * 3600 * 1000 : 0))`),
		),
	],
	hasStolenSessions: [
		'boolean',
		expr(`${LEAK}.signals.some(signal => ['session', 'malware'].includes(signal))`),
	],
});

export const FACTS = jsonOf(weigh);

/** The first rule that applies wins: its condition, outcome, action and words. */
const RULES: Array<[string, string, string, string]> = [
	['found.matches === 0', 'not found', 'none', `'No account has this login.'`],
	[
		'found.matches > 1',
		'ambiguous',
		'none',
		`'Several accounts have this login. Find the right one by hand.'`,
	],
	['!account.id', 'failed', 'none', `'The account could not be read. Look at it by hand.'`],
	['!account.isEnabled', 'already disabled', 'none', `'The account is disabled.'`],
	[
		'$json.isProtected !== false',
		'protected',
		'none',
		`'This is an admin or protected account. Contain it by hand, now.'`,
	],
	[
		'$json.isPasswordNewer && !$json.hasStolenSessions',
		'password is newer',
		'none',
		`'The password was changed after the leak.'`,
	],
	[
		'$json.isPasswordNewer && account.revoke',
		'waiting',
		'revoke',
		`'The password was changed after the leak and stays, but stolen sessions outlive it.'`,
	],
	[
		'$json.isPasswordNewer',
		'needs a person',
		'none',
		`'The password was changed after the leak, but stolen sessions outlive it. ' + account.limits`,
	],
	['account.reset', 'waiting', 'reset', `'Nothing shows that the password was changed after the leak.'`],
	['account.revoke', 'waiting', 'revoke', `'The leaked password may still work, and it is not kept here.'`],
	['true', 'needs a person', 'none', `'The leaked password may still work. ' + account.limits`],
];

export const decide = set('Decide', {
	plan: [
		'object',
		expr(
			[
				`[${jsonOf(lookUp)}].flatMap(found => [found.account ?? {}].flatMap(account => [`,
				RULES.map(
					([applies, outcome, action, why]) =>
						`  { if: ${applies}, outcome: '${outcome}', action: '${action}',\n    why: ${why} }`,
				).join(',\n'),
				'])).find(rule => rule.if)',
			].join('\n'),
		),
	],
});

export const PLAN = `${jsonOf(decide)}.plan`;
