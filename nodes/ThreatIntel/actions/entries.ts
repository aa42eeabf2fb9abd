import type { INodeProperties } from 'n8n-workflow';
import { ENTRY_ROUTES, type EntryKind } from '../api/watchlists';
import { parseNumericId } from '../core/input';
import { ENTRY_ID, parseEntryId, WATCHLIST, WATCHLIST_ID } from '../n8n/locators';
import { holding } from '../n8n/output';
import { ENTRY_TYPES, entryFields, readEntry, readGiven, valuesOf } from './entryTypes';
import type { Resource } from './operation';
import {
	additionalBody,
	deleteMany,
	ENTRY_LIST_FIELDS,
	IDS,
	prepareEntryList,
	readIds,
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

/** The six kinds of watchlist entry differ only in their route and their fields. */
export function entryResource(kind: EntryKind): Resource {
	const type = ENTRY_TYPES[kind];
	const route = ENTRY_ROUTES[kind];
	const { one, many } = type;
	const entryId = { ...ENTRY_ID, displayName: `${type.name} Entry` };

	return {
		choice: { name: type.name, description: type.purpose },
		defaultOperation: 'getAll',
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
					const watchlist = await run.directory.optional(parameters, WATCHLIST);
					if (watchlist) body.watchlistid = watchlist.id;
					return [await requestOne(parameters, run, { method: 'POST', path: route.path, body })];
				},
			},
			delete: {
				choice: {
					name: 'Delete',
					action: `Remove ${many} from watchlists`,
					description: `Stop watching ${many}, given their IDs`,
				},
				fields: [IDS, OPTIONS_OF_WRITE],
				isWrite: true,
				run: async (parameters, run) => [
					await deleteMany(parameters, run, route, readIds(parameters, parseNumericId)),
				],
			},
			getAll: {
				choice: {
					name: 'Get Many',
					action: `Get many watched ${many}`,
					description: `List the watched ${many} with their IDs`,
				},
				fields: [{ ...WATCHLIST_ID, hint: 'Leave empty for all watchlists' }, ...ENTRY_LIST_FIELDS],
				async run(parameters, run) {
					const readList = prepareEntryList(parameters, run, route);
					return await readList((await run.directory.optional(parameters, WATCHLIST))?.id);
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
					entryId,
					holding(UPDATE_FIELDS, WATCHLIST_ID, ...valuesOf(type).map(({ field }) => field)),
					OPTIONS_OF_WRITE,
				],
				isWrite: true,
				async run(parameters, run) {
					const id = parameters.required(entryId, parseEntryId);
					const changes = parameters.within(UPDATE_FIELDS);
					const body = readGiven(changes, valuesOf(type));
					const watchlist = await run.directory.optional(changes, WATCHLIST);
					if (watchlist) body.watchlistid = watchlist.id;
					if (Object.keys({ ...additionalBody(parameters), ...body }).length === 0) {
						parameters.refuse(UPDATE_FIELDS, 'holds no change', 'Add a field with its new value.');
					}
					return [await requestOne(parameters, run, { method: 'PUT', path: `${route.path}/${id}`, body })];
				},
			},
		},
	};
}
