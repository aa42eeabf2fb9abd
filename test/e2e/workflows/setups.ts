import { join } from 'node:path';
import type { INodeParameters } from 'n8n-workflow';
import type { Mailpit } from '../../../dev/stand-ins/mailpit';
import { RESOLVE_AT_ONCE } from './scenes';
import { withSettings } from './settings';
import { byId, type Setup } from './stage';
import { COLLECTOR_AUTHORIZATION } from '../../../dev/stand-ins/collector';
import { JIRA } from '../../../dev/stand-ins/jira';
import { SERVICENOW } from '../../../dev/stand-ins/servicenow';
import { SLACK_CHANNEL, SLACK_TOKEN } from '../../../dev/stand-ins/slack';
import { THEHIVE_KEY } from '../../../dev/stand-ins/thehive';

const HOTLIST = 'card-hotlist.json';

const RELEASED = join(__dirname, '..', '..', 'fixtures', 'workflows-v2');
const PICKED = { project: byId(JIRA.projectId), issueType: byId(JIRA.issueTypeId) };
const OFTEN = { 'Every minute': { rule: { interval: [{ field: 'seconds', secondsInterval: 4 }] } } };

const jiraCredential = (domain: string) => ({
	nodeType: 'n8n-nodes-base.jira',
	type: 'jiraSoftwareCloudApi',
	data: { domain, email: JIRA.email, apiToken: JIRA.apiToken },
});

/** How each shipped file is pointed at its stand-in. */
export const setups = {
	/** Its findings resolve as soon as the trigger can tell. */
	watch: (addresses: Setup['addresses'] = {}) => ({
		file: 'watch.json',
		addresses,
		options: RESOLVE_AT_ONCE,
	}),
	jira: (url: string, settings: INodeParameters = {}) => ({
		file: 'jira.json',
		credentials: [jiraCredential(url)],
		addresses: { ...OFTEN, 'Project and issue type': PICKED, Tickets: settings },
	}),
	theHive: (url: string, settings: INodeParameters = {}) => ({
		file: 'thehive.json',
		credentials: [{ type: 'theHiveProjectApi', data: { url, ApiKey: THEHIVE_KEY } }],
		addresses: { Tickets: { siteUrl: url, ...settings } },
	}),
	serviceNow: (url: string, settings: INodeParameters = {}) => ({
		file: 'servicenow.json',
		credentials: [{ type: 'serviceNowBasicApi', data: SERVICENOW }],
		addresses: { Tickets: { siteUrl: url, ...settings } },
	}),
	/** The two files for Jira, exactly as they were released. */
	releasedJira: (url: string) => ({
		file: join(RELEASED, '1b-findings-to-jira.json'),
		calls: {
			file: join(RELEASED, '1a-file-in-jira.json'),
			credentials: [jiraCredential(url)],
			addresses: { 'Create ticket': PICKED },
		},
	}),
	simpleJira: (url: string) => ({
		file: 'simple-jira.json',
		credentials: [jiraCredential(url)],
		addresses: { 'Create ticket': PICKED },
	}),
	slack: (settings: INodeParameters = {}) => ({
		file: 'alerts-slack.json',
		credentials: [{ nodeType: 'n8n-nodes-base.slack', type: 'slackApi', data: { accessToken: SLACK_TOKEN } }],
		addresses: { ...OFTEN, Alerts: settings, Send: { channelId: byId(SLACK_CHANNEL) } },
	}),
	mail: ({ credential }: Mailpit, settings: INodeParameters = {}) => ({
		file: 'alerts-mail.json',
		credentials: [credential],
		addresses: { Alerts: settings, Send: { fromEmail: 'n8n@example.com', toEmail: 'security@example.com' } },
	}),
	siem: (url: string) => ({
		file: 'siem.json',
		credentials: [
			{
				nodeType: 'n8n-nodes-base.httpRequest',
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
