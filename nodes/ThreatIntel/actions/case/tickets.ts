// The settings that the three ticket operations share.
import type { INodeProperties } from 'n8n-workflow';
import { DEFAULT_TENANT } from '../../cases/log';
import type { Desk } from '../../cases/tickets/desk';
import type { Policy } from '../../cases/tickets/needs';
import { ROUTE_TESTS, type Destination, type Route } from '../../cases/tickets/routes';
import { keepTickets } from '../../cases/tickets/run';
import {
	isBlank,
	naming,
	numberIn,
	oneOf,
	parseDomain,
	parseObject,
	parsePhrase,
	parseText,
	type Parser,
} from '../../core/input';
import { isRecord, type JsonRecord } from '../../core/json';
import { KIND_NAMES } from '../../core/kinds';
import { MINUTE_MS } from '../../core/time';
import { PRIORITIES, type Priority } from '../../findings/priorityTable';
import { holding, OPTIONS } from '../../n8n/output';
import type { Parameters } from '../../n8n/reader';
import { MIN_PRIORITY } from '../../n8n/scope/parameters';
import { DASHBOARD_URL, parseWebAddress, type CaseRun } from './operation';

export const text = (
	name: string,
	displayName: string,
	initial: string,
	description: string,
): INodeProperties => ({
	displayName,
	name,
	type: 'string',
	default: initial,
	description,
});

const number = (
	name: string,
	displayName: string,
	initial: number,
	description: string,
): INodeProperties => ({
	...text(name, displayName, '', description),
	type: 'number',
	typeOptions: { minValue: 0 },
	default: initial,
});

const LOWEST_PRIORITY: INodeProperties = {
	...MIN_PRIORITY,
	displayName: 'Lowest Priority',
	name: 'lowestPriority',
	default: 'P3',
	description: 'The lowest priority that gets a ticket, or reopens one',
};

const TICKETS_PER_HOUR = number(
	'ticketsPerHour',
	'New Tickets Per Hour',
	100,
	'Beyond this the rest wait, the most urgent first',
);
const ACCEPT_DAYS = number(
	'acceptDays',
	'Accept Days',
	90,
	'How long a case stays quiet after its ticket was closed as not to be done',
);
const SEARCH_LAG = number(
	'searchLagMinutes',
	'Search Lag (Minutes)',
	10,
	'After a lost reply, how long to look for the ticket before making it again',
);

const dueDays = (priority: Priority, days: number) =>
	number(
		`dueDays${priority}`,
		`Due Days for ${priority}`,
		days,
		'Counted from when the finding was recorded',
	);
const DUE_DAYS = { P1: dueDays('P1', 1), P2: dueDays('P2', 3), P3: dueDays('P3', 14), P4: dueDays('P4', 60) };

const EXTRA_FIELDS: INodeProperties = {
	displayName: 'Extra Fields',
	name: 'extraFields',
	type: 'json',
	default: '{}',
	description: "Further fields of each new ticket, such as required ones, as the system's API takes them",
};

const ROUTE_BY: INodeProperties = {
	displayName: 'By',
	name: 'by',
	type: 'options',
	default: 'kind',
	options: [
		{ name: 'Domain', value: 'domain' },
		{ name: 'Kind', value: 'kind' },
		{ name: 'Watchlist', value: 'watchlist' },
	],
};
const ROUTE_VALUE = text(
	'value',
	'Value',
	'',
	`A watched domain, a watchlist's name, or a kind: ${KIND_NAMES.join(', ')}`,
);
const ROUTE_VALUES: Record<Route['by'], Parser<string>> = {
	domain: parseDomain,
	kind: oneOf(KIND_NAMES),
	watchlist: (value) => parsePhrase(value).toLowerCase(),
};

const ROUTES: INodeProperties = {
	displayName: 'Routes',
	name: 'routes',
	type: 'fixedCollection',
	typeOptions: { multipleValues: true, sortable: true },
	placeholder: 'Add route',
	default: {},
	description: 'Where tickets go. The first route that fits a finding counts.',
};

const parseRoutes: Parser<Route[]> = (value) => {
	const routes = isRecord(value) && Array.isArray(value.route) ? value.route.filter(isRecord) : [];
	return routes.map(({ by: rawBy, value: rawValue, ...places }, index) =>
		naming(`has a route ${index + 1} whose value`, () => {
			const by = oneOf(Object.keys(ROUTE_TESTS) as Array<Route['by']>)(rawBy);
			const given = Object.entries(places).filter(([, place]) => !isBlank(place));
			const destination: Destination = Object.fromEntries(
				given.map(([name, place]) => [name, parsePhrase(place)]),
			);
			return { ...destination, by, value: ROUTE_VALUES[by](rawValue) };
		}),
	);
};

/** Names may hold spaces, so only commas, semicolons and line breaks separate them. */
export const parseNames: Parser<string[]> = (value) =>
	parseText(value)
		.split(/[,;\n]/)
		.filter((name) => !isBlank(name))
		.map(parsePhrase);

export const readExtraFields = (options: Parameters): JsonRecord =>
	options.orDefault(EXTRA_FIELDS, parseObject);

export const ticketFields = (
	destination: INodeProperties[],
	options: INodeProperties[],
): INodeProperties[] => [
	LOWEST_PRIORITY,
	TICKETS_PER_HOUR,
	{
		...ROUTES,
		options: [{ displayName: 'Route', name: 'route', values: [ROUTE_BY, ROUTE_VALUE, ...destination] }],
	},
	holding(
		OPTIONS,
		ACCEPT_DAYS,
		DASHBOARD_URL,
		EXTRA_FIELDS,
		SEARCH_LAG,
		...Object.values(DUE_DAYS),
		...options,
	),
];

export function startTickets(desk: Desk, parameters: Parameters, { log, isTest }: CaseRun) {
	const options = parameters.within(OPTIONS);
	const amount = (field: INodeProperties) => options.orDefault(field, numberIn(0, 3650, { isWhole: false }));
	const policy: Policy = {
		tenant: log.tenant,
		adopts: log.tenant === DEFAULT_TENANT,
		lowestPriority: parameters.required(LOWEST_PRIORITY, oneOf(PRIORITIES)),
		ticketsPerHour: parameters.required(TICKETS_PER_HOUR, numberIn(1)),
		routes: parameters.required(ROUTES, parseRoutes),
		dueDays: {
			P1: amount(DUE_DAYS.P1),
			P2: amount(DUE_DAYS.P2),
			P3: amount(DUE_DAYS.P3),
			P4: amount(DUE_DAYS.P4),
		},
		acceptDays: amount(ACCEPT_DAYS),
		searchLagMs: amount(SEARCH_LAG) * MINUTE_MS,
		dashboardUrl: options.optional(DASHBOARD_URL, parseWebAddress),
		timeZone: parameters.parsers.zone,
	};
	return keepTickets(log, desk, policy, isTest);
}
