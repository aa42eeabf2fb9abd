import type { INodeProperties } from 'n8n-workflow';
import {
	listOf,
	numberIn,
	oneOf,
	parseBoolean,
	parseDomain,
	parseEmail,
	parseText,
	parseToken,
	refuse,
	someOf,
	type Parser,
} from '../../../nodes/ThreatIntel/core/input';
import { INVISIBLE_MARKS } from '../../../nodes/ThreatIntel/core/text';
import { PRIORITIES, type Priority } from '../../../nodes/ThreatIntel/findings/priorityTable';
import type { Parameters } from '../../../nodes/ThreatIntel/n8n/reader';
import { MIN_PRIORITY } from '../../../nodes/ThreatIntel/n8n/scope/parameters';

export interface Settings {
	/** Addresses in lower case. */
	approvers: string[];
	sender: string;
	isDryRun: boolean;
	/** Logins in lower case. */
	protectedAccounts: string[];
	/** The CORP of `CORP\jdoe`, in lower case. */
	windowsDomain?: string;
	staffDomains: string[];
	minPriority: Priority;
	hoursToAnswer: number;
	/** How many accounts may be contained in an hour without asking. */
	automaticPerHour: number;
}

const APPROVERS: INodeProperties = {
	displayName: 'Approvers',
	name: 'approvers',
	type: 'string',
	required: true,
	default: '',
	placeholder: 'e.g. first@example.com, second@example.com',
	description:
		'They get each request and report, and only their answers count. Each needs an n8n account under this address, and has to be an approver on the dashboard too.',
};

const SENDER: INodeProperties = {
	displayName: 'Sender',
	name: 'sender',
	type: 'string',
	required: true,
	default: '',
	placeholder: 'e.g. n8n@example.com',
};

const DRY_RUN: INodeProperties = {
	displayName: 'Dry Run',
	name: 'dryRun',
	type: 'boolean',
	default: true,
	description:
		'Whether to only mail what would be asked, and change no account. Once it is off, what is still open is asked for real.',
};

const PROTECTED: INodeProperties = {
	displayName: 'Protected Accounts',
	name: 'protectedAccounts',
	type: 'string',
	default: '',
	placeholder: 'e.g. breakglass@example.com, svc-n8n',
	description:
		'Logins that are never touched, besides admins. List your break-glass accounts, and the one that n8n uses.',
};

const WINDOWS_DOMAIN: INodeProperties = {
	displayName: 'Windows Domain',
	name: 'windowsDomain',
	type: 'string',
	default: '',
	placeholder: 'e.g. CORP',
	description: 'The short name of your domain, as in CORP\\jdoe. A login with it counts as staff.',
};

const STAFF_DOMAINS: INodeProperties = {
	displayName: 'Other Staff Domains',
	name: 'staffDomains',
	type: 'string',
	default: '',
	placeholder: 'e.g. corp.local, example.onmicrosoft.com',
	description: 'Suffixes of your own logins that are on no watchlist. A login with one counts as staff.',
};

const LOWEST_PRIORITY: INodeProperties = {
	...MIN_PRIORITY,
	default: 'P2',
	description: 'Leaks of this priority and above are taken to the directory',
};

const HOURS_TO_ANSWER: INodeProperties = {
	displayName: 'Hours to Answer',
	name: 'hoursToAnswer',
	type: 'number',
	default: 24,
	description: 'After that, nothing is changed and the approvers are told',
};

const AUTOMATIC_PER_HOUR: INodeProperties = {
	displayName: 'Contain Without Asking (per Hour)',
	name: 'automaticPerHour',
	type: 'number',
	typeOptions: { minValue: 0 },
	default: 0,
	description:
		'How many accounts an hour are contained at once, if a P1 leak has their exact address. Beyond that, and at 0, the approvers are asked.',
};

export const SETTING_FIELDS = [
	APPROVERS,
	SENDER,
	DRY_RUN,
	PROTECTED,
	WINDOWS_DOMAIN,
	STAFF_DOMAINS,
	LOWEST_PRIORITY,
	HOURS_TO_ANSWER,
	AUTOMATIC_PER_HOUR,
];

const parseWindowsDomain: Parser<string> = (value) => {
	const name = parseToken(value).toLowerCase().replace(/\\$/, '');
	return /^[^\s\\/@,;]+$/.test(name) ? name : refuse('is not one short name', 'Give the CORP of CORP\\jdoe.');
};

/** Every reading of every entry counts, since protecting an account too many does the lesser harm. */
const parseProtected: Parser<string[]> = (value) =>
	parseText([value].flat().join())
		.replace(INVISIBLE_MARKS, '')
		.replace(/[‘’]/g, "'")
		.replace(/\p{Pd}/gu, '-')
		.normalize('NFKC')
		.toLowerCase()
		.split(/[,;\r\n\t]/)
		.flatMap((entry) => [entry, ...entry.split(/[\s<>()[\]\\:|]/)])
		.map((entry) => entry.replace(/^[\s"'“”„•*-]+|[\s"'“”.]+$/g, ''))
		.filter(Boolean);

export const readSettings = (parameters: Parameters): Settings => ({
	approvers: parameters.required(APPROVERS, someOf(parseEmail)),
	sender: parameters.required(SENDER, parseEmail),
	isDryRun: parameters.required(DRY_RUN, parseBoolean),
	protectedAccounts: parameters.unlessUnset(PROTECTED, parseProtected) ?? [],
	windowsDomain: parameters.optional(WINDOWS_DOMAIN, parseWindowsDomain),
	staffDomains: parameters.optional(STAFF_DOMAINS, listOf(parseDomain)) ?? [],
	minPriority: parameters.required(LOWEST_PRIORITY, oneOf(PRIORITIES)),
	hoursToAnswer: parameters.required(HOURS_TO_ANSWER, numberIn(0.001, 720, { isWhole: false })),
	automaticPerHour: parameters.required(AUTOMATIC_PER_HOUR, numberIn(0)),
});
