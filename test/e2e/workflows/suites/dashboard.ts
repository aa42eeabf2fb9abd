import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser } from 'playwright-core';
import { inOrder, sampleLog, Story } from '../../../../dev/sample-log';
import { accept } from '../../../../nodes/ThreatIntel/cases/case';
import type { Entry } from '../../../../nodes/ThreatIntel/cases/entry';
import { DAY_MS, dayOf, HOUR_MS } from '../../../../nodes/ThreatIntel/core/time';
import { flawOn, found } from '../../../cases/findings';
import { startBrowser } from '../../support/browser';
import { Visitor } from '../../support/users';
import { expectSuccess, type Imported } from '../imported';
import { CaseLog } from '../log';
import { setups } from '../setups';
import type { Stage } from '../stage';
import { Jira } from '../stand-ins/jira';

const [CISO, OTHER] = ['ciso@example.com', 'other@example.com'];
const SHORT_EXCEPTION_MS = 15_000;
const inDays = (days: number) => dayOf(Date.now() + days * DAY_MS);
const LEAK_TEXT = '=1+1 <img src=x> {{ 6 * 7 }}';

export function describeDashboard(stage: Stage): void {
	let browser: Browser;
	let ciso: Visitor;
	let workflow: Imported;
	let log: CaseLog;
	const url = (query = '') => `${stage.n8n.url}/form/threat-intel-main${query}`;

	const setPeople = (deciders: string, viewers = '') =>
		workflow.edit('Serve', (parameters) => ({ ...parameters, deciders, viewers }));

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

		// One import for all, since n8n asks for consent again for each, and that page is slow to load.
		beforeEach(async () => {
			log = new CaseLog(stage.n8n);
			workflow ??= await stage.import({ file: 'dashboard.json' });
			await setPeople(CISO);
			await workflow.publish();
		});
		afterEach(() => workflow.unpublish());

		test('the overview fits a desktop, a phone and paper, and its copy loads nothing', async () => {
			const now = Date.now();
			const fresh = new Story('cfo@example.com', 'P1')
				.found(now - 5 * HOUR_MS)
				.filed(now - 4.95 * HOUR_MS, 'SEC-301')
				.asked(now - 4.9 * HOUR_MS);
			const stuck = new Story('shop.example.com', 'P2', 'SQL injection')
				.found(now - 30 * HOUR_MS)
				.refused(now - 29 * HOUR_MS, 'Component is required');
			await log.append(inOrder([...sampleLog(180, now), ...fresh.entries, ...stuck.entries]));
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
			const saved = await stage.n8n.query('SELECT count(*) AS count FROM execution_data WHERE data LIKE ?', [
				`%${fresh.entries[0].key}%`,
			]);
			expect(saved).toEqual([{ count: 0 }]);
		});

		test('leak text stays text on the page and in the audit export', async () => {
			const story = new Story(LEAK_TEXT, 'P1').found(Date.now(), { title: LEAK_TEXT });
			await log.append(story.entries);
			expect(await show(ciso, `?case=${story.id}`)).toContain(LEAK_TEXT);
			expect(await ciso.page.locator('main img').count()).toBe(0);
			await show(ciso, '?page=Audit+export');
			expect(await download(ciso, 'Download the CSV')).toContain(`,${story.id},'${LEAK_TEXT},credential,P1,`);
		});

		test('only those whom the settings name at the submit see a case, and only deciders decide', async () => {
			const story = new Story('cfo@example.com', 'P1').found(Date.now());
			await log.append(story.entries);
			const query = `?case=${story.id}`;
			expect(await (await Visitor.stranger(browser)).open(url(query))).toContain('Sign in');

			await ciso.open(
				url(`-exception?subject=${story.id}&decision=Accept+the+risk&reason=None&until=${inDays(2)}`),
			);
			await setPeople(OTHER, CISO);
			expect(await ciso.submit()).toContain('You may not decide');
			expect(await log.entries()).toHaveLength(1);
			expect(await show(ciso, query)).toContain('cfo@example.com');

			await ciso.open(url(query));
			await setPeople(OTHER);
			const refusal = await ciso.submit();
			expect(refusal).toContain('You may not see the cases');
			expect(refusal).not.toContain('cfo@example.com');
		});

		test('an accepted flaw stays quiet, and comes back when that ends, and at once if it turns worse', async () => {
			const jira = await stage.start(new Jira());
			const tickets = await stage.import(setups.jira(jira.url));
			const flaw = (host: string, severity = 'Medium') => found('vulnerability', flawOn(host, severity));
			async function ticketAfter(...entries: Entry[]) {
				if (entries.length > 0) await log.append(entries);
				expectSuccess(await tickets.run());
				expect(jira.tickets()).toHaveLength(1);
				return jira.tickets()[0];
			}
			const acceptedUntil = async (until: number) =>
				accept((await log.cases())[0], CISO, { kind: 'risk', reason: 'Goes offline soon', until });

			const first = flaw('a');
			await ticketAfter(first);
			await show(ciso, `?case=${first.caseId}`);
			expect(await decide('Accept the risk', 'No fix yet')).toContain("'Last day' is empty");
			await follow(ciso, 'Back to the form');
			await ciso.page.getByLabel('Last day').fill(inDays(30));
			expect(await ciso.submit()).toContain(`Recorded as decided by ${CISO}`);
			const quiet = await ticketAfter();
			expect(quiet).toMatchObject({ isOpen: false });
			expect(await ticketAfter(flaw('b'))).toEqual(quiet);

			await decide('End it now', 'There is a fix');
			const back = await ticketAfter();
			expect(back).toMatchObject({ isOpen: true, title: expect.stringContaining('2 hosts') });
			expect(back.comments.slice(quiet.comments.length).join()).toMatch(/ciso.example.*No fix yet/s);

			// The form's shortest exception lasts until midnight.
			const until = Date.now() + SHORT_EXCEPTION_MS;
			expect(await ticketAfter(await acceptedUntil(until))).toMatchObject({ isOpen: false });
			await sleep(until - Date.now());
			const expired = await ticketAfter();
			expect(expired).toMatchObject({ isOpen: true, priority: 'P3' });
			expect(expired.comments.at(-1)).toContain('Goes offline soon');

			expect(await ticketAfter(await acceptedUntil(Date.now() + DAY_MS))).toMatchObject({ isOpen: false });
			expect(await ticketAfter(flaw('c', 'Critical'))).toMatchObject({ isOpen: true, priority: 'P1' });
		});
	});
}
