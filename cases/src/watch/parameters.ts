import type { INodeProperties } from 'n8n-workflow';
import { numberIn, oneOf, parseBoolean } from '../../../nodes/ThreatIntel/core/input';
import { PRIORITIES, type Priority } from '../../../nodes/ThreatIntel/findings/priority';
import {
	holding,
	MAX_CONCURRENCY,
	OPTIONS,
	OUTPUT,
	SITE_OPTIONS,
} from '../../../nodes/ThreatIntel/n8n/output';
import type { Parameters } from '../../../nodes/ThreatIntel/n8n/reader';
import {
	EVENTS,
	INCLUDE_EXECUTIVES,
	MIN_PRIORITY,
	MIN_SEVERITY,
	ROLE_FILTER,
	SCOPE_FIELDS,
} from '../../../nodes/ThreatIntel/n8n/scope/parameters';
import * as engine from '../../../nodes/ThreatIntel/trigger/parameters';
import { CASES_CREDENTIAL_FIELD } from '../database/credential';
import { NAME as ANY_NAME, parseName } from '../names/name';

/** One poll's findings are saved in one transaction, and the tenant's other writers wait for it. */
const MOST_PER_POLL = 10_000;

const NAME: INodeProperties = {
	...ANY_NAME,
	placeholder: '',
	default: 'Watch',
	description:
		'What it has seen is kept under this name, so a new import of the workflow goes on where the old one stopped. A new name starts afresh.',
};

const DAY_ONE: INodeProperties = {
	displayName: 'Day One',
	name: 'dayOne',
	type: 'boolean',
	default: false,
	description:
		'Whether to record what exists already, too. It gets tickets, after any news, and starts none of your own steps. You can switch this on later.',
};

const DAY_ONE_PRIORITY: INodeProperties = {
	...MIN_PRIORITY,
	displayName: 'Lowest Priority on Day One',
	name: 'dayOnePriority',
	default: 'P2',
	description: 'Day one records the existing cases of this priority and above',
	displayOptions: { show: { dayOne: [true] } },
};

const KEEP_DAYS: INodeProperties = {
	displayName: 'Keep Days',
	name: 'keepDays',
	type: 'number',
	typeOptions: { minValue: 30 },
	default: 400,
	description:
		'How long a case stays after its last entry. An open flaw or a live exception keeps it, and so does an open ticket, except for a batch of cards.',
};

/** Findings cost no execution here, so more pass at a time than in the plain trigger. */
const MAX_PER_POLL: INodeProperties = {
	...engine.MAX_PER_POLL,
	default: 2000,
	description:
		'How many findings one poll may record. The rest follow in the next polls, the most urgent first.',
};

/** A parameter that the engine reads, and for which cases leave no choice. */
export const fixed = (
	{ name, displayName }: INodeProperties,
	value: INodeProperties['default'],
): INodeProperties => ({
	displayName,
	name,
	type: 'hidden',
	default: value,
});

const RECORDS_ONLY: INodeProperties = {
	displayName:
		'This trigger records findings as cases, and starts no execution, so connect nothing to it. A Threat Intel Case Trigger takes it from there. A test run only shows what it would record.',
	name: 'recordsOnlyNotice',
	type: 'notice',
	default: '',
};

export const SERVICE_CREDENTIAL_FIELD = {
	name: 'threatIntelApi',
	displayName: 'Threat Intel API',
	required: true,
};

export const WATCH_CREDENTIALS = [SERVICE_CREDENTIAL_FIELD, CASES_CREDENTIAL_FIELD];

export const WATCH_PROPERTIES: INodeProperties[] = [
	RECORDS_ONLY,
	NAME,
	EVENTS,
	...SCOPE_FIELDS,
	DAY_ONE,
	DAY_ONE_PRIORITY,
	KEEP_DAYS,
	holding(
		OPTIONS,
		{ ...engine.EMIT_EXISTING_FOR_NEW_TARGETS, displayOptions: undefined },
		engine.FLOOD_LIMIT,
		engine.FULL_SCAN_MINUTES,
		engine.REQUESTS_PER_HOUR,
		engine.RESOLVE_AFTER_HOURS,
		INCLUDE_EXECUTIVES,
		MAX_CONCURRENCY,
		MAX_PER_POLL,
		MIN_PRIORITY,
		MIN_SEVERITY,
		ROLE_FILTER,
		...SITE_OPTIONS,
	),
	fixed(engine.STATUSES, 'new, escalated, resolved, reopened'),
	fixed(engine.FIRST_RUN, 'skipExisting'),
	fixed(OUTPUT, 'finding'),
];

export interface WatchSettings {
	name: string;
	/** Undefined while Day One is off. */
	dayOnePriority?: Priority;
	keepDays: number;
	maxPerPoll: number;
	timeZone: string;
}

export function readWatchSettings(parameters: Parameters, timeZone: string): WatchSettings {
	const isDayOne = parameters.required(DAY_ONE, parseBoolean);
	return {
		name: parameters.required(NAME, parseName),
		dayOnePriority: isDayOne ? parameters.required(DAY_ONE_PRIORITY, oneOf(PRIORITIES)) : undefined,
		keepDays: parameters.required(KEEP_DAYS, numberIn(30)),
		maxPerPoll: parameters.within(OPTIONS).orDefault(MAX_PER_POLL, numberIn(1, MOST_PER_POLL)),
		timeZone,
	};
}
