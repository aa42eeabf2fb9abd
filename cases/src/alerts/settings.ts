import type { INodeProperties } from 'n8n-workflow';
import { numberIn, oneOf } from '../../../nodes/ThreatIntel/core/input';
import { HOUR_MS } from '../../../nodes/ThreatIntel/core/time';
import { PRIORITIES, type Priority } from '../../../nodes/ThreatIntel/findings/priority';
import { MIN_PRIORITY } from '../../../nodes/ThreatIntel/n8n/scope/parameters';
import { picksOf } from '../delivery/fields';
import type { SourceSetup } from '../delivery/source';
import { ALERT_TYPES, type AlertType } from './alert';
import { MESSAGE_FORMATS, type MessageFormat } from './formats';

const MAX_TICKET_WAIT_SECONDS = 1800;
const TYPE_NAMES = Object.keys(ALERT_TYPES) as AlertType[];

const FORMAT: INodeProperties = {
	displayName: 'Text Format',
	name: 'alertFormat',
	type: 'options',
	default: 'plain',
	description: 'The markup of the text. In each, nothing from outside can become a link or a mention.',
	options: [
		{ name: 'HTML', value: 'html', description: 'For Microsoft Teams' },
		{ name: 'Markdown', value: 'markdown' },
		{ name: 'Plain Text', value: 'plain', description: 'For mail and pagers' },
		{ name: 'Slack', value: 'slack' },
	],
};

const TYPES: INodeProperties = {
	displayName: 'Alert Types',
	name: 'alertTypes',
	type: 'multiOptions',
	default: [],
	description: 'With none chosen, it hands out all',
	options: TYPE_NAMES.map((value) => ({
		name: ALERT_TYPES[value][0],
		value,
		description: ALERT_TYPES[value][1],
	})),
};

const LOWEST_PRIORITY: INodeProperties = {
	...MIN_PRIORITY,
	displayName: 'Lowest Priority',
	name: 'alertPriority',
	default: 'P1',
	description:
		'A new case of this priority or above gives an alert. One that is stuck or overdue does at any.',
};

const TICKET_WAIT: INodeProperties = {
	displayName: 'Wait for Ticket (Seconds)',
	name: 'ticketWaitSeconds',
	type: 'number',
	typeOptions: { minValue: 0, maxValue: MAX_TICKET_WAIT_SECONDS },
	default: 10,
	description: "How long a new case's alert waits for a ticket to link to, if a ticket workflow is published",
};

const SILENCE: INodeProperties = {
	displayName: 'Silent After (Hours)',
	name: 'silenceHours',
	type: 'number',
	typeOptions: { minValue: 2 },
	default: 3,
	description: 'How long the watch may go without a Status. It records one each hour.',
};

export const ALERT_FIELDS = [FORMAT, TYPES, LOWEST_PRIORITY, TICKET_WAIT, SILENCE];

export interface AlertSettings extends Pick<SourceSetup, 'filter' | 'timeZone'> {
	format: MessageFormat;
	types: AlertType[];
	lowestPriority: Priority;
	ticketWaitMs: number;
	silenceMs: number;
}

export function readAlertSettings({ parameters, filter, timeZone }: SourceSetup): AlertSettings {
	return {
		filter,
		timeZone,
		format: parameters.required(FORMAT, oneOf(MESSAGE_FORMATS)),
		types: parameters.unlessUnset(TYPES, picksOf(TYPE_NAMES)) ?? TYPE_NAMES,
		lowestPriority: parameters.required(LOWEST_PRIORITY, oneOf(PRIORITIES)),
		ticketWaitMs: parameters.required(TICKET_WAIT, numberIn(0, MAX_TICKET_WAIT_SECONDS)) * 1000,
		silenceMs: parameters.required(SILENCE, numberIn(2)) * HOUR_MS,
	};
}
