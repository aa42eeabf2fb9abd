import type { INodeProperties } from 'n8n-workflow';
import type { JsonRecord } from '../core/json';
import { LIMITS } from '../core/limits';
import { atOnce, mapInSteps } from '../core/steps';
import type { Find, Style } from '../findings/finding';
import { TEXT_FORMATS } from '../findings/formats';
import type { Sites } from '../findings/organisation';
import { OUTPUT_NAMES, presentInSteps, type Output } from '../findings/output';
import { spreadsheetSafe } from '../core/text';
import type { Connection } from './connection';
import { ipAddressIn, listOf, numberIn, oneOf, parseBoolean, parseDomain } from '../core/input';
import type { Parameters } from './reader';
import { inTurns } from './turns';

export const OUTPUT: INodeProperties = {
	displayName: 'Output',
	name: 'output',
	type: 'options',
	default: 'record',
	description: 'The shape of each item. Passwords and card numbers are masked in all of them.',
	options: [
		{
			name: 'Finding',
			value: 'finding',
			description: 'Ready for a ticket, with a stable ID, a priority, a title and a description',
		},
		{
			name: 'Group',
			value: 'group',
			description:
				'The findings that one ticket should cover: those of a device, person, BIN, flaw, host or domain',
		},
		{ name: 'OCSF Event', value: 'ocsf', description: 'For a SIEM, in version 1.8.0 of the OCSF schema' },
		{ name: 'Record', value: 'record', description: "The service's own fields" },
	],
};

export const MAX_CONCURRENCY: INodeProperties = {
	displayName: 'Max Concurrency',
	name: 'maxConcurrency',
	type: 'number',
	typeOptions: { minValue: 1, maxValue: LIMITS.concurrency },
	default: 8,
	description: 'How many requests may be under way at once',
};

export const REVEAL_SECRETS: INodeProperties = {
	displayName: 'Reveal Secrets',
	name: 'revealSecrets',
	type: 'boolean',
	noDataExpression: true,
	default: false,
	description:
		'Whether to leave passwords and card numbers unmasked in the record. They are then stored with the execution. Titles and descriptions stay masked.',
};

export const SPREADSHEET_SAFE: INodeProperties = {
	displayName: 'Spreadsheet Safe',
	name: 'spreadsheetSafe',
	type: 'boolean',
	default: false,
	description: 'Whether to put an apostrophe before values that a spreadsheet would run as a formula',
};

export const STAFF_SITES: INodeProperties = {
	displayName: 'Staff Sites',
	name: 'staffSites',
	type: 'string',
	default: '',
	placeholder: 'e.g. vpn.example.com, example.okta.com',
	description:
		"Host names or IP addresses at which only your staff sign in, separated by commas. A leaked login to one of them, or to a host under one, ranks as staff's whatever its user name.",
};

export const CUSTOMER_SITES: INodeProperties = {
	displayName: 'Customer Sites',
	name: 'customerSites',
	type: 'string',
	default: '',
	placeholder: 'e.g. banking.example.com, shop.example.com',
	description:
		"Host names or IP addresses at which your customers sign in, separated by commas. A leaked login to one of them, or to a host under one, ranks as a customer's unless its user name is a staff address.",
};

/** Whatever ranks logins offers both. */
export const SITE_OPTIONS = [CUSTOMER_SITES, STAFF_SITES];

export const TEXT_FORMAT: INodeProperties = {
	displayName: 'Text Format',
	name: 'textFormat',
	type: 'options',
	default: 'plain',
	description: "The markup of a finding's description",
	options: [
		{ name: 'Jira', value: 'jira' },
		{ name: 'Markdown', value: 'markdown' },
		{ name: 'Plain', value: 'plain' },
		{ name: 'Slack', value: 'slack' },
	],
};

export const OPTIONS: INodeProperties = {
	displayName: 'Options',
	name: 'options',
	type: 'collection',
	placeholder: 'Add option',
	default: {},
};

/** A collection with these fields, in the alphabetical order that n8n asks for. */
export const holding = (collection: INodeProperties, ...fields: INodeProperties[]): INodeProperties => ({
	...collection,
	options: fields.toSorted((a, b) => a.displayName.localeCompare(b.displayName, 'en')),
});

export const readConcurrency = (options: Parameters): number =>
	options.orDefault(MAX_CONCURRENCY, numberIn(1, LIMITS.concurrency));

/** Only the saved switch counts, so that no expression and no AI agent can lift the masking. */
export const revealsSecrets = (options: Parameters): boolean => options.unevaluated(REVEAL_SECRETS) === true;

export function readFinisher(options: Parameters): (item: JsonRecord) => JsonRecord {
	return options.optional(SPREADSHEET_SAFE, parseBoolean)
		? (item) => spreadsheetSafe(item) as JsonRecord
		: (item) => item;
}

const parseSites = listOf((value) => ipAddressIn(value) ?? parseDomain(value));

export const readSites = (options: Parameters): Sites => ({
	staffSites: new Set(options.optional(STAFF_SITES, parseSites)),
	customerSites: new Set(options.optional(CUSTOMER_SITES, parseSites)),
});

export interface Presenter {
	output: Output;
	/** Whether finds are folded into one item for each group and status. */
	isGrouped: boolean;
	present(finds: Find[]): JsonRecord[];
	/** The same, without holding up the process for long. */
	presentInTurns(finds: Find[]): Promise<JsonRecord[]>;
}

export function readPresenter(
	parameters: Parameters,
	{ fingerprintSecret, keyedHash }: Connection,
): Presenter {
	const options = parameters.within(OPTIONS);
	const output = parameters.required(OUTPUT, oneOf(OUTPUT_NAMES));
	const textFormat = options.orDefault(TEXT_FORMAT, oneOf(TEXT_FORMATS));
	const style: Style = {
		revealSecrets: revealsSecrets(options),
		textFormat,
		timeZone: parameters.parsers.zone,
		fingerprintSecret,
		keyedHash,
	};
	const finish = readFinisher(options);
	function* steps(finds: Find[]) {
		return yield* mapInSteps(yield* presentInSteps(output, finds, style), finish);
	}
	return {
		output,
		isGrouped: output === 'group',
		present: (finds) => atOnce(steps(finds)),
		presentInTurns: async (finds) => await inTurns(steps(finds)),
	};
}
