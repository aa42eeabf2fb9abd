import { outputOf } from '../../../../dev/n8n';
import { expectFailure, expectSuccess } from '../imported';
import { flaw, RESOLVE_AT_ONCE } from '../scenes';
import { setups } from '../setups';
import { BIN, DOMAIN, type Stage } from '../stage';
import { Jira } from '../stand-ins/jira';

export function describeJira(stage: Stage): void {
	describe('Jira', () => {
		let jira: Jira;
		beforeEach(async () => void (jira = await stage.start(new Jira())));

		const watch = () => stage.watch({ ...setups.jira(jira.url), options: RESOLVE_AT_ONCE });

		test('gets one ticket for a group that is twice in a batch, while its search lags', async () => {
			jira.isIndexLagging = true;
			const [known = {}] = flaw(stage, 'Outdated server');
			const workflow = await watch();
			stage.sandbox.records.alter(known, { severity: 'critical' });
			flaw(stage, 'Another flaw', { severity: 'high' });
			flaw(stage, 'Outdated server', { first: 2 });
			expectSuccess(await workflow.nextDelivery());
			expect(jira.tickets().sort((a, b) => a.level.localeCompare(b.level))).toMatchObject([
				{ level: 'High', comments: [] },
				{ level: 'Highest', comments: { length: 1 } },
			]);
		});

		test('says why it refuses a wrong priority ID, and Retry sends the corrected one', async () => {
			const workflow = await watch();
			const replaceId = (from: string, to: string) =>
				workflow.called?.edit('Settings', (parameters) =>
					JSON.parse(JSON.stringify(parameters).replace(`\\"${from}\\"`, `\\"${to}\\"`)),
				);
			await replaceId('3', '99');
			flaw(stage, 'Outdated server');
			const failed = await workflow.nextDelivery();
			expectFailure(failed, 'Bad request');
			expect(failed.error?.description).toContain('The priority selected is invalid');
			expect(jira.refusals.splice(0)).toHaveLength(1);

			await replaceId('99', '3');
			expectSuccess(await stage.n8n.executions.retry(failed.id));
			expect(jira.tickets()).toMatchObject([{ level: 'Medium' }]);
		});

		test('closes as Done with the resolution that it asks for, and asks a person where no transition leads there', async () => {
			jira.asksForResolution = true;
			jira.workflow['In Progress'] = ["Won't Do"];
			const workflow = await watch();
			const hosts = [...flaw(stage, 'First'), ...flaw(stage, 'Second')];
			expectSuccess(await workflow.nextDelivery());
			Object.assign(jira.issues[1] ?? {}, { status: 'In Progress' });
			stage.sandbox.records.remove(hosts);
			expectSuccess(await workflow.nextDelivery());
			expect(jira.issues).toMatchObject([
				{ status: 'Done', resolution: 'Done', comments: [expect.stringMatching(/^Resolved/)] },
				{ status: 'In Progress', comments: [expect.stringMatching(/^Please close this ticket/)] },
			]);
		});

		test('gets the fifteen findings of a test run that the note warns of, and not again', async () => {
			const { records } = stage.sandbox;
			flaw(stage, 'Outdated server', { hosts: 7 });
			records.addMany('credential', `test.person@${DOMAIN}`, 7, { victim_type: 'employee' });
			records.addMany('card', BIN, 7);
			const workflow = await stage.import(setups.jira(jira.url));
			const run = await workflow.run();
			expectSuccess(run);
			const groups = outputOf(run, 'Findings by group');
			expect(groups.flatMap(({ findings }) => findings)).toHaveLength(15);
			const filed = jira.tickets();
			expect(filed).toHaveLength(groups.length);

			expectSuccess(await workflow.run());
			expect(jira.tickets()).toEqual(filed);
		});
	});
}
