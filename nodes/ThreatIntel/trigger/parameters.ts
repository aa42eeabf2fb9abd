import type { INodeProperties } from 'n8n-workflow';
import { WATCHLIST_ID } from '../n8n/locators';
import {
	holding,
	MAX_CONCURRENCY,
	OPTIONS,
	OUTPUT,
	REVEAL_SECRETS,
	SPREADSHEET_SAFE,
	TEXT_FORMAT,
} from '../n8n/output';

export const EVENTS: INodeProperties = {
	displayName: 'Events',
	name: 'events',
	type: 'multiOptions',
	required: true,
	default: ['credential', 'card', 'vulnerability'],
	description: 'Which new records start the workflow',
	options: [
		{ name: 'CVE', value: 'cve', action: 'On new CVE', description: 'A CVE is listed for a domain' },
		{
			name: 'Exposed Host',
			value: 'host',
			action: 'On new exposed host',
			description: 'A web host is found under a domain',
		},
		{
			name: 'Exposed Port',
			value: 'port',
			action: 'On new exposed port',
			description: 'A port is found under a domain',
		},
		{
			name: 'Leaked Card',
			value: 'card',
			action: 'On new leaked card',
			description: 'A payment card of a BIN leaks',
		},
		{
			name: 'Leaked Credential',
			value: 'credential',
			action: 'On new leaked credential',
			description: 'A login of a domain or an address leaks',
		},
		{
			name: 'Leaked Document',
			value: 'document',
			action: 'On new leaked document',
			description: 'A document of a domain leaks',
		},
		{
			name: 'Subdomain',
			value: 'subdomain',
			action: 'On new subdomain',
			description: 'A subdomain is found under a domain',
		},
		{
			name: 'Vulnerability',
			value: 'vulnerability',
			action: 'On new vulnerability',
			description: "A vulnerability is found on a domain's host",
		},
	],
};

export const SCOPE: INodeProperties = {
	displayName: 'Watch',
	name: 'scope',
	type: 'options',
	default: 'watchlists',
	options: [
		{
			name: 'Everything on My Watchlists',
			value: 'watchlists',
			description: "Every watched domain, BIN and executive's email address, also those added later",
		},
		{
			name: 'Only What I List Here',
			value: 'custom',
			description: 'Some of the domains, BINs and addresses that you watch',
		},
	],
};

const typedList = (
	name: string,
	displayName: string,
	example: string,
	description: string,
): INodeProperties => ({
	displayName,
	name,
	type: 'string',
	default: '',
	placeholder: `e.g. ${example}`,
	description: `${description}. Separate several with commas or line breaks.`,
	displayOptions: { show: { scope: ['custom'] } },
});

export const DOMAINS = typedList(
	'domains',
	'Domains',
	'example.com, example.org',
	'For credentials, documents and exposure',
);
export const BINS = typedList(
	'bins',
	'BINs',
	'411111, 555555',
	'For cards: the first 6 to 8 digits of each range',
);
export const EMAILS = typedList(
	'emails',
	'Emails',
	'name@example.com',
	'For the credentials of single people',
);
export const DOMAIN_IDS: INodeProperties = {
	...typedList('domainIds', 'Domain IDs', '12, 15', 'For vulnerabilities and other exposure'),
	hint: "Leave empty to look them up from 'Domains'",
};

export const FIRST_RUN: INodeProperties = {
	displayName: 'Existing Records',
	name: 'firstRun',
	type: 'options',
	default: 'skipExisting',
	hint: 'This applies once the workflow is published. A test always shows a few existing records.',
	description:
		'What to do with the records that are already there when a domain, BIN or address is first watched',
	options: [
		{ name: 'Emit All', value: 'emitExisting', description: "Emit them all, up to 'Max Per Poll' at a time" },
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
	description: 'The time from which existing records are emitted. Without an offset it is UTC.',
	displayOptions: { show: { firstRun: ['emitSince'] } },
};

export const EMIT_EXISTING_FOR_NEW_TARGETS: INodeProperties = {
	displayName: 'Emit Existing for Later Additions',
	name: 'emitExistingForNewTargets',
	type: 'boolean',
	default: false,
	description:
		'Whether a domain, BIN or address that is added after the first poll has all its existing records emitted',
};

export const FULL_SCAN_MINUTES: INodeProperties = {
	displayName: 'Full Scan Interval (Minutes)',
	name: 'fullScanMinutes',
	type: 'number',
	typeOptions: { minValue: 0 },
	default: 60,
	description:
		'How often to read every page. Other polls read only the ends of each list, which reveals most changes.',
};

export const INCLUDE_EXECUTIVES: INodeProperties = {
	displayName: 'Include Executives',
	name: 'includeExecutives',
	type: 'boolean',
	default: true,
	description:
		"Whether to also watch the email addresses of your watchlists' executives for leaked credentials",
};

export const MAX_PER_POLL: INodeProperties = {
	displayName: 'Max Per Poll',
	name: 'maxPerPoll',
	type: 'number',
	typeOptions: { minValue: 1 },
	default: 200,
	description: 'How many items one poll may emit. The rest come in the next polls.',
};

export const MIN_SEVERITY: INodeProperties = {
	displayName: 'Minimum Severity',
	name: 'minSeverity',
	type: 'options',
	default: 'info',
	description:
		'Skip records that the service rates lower. Records without a rating of their own always pass.',
	// Built from pairs, since the scale reads better than the alphabet that n8n's lint asks for.
	options: Object.entries({
		info: 'Info',
		low: 'Low',
		medium: 'Medium',
		high: 'High',
		critical: 'Critical',
	}).map(([value, name]) => ({ name, value })),
};

export const ROLE_FILTER: INodeProperties = {
	displayName: 'Roles',
	name: 'roles',
	type: 'multiOptions',
	default: [],
	description: 'Emit only the credentials of these people. Those whose role is unknown always pass.',
	options: [
		{ name: 'Customer', value: 'customer' },
		{ name: 'Employee', value: 'employee' },
		{ name: 'Executive', value: 'executive' },
	],
};

export const TRIGGER_PROPERTIES: INodeProperties[] = [
	EVENTS,
	SCOPE,
	{
		...WATCHLIST_ID,
		hint: 'Leave empty for all watchlists',
		displayOptions: { show: { scope: ['watchlists'] } },
	},
	DOMAINS,
	BINS,
	EMAILS,
	DOMAIN_IDS,
	FIRST_RUN,
	SINCE,
	{ ...OUTPUT, default: 'finding' },
	holding(
		OPTIONS,
		EMIT_EXISTING_FOR_NEW_TARGETS,
		FULL_SCAN_MINUTES,
		INCLUDE_EXECUTIVES,
		MAX_CONCURRENCY,
		MAX_PER_POLL,
		MIN_SEVERITY,
		REVEAL_SECRETS,
		ROLE_FILTER,
		SPREADSHEET_SAFE,
		TEXT_FORMAT,
	),
];
