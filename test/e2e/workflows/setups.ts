import { withSettings } from './settings';
import { byId, type Setup } from './stage';
import { COLLECTOR_AUTHORIZATION } from './stand-ins/collector';
import { JIRA } from './stand-ins/jira';
import { SERVICENOW } from './stand-ins/servicenow';
import { SLACK_CHANNEL, SLACK_TOKEN } from './stand-ins/slack';
import { THEHIVE_KEY } from './stand-ins/thehive';

const HOTLIST = 'card-hotlist.json';

/** How each shipped file is pointed at its stand-in. */
export const setups = {
	jira: (url: string) => ({
		file: '1b-findings-to-jira.json',
		calls: {
			file: '1a-file-in-jira.json',
			credentials: [
				{
					nodeType: 'n8n-nodes-base.jira',
					type: 'jiraSoftwareCloudApi',
					data: { domain: url, email: JIRA.email, apiToken: JIRA.apiToken },
				},
			],
			addresses: { 'Create ticket': { project: byId(JIRA.projectId), issueType: byId(JIRA.issueTypeId) } },
		},
	}),
	theHive: (url: string) => ({
		file: '2b-findings-to-thehive.json',
		calls: {
			file: '2a-file-in-thehive.json',
			credentials: [
				{
					nodeType: 'n8n-nodes-base.theHiveProject',
					type: 'theHiveProjectApi',
					data: { url, ApiKey: THEHIVE_KEY },
				},
			],
		},
	}),
	serviceNow: () => ({
		file: '3b-findings-to-servicenow.json',
		calls: {
			file: '3a-file-in-servicenow.json',
			credentials: [{ nodeType: 'n8n-nodes-base.serviceNow', type: 'serviceNowBasicApi', data: SERVICENOW }],
		},
	}),
	slack: () => ({
		file: '4-p1-groups-to-slack.json',
		credentials: [{ nodeType: 'n8n-nodes-base.slack', type: 'slackApi', data: { accessToken: SLACK_TOKEN } }],
		addresses: {
			'Post group': { channelId: byId(SLACK_CHANNEL) },
			'Post failure': { channelId: byId(SLACK_CHANNEL) },
		},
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
