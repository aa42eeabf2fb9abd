import { byId } from '../../../dev/n8n';
import { withSettings } from './settings';
import type { Setup } from './stage';
import { COLLECTOR_AUTHORIZATION } from '../../../dev/stand-ins/collector';
import { JIRA } from '../../../dev/stand-ins/jira';

const HOTLIST = 'card-hotlist.json';

const PICKED = { project: byId(JIRA.projectId), issueType: byId(JIRA.issueTypeId) };

const jiraCredential = (domain: string) => ({
	type: 'jiraSoftwareCloudApi',
	data: { domain, email: JIRA.email, apiToken: JIRA.apiToken },
});

/** How each shipped file is pointed at its stand-in. */
export const setups = {
	simpleJira: (url: string) => ({
		file: 'simple-jira.json',
		credentials: [jiraCredential(url)],
		addresses: { 'Create ticket': PICKED },
	}),
	siem: (url: string) => ({
		file: 'siem.json',
		credentials: [
			{
				type: 'httpHeaderAuth',
				data: { name: 'Authorization', value: COLLECTOR_AUTHORIZATION },
			},
		],
		addresses: { 'Send to collector': { url: `${url}/services/collector/event` } },
	}),
	hotlist: (folder: string) => ({ file: HOTLIST, addresses: withSettings(HOTLIST, { folder }) }),
	sync: (watchlistId: string) => ({
		file: 'watchlist-from-table.json',
		addresses: {
			'Sync domains': { watchlistId: byId(watchlistId) },
		},
	}),
} satisfies Record<string, (...addresses: never[]) => Setup>;
