import {
	_,
	byId,
	expr,
	jsonOf,
	loop,
	nodeType,
	output,
	set,
	threatIntel,
	UNPICKED,
	type Blueprint,
} from '../canvas';
import {
	block,
	COLUMNS_FROM_ITEM,
	dataTable,
	htmlTable,
	mailReport,
	sameTableAs,
	schedule,
	sortDescending,
	splitOut,
	where,
} from './nodes';

const monday = schedule('Every Monday', { field: 'weeks', triggerAtDay: [1], triggerAtHour: 7 });

const last = dataTable(
	'Read last report',
	{ operation: 'get', dataTableId: UNPICKED, returnAll: true },
	{ alwaysOutputData: true, blanks: ['dataTableId'] },
);

const domains = threatIntel(
	'Get watched domains',
	{ resource: 'domain', operation: 'getAll', returnAll: true },
	{ executeOnce: true },
);
const eachDomain = loop('Each domain');
const DOMAIN = `$('${eachDomain.name}').first(1).json`;

const statistics = threatIntel('Get leak statistics', {
	resource: 'dataLeak',
	operation: 'getStats',
	domain: expr('$json.domain'),
});

const vulnerabilities = threatIntel(
	'Get vulnerabilities',
	{
		resource: 'exposure',
		operation: 'getVulnerabilities',
		domainId: byId(expr(`${DOMAIN}.id`)),
		returnAll: true,
		output: 'finding',
	},
	{ alwaysOutputData: true },
);

const STATISTICS = jsonOf(statistics);
const count = (condition: string) =>
	`$('${vulnerabilities.name}').all().filter(found => ${condition}).length`;

/** The code for each column's figure. */
const COLUMNS = {
	'Leak risk': `${STATISTICS}.riskScore`,
	'Leaked credentials': `${STATISTICS}.credentialsCount`,
	'People affected': `${STATISTICS}.victimsCount`,
	'Leaked documents': `${STATISTICS}.documentsCount`,
	'Critical vulnerabilities': count(`found.json.severity === 'critical'`),
	'High vulnerabilities': count(`found.json.severity === 'high'`),
	'All vulnerabilities': count('found.json.id'),
};

const figures = Object.entries(COLUMNS).map(([column, code]) => `  '${column}': ${code} ?? 'Unknown'`);

const totals = set(
	'Totals',
	{
		domain: expr(`${DOMAIN}.domain`),
		now: ['object', expr(`{\n${figures.join(',\n')}\n}`)],
		last: [
			'object',
			expr(`$('${last.name}').all().find(row => row.json.domain === ${DOMAIN}.domain)?.json ?? {}`),
		],
	},
	{ executeOnce: true },
);

const sorted = sortDescending(
	'Most exposed first',
	['Critical vulnerabilities', 'High vulnerabilities', 'Leaked credentials'].map((column) => `now.${column}`),
);

const withChange = nodeType('set', 3.4)('Show the change', {
	mode: 'raw',
	jsonOutput: expr(
		block(`
			Object.fromEntries([
				['Domain', $json.domain],
				...Object.entries($json.now).map(([column, now]) => [column, now, JSON.parse($json.last.totals ?? '{}')[column] ?? now])
					.map(([column, now, then]) => [column, now + (
						now === then ? ''
						: Number.isNaN(now - then) ? ' (was ' + then + ')'
						: ' (' + (now - then > 0 ? '+' : '') + Math.round((now - then) * 100) / 100 + ')')]),
				['Change since', $json.last.updatedAt?.toDateTime().setZone($now.zoneName).toISODate() ?? 'First report']
			].map(([column, text]) => [column, text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')]))`),
	),
	options: {},
});

const table = htmlTable('Make table');

const send = mailReport(
	'=Threat posture on {{ $today.toISODate() }}',
	'=<p>Totals for each watched domain, with the change since the last report in brackets.</p>\n{{ $json.table }}',
);

// Only after the mail has gone, so that a failed report loses no change.
const rows = set('Rows to keep', {
	rows: [
		'array',
		expr(
			`$('${sorted.name}').all().map(item => ({ domain: item.json.domain, totals: JSON.stringify(item.json.now) }))`,
		),
	],
});
const eachRow = splitOut('Each row', 'rows');

const keep = dataTable('Keep for next time', {
	operation: 'upsert',
	dataTableId: sameTableAs(last.name),
	...where({ domain: expr('$json.domain') }),
	columns: COLUMNS_FROM_ITEM,
	options: {},
});

export const posture: Blueprint = {
	file: '8-weekly-posture-report.json',
	name: 'Weekly posture report',
	setup: `## Weekly posture report
Mails one table with a row for each watched domain, the most exposed first, and the change since the last report.

**Fill in**
1. A data table with the text columns \`domain\` and \`totals\`, in **Read last report**.
2. The Threat Intel credential, in the three Threat Intel nodes.
3. An SMTP credential, the sender and the recipients, in **Send report**.

A test run sends real mail, and the next report compares with it.`,
	rows: [
		[_, _, _, _, sorted, withChange, table, send, rows, eachRow, keep],
		[monday, last, domains, eachDomain, statistics, vulnerabilities, totals],
	],
	chains: [
		[monday, last, domains, eachDomain, sorted, withChange, table, send, rows, eachRow, keep],
		[output(eachDomain, 1), statistics, vulnerabilities, totals, eachDomain],
	],
};
