import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../../../../dev/n8n';
import type { Fault, Fields, Sandbox } from '../../../../dev/sandbox';
import { expectFailure, expectSuccess } from '../imported';
import { search } from '../search';
import { setups } from '../setups';
import { API_KEY, BIN, DOMAIN, FINGERPRINT_SECRET, type Stage } from '../stage';
import { Collector } from '../../../../dev/stand-ins/collector';
import { Jira } from '../../../../dev/stand-ins/jira';

const PASSWORD = 'MARKED-password-93be07';
/** Its check digit is right, which is all that marks a card number in an error's text. */
const CARD_NUMBER = '4111117305928467';
/** Travels beside the key in each error, to show that the error's text did arrive. */
const ECHO = 'harmlessEcho';

const FAILED_POLLS: Array<[Fault, string]> = [
	[{ type: 'status', status: 401, body: { error: `${ECHO} Bearer ${API_KEY}` } }, 'rejected the API key'],
	[{ type: 'status', status: 400, body: { message: `${ECHO} ${API_KEY} ${CARD_NUMBER}` } }, 'HTTP 400'],
	[{ type: 'status', status: 200, body: `test.person:${PASSWORD} ${CARD_NUMBER}` }, 'reply is not'],
];

/** A passing fault, which a poll only logs at first. */
const BROKEN_OFF: Fault = {
	type: 'status',
	status: 200,
	body: `{"data":[{"password":"${PASSWORD}","pan":"${CARD_NUMBER}"`,
};

/** Generated passwords and card numbers are random, and so as good as marked. */
function secretsServedBy({ records }: Sandbox): string[] {
	const served = [...records.storedForAllTargets('credential'), ...records.storedForAllTargets('card')];
	return served
		.map(({ fields }) => String(fields.password ?? fields.cardnumber))
		.filter((text) => !text.includes('*'));
}

export function describeSecrets(stage: Stage): void {
	function leakMarkedRecords(): void {
		const { records } = stage.sandbox;
		const credential: Fields = {
			password: PASSWORD,
			victim_type: 'executive',
			severity: 'critical',
			source: `Dump with ${PASSWORD}`,
			raw: `https://sso.${DOMAIN}:test.person:${PASSWORD}`,
			browser: { logins: [{ Passwd: PASSWORD }], autofill: `card ${CARD_NUMBER}` },
		};
		records.add('credential', `test.person@${DOMAIN}`, credential);
		records.add('card', BIN, {
			cardnumber: CARD_NUMBER,
			severity: 'critical',
			bank_name: `Bank ${CARD_NUMBER}`,
		});
	}

	describe('the secret search', () => {
		test('finds no password, card number, key or fingerprint secret after any run or failed poll', async () => {
			const { sandbox } = stage;
			const jira = await stage.start(new Jira());
			const collector = await stage.start(new Collector());
			const tickets = await stage.watch(setups.simpleJira(jira.url));
			const feed = await stage.watch(setups.siem(collector.url));

			leakMarkedRecords();
			await waitFor('two tickets and events', () => jira.issues.length + collector.events.length === 4);
			await tickets.unpublish();
			const hotlist = await stage.import(setups.hotlist(mkdtempSync(join(stage.filesFolder, 'marked-'))));
			expectSuccess(await hotlist.run());

			for (const [fault, message] of FAILED_POLLS) {
				sandbox.faults.clear();
				sandbox.faults.inject(fault);
				await waitFor('a failed poll', async () =>
					(await stage.n8n.executions.list(feed.id)).some(({ error }) => error?.message.includes(message)),
				);
				expectFailure(await hotlist.run(), message);
			}

			sandbox.faults.clear();
			sandbox.faults.inject(BROKEN_OFF);
			await waitFor('a warning', () => readFileSync(stage.n8n.logFile).includes('the JSON ends early'));

			expect(search(stage, [ECHO])).toMatchObject({ database: [ECHO], log: [ECHO] });
			const secrets = [API_KEY, FINGERPRINT_SECRET, 'MARKED', ...stage.sandboxes.flatMap(secretsServedBy)];
			expect(secrets).toEqual(expect.arrayContaining([PASSWORD, CARD_NUMBER]));
			expect(search(stage, secrets)).toEqual({});
		});

		test('does find a password and a card number once Reveal Secrets is on', async () => {
			const collector = await stage.start(new Collector());
			const workflow = await stage.import(setups.siem(collector.url));
			const { nodes } = await stage.n8n.workflows.get(workflow.id);
			for (const { parameters } of nodes) if (parameters.events) parameters.options = { revealSecrets: true };
			await stage.n8n.workflows.update(workflow.id, { nodes });
			stage.sandbox.records.add('credential', DOMAIN);
			stage.sandbox.records.add('card', BIN);
			expectSuccess(await workflow.run());

			const revealed = secretsServedBy(stage.sandbox);
			expect(revealed).toHaveLength(2);
			expect(search(stage, revealed)).toEqual({ database: revealed, standIns: revealed });
		});
	});
}
