import { parse } from 'node-html-parser';
import { request, type APIRequestContext } from 'playwright-core';
import type { N8n } from './instance';
import { waitFor } from './wait';

export interface DashboardVisit {
	/** Gives the text of a page such as `{}` (the overview), `{ case: id }` or `{ page: 'cases', search: 'kim' }`. */
	fetchPage(query?: Record<string, string>): Promise<string>;
	close(): Promise<void>;
}

/** n8n asks each user once whether the form may know who they are. */
async function openForm(client: APIRequestContext, n8n: N8n, formUrl: string): Promise<string> {
	const first = await client.get(formUrl);
	if (!first.url().endsWith('/oauth/consent')) return await first.text();
	const consent = await client.post(`${n8n.url}/rest/consent/approve`, { data: { approved: true } });
	const { data } = (await consent.json()) as { data: { redirectUrl: string } };
	return await (await client.get(data.redirectUrl)).text();
}

/** Signs the owner in to n8n as a browser would, but over plain HTTP. `submit` gives the page with which the form ends. */
export async function signInToForm(n8n: N8n, formPath: string) {
	const client = await request.newContext({ failOnStatusCode: true, timeout: 300_000 });
	const { email, password } = n8n.owner;
	await client.post(`${n8n.url}/rest/login`, { data: { emailOrLdapLoginId: email, password } });

	async function submit(multipart: Record<string, string>): Promise<string> {
		const formUrl = `${n8n.url}/form/${formPath}`;
		const token = /const authToken = '([^']+)'/.exec(await openForm(client, n8n, formUrl))?.[1] ?? '';
		const sent = await client.post(formUrl, { headers: { 'x-auth-token': token }, multipart });
		const { formWaitingUrl } = (await sent.json()) as { formWaitingUrl: string };
		const statusUrl = formWaitingUrl.replace(/\?|$/, '/n8n-execution-status$&');
		await waitFor(
			'the Form Ending',
			async () => (await (await client.get(statusUrl)).text()) === 'form-waiting',
		);
		return await (await client.get(formWaitingUrl)).text();
	}
	return { client, submit };
}

/** Signs the owner in to a published dashboard.json. */
export async function visitDashboard(n8n: N8n, formPath = 'threat-intel-main'): Promise<DashboardVisit> {
	const { client, submit } = await signInToForm(n8n, formPath);
	const ending = await submit({ submit: '' });
	const landing = await client.get(parse(ending).querySelector('#redirectUrl')?.getAttribute('href') ?? '');
	const visitUrl = landing.url();

	return {
		fetchPage: async (query = {}) =>
			await (await client.get(`${visitUrl}&${new URLSearchParams(query)}`, { maxRedirects: 0 })).text(),
		close: async () => await client.dispose(),
	};
}
