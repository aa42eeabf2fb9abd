import { waitFor } from '../../../../dev/n8n';
import { STATUS, WATCH } from '../../../../nodes/ThreatIntel/cases/watch/entries';
import { flawOn, found } from '../../../cases/findings';
import { Mailpit } from '../../support/mailpit';
import { HOSTILE_TEXT, LIVE_MARKUP } from '../hostile';
import { expectFailure, expectSuccess } from '../imported';
import { CaseLog } from '../log';
import { setups } from '../setups';
import { TABLE_BYTES, type Stage } from '../stage';
import { Jira } from '../stand-ins/jira';
import { Slack } from '../stand-ins/slack';
import { createTable } from '../tables';

const flaw = (name: string, severity = 'Critical') => found('vulnerability', flawOn('web', severity, name));

export function describeAlerts(stage: Stage): void {
	describe('the alert files', () => {
		test("tell Slack once of each P1 with its ticket, and of a stuck case, as text and at Slack's pace", async () => {
			const [jira, slack] = [await stage.start(new Jira()), await stage.start(new Slack())];
			jira.refusesTitles = /Refused/;
			await new CaseLog(stage.n8n).append([
				flaw(HOSTILE_TEXT),
				flaw('Second'),
				flaw('Only P2', 'High'),
				flaw('Refused', 'Medium'),
			]);
			const tickets = await stage.import(setups.jira(jira.url));
			for (let runs = 0; runs < 2; runs++) await tickets.run();
			expect(jira.refusals.splice(0)).toHaveLength(2);

			const alerts = await stage.import(setups.slack());
			for (let runs = 0; runs < 2; runs++) expectSuccess(await alerts.run());
			expect(slack.messages).toEqual([
				expect.stringMatching(/^\*P1: .*\/browse\/SEC-[12]$/s),
				expect.stringMatching(/^\*P1: .*Second.*\/browse\/SEC-[12]$/s),
				expect.stringMatching(/^\*Stuck: P3.*Team is required/s),
			]);
			expect(slack.messages.join()).not.toMatch(LIVE_MARKUP);
		});

		test('mail one digest with the cure of an unhealthy watch, once the mail server is back', async () => {
			const mailpit = await stage.start(new Mailpit());
			const problems = ['The service rejected the API key. Paste a current key'];
			const [now, findings] = [new Date().toISOString(), { emitted: 0 }];
			await new CaseLog(stage.n8n).append([
				...Array.from({ length: 10 }, (_, index) => flaw(`Flaw ${index}`)),
				STATUS.make(WATCH, WATCH, { healthy: false, problems, from: now, to: now, findings }),
			]);
			const alerts = await stage.import(setups.mail(mailpit, { ticketWaitMinutes: 0 }));
			await mailpit.goDown();
			expectFailure(await alerts.run(), /could not be sent.*451/);

			await mailpit.recover();
			for (let runs = 0; runs < 2; runs++) expectSuccess(await alerts.run());
			expect(await mailpit.mails()).toMatchObject([
				{
					to: ['security@example.com'],
					subject: 'Threat Intel: 11 alerts',
					text: expect.stringMatching(/Paste a current key.*Flaw 0.*Flaw 9/s),
				},
			]);
		});

		test('tell of full tables without writing to them, and not again', async () => {
			const slack = await stage.start(new Slack());
			await new CaseLog(stage.n8n).append([flaw('Only P2', 'High')]);
			const filler = [{ text: 'x'.repeat(TABLE_BYTES) }];
			const table = await createTable(stage.n8n, ['text'], filler, 'threat-intel-filler');
			await waitFor('n8n to refuse a row', () => table.insert([{ text: '' }]).then(() => false, Boolean));

			const alerts = await stage.import(setups.slack());
			await alerts.publish();
			await waitFor(
				'the alert',
				async () =>
					(await stage.n8n.workflows.get(alerts.id)).staticData?.['node:Alerts']?.['toldOfFullLogAt'],
			);
			await alerts.unpublish();
			const { length } = slack.messages;
			expectSuccess(await alerts.run());
			expect(slack.messages).toHaveLength(length);
			expect(slack.messages[0]).toMatch(/log is full.*N8N_DATA_TABLES_MAX_SIZE_BYTES/s);
		});
	});
}
