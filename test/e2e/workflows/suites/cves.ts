import { HOSTILE_TEXT, LIVE_MARKUP } from '../hostile';
import { expectFailure, expectSuccess } from '../imported';
import { DOMAIN, type Stage } from '../stage';
import { Epss, Kev } from '../stand-ins/exploits';
import { Mailbox, rowsOf } from '../stand-ins/mailbox';

const cve = (number: number) => `CVE-2099-${10_000 + number}`;

export function describeCves(stage: Stage): void {
	async function setUp() {
		const kev = await stage.start(new Kev());
		const epss = await stage.start(new Epss());
		const mailbox = await stage.start(new Mailbox());
		kev.vulnerabilities.push({ cveID: 'CVE-2098-1000', dueDate: '2098-01-01' });
		const workflow = await stage.import({
			file: '11-cves-by-kev-and-epss.json',
			credentials: [mailbox.credential],
		});
		return { kev, epss, mailbox, workflow };
	}

	describe('the CVE ranking', () => {
		test('puts ransomware and other exploited CVEs first, then the likeliest of 230', async () => {
			const { kev, epss, mailbox, workflow } = await setUp();
			const { records } = stage.sandbox;
			records.addMany('cve', DOMAIN, 230, (index) => ({ cveid: cve(index), score: index < 2 ? 4.3 : 9.8 }));
			records.add('cve', DOMAIN, { cveid: 'CVE-2099-1&limit=1' });
			records.add('cve', DOMAIN, { cveid: cve(230), score: 7.5, description: HOSTILE_TEXT });
			for (let index = 1; index <= 230; index++) epss.scores.set(cve(index), index / 1000);
			kev.vulnerabilities.push(
				{ cveID: cve(1), dueDate: '2099-02-01', knownRansomwareCampaignUse: 'Unknown' },
				{ cveID: cve(0), dueDate: '2099-03-01', knownRansomwareCampaignUse: 'Known' },
			);

			expectSuccess(await workflow.run());
			const [mail, ...others] = mailbox.mails;
			expect(others).toEqual([]);
			expect(mail?.subject).toMatch(/: 2 of 231 known to be exploited$/);
			expect(mail?.body).toContain('Not shown: 181');
			expect(mail?.body).not.toMatch(LIVE_MARKUP);
			const rows = rowsOf(mail!).map((row) => row.split(' | ').slice(0, 5).join(' | '));
			expect(rows.slice(0, 5)).toEqual([
				'CVE | Exploited | KEV due date | EPSS | CVSS',
				'CVE-2099-10000 | Yes, by ransomware | 2099-03-01 | No score | 4.3',
				'CVE-2099-10001 | Yes | 2099-02-01 | 0.1% | 4.3',
				'CVE-2099-10230 | Not in KEV |  | 23.0% | 7.5',
				'CVE-2099-10229 | Not in KEV |  | 22.9% | 9.8',
			]);
			expect(epss.received).toHaveLength(3);
		});

		test('mails nothing while KEV is down, and after Retry ranks unscored CVEs by CVSS', async () => {
			const { kev, mailbox, workflow } = await setUp();
			stage.sandbox.records.addMany('cve', DOMAIN, 3, (index) => ({
				cveid: cve(index),
				score: [5, 9, 7][index],
			}));
			kev.goDown();
			const failed = await workflow.run();
			expectFailure(failed, /unavailable/i);
			expect(mailbox.mails).toEqual([]);

			kev.recover();
			expectSuccess(await stage.n8n.executions.retry(failed.id));
			expect(mailbox.mails.flatMap(rowsOf).map((row) => row.split(' ')[0])).toEqual([
				'CVE',
				cve(1),
				cve(2),
				cve(0),
			]);
		});
	});
}
