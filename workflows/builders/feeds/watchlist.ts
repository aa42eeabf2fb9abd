import { byId, expr, filter, set, stop, threatIntel, UNPICKED, type Blueprint } from '../canvas';
import { MADE_BY } from '../cases/skeleton';
import { dataTable, gather, ownTable, schedule } from './nodes';

const TABLE = 'threat_intel_domains';

const steps = [
	schedule('Every day', { field: 'days', daysInterval: 1, triggerAtHour: 6 }),
	...ownTable(TABLE, ['domain']),
	dataTable(
		'Read table',
		{ operation: 'get', dataTableId: byId(expr('$json.id')), returnAll: true },
		{ alwaysOutputData: true },
	),
	threatIntel('Sync domains', {
		resource: 'domain',
		operation: 'sync',
		watchlistId: UNPICKED,
		domain: expr(`$json.domain ?? ''`),
		removeMissing: true,
	}),
	filter('Only refusals', '$json.reason !== null'),
	set('Reason', { line: `={{ $json.domain ?? 'A row' }}: {{ $json.reason }}` }),
	gather('Gather', 'refusals'),
	stop(
		'Report refusals',
		`={{ $json.refusals.pluck('line').slice(0, 10).join('\\n') }}\nRefused: {{ $json.refusals.length }}. The rest is done.`,
	),
];

export const watchlistFromTable: Blueprint = {
	file: 'watchlist-from-table.json',
	name: 'Watchlist from a table',
	setup: `## Watchlist from a table
Keeps one watchlist's domains in step with an n8n data table.

**Fill in**
1. The Threat Intel credential and the watchlist, in **Sync domains**.
2. Your domains, in the data table \`${TABLE}\`. The first run makes it, and fails because it is empty. A Google Sheets or database node can take the table's place.

**Domains that the table lacks are deleted from that watchlist**, in a test run too. Turn on **Dry Run** for a first look. An empty table deletes nothing.

${MADE_BY}`,
	rows: [steps],
	chains: [steps],
};
