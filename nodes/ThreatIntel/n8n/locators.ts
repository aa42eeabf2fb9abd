import type { INodeProperties, INodePropertyMode } from 'n8n-workflow';
import type { Client } from '../api/client';
import { isRecord, textOf, type JsonRecord } from '../core/json';
import { ENTRY_ROUTES, idOf, readEntries, WATCHLIST_ROUTE, type EntryRoute } from '../api/watchlists';
import {
	isBlank,
	parseDomain,
	parseId,
	parseNumericId,
	parseText,
	tryParse,
	type Parser,
} from '../core/input';
import type { Parameters } from './reader';

const modeOf = (name: string, displayName: string, type: 'list' | 'string'): INodePropertyMode => ({
	displayName,
	name,
	type,
});

const fromList = (searchListMethod: string): INodePropertyMode => ({
	...modeOf('list', 'From List', 'list'),
	typeOptions: { searchListMethod, searchable: true },
});

const BY_ID = { ...modeOf('id', 'By ID', 'string'), placeholder: 'e.g. 42' };
const BY_NAME = modeOf('name', 'By Name', 'string');

export const WATCHLIST_ID: INodeProperties = {
	displayName: 'Watchlist',
	name: 'watchlistId',
	type: 'resourceLocator',
	default: { mode: 'list', value: '' },
	modes: [fromList('searchWatchlists'), BY_ID, { ...BY_NAME, placeholder: 'e.g. Production' }],
};

export const DOMAIN_ID: INodeProperties = {
	displayName: 'Domain',
	name: 'domainId',
	type: 'resourceLocator',
	default: { mode: 'list', value: '' },
	description: 'A domain that is on one of your watchlists',
	modes: [fromList('searchDomains'), BY_ID, { ...BY_NAME, placeholder: 'e.g. example.com' }],
};

export const ENTRY_ID: INodeProperties = {
	displayName: 'Entry',
	name: 'entryId',
	type: 'resourceLocator',
	required: true,
	default: { mode: 'list', value: '' },
	description: 'The entry to change. Get Many gives the IDs.',
	typeOptions: { loadOptionsDependsOn: ['resource'] },
	modes: [fromList('searchEntries'), BY_ID],
};

/** An ID and perhaps its name, or a name that has yet to be looked up. */
export type Choice = { id: string; name?: string } | { id?: undefined; name: string };

const valueOf = (locator: unknown): unknown => (isRecord(locator) ? locator.value : locator);

const choiceOf =
	(parseIdentifier: Parser<string | number>, parseName: Parser<string>): Parser<Choice> =>
	(locator) => {
		const { mode, cachedResultName } = isRecord(locator) ? locator : ({} as JsonRecord);
		if (mode === 'name') return { name: parseName(valueOf(locator)) };
		const name = mode === 'list' ? tryParse(parseName, cachedResultName) : undefined;
		return { id: String(parseIdentifier(valueOf(locator))), name };
	};

export const parseEntryId: Parser<number> = (locator) => parseNumericId(valueOf(locator));

export interface Locator {
	field: INodeProperties;
	route: EntryRoute;
	noun: string;
	parse: Parser<Choice>;
	nameOf(entry: JsonRecord): string | undefined;
}

export const WATCHLIST: Locator = {
	field: WATCHLIST_ID,
	route: WATCHLIST_ROUTE,
	noun: 'watchlist',
	parse: choiceOf(parseId, parseText),
	nameOf: (entry) => textOf(entry.name),
};

export const WATCHED_DOMAIN: Locator = {
	field: DOMAIN_ID,
	route: ENTRY_ROUTES.domain,
	noun: 'watched domain',
	parse: choiceOf(parseNumericId, parseDomain),
	nameOf: (entry) => tryParse(parseDomain, entry.domain),
};

/** Looks names up, and reads each list once in a run however many items ask. */
export class Directory {
	private readonly lists = new Map<Locator, Promise<JsonRecord[]>>();

	constructor(private readonly client: Client) {}

	async required(parameters: Parameters, locator: Locator): Promise<{ id: string; name?: string }> {
		const choice = parameters.required(locator.field, locator.parse);
		return choice.id === undefined
			? { ...choice, id: await this.idByName(parameters, locator, choice.name) }
			: choice;
	}

	/** Left empty means "all". An expression that comes out empty is refused, since that is never meant. */
	async optional(
		parameters: Parameters,
		locator: Locator,
	): Promise<{ id: string; name?: string } | undefined> {
		const isUnset = isBlank(valueOf(parameters.unevaluated(locator.field)));
		return isUnset ? undefined : await this.required(parameters, locator);
	}

	private async idByName(parameters: Parameters, locator: Locator, name: string): Promise<string> {
		const list = this.lists.get(locator) ?? readEntries(this.client, locator.route);
		this.lists.set(locator, list);
		const alike = (await list).filter((entry) => locator.nameOf(entry)?.toLowerCase() === name.toLowerCase());
		const exact = alike.filter((entry) => locator.nameOf(entry) === name);
		const [id, ...others] = (exact.length > 0 ? exact : alike).flatMap((entry) => idOf(entry) ?? []);
		const { field, noun } = locator;
		if (id === undefined)
			return parameters.refuse(field, `names no ${noun}`, 'Check the spelling, or pick it from the list.');
		if (others.length === 0) return id;
		const cure = `Pick it from the list, or give one of these IDs: ${[id, ...others].join(', ')}.`;
		return parameters.refuse(field, `names more than one ${noun}`, cure);
	}
}
