import type { INodeProperties } from 'n8n-workflow';
import { ENTRY_ROUTES, type EntryKind } from '../api/watchlists';
import { listOf, oneOf, parseNumericId } from '../core/input';
import { entryLocator, WATCHLIST_ID } from '../n8n/locators';
import { holding } from '../n8n/output';
import { deleteOperation } from './deletion';
import { ENTRY_TYPES, entryFields, readEntry, readGiven, valuesOf } from './entryTypes';
import type { Resource } from './operation';
import {
	additionalBody,
	ENTRY_LIST_FIELDS,
	prepareEntryList,
	requestOne,
	OPTIONS_OF_WRITE,
} from './requests';
import { syncOperation } from './sync';

const UPDATE_FIELDS: INodeProperties = {
	displayName: 'Update Fields',
	name: 'updateFields',
	type: 'collection',
	placeholder: 'Add field',
	default: {},
};

const CLEAR_FIELDS: INodeProperties = {
	displayName: 'Fields to Clear',
	name: 'clearFields',
	type: 'multiOptions',
	default: [],
	description: "The fields to empty. One that is left empty in 'Update Fields' keeps its value.",
};

/** The six kinds of watchlist entry differ only in their route and their fields. */
export function entryResource(kind: EntryKind): Resource {
	const type = ENTRY_TYPES[kind];
	const route = ENTRY_ROUTES[kind];
	const { one, many } = type;
	const locator = entryLocator(route, type.name, type.required[0]?.parse);
	const clearable = (type.optional ?? []).map(({ field }) => ({
		name: field.displayName,
		value: field.name,
	}));

	return {
		choice: { name: type.name, description: type.purpose },
		defaultOperation: 'getAll',
		notice: type.notice,
		operations: {
			create: {
				choice: { name: 'Create', action: `Add ${one} to a watchlist`, description: `Start watching ${one}` },
				fields: [
					{ ...WATCHLIST_ID, hint: 'The watchlist to add it to. Leave empty to name none.' },
					...entryFields(type),
					OPTIONS_OF_WRITE,
				],
				isWrite: true,
				async run(parameters, run) {
					const body = readEntry(parameters, type);
					const create = async (watchlistid?: string) =>
						await requestOne(parameters, run, {
							method: 'POST',
							path: route.path,
							body: { ...body, ...(watchlistid && { watchlistid }) },
						});
					return [await run.directory.withWatchlist(parameters, create)];
				},
			},
			delete: deleteOperation(
				{ name: 'Delete', action: `Remove ${many} from watchlists`, description: `Stop watching ${many}` },
				locator,
				parseNumericId,
			),
			getAll: {
				choice: {
					name: 'Get Many',
					action: `Get many watched ${many}`,
					description: `List the watched ${many} with their IDs`,
				},
				fields: [{ ...WATCHLIST_ID, hint: 'Leave empty for all watchlists' }, ...ENTRY_LIST_FIELDS],
				async run(parameters, run) {
					const readList = prepareEntryList(parameters, run, route);
					return await run.directory.withWatchlist(parameters, readList, (entries) => entries.length === 0);
				},
			},
			...(type.canSync && { sync: syncOperation(type, route) }),
			update: {
				choice: {
					name: 'Update',
					action: `Update ${one} on a watchlist`,
					description: `Change ${one}, or move it to another watchlist`,
				},
				fields: [
					locator.field,
					holding(UPDATE_FIELDS, WATCHLIST_ID, ...valuesOf(type).map(({ field }) => field)),
					...(clearable.length > 0 ? [{ ...CLEAR_FIELDS, options: clearable }] : []),
					OPTIONS_OF_WRITE,
				],
				isWrite: true,
				async run(parameters, run) {
					const changes = parameters.within(UPDATE_FIELDS);
					const cleared = parameters.required(
						CLEAR_FIELDS,
						listOf(oneOf(clearable.map(({ value }) => value))),
					);
					const body = readGiven(changes, valuesOf(type));
					if (cleared.some((name) => name in body))
						parameters.refuse(
							CLEAR_FIELDS,
							"names a field that 'Update Fields' sets",
							'Take it out of one of them.',
						);
					for (const name of cleared) body[name] = '';
					const update = async (watchlistid?: string) => {
						if (!watchlistid && Object.keys({ ...additionalBody(parameters), ...body }).length === 0) {
							const orClear = clearable.length > 0 ? " To empty one, choose it in 'Fields to Clear'." : '';
							parameters.refuse(
								UPDATE_FIELDS,
								'holds no change',
								`Add a field with its new value.${orClear}`,
							);
						}
						const path = `${route.path}/${await run.directory.required(parameters, locator)}`;
						return await requestOne(parameters, run, {
							method: 'PUT',
							path,
							body: { ...body, ...(watchlistid && { watchlistid }) },
						});
					};
					return [await run.directory.withWatchlist(changes, update)];
				},
			},
		},
	};
}
