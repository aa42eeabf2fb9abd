import type { INodeProperties } from 'n8n-workflow';
import { ALERT_STEPS, sendAlerts } from '../../cases/alerts/run';
import { numberIn, oneOf } from '../../core/input';
import { HOUR_MS, MINUTE_MS } from '../../core/time';
import { PRIORITIES } from '../../findings/priorityTable';
import { MIN_PRIORITY } from '../../n8n/scope/parameters';
import { DASHBOARD_URL, parseWebAddress, type CaseOperation } from './operation';

const CHANNEL: INodeProperties = {
	displayName: 'Channel',
	name: 'channel',
	type: 'options',
	default: 'slack',
	description: 'Sets the markup of the messages. Each channel hears of everything once.',
	options: [
		{ name: 'Mail', value: 'mail' },
		{ name: 'Slack', value: 'slack' },
	],
};

const LOWEST_PRIORITY: INodeProperties = {
	...MIN_PRIORITY,
	displayName: 'Lowest Priority',
	name: 'alertPriority',
	default: 'P1',
	description: 'A new case of this priority or above is told. One that is stuck or overdue is told at any.',
};

const TICKET_WAIT: INodeProperties = {
	displayName: 'Wait for Ticket (Minutes)',
	name: 'ticketWaitMinutes',
	type: 'number',
	typeOptions: { minValue: 0 },
	default: 3,
	description: "How long a new case's alert waits for a ticket to link to. Without a ticket workflow, set 0.",
};

const SILENCE: INodeProperties = {
	displayName: 'Silent After (Hours)',
	name: 'silenceHours',
	type: 'number',
	typeOptions: { minValue: 1 },
	default: 3,
	description: "How long the watch may go without a Status. Keep it above the trigger's interval for that.",
};

const TABLE_LIMIT: INodeProperties = {
	displayName: 'Data Table Limit (MB)',
	name: 'tableLimitMegabytes',
	type: 'number',
	typeOptions: { minValue: 1 },
	default: 200,
	description: 'The room for data tables in this n8n, which does not tell it. A warning comes at 70%.',
};

export const alert: CaseOperation = {
	choice: {
		name: 'Alert',
		action: 'Alert on cases and the watch',
		description: 'Tell once of each urgent, stuck or overdue case, and of trouble with the watch',
	},
	fields: [CHANNEL, LOWEST_PRIORITY, TICKET_WAIT, SILENCE, TABLE_LIMIT, DASHBOARD_URL],
	steps: ALERT_STEPS,
	start(parameters, { log, isTest, staticData }) {
		const channel = parameters.required(CHANNEL, oneOf(['mail', 'slack']));
		const policy = {
			format: channel === 'slack' ? 'slack' : 'plain',
			lowestPriority: parameters.required(LOWEST_PRIORITY, oneOf(PRIORITIES)),
			ticketWaitMs: parameters.required(TICKET_WAIT, numberIn(0)) * MINUTE_MS,
			silenceMs: parameters.required(SILENCE, numberIn(1)) * HOUR_MS,
			tableLimitBytes: parameters.required(TABLE_LIMIT, numberIn(1)) * 2 ** 20,
			timeZone: parameters.parsers.workflowZone,
			dashboardUrl: parameters.optional(DASHBOARD_URL, parseWebAddress),
		} as const;
		return sendAlerts({ log, channel, policy, isTest, staticData });
	},
};
