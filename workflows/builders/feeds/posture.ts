import { byId, expr, jsonOf, set, threatIntel, type Blueprint } from '../canvas';
import { MADE_BY } from '../cases/skeleton';
import { COLUMNS_FROM_ITEM, dataTable, mailReport, ownTable, schedule, splitOut, where } from './nodes';

const TABLE = 'threat_intel_posture';

const table = ownTable(TABLE, ['domain', 'totals']);
const dataTableId = byId(expr(`${jsonOf(table[2])}.id`));

const report = threatIntel('Make report', { resource: 'report', operation: 'posture' });

const steps = [
	schedule('Every Monday', { field: 'weeks', triggerAtDay: [1], triggerAtHour: 7 }),
	...table,
	dataTable(
		'Read last report',
		{ operation: 'get', dataTableId, returnAll: true },
		{ alwaysOutputData: true },
	),
	report,
	mailReport(expr('$json.subject'), expr('$json.html')),
	// Only after the mail has gone, so that a failed report loses no change.
	set('Rows to keep', { rows: ['array', expr(`${jsonOf(report)}.rows`)] }),
	splitOut('Each row', 'rows'),
	dataTable('Keep for next time', {
		operation: 'upsert',
		dataTableId,
		...where({ domain: expr('$json.domain') }),
		columns: COLUMNS_FROM_ITEM,
		options: {},
	}),
];

export const posture: Blueprint = {
	file: 'posture-report.json',
	name: 'Weekly posture report',
	setup: `## Weekly posture report
Mails one table with a row for each watched domain, the most exposed first, and the change since the last report.

**Fill in**
1. The Threat Intel credential, in **Make report**.
2. An SMTP credential, the sender and the recipients, in **Send report**.

It keeps the last figures in the data table \`${TABLE}\`, which it makes. A test run sends real mail, and the next report compares with it.

${MADE_BY}`,
	rows: [steps],
	chains: [steps],
};
