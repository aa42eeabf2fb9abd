import { join } from 'node:path';
import { byId, type Setup } from './stage';
import { COLLECTOR_AUTHORIZATION } from './stand-ins/collector';
import { JIRA } from './stand-ins/jira';
import { SLACK_CHANNEL } from './stand-ins/slack';
import { THEHIVE_KEY } from './stand-ins/thehive';

export const HOTLIST = 'hotlist.csv';
export const MASKED_CARDS = 'masked.csv';

/** How each shipped file is pointed at its stand-in. */
export const setups = {
	jira: (url: string) => ({
		file: '1-credentials-to-jira.json',
		credentials: [{
			nodeType: 'n8n-nodes-base.jira',
			type: 'jiraSoftwareCloudApi',
			data: { domain: url, email: JIRA.email, apiToken: JIRA.apiToken },
		}],
		addresses: { 'Create ticket': { project: byId(JIRA.projectId), issueType: byId(JIRA.issueTypeId) } },
	}),
	theHive: (url: string) => ({
		file: '2-findings-to-thehive.json',
		credentials: [{
			nodeType: 'n8n-nodes-base.theHiveProject',
			type: 'theHiveProjectApi',
			data: { url, ApiKey: THEHIVE_KEY },
		}],
	}),
	serviceNow: () => ({ file: '3-vulnerabilities-to-servicenow.json' }),
	slack: () => ({
		file: '4-critical-findings-to-slack.json',
		addresses: {
			'Post finding': { channelId: byId(SLACK_CHANNEL) },
			'Post failure': { channelId: byId(SLACK_CHANNEL) },
		},
	}),
	siem: (url: string) => ({
		file: '5-ocsf-to-siem.json',
		credentials: [{
			nodeType: 'n8n-nodes-base.httpRequest',
			type: 'httpHeaderAuth',
			data: { name: 'Authorization', value: COLLECTOR_AUTHORIZATION },
		}],
		addresses: { 'Send to collector': { url: `${url}/services/collector/event` } },
	}),
	hotlist: (folder: string) => ({
		file: '6-cards-to-hotlist.json',
		addresses: {
			'Write hotlist': { fileName: join(folder, HOTLIST) },
			'Write masked cards': { fileName: join(folder, MASKED_CARDS) },
		},
	}),
	sync: (tableId: string, watchlistId: string) => ({
		file: '7-watchlist-from-table.json',
		addresses: {
			'Read table': { dataTableId: byId(tableId) },
			'Sync domains': { watchlistId: byId(watchlistId) },
		},
	}),
	report: (port: number) => ({
		file: '8-weekly-posture-report.json',
		credentials: [{
			nodeType: 'n8n-nodes-base.emailSend',
			type: 'smtp',
			data: { host: '127.0.0.1', port, secure: false, disableStartTls: true },
		}],
	}),
} satisfies Record<string, (...addresses: never[]) => Setup>;
