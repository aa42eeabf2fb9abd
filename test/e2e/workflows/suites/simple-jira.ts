import { infectLaptop, LAPTOP } from '../../../../dev/sandbox/scenes';
import { HOSTILE_TEXT, LIVE_MARKUP } from '../hostile';
import { expectSuccess } from '../imported';
import { flaw } from '../scenes';
import { setups } from '../setups';
import type { Stage } from '../stage';
import { Jira } from '../../../../dev/stand-ins/jira';

export function describeSimpleJira(stage: Stage): void {
	test('simple-jira.json files each group once, also through a Retry', async () => {
		const jira = await stage.start(new Jira());
		const workflow = await stage.watch(setups.simpleJira(jira.url));
		jira.fail({ type: 'unavailable', afterWrites: 1, times: 1 });
		flaw(stage, HOSTILE_TEXT, { severity: 'critical' });
		flaw(stage, 'Widespread', { hosts: 3, severity: 'high' });
		flaw(stage, 'Only P4', { severity: 'low' });
		const failed = await workflow.nextDelivery();
		expect([failed.status, jira.issues.length]).toEqual(['error', 1]);

		expectSuccess(await stage.n8n.executions.retry(failed.id));
		const labels = ['threat-intel', expect.stringMatching(/^threat-intel-[0-9a-f]{32}$/)];
		expect(jira.tickets()).toMatchObject([
			{ title: expect.stringMatching(/^P1: /), labels },
			{
				title: expect.stringMatching(/^P2: .*Widespread/),
				description: expect.stringContaining('h3. Next steps'),
			},
		]);
		expect(JSON.stringify(jira.tickets())).not.toMatch(LIVE_MARKUP);
	});

	test('simple-jira.json files one ticket for a laptop with 40 logins', async () => {
		const jira = await stage.start(new Jira());
		const workflow = await stage.watch(setups.simpleJira(jira.url));
		infectLaptop(stage.sandbox);
		expectSuccess(await workflow.nextDelivery());
		expect(jira.tickets()).toMatchObject([
			{ title: `P1: Infected employee device: ${LAPTOP.device}, ${LAPTOP.logins} logins` },
		]);
	});
}
