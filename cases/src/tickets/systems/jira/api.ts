import { attempt, Fault } from '../../../../../nodes/ThreatIntel/core/fault';
import { naming } from '../../../../../nodes/ThreatIntel/core/input';
import { HttpClient, type Login } from '../../../http';
import { parseSiteUrl } from '../fields';

export const JIRA_CREDENTIAL = 'jiraSoftwareCloudApi';

/** Jira otherwise gives statuses and errors in the account's language. */
const IN_ENGLISH = { 'Accept-Language': 'en', 'X-Force-Accept-Language': 'true' };
/** Tokens with scopes work only through this gateway. */
const GATEWAY_PATH = /^\/ex\/jira\/[^/]+/;
const ITEMS_PER_PAGE = 100;

const USE_TICKET_TASKS =
	"Only Jira Cloud is built in. For Jira Data Center, use the Case Trigger's ticket tasks with n8n's own Jira node: github.json shows the pattern.";

/** People paste the address of any page, and a site in the cloud has no path. */
function baseUrlOf({ credential }: Login): URL {
	const url = new URL(naming("The Jira credential's Domain", () => parseSiteUrl(credential.domain)));
	if (/\.atlassian\.(?:net|com)$/.test(url.hostname))
		url.pathname = GATEWAY_PATH.exec(url.pathname)?.[0] ?? '';
	return url;
}

/** Version 2 of the API takes wiki markup. */
export function jiraClient(login: Login): HttpClient {
	const baseUrl = `${baseUrlOf(login).href.replace(/\/$/, '')}/rest/api/2`;
	return new HttpClient(login, { system: 'Jira', baseUrl, headers: IN_ENGLISH });
}

/** Jira takes an expired token for a stranger's, who finds no issue. Only this request then fails. */
export async function demandSignedIn(http: HttpClient): Promise<void> {
	await http.request('GET', '/myself');
}

function cureForRefusedToken({ hostname, origin, pathname }: URL): string {
	const check = "Check the credential's email and API token, which expires within a year.";
	if (GATEWAY_PATH.test(pathname))
		return `${check} It needs the scopes read:jira-work, write:jira-work and read:jira-user.`;
	if (!hostname.endsWith('.atlassian.net')) return `${check} ${USE_TICKET_TASKS}`;
	return `${check} For a token with scopes, set the Domain to https://api.atlassian.com/ex/jira/ followed by the cloud ID that ${origin}/_edge/tenant_info shows.`;
}

/** Checks that this is Jira Cloud and that the token holds. It gives the site's own address, which the gateway's is not. */
export async function signIn(http: HttpClient, login: Login): Promise<string> {
	const info = await attempt(async () => {
		await demandSignedIn(http);
		return await http.request<{ baseUrl: string; deploymentType?: string }>('GET', '/serverInfo');
	});
	if (info instanceof Fault)
		throw info.code === 'key'
			? new Fault('key', info.message, cureForRefusedToken(baseUrlOf(login)), info.details)
			: info;
	if (info.deploymentType !== 'Cloud')
		throw new Fault('input', 'This site runs Jira Data Center, whose API differs', USE_TICKET_TASKS);
	return parseSiteUrl(info.baseUrl);
}

/** Jira may give fewer than were asked for, so its total decides. `listName` is where a page holds them. */
export async function readAll<Item>(http: HttpClient, path: string, listName: string): Promise<Item[]> {
	const items: Item[] = [];
	for (;;) {
		const query = { startAt: items.length, maxResults: ITEMS_PER_PAGE };
		const page = await http.request<Record<string, unknown>>('GET', path, { query });
		const more = page[listName] as Item[];
		items.push(...more);
		if (more.length === 0 || items.length >= Number(page.total)) return items;
	}
}
