import { waitFor } from '../../../../dev/n8n';
import { RANSOMWARE_ROUTES } from '../../../../dev/sandbox';
import { Jira } from '../../../../dev/stand-ins/jira';
import { setups } from '../setups';
import { DOMAIN, type Stage } from '../stage';

export function describeRansomware(stage: Stage): void {
	test.each(Object.entries(RANSOMWARE_ROUTES))(
		'a ransomware victim under a watched domain gets one P1 ticket, and a thousand others none: %s shape',
		async (_, route) => {
			const { records, requests, url } = stage.sandbox;
			const jira = await stage.start(new Jira());
			const setup = setups.simpleJira(jira.url);
			records.addMany('ransomware', 'example-locker', 20);
			await stage.watch({
				...setup,
				addresses: { ...setup.addresses, Findings: { events: ['ransomware'] } },
				options: { fullScanMinutes: 0 },
				threatIntel: { ransomwareRoute: url + route },
			});

			records.addMany('ransomware', 'example-locker', 500);
			const ours = records.add('ransomware', 'example-locker', {
				victim: 'Our Shop',
				website: `shop.${DOMAIN}`,
			});
			records.addMany('ransomware', 'example-locker', 500);
			await waitFor('the ticket', () => jira.issues.length > 0);

			records.renumber('ransomware', 'example-locker');
			records.alter(ours, { description: 'All data is published.' });
			requests.length = 0;
			const lastPages = () => requests.filter(({ path, query }) => path === route && query.page === '11');
			await waitFor('several more full scans', () => lastPages().length >= 8);

			expect(jira.tickets()).toMatchObject([
				{
					title: 'P1: Ransomware victim: Our Shop, named by example-locker',
					description: expect.stringContaining('testleaksite\\[.\\]onion'),
				},
			]);
		},
	);
}
