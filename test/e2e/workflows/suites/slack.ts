import { HOSTILE_TEXT, LIVE_MARKUP } from '../hostile';
import { expectFailure, expectSuccess, type Imported } from '../imported';
import { flaw } from '../scenes';
import { setups } from '../setups';
import { DOMAIN, type Stage } from '../stage';
import { Slack } from '../stand-ins/slack';

export function describeSlack(stage: Stage): void {
	describe('Slack', () => {
		let slack: Slack;
		let workflow: Imported;

		beforeEach(async () => {
			slack = await stage.start(new Slack());
			workflow = await stage.watch(setups.slack());
		});

		test("gets one message for each P1 group, as text and at Slack's pace", async () => {
			flaw(stage, HOSTILE_TEXT, { severity: 'critical' });
			flaw(stage, 'Widespread', { hosts: 60, severity: 'critical' });
			flaw(stage, 'Third', { severity: 'critical' });
			flaw(stage, 'Only P2', { severity: 'high' });
			stage.sandbox.records.add('vulnerability', DOMAIN, { severity: undefined });
			expectSuccess(await workflow.nextDelivery());
			expect(slack.messages).toEqual(Array(3).fill(expect.stringContaining('P1')));
			expect(slack.messages.join()).not.toMatch(LIVE_MARKUP);
		});

		test('hears that the trigger cannot poll, and what to do', async () => {
			await workflow.unpublish();
			await stage.n8n.workflows.update(workflow.id, { name: 'Leaks & <!channel>' });
			await workflow.publish();
			stage.sandbox.settings.acceptedKey = 'another-key';
			expectSuccess(await workflow.next('error'));
			expect(slack.messages).toEqual([
				expect.stringMatching(
					/&amp; &lt;!channel&gt; cannot poll.*\n.*rejected the API key.*\n.*Paste a current key/,
				),
			]);
		});

		test('hears of a failed execution, whose retry posts the group', async () => {
			slack.fail({ type: 'unavailable', times: 3 });
			flaw(stage, 'Outdated server', { severity: 'critical' });
			const failed = await workflow.nextDelivery();
			expectFailure(failed, /unavailable/i);
			expectSuccess(await workflow.next('error'));
			expectSuccess(await stage.n8n.executions.retry(failed.id));
			expect(slack.messages).toEqual([
				expect.stringContaining(`/workflow/${workflow.id}/executions/${failed.id}`),
				expect.stringContaining('Outdated server'),
			]);
		});
	});
}
