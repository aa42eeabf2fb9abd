import { chromium, selectors, type Browser, type Page } from 'playwright-core';
import { findProgram } from '../../../dev/programs';

/** Without these, Chromium calls its maker's servers at every start. */
const QUIET_FLAGS = [
	'--disable-gpu',
	'--disable-quic',
	'--no-first-run',
	'--disable-background-networking',
	'--disable-component-update',
	'--disable-sync',
];

export function startBrowser(): Promise<Browser> {
	selectors.setTestIdAttribute('data-test-id');
	const executablePath = findProgram(['chromium', 'chromium-browser', 'google-chrome']);
	return chromium.launch({ executablePath, args: QUIET_FLAGS });
}

/** With cookies of its own. It reaches only loopback, though n8n's pages ask npm and n8n's servers for things. */
export async function openPage(browser: Browser): Promise<Page> {
	const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, reducedMotion: 'reduce' });
	page.setDefaultTimeout(60_000);
	await page.route(/^https?:\/\/(?!127\.0\.0\.1:)/, (route) => route.abort());
	return page;
}
