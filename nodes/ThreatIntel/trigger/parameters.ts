import { NodeConnectionTypes, type ExpressionString, type INodeProperties } from 'n8n-workflow';
import { withZoneHint } from '../n8n/dates';
import {
	holding,
	MAX_CONCURRENCY,
	OPTIONS,
	OUTPUT,
	REVEAL_SECRETS,
	SITE_OPTIONS,
	SPREADSHEET_SAFE,
	TEXT_FORMAT,
} from '../n8n/output';
import {
	EVENTS,
	INCLUDE_EXECUTIVES,
	MIN_PRIORITY,
	MIN_SEVERITY,
	ROLE_FILTER,
	SCOPE_FIELDS,
} from '../n8n/scope/parameters';
import { withNewDefault } from '../versions';

export const STATUSES: INodeProperties = {
	displayName: 'Statuses',
	name: 'statuses',
	type: 'multiOptions',
	required: true,
	default: ['new', 'escalated', 'reopened'],
	description: 'Which changes start the workflow. One that is not chosen counts as seen.',
	options: [
		{
			name: 'Escalated',
			value: 'escalated',
			description:
				'Its severity or priority has risen, or it has gained a session, malware or a security code',
		},
		{ name: 'New', value: 'new', description: 'It is seen for the first time' },
		{ name: 'Relisted', value: 'relisted', description: 'A known password or card has come round again' },
		{ name: 'Reopened', value: 'reopened', description: 'A resolved flaw, port or host is back' },
		{
			name: 'Resolved',
			value: 'resolved',
			description:
				"A flaw, port or host is no longer found. The trigger then keeps open findings' host and flaw names in its state.",
		},
	],
};

export const FIRST_RUN: INodeProperties = {
	displayName: 'Existing Records',
	name: 'firstRun',
	type: 'options',
	default: 'skipExisting',
	hint: 'Only for what is watched for the first time. Changing it later brings nothing back: for a backfill, use Threat Intel > Finding > Get Many.',
	description:
		'What to do with the records that are already there when a domain, BIN or address is first watched. A test always shows a few.',
	options: [
		{
			name: 'Emit All',
			value: 'emitExisting',
			description: "Emit them all, the most urgent first and up to 'Max Per Poll' at a time",
		},
		{
			name: 'Emit Since a Date',
			value: 'emitSince',
			description: 'Emit those dated from then on. Undated ones, such as vulnerabilities, are skipped.',
		},
		{
			name: 'Skip',
			value: 'skipExisting',
			description: 'Remember them silently, and emit only what comes later',
		},
	],
};

export const SINCE: INodeProperties = {
	displayName: 'Since',
	name: 'since',
	type: 'dateTime',
	required: true,
	default: '',
	description: 'The time from which existing records are emitted',
	displayOptions: { show: { firstRun: ['emitSince'] } },
};

const EMPTY_EXECUTIONS: INodeProperties = {
	displayName:
		"Once published, the trigger now and then makes an execution with no items, first while it learns the existing records. That is how n8n saves its memory. Leave 'Always Output Data' off, or a blank item is sent on.",
	name: 'emptyExecutionsNotice',
	type: 'notice',
	default: '',
};

const KEEPING_MEMORY: INodeProperties = {
	displayName:
		'You can rename this node. A copy of it, or of the workflow, starts with no memory. Give each further trigger a workflow of its own.',
	name: 'memoryNotice',
	type: 'notice',
	default: '',
};

export const EMIT_EXISTING_FOR_NEW_TARGETS: INodeProperties = {
	displayName: 'Emit Existing for Later Additions',
	name: 'emitExistingForNewTargets',
	type: 'boolean',
	default: false,
	description:
		'Whether a domain, BIN or address that is added after the first poll has all its existing records emitted',
	displayOptions: { hide: { '/firstRun': ['emitExisting'] } },
};

const numberOption = (
	name: string,
	displayName: string,
	initial: number,
	description: string,
	minValue = 0,
): INodeProperties => ({
	displayName,
	name,
	type: 'number',
	typeOptions: { minValue },
	default: initial,
	description,
});

export const FLOOD_LIMIT = numberOption(
	'floodLimit',
	'Flood Limit',
	500,
	'The most records that may be old to emit for one list in 24 hours. The rest wait, and an error says so. A P1 counts only if its account and site are known already. 0 is no limit.',
);

export const FULL_SCAN_MINUTES = numberOption(
	'fullScanMinutes',
	'Full Scan Interval (Minutes)',
	60,
	'How often to read every page. Other polls read only the ends of each list, which reveals most changes.',
);

export const HEARTBEAT_HOURS: INodeProperties = {
	...numberOption(
		'heartbeatHours',
		'Status Every (Hours)',
		0,
		'Adds a second output, Status, with one item this often that shows what was read and emitted. 0 is off.',
	),
	noDataExpression: true,
};

export const MAX_PER_POLL = numberOption(
	'maxPerPoll',
	'Max Per Poll',
	200,
	'How many findings one poll may emit. The rest come in the next polls, the most urgent first.',
	1,
);

export const REQUESTS_PER_HOUR = numberOption(
	'requestsPerHour',
	'Requests Per Hour',
	3000,
	'The allowance for routine checks and full scans. With many targets, each is then read less often than every poll. 0 is no limit.',
);

export const RESOLVE_AFTER_HOURS = numberOption(
	'resolveAfterHours',
	'Resolve After (Hours)',
	24,
	'How long a flaw, port or host must be missing from every full scan before it counts as resolved',
);

export const TRIGGER_PROPERTIES: INodeProperties[] = [
	EVENTS,
	STATUSES,
	...SCOPE_FIELDS,
	FIRST_RUN,
	withZoneHint(SINCE),
	...withNewDefault({ ...OUTPUT, default: 'finding' }, 3, 'group'),
	holding(
		OPTIONS,
		EMIT_EXISTING_FOR_NEW_TARGETS,
		FLOOD_LIMIT,
		FULL_SCAN_MINUTES,
		HEARTBEAT_HOURS,
		INCLUDE_EXECUTIVES,
		MAX_CONCURRENCY,
		MAX_PER_POLL,
		MIN_PRIORITY,
		MIN_SEVERITY,
		REQUESTS_PER_HOUR,
		RESOLVE_AFTER_HOURS,
		REVEAL_SECRETS,
		ROLE_FILTER,
		SPREADSHEET_SAFE,
		...SITE_OPTIONS,
		TEXT_FORMAT,
	),
	EMPTY_EXECUTIONS,
	KEEPING_MEMORY,
];

const outputsNamed = (...names: string[]) =>
	JSON.stringify(names.map((displayName) => ({ type: NodeConnectionTypes.Main, displayName })));

export const TRIGGER_OUTPUTS: ExpressionString = `={{ $parameter["options"]["heartbeatHours"] > 0 ? ${outputsNamed('Findings', 'Status')} : ["${NodeConnectionTypes.Main}"] }}`;
