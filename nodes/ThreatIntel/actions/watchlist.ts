import type { INodeProperties } from 'n8n-workflow';
import { WATCHLIST_ROUTE } from '../api/watchlists';
import { parseId, parseText } from '../core/input';
import { WATCHLIST, WATCHLIST_ID } from '../n8n/locators';
import type { Resource } from './operation';
import {
	deleteMany,
	ENTRY_LIST_FIELDS,
	IDS,
	prepareEntryList,
	readIds,
	optionsOfRead,
	requestOne,
	OPTIONS_OF_WRITE,
} from './requests';

const { path } = WATCHLIST_ROUTE;

const NAME: INodeProperties = {
	displayName: 'Name',
	name: 'name',
	type: 'string',
	required: true,
	default: '',
	placeholder: 'e.g. Production',
	description: 'The name to give the watchlist',
};

export const watchlist: Resource = {
	choice: { name: 'Watchlist', description: 'A named group of the things that you watch' },
	defaultOperation: 'getAll',
	operations: {
		create: {
			choice: {
				name: 'Create',
				action: 'Create a watchlist',
				description: 'Create an empty watchlist and return its ID',
			},
			fields: [NAME, OPTIONS_OF_WRITE],
			isWrite: true,
			async run(parameters, run) {
				const body = { name: parameters.required(NAME, parseText) };
				return [await requestOne(parameters, run, { method: 'POST', path: `${path}/create`, body })];
			},
		},
		delete: {
			choice: {
				name: 'Delete',
				action: 'Delete watchlists',
				description: 'Delete watchlists by ID, permanently',
			},
			fields: [IDS, OPTIONS_OF_WRITE],
			isWrite: true,
			run: async (parameters, run) => [
				await deleteMany(parameters, run, WATCHLIST_ROUTE, readIds(parameters, parseId)),
			],
		},
		getAll: {
			choice: {
				name: 'Get Many',
				action: 'Get many watchlists',
				description: 'List the watchlists with their IDs and names',
			},
			fields: ENTRY_LIST_FIELDS,
			run: async (parameters, run) => await prepareEntryList(parameters, run, WATCHLIST_ROUTE)(),
		},
		getStats: {
			choice: {
				name: 'Get Statistics',
				action: 'Get watchlist statistics',
				description: 'Count the watched domains, BINs, keywords, executives, assets and ransom groups',
			},
			fields: [{ ...WATCHLIST_ID, hint: 'Leave empty to count all watchlists' }, optionsOfRead()],
			async run(parameters, run) {
				const chosen = await run.directory.optional(parameters, WATCHLIST);
				const query = chosen && { watchlistid: chosen.id };
				return [await requestOne(parameters, run, { method: 'GET', path: `${path}/stats`, query })];
			},
		},
		update: {
			choice: { name: 'Update', action: 'Update a watchlist', description: 'Rename a watchlist' },
			fields: [{ ...WATCHLIST_ID, required: true }, NAME, OPTIONS_OF_WRITE],
			isWrite: true,
			async run(parameters, run) {
				const body = { name: parameters.required(NAME, parseText) };
				const { id } = await run.directory.required(parameters, WATCHLIST);
				return [
					await requestOne(parameters, run, {
						method: 'PUT',
						path: `${path}/${encodeURIComponent(id)}`,
						body,
					}),
				];
			},
		},
	},
};
