import { randomBytes } from 'node:crypto';
import type { Browser, Page } from 'playwright-core';
import type { N8n } from '../../../dev/n8n';
import { openPage } from './browser';

/** A person in a browser, who uses the forms behind n8n's sign-in. */
export class Visitor {
	private constructor(
		readonly page: Page,
		readonly email: string,
	) {}

	static async stranger(browser: Browser): Promise<Visitor> {
		return new Visitor(await openPage(browser), '');
	}

	/** n8n allows only five logins a minute. */
	static async owner(browser: Browser, n8n: N8n): Promise<Visitor> {
		const { email, password } = n8n.owner;
		return new Visitor(await openPage(browser), email).signIn(`${n8n.url}/rest/login`, {
			emailOrLdapLoginId: email,
			password,
		});
	}

	/** A new, ordinary user, who can open no workflow. n8n allows only ten invitations in five minutes. */
	static async member(browser: Browser, n8n: N8n, email: string): Promise<Visitor> {
		type Invited = [{ user: { inviteAcceptUrl: string } }];
		const [{ user }] = await n8n.rest.request<Invited>('POST', '/invitations', [
			{ email, role: 'global:member' },
		]);
		return new Visitor(await openPage(browser), email).signIn(`${n8n.url}/rest/invitations/accept`, {
			token: new URL(user.inviteAcceptUrl).searchParams.get('token'),
			firstName: 'Test',
			lastName: 'Member',
			password: `Local1-${randomBytes(6).toString('hex')}`,
		});
	}

	/** Follows a link to a form, and consents where n8n asks. Gives the text of the form, or of n8n's sign-in. */
	async open(url: string): Promise<string> {
		await this.page.goto(url);
		const consent = this.page.getByTestId('consent-allow-button');
		const arrival = this.page.locator('#n8n-form').or(this.page.getByTestId('auth-form'));
		await arrival.or(consent).waitFor();
		if (await consent.isVisible()) await consent.click();
		await arrival.waitFor();
		return this.text();
	}

	/** Submits the form that is open, and gives the text of the page that follows. Fill it in through `page`. */
	async submit(): Promise<string> {
		await Promise.all([this.page.waitForEvent('load'), this.page.locator('#submit-btn').click()]);
		return this.text();
	}

	text(): Promise<string> {
		return this.page.locator('body').innerText();
	}

	private async signIn(url: string, data: object): Promise<this> {
		await this.page.request.post(url, { data, failOnStatusCode: true });
		return this;
	}
}
