import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Browser } from 'playwright-core';
import { inOrder, sampleLog, Story } from '../../../../dev/sample-log';
import { DAY_MS, dayOf, HOUR_MS } from '../../../../nodes/ThreatIntel/core/time';
import { startBrowser } from '../../support/browser';
import { Visitor } from '../../support/users';
import { CaseLog } from '../log';
import type { Stage } from '../stage';

const [CISO, AUDITOR, OUTSIDER] = ['ciso@example.com', 'auditor@example.com', 'outsider@example.com'];
const LEAK_TEXT = '=1+1 <img src=x> {{ 6 * 7 }}';

export function describeDashboard(stage: Stage): void {
	let browser: Browser;
	let ciso: Visitor;
	const url = (query = '') => `${stage.n8n.url}/form/threat-intel-main${query}`;

	async function publish(viewers = AUDITOR) {
		const workflow = await stage.import({
			file: 'dashboard.json',
			addresses: { Serve: { deciders: CISO, viewers } },
		});
		await workflow.publish();
		return workflow;
	}

	async function show(visitor: Visitor, query = ''): Promise<string> {
		await visitor.open(url(query));
		return visitor.submit();
	}

	/** To the form that it leads to. */
	async function follow({ page }: Visitor, name: string): Promise<void> {
		await page.getByRole('link', { name }).first().click();
		const consent = page.getByTestId('consent-allow-button');
		await page.locator('#n8n-form').or(consent).waitFor();
		if (await consent.isVisible()) await consent.click();
		await page.locator('#n8n-form').waitFor();
	}

	async function decide(link: string, reason: string, lastDay = ''): Promise<string> {
		await follow(ciso, link);
		await ciso.page.getByLabel('Reason').fill(reason);
		await ciso.page.getByLabel('Last day').fill(lastDay);
		return ciso.submit();
	}

	async function download({ page }: Visitor, name: string): Promise<string> {
		const [file] = await Promise.all([
			page.waitForEvent('download'),
			page.getByRole('link', { name }).click(),
		]);
		return readFileSync(await file.path(), 'utf8');
	}

	const picture = (name: string, folder = 'test-results/dashboard') =>
		resolve(__dirname, '../../../..', folder, name);

	describe('the dashboard', () => {
		beforeAll(async () => {
			browser = await startBrowser();
			ciso = await Visitor.member(browser, stage.n8n, CISO);
		});
		afterAll(() => browser.close());

		test('the overview fits a desktop, a phone and paper, and its copy loads nothing', async () => {
			const now = Date.now();
			const fresh = new Story('cfo@example.com', 'P1')
				.found(now - 5 * HOUR_MS)
				.filed(now - 4.95 * HOUR_MS, 'SEC-301');
			const stuck = new Story('shop.example.com', 'P2', 'SQL injection')
				.found(now - 30 * HOUR_MS)
				.refused(now - 29 * HOUR_MS, 'Component is required');
			await new CaseLog(stage.n8n).append(
				inOrder([...sampleLog(180, now), ...fresh.entries, ...stuck.entries]),
			);
			await publish();
			const { page } = ciso;
			const text = await show(ciso);
			expect(text).toContain('Of 22 open cases, 4 need a person now and 3 are overdue');
			expect(await page.getByRole('img', { name: /^(New|Open): \d/ }).count()).toBe(2);

			await page.setViewportSize({ width: 1180, height: 1120 });
			await page.screenshot({ path: picture('dashboard.png', process.env.PICTURES) });
			await page.pdf({ path: picture('print.pdf'), format: 'A4' });
			await page.setViewportSize({ width: 320, height: 700 });
			await page.screenshot({ path: picture('phone.png'), fullPage: true });
			expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(320);
			await page.setViewportSize({ width: 1280, height: 860 });

			const reader = await Visitor.stranger(browser);
			const requests: string[] = [];
			reader.page.on('request', (request) => requests.push(request.url()));
			await reader.page.setContent(await download(ciso, 'Save a copy'));
			expect(await reader.text()).toContain('Of 22 open cases');
			expect(requests).toEqual([]);

			await follow(ciso, 'cfo@example.com');
			expect(await ciso.submit()).toMatch(/Ticket filed\s+SEC-301\s+Jira/);
		});

		test('leak text stays text on the page and in the audit export', async () => {
			const story = new Story(LEAK_TEXT, 'P1').found(Date.now(), { title: LEAK_TEXT });
			await new CaseLog(stage.n8n).append(story.entries);
			await publish();
			expect(await show(ciso, `?case=${story.id}`)).toContain(LEAK_TEXT);
			expect(await ciso.page.locator('main img').count()).toBe(0);
			await show(ciso, '?page=Audit+export');
			expect(await download(ciso, 'Download the CSV')).toContain(`,${story.id},'${LEAK_TEXT},credential,P1,`);
		});

		test('only those whom the settings name at that moment see a case, and only deciders decide', async () => {
			const story = new Story('cfo@example.com', 'P1').found(Date.now());
			const log = new CaseLog(stage.n8n);
			await log.append(story.entries);
			const workflow = await publish();
			const query = `?case=${story.id}`;
			const stranger = await Visitor.stranger(browser);
			expect(await stranger.open(url(query))).toContain('Sign in');

			const auditor = await Visitor.member(browser, stage.n8n, AUDITOR);
			expect(await show(auditor, query)).toContain('cfo@example.com');
			await auditor.open(
				url(
					`-exception?subject=${story.id}&decision=Accept+the+risk&reason=None&until=${dayOf(Date.now() + DAY_MS)}`,
				),
			);
			expect(await auditor.submit()).toContain('You may not decide');
			expect(await log.entries()).toHaveLength(1);

			await auditor.open(url(query));
			await workflow.edit('Serve', (parameters) => ({ ...parameters, viewers: OUTSIDER }));
			const refusal = await auditor.submit();
			expect(refusal).toContain('You may not see the cases');
			expect(refusal).not.toContain('cfo@example.com');
		});

		test('an accepted flaw stays quiet, and comes back when that ends or it turns worse', async () => {
			const story = new Story('vpn.example.com', 'P3', 'Default login').found(Date.now());
			const log = new CaseLog(stage.n8n);
			await log.append(story.entries);
			await publish();
			await show(ciso, `?case=${story.id}`);
			const lastDay = dayOf(Date.now() + 30 * DAY_MS);
			expect(await decide('Accept the risk', 'No fix yet', lastDay)).toContain(
				`Recorded as decided by ${CISO}`,
			);
			expect(await log.cases()).toMatchObject([{ open: [], exception: { author: CISO } }]);
			await decide('End it now', 'There is a fix');
			expect(await log.cases()).toMatchObject([{ open: { length: 1 } }]);
		});
	});
}
