import type { INodeProperties, INodePropertyOptions } from 'n8n-workflow';
import { numberIn, oneOf, parseText } from '../../../nodes/ThreatIntel/core/input';
import { KIND_NAMES } from '../../../nodes/ThreatIntel/core/kinds';
import { PRIORITIES } from '../../../nodes/ThreatIntel/findings/priority';
import type { Parameters } from '../../../nodes/ThreatIntel/n8n/reader';
import { EVENTS, MIN_PRIORITY } from '../../../nodes/ThreatIntel/n8n/scope/parameters';
import { ROLES } from '../../../nodes/ThreatIntel/records/facts';
import { NAME, parseName } from '../names/name';
import type { CaseFilter } from '../work/filter';
import { picksOf } from './fields';
import type { Source } from './source';
import { SOURCES } from './sources';

const MAX_BATCH_SIZE = 1000;

type SourceName = keyof typeof SOURCES;

const SOURCE_NAMES = Object.keys(SOURCES) as SourceName[];

const sourcesThat = (has: (source: Source) => unknown) => SOURCE_NAMES.filter((on) => has(SOURCES[on]));

const ON: INodeProperties = {
	displayName: 'On',
	name: 'on',
	type: 'options',
	noDataExpression: true,
	default: 'events',
	options: SOURCE_NAMES.map((value) => ({ ...SOURCES[value].choice, value })),
};

const BATCH_SIZE: INodeProperties = {
	displayName: 'Batch Size',
	name: 'batchSize',
	type: 'number',
	typeOptions: { minValue: 1, maxValue: MAX_BATCH_SIZE },
	default: 1,
	description: 'The most items in one execution. A batch that fails comes again as single items.',
	displayOptions: { show: { on: sourcesThat(({ isHint }) => !isHint) } },
};

const KINDS: INodeProperties = {
	displayName: 'Kinds',
	name: 'kinds',
	type: 'multiOptions',
	default: [],
	options: (EVENTS.options as INodePropertyOptions[]).map(({ name, value }) => ({ name, value })),
};

const PRIORITY: INodeProperties = {
	...MIN_PRIORITY,
	description: 'Leave out what ranks lower. P1 is the most urgent.',
};

const ROLE_LIST: INodeProperties = {
	displayName: 'Roles',
	name: 'roles',
	type: 'multiOptions',
	default: [],
	description: 'Whose logins to hand out. Cards and flaws have no role, and pass.',
	options: [
		{ name: 'Customer', value: 'customer' },
		{ name: 'Employee', value: 'employee' },
		{ name: 'Executive', value: 'executive' },
		{ name: 'Unknown', value: 'unknown' },
	],
};

const WATCHLISTS: INodeProperties = {
	displayName: 'Watchlists',
	name: 'watchlists',
	type: 'string',
	default: '',
	placeholder: 'e.g. Nordbank, Nordbank Cards',
	description: 'Their names or IDs, separated by commas',
};

const FILTERS: INodeProperties = {
	displayName: 'Filters',
	name: 'filters',
	type: 'collection',
	placeholder: 'Add Filter',
	default: {},
	options: [KINDS, PRIORITY, ROLE_LIST, WATCHLISTS],
	displayOptions: { show: { on: sourcesThat(({ isHint, followsCases }) => !isHint || followsCases) } },
};

const fieldsOf = (on: SourceName) =>
	SOURCES[on].fields.map((field) => ({
		...field,
		displayOptions: { ...field.displayOptions, show: { on: [on], ...field.displayOptions?.show } },
	}));

export const TRIGGER_PROPERTIES = [NAME, ON, ...SOURCE_NAMES.flatMap(fieldsOf), BATCH_SIZE, FILTERS];

/** A watchlist's name may hold a comma, so the whole of each line counts as a name too. */
function parseWatchlists(value: unknown): string[] {
	const lines = [value].flat().flatMap((text) => parseText(text).toLowerCase().split('\n'));
	const names = lines.flatMap((line) => [line, ...line.split(/[,;]/)]).map((name) => name.trim());
	return [...new Set(names.filter(Boolean))];
}

function readFilter(filters: Parameters): CaseFilter {
	return {
		kinds: filters.unlessUnset(KINDS, picksOf(KIND_NAMES)),
		lowestPriority: filters.unlessUnset(PRIORITY, oneOf(PRIORITIES)),
		roles: filters.unlessUnset(ROLE_LIST, picksOf(ROLES)),
		watchlists: filters.unlessUnset(WATCHLISTS, parseWatchlists),
	};
}

/** What all values of On have in common. */
export interface TriggerSettings {
	name: string;
	on: SourceName;
	batchSize: number;
	filter: CaseFilter;
}

export const readSettings = (parameters: Parameters): TriggerSettings => ({
	name: parameters.required(NAME, parseName),
	on: parameters.required(ON, oneOf(SOURCE_NAMES)),
	batchSize: parameters.orDefault(BATCH_SIZE, numberIn(1, MAX_BATCH_SIZE)),
	filter: readFilter(parameters.within(FILTERS)),
});
