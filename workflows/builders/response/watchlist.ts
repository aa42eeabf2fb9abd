import { expr, filter, stop, threatIntel, UNPICKED, type Blueprint } from '../canvas';
import { dataTable, schedule } from './nodes';

const steps = [
	schedule('Every day', { field: 'days', daysInterval: 1, triggerAtHour: 6 }),
	dataTable(
		'Read table',
		{ operation: 'get', dataTableId: UNPICKED, returnAll: true },
		{ alwaysOutputData: true, blanks: ['dataTableId'] },
	),
	threatIntel('Sync domains', {
		resource: 'domain',
		operation: 'sync',
		watchlistId: UNPICKED,
		domain: expr(`$json.domain ?? ''`),
		removeMissing: true,
	}),
	filter('Only refusals', `['refused', 'kept'].includes($json.status)`),
	stop(
		'Report refusals',
		`=The sync refused {{ $input.all().length }} of its changes and made the rest. Correct the cause and run the workflow again.
{{ $input.all().slice(0, 10).map(change => (change.json.domain ?? 'A row') + ': ' + change.json.reason).join('\\n') }}`,
	),
];

export const watchlistFromTable: Blueprint = {
	file: '7-watchlist-from-table.json',
	name: 'Watchlist from a table',
	setup: `## Watchlist from a table
Keeps one watchlist's domains in step with an n8n data table.

**Fill in**
1. A data table with a text column \`domain\`, in **Read table**. A Google Sheets or database node can take its place.
2. The Threat Intel credential and the watchlist, in **Sync domains**.

**Domains that the table lacks are deleted from that watchlist**, in a test run too. Turn on **Dry Run** for a first look. An empty table deletes nothing.`,
	rows: [steps],
	chains: [steps],
};
