import { JIRA } from '../../../../dev/stand-ins/jira';
import { ACCESS_KEY, API_KEY, BIN, DOMAIN, FINGERPRINT_SECRET, type Stage } from './stage';

const PASSWORD = 'MARKED-password-93be07';
const COOKIE = 'MARKED-cookie-5a17c2';
const CARD_NUMBER = '4111117305928467';

/** It is recorded, which shows that a search looks in the right place. */
export const ACCOUNT = `test.marked@${DOMAIN}`;
export const JIRA_AUTHORIZATION = btoa(`${JIRA.email}:${JIRA.apiToken}`);
export const SECRETS = [
	PASSWORD,
	COOKIE,
	CARD_NUMBER,
	API_KEY,
	FINGERPRINT_SECRET,
	ACCESS_KEY,
	JIRA.apiToken,
	'MARKED',
];

/** Takes marked secrets through a watch, a lost reply of Jira's and a failed poll that repeats them. */
export async function fileMarkedLeaks(stage: Stage): Promise<void> {
	const { sandbox, jira, database } = stage;
	const watch = await stage.watch();
	await stage.fileInJira();
	jira.fail({ type: 'replyLost', times: 1 });
	sandbox.records.add('credential', ACCOUNT, {
		password: PASSWORD,
		victim_type: 'executive',
		severity: 'critical',
		source: `Dump with ${PASSWORD}`,
		raw: `https://sso.${DOMAIN}:test.marked:${PASSWORD}`,
		cookies: [{ name: 'session', value: COOKIE }],
		browser: { logins: [{ Passwd: PASSWORD }], autofill: `card ${CARD_NUMBER}` },
	});
	sandbox.records.add('card', BIN, {
		cardnumber: CARD_NUMBER,
		severity: 'critical',
		bank_name: `Bank ${CARD_NUMBER}`,
	});
	await stage.until(
		'both tickets',
		async () => (await database.count("tickets where state = 'open'")) === 2,
		180_000,
	);
	expect(jira.issues).toHaveLength(2);

	sandbox.faults.inject({
		type: 'status',
		status: 401,
		body: { error: `harmlessEcho Bearer ${API_KEY} ${CARD_NUMBER}` },
	});
	// The service's own words arrive, so the secrets beside them would have too.
	expect(JSON.stringify((await watch.next()).error)).toContain('harmlessEcho');
}
