import { Mailpit } from '../../../../dev/stand-ins/mailpit';
import { expectFailure, expectSuccess } from '../imported';
import { DOMAIN, type Stage } from '../stage';

export function describeReport(stage: Stage): void {
	describe('the posture report', () => {
		test('makes its table, and shows the change since the last mail that went out', async () => {
			const mailpit = await stage.start(new Mailpit());
			const workflow = await stage.import({ file: 'posture-report.json', credentials: [mailpit.credential] });
			const flaw = () => stage.sandbox.records.add('vulnerability', DOMAIN, { severity: 'critical' });
			flaw();
			expectSuccess(await workflow.run());
			flaw();
			await mailpit.goDown();
			expectFailure(await workflow.run(), '451');
			await mailpit.recover();
			expectSuccess(await workflow.run());

			const rows = (await mailpit.mails()).map(({ html }) => html.match(/[^>]*(?=<\/td>)/g)?.filter(Boolean));
			expect(rows.map((cells) => cells?.join(' | '))).toEqual([
				'example.com | None | 0 | 0 | 0 | 1 | 0 | 1 | First report',
				expect.stringMatching(
					/^example\.com \| None \| 0 \| 0 \| 0 \| 2 \(\+1\) \| 0 \| 2 \(\+1\) \| \d{4}-\d\d-\d\d$/,
				),
			]);
		});
	});
}
