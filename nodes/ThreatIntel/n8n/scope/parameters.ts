import type { INodeProperties } from 'n8n-workflow';
import {
	listOf,
	oneOf,
	parseBin,
	parseBoolean,
	parseEmail,
	parseNumericId,
	parseWatchedDomain,
} from '../../core/input';
import { KIND_NAMES, type KindName } from '../../core/kinds';
import { WATCHLIST_ID } from '../locators';
import { OPTIONS } from '../output';
import type { Parameters } from '../reader';
import type { TypedScope } from './watches';

export const EVENTS: INodeProperties = {
	displayName: 'Events',
	name: 'events',
	type: 'multiOptions',
	required: true,
	default: ['credential', 'card', 'vulnerability'],
	description: 'The kinds of record to look for',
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
			name: 'Ransomware Victim',
			value: 'ransomware',
			action: 'On new ransomware victim',
			description: "A ransomware group names a victim. It needs the credential's Ransomware Route.",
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

const SCOPE: INodeProperties = {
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

const DOMAINS = typedList(
	'domains',
	'Domains',
	'example.com, example.org',
	'For credentials, documents, exposure and ransomware victims',
);
const BINS = typedList('bins', 'BINs', '411111, 555555', 'For cards: the first 6 to 8 digits of each range');
const EMAILS = typedList('emails', 'Emails', 'name@example.com', 'For the credentials of single people');
const DOMAIN_IDS: INodeProperties = {
	...typedList('domainIds', 'Domain IDs', '12, 15', 'For vulnerabilities and other exposure'),
	hint: "Leave empty to look them up from 'Domains'",
};

export const INCLUDE_EXECUTIVES: INodeProperties = {
	displayName: 'Include Executives',
	name: 'includeExecutives',
	type: 'boolean',
	default: true,
	description:
		"Whether to also watch the email addresses of your watchlists' executives for leaked credentials",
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
	description: 'Keep only the credentials of these people. Those whose role is unknown always pass.',
	options: [
		{ name: 'Customer', value: 'customer' },
		{ name: 'Employee', value: 'employee' },
		{ name: 'Executive', value: 'executive' },
	],
};

export const MIN_PRIORITY: INodeProperties = {
	displayName: 'Minimum Priority',
	name: 'minPriority',
	type: 'options',
	default: 'P4',
	description: 'Skip findings that rank lower. P1 is the most urgent.',
	options: [
		{ name: 'P1', value: 'P1', description: 'Only what cannot wait, such as an infected staff device' },
		{ name: 'P2', value: 'P2', description: "Also staff's passwords, live cards and serious flaws" },
		{ name: 'P3', value: 'P3', description: "Also customers' passwords, documents and lesser flaws" },
		{ name: 'P4', value: 'P4', description: 'Everything' },
	],
};

export const SCOPE_FIELDS: INodeProperties[] = [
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
];

export const labelOfEvent = (kind: KindName): string =>
	EVENTS.options?.find((option) => 'value' in option && option.value === kind)?.name ?? kind;

function readTypedScope(parameters: Parameters): TypedScope | undefined {
	if (parameters.required(SCOPE, oneOf(['watchlists', 'custom'])) === 'watchlists') return undefined;
	return {
		domain: parameters.required(DOMAINS, listOf(parseWatchedDomain)),
		bin: parameters.required(BINS, listOf(parseBin)),
		email: parameters.required(EMAILS, listOf(parseEmail)),
		domainId: parameters.required(DOMAIN_IDS, listOf(parseNumericId)).map(String),
	};
}

/** `typed` is undefined where the scope is the watchlists. */
export function readChoice(parameters: Parameters): {
	events: KindName[];
	typed?: TypedScope;
	includesExecutives: boolean;
} {
	const events = parameters.required(EVENTS, listOf(oneOf(KIND_NAMES)));
	if (events.length === 0) parameters.refuse(EVENTS, 'is empty', 'Choose at least one event.');
	const includesExecutives = parameters.within(OPTIONS).orDefault(INCLUDE_EXECUTIVES, parseBoolean);
	return { events, typed: readTypedScope(parameters), includesExecutives };
}
