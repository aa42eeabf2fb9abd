import type { Fields } from '../../../../dev/sandbox';
import { expectFailure, expectSuccess } from '../imported';
import { byId, DOMAIN, type Stage } from '../stage';
import { Mailbox, rowsOf } from '../stand-ins/mailbox';
import { createTable } from '../tables';

const A_DAY = /\d{4}-\d\d-\d\d$/;

export function describeReport(stage: Stage): void {
	async function setUp() {
		const mailbox = await stage.start(new Mailbox());
		const table = await createTable(stage.n8n, ['domain', 'totals']);
		const workflow = await stage.import({
			file: '8-weekly-posture-report.json',
			credentials: [mailbox.credential],
			addresses: { 'Read last report': { dataTableId: byId(table.id) } },
		});
		async function report(): Promise<string[]> {
			expectSuccess(await workflow.run());
			const mails = mailbox.mails;
			mailbox.received.length = 0;
			expect(mails).toMatchObject([{ subject: expect.stringMatching(A_DAY) }]);
			return mails.flatMap(rowsOf).map((row) => row.replace(A_DAY, 'a day'));
		}
		return { workflow, report };
	}

	describe('the posture report', () => {
		test('has a row for each domain, the most exposed first, and the change since the last', async () => {
			const { watchlists, records, faults } = stage.sandbox;
			for (const domain of ['clean.example', 'exposed.example']) watchlists.watch('domain', domain);
			records.addMany('credential', `test.person@${DOMAIN}`, 2, { severity: 'High' });
			records.addMany('document', DOMAIN, 3);
			const severities = ['critical', 'high', 'high', 'low'];
			const flaws = records.addMany('vulnerability', 'exposed.example', 4, (index) => ({
				severity: severities[index],
			}));

			const { workflow, report } = await setUp();
			expect(await report()).toEqual([
				'Domain | Leak risk | Leaked credentials | People affected | Leaked documents | Critical vulnerabilities | High vulnerabilities | All vulnerabilities | Change since',
				'exposed.example | None | 0 | 0 | 0 | 1 | 2 | 4 | First report',
				'example.com | High | 2 | 1 | 3 | 0 | 0 | 0 | First report',
				'clean.example | None | 0 | 0 | 0 | 0 | 0 | 0 | First report',
			]);

			records.remove(flaws.slice(0, 2));
			records.add('credential', `other.person@${DOMAIN}`, { severity: 'Critical' });
			faults.inject({ type: 'status', status: 400, path: /vulnerabilities/ });
			expectFailure(await workflow.run(), 'HTTP 400');
			faults.clear();
			expect((await report()).slice(1)).toEqual([
				'exposed.example | None | 0 | 0 | 0 | 0 (-1) | 1 (-1) | 2 (-2) | a day',
				'example.com | Critical (was High) | 3 (+1) | 2 (+1) | 3 | 0 | 0 | 0 | a day',
				'clean.example | None | 0 | 0 | 0 | 0 | 0 | 0 | a day',
			]);
		});

		test('shows a risk score as the service wrote it, and as text', async () => {
			const { faults } = stage.sandbox;
			const { report } = await setUp();
			async function riskWith(body: Fields) {
				faults.clear();
				faults.inject({ type: 'status', status: 200, path: /stats/, body: { domain: DOMAIN, ...body } });
				return (await report())[1]?.split(' | ')[1];
			}
			expect(await riskWith({ riskScore: '7.5' })).toBe('7.5');
			expect(await riskWith({ riskScore: '7.2' })).toBe('7.2 (-0.3)');
			expect(await riskWith({ riskScore: '<b>72/100' })).toBe('&lt;b>72/100 (was 7.2)');
		});
	});
}
