import type { INodeProperties } from 'n8n-workflow';
import { Fault } from '../core/fault';
import type { JsonRecord } from '../core/json';
import { formatCount, LIMITS } from '../core/limits';
import { DAY_MS, dayOf } from '../core/time';
import { numberIn, oneOf, parseBoolean, parseText, refuse } from '../core/input';
import { isBefore, isFrom, withZoneHint } from '../n8n/dates';
import type { Parameters } from '../n8n/reader';
import type { ParsedRecord } from '../records/record';

const RETURN_ALL: INodeProperties = {
	displayName: 'Return All',
	name: 'returnAll',
	type: 'boolean',
	default: false,
	description: 'Whether to return all results or only up to a given limit',
};

const LIMIT: INodeProperties = {
	displayName: 'Limit',
	name: 'limit',
	type: 'number',
	typeOptions: { minValue: 1 },
	default: 50,
	description: 'Max number of results to return',
	displayOptions: { show: { returnAll: [false] } },
};

export const LIMIT_FIELDS = [RETURN_ALL, LIMIT];

export function readLimit(parameters: Parameters): number {
	if (parameters.required(RETURN_ALL, parseBoolean)) return Infinity;
	return parameters.orDefault(LIMIT, numberIn(1));
}

export class TooManyResults extends Fault {
	constructor() {
		super(
			'limit',
			`There are more than ${formatCount(LIMITS.results)} results, which is more than an execution can safely hold`,
			"Turn off 'Return All' and set a 'Limit', or read them in parts: by date, by priority, or one domain or BIN at a time. Each finding in a group counts.",
		);
	}
}

/** A refusal costs one execution, where running out of memory would end them all. */
export function checkResultSize(count: number): void {
	if (count > LIMITS.results) throw new TooManyResults();
}

export const FILTERS: INodeProperties = {
	displayName: 'Filters',
	name: 'filters',
	type: 'collection',
	placeholder: 'Add filter',
	default: {},
};

const SORT_ORDER: INodeProperties = {
	displayName: 'Sort Order',
	name: 'sortOrder',
	type: 'options',
	default: 'desc',
	description: 'The direction to sort in. The service may ignore it.',
	options: [
		{ name: 'Ascending', value: 'asc' },
		{ name: 'Descending', value: 'desc' },
	],
};

/** The guide says that some routes take these, and does not say which. */
export const SERVICE_FILTERS: INodeProperties[] = [
	{
		displayName: 'Search',
		name: 'search',
		type: 'string',
		default: '',
		description: 'Text for the service to search for. The service may ignore it.',
	},
	{
		displayName: 'Sort By',
		name: 'sortBy',
		type: 'string',
		default: '',
		placeholder: 'e.g. created_at',
		description: 'The field to sort by. The service may ignore it.',
	},
	SORT_ORDER,
];

export function readServiceFilters(filters: Parameters, fields = SERVICE_FILTERS): JsonRecord {
	const entries = fields.flatMap((field) => {
		const read = filters.isLost(field) && !field.name.startsWith('sort') ? 'unlessUnset' : 'optional';
		const value = filters[read](field, field === SORT_ORDER ? oneOf(['asc', 'desc']) : parseText);
		return value === undefined ? [] : [[field.name, value]];
	});
	return Object.fromEntries(entries);
}

const FROM_DATE: INodeProperties = {
	displayName: 'From Date',
	name: 'fromDate',
	type: 'dateTime',
	default: '',
	description: 'Keep records from this time on. Undated records are kept.',
};

const TO_DATE: INodeProperties = {
	displayName: 'To Date',
	name: 'toDate',
	type: 'dateTime',
	default: '',
	description: 'Keep records from before this time. Undated records are kept.',
};

export const DATE_FILTERS = [FROM_DATE, TO_DATE].map(withZoneHint);

export interface DateRange {
	query: JsonRecord;
	isOpen: boolean;
	includes(record: ParsedRecord): boolean;
}

/** The service takes whole days and may ignore them, so it gets the days around the range and we do the rest. */
export function readDateRange(filters: Parameters): DateRange {
	const from = filters.unlessUnset(FROM_DATE, filters.parsers.cutoff);
	const to = filters.unlessUnset(TO_DATE, (value) => {
		const cutoff = filters.parsers.cutoff(value);
		return cutoff.time > (from?.time ?? -Infinity)
			? cutoff
			: refuse(
					"is not after 'From Date'",
					'The range ends before this time. For one day, give the day after it.',
				);
	});
	return {
		query: {
			...(from && { fromDate: dayOf(Math.min(from.time, from.day)) }),
			...(to && { toDate: dayOf(Math.ceil(to.time / DAY_MS) * DAY_MS) }),
		},
		isOpen: !from && !to,
		includes: (record) => isFrom(from, record) && isBefore(to, record),
	};
}
