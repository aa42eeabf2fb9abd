// The settings that the built-in ticket operations and the Case Trigger's ticket tasks share.
import type { INodeProperties } from 'n8n-workflow';
import { naming, numberIn, oneOf, parseDomain, parsePhrase } from '../../../nodes/ThreatIntel/core/input';
import type { Parser } from '../../../nodes/ThreatIntel/core/input';
import { isRecord, type JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import { KIND_NAMES } from '../../../nodes/ThreatIntel/core/kinds';
import { PRIORITIES, type Priority } from '../../../nodes/ThreatIntel/findings/priority';
import { holding, OPTIONS } from '../../../nodes/ThreatIntel/n8n/output';
import type { Parameters } from '../../../nodes/ThreatIntel/n8n/reader';
import { EVENTS, MIN_PRIORITY } from '../../../nodes/ThreatIntel/n8n/scope/parameters';
import { ROUTE_TESTS, type Route } from './routes';
import { readDestination } from './systems/fields';
import type { TicketPolicy } from './ticket';

const MAX_DAYS = 3650;

export const numberField = (
	name: string,
	displayName: string,
	initial: number,
	description: string,
): INodeProperties => ({
	displayName,
	name,
	type: 'number',
	typeOptions: { minValue: 0 },
	default: initial,
	description,
});

const LOWEST_PRIORITY: INodeProperties = {
	...MIN_PRIORITY,
	displayName: 'Lowest Priority',
	name: 'lowestPriority',
	default: 'P3',
	description: 'The lowest priority that gets a ticket, or reopens one',
};

const TICKETS_PER_HOUR = numberField(
	'ticketsPerHour',
	'New Tickets Per Hour',
	100,
	'Beyond this the rest wait, the most urgent first. A new P1 waits for no lesser or older ticket.',
);

export const ACCEPT_DAYS = numberField(
	'acceptDays',
	'Accept Days',
	90,
	'How long a case stays quiet after its ticket was closed as not to be done',
);

const VERIFY_DAYS = numberField(
	'verifyDays',
	'Days to Verify a Fix',
	7,
	"A flaw's ticket is reopened if the service still lists the flaw this long after it was closed as done",
);

const dueDays = (priority: Priority, days: number) =>
	numberField(
		`dueDays${priority}`,
		`Due Days for ${priority}`,
		days,
		'Counted from the day on which the finding was recorded',
	);

const DUE_DAYS = { P1: dueDays('P1', 1), P2: dueDays('P2', 3), P3: dueDays('P3', 14), P4: dueDays('P4', 60) };

const ROUTE_FIELDS: INodeProperties[] = [
	{
		displayName: 'By',
		name: 'by',
		type: 'options',
		default: 'kind',
		options: [
			{ name: 'Domain', value: 'domain' },
			{ name: 'Kind', value: 'kind' },
			{ name: 'Watchlist', value: 'watchlist' },
		],
	},
	{
		displayName: 'Kind',
		name: 'kind',
		type: 'options',
		default: 'card',
		options: EVENTS.options?.flatMap((option) =>
			'value' in option ? { name: option.name, value: option.value } : [],
		),
		displayOptions: { show: { by: ['kind'] } },
	},
	{
		displayName: 'Value',
		name: 'value',
		type: 'string',
		default: '',
		description: "A watched domain, or a watchlist's name",
		displayOptions: { show: { by: ['domain', 'watchlist'] } },
	},
];

const ROUTES: INodeProperties = {
	displayName: 'Routes',
	name: 'routes',
	type: 'fixedCollection',
	typeOptions: { multipleValues: true, sortable: true },
	placeholder: 'Add route',
	default: {},
	description: 'Where tickets go. The first route that fits a finding counts.',
};

const ROUTE_VALUES: Record<Route['by'], (route: JsonRecord) => string> = {
	domain: ({ value }) => parseDomain(value),
	kind: ({ kind }) => oneOf(KIND_NAMES)(kind),
	watchlist: ({ value }) => parsePhrase(value).toLowerCase(),
};

const parseRoutes: Parser<Route[]> = (value) => {
	const routes = isRecord(value) && Array.isArray(value.route) ? value.route.filter(isRecord) : [];
	return routes.map((route, index) =>
		naming(`has a route ${index + 1} whose value`, () => {
			const by = oneOf(Object.keys(ROUTE_TESTS) as Array<Route['by']>)(route.by);
			return { by, value: ROUTE_VALUES[by](route), destination: readDestination(route) };
		}),
	);
};

/** `destination` are the fields of a route that say where it leads, and `options` are further ones under Options. */
export const policyFields = (
	destination: INodeProperties[],
	options: INodeProperties[],
): INodeProperties[] => [
	LOWEST_PRIORITY,
	TICKETS_PER_HOUR,
	{
		...ROUTES,
		options: [{ displayName: 'Route', name: 'route', values: [...ROUTE_FIELDS, ...destination] }],
	},
	holding(OPTIONS, ACCEPT_DAYS, VERIFY_DAYS, ...Object.values(DUE_DAYS), ...options),
];

export const parseAmount: Parser<number> = numberIn(0, MAX_DAYS, { isWhole: false });

export function readPolicy(parameters: Parameters): TicketPolicy {
	const options = parameters.within(OPTIONS);
	const amountOf = (field: INodeProperties) => options.orDefault(field, parseAmount);
	return {
		lowestPriority: parameters.orDefault(LOWEST_PRIORITY, oneOf(PRIORITIES)),
		ticketsPerHour: parameters.orDefault(TICKETS_PER_HOUR, numberIn(1)),
		routes: parameters.optional(ROUTES, parseRoutes) ?? [],
		dueDays: {
			P1: amountOf(DUE_DAYS.P1),
			P2: amountOf(DUE_DAYS.P2),
			P3: amountOf(DUE_DAYS.P3),
			P4: amountOf(DUE_DAYS.P4),
		},
		acceptDays: amountOf(ACCEPT_DAYS),
		verifyDays: amountOf(VERIFY_DAYS),
		timeZone: parameters.parsers.zone,
	};
}
