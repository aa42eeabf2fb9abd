import type { INodeProperties } from 'n8n-workflow';
import { WATCHLIST_ROUTE } from '../api/watchlists';
import { parseId, parseText } from '../core/input';
import { countOf } from '../core/json';
import { WATCHLIST, WATCHLIST_ID } from '../n8n/locators';
import { deleteOperation } from './deletion';
import type { Resource } from './operation';
import { ENTRY_LIST_FIELDS, prepareEntryList, optionsOfRead, requestOne, OPTIONS_OF_WRITE } from './requests';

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

const TAKES_ENTRIES: INodeProperties = {
	displayName:
		'Deleting a watchlist takes its entries along: its domains, BINs and executives are no longer watched. To keep one, first move it with Update.',
	name: 'deleteNotice',
	type: 'notice',
	default: '',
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
		delete: deleteOperation(
			{
				name: 'Delete',
				action: 'Delete watchlists',
				description: 'Delete watchlists with all their entries, permanently',
			},
			WATCHLIST,
			parseId,
			TAKES_ENTRIES,
		),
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
				const count = async (watchlistid?: string) =>
					await requestOne(parameters, run, {
						method: 'GET',
						path: `${path}/stats`,
						query: watchlistid ? { watchlistid } : {},
					});
				return [
					await run.directory.withWatchlist(
						parameters,
						count,
						(counts) => !Object.values(counts).some(countOf),
					),
				];
			},
		},
		update: {
			choice: { name: 'Update', action: 'Update a watchlist', description: 'Rename a watchlist' },
			fields: [{ ...WATCHLIST_ID, required: true }, NAME, OPTIONS_OF_WRITE],
			isWrite: true,
			async run(parameters, run) {
				const body = { name: parameters.required(NAME, parseText) };
				const rename = async (id?: string) =>
					id
						? await requestOne(parameters, run, {
								method: 'PUT',
								path: `${path}/${encodeURIComponent(id)}`,
								body,
							})
						: parameters.refuse(WATCHLIST_ID, 'is empty', 'Pick the watchlist to rename.');
				return [await run.directory.withWatchlist(parameters, rename)];
			},
		},
	},
};
