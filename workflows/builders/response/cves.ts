import {
	_,
	expr,
	filter,
	httpRequest,
	input,
	jsonOf,
	nodeType,
	set,
	threatIntel,
	type Blueprint,
} from '../canvas';
import {
	block,
	htmlTable,
	mailReport,
	query,
	RETRIED,
	schedule,
	sortDescending,
	splitOut,
	unique,
} from './nodes';

const SHOWN = 50;
/** A page of EPSS, and within the 2,000 characters that its `cve` takes. */
const PER_REQUEST = 100;

/** An error page that comes with status 200 must fail the run, not read as "nothing is exploited". */
const ONLY_JSON = { response: { response: { responseFormat: 'json' } } };

const daily = schedule('Every day', { field: 'days', daysInterval: 1, triggerAtHour: 7 });

const found = threatIntel('Get CVEs', {
	resource: 'exposure',
	operation: 'getCves',
	returnAll: true,
	output: 'finding',
});

const named = filter('With a CVE ID', '/^CVE-\\d{4}-\\d{4,9}$/i.test($json.subject.name)');

const cves = set('CVE', {
	cve: expr('$json.subject.name.toUpperCase()'),
	title: expr('$json.title'),
	cvss: ['number', expr('Number($json.record.score) || 0')],
});

const distinct = unique('Each CVE once', ['cve']);

const kev = httpRequest(
	'Get CISA KEV',
	{
		url: 'https://www.cisa.gov/sites/default/files/feeds/known_exploited_vulnerabilities.json',
		options: ONLY_JSON,
	},
	{ ...RETRIED, executeOnce: true },
);
const exploited = splitOut('Each exploited CVE', 'vulnerabilities');

const batches = set(
	`${PER_REQUEST} at a time`,
	{
		ids: [
			'array',
			expr(
				`$('${distinct.name}').all().map(item => item.json.cve).chunk(${PER_REQUEST}).map(ids => ids.join())`,
			),
		],
	},
	{ executeOnce: true },
);
const eachBatch = splitOut('Each batch', 'ids');

const epss = httpRequest(
	'Get EPSS',
	{
		url: 'https://api.first.org/data/v1/epss',
		...query({ cve: expr('$json.ids') }),
		options: { ...ONLY_JSON, batching: { batch: { batchSize: 1, batchInterval: 200 } } },
	},
	RETRIED,
);
const scores = splitOut('Each score', 'data');

const enrich = (name: string, field2: string) =>
	nodeType('merge', 3.2)(name, {
		mode: 'combine',
		advanced: true,
		mergeByFields: { values: [{ field1: 'cve', field2 }] },
		joinMode: 'enrichInput1',
		options: { multipleMatches: 'first' },
	});
const withKev = enrich('Add KEV', 'cveID');
const withEpss = enrich('Add EPSS', 'cve');

const rank = set(
	'Rank',
	{
		exploited: ['number', expr(`$json.knownRansomwareCampaignUse === 'Known' ? 2 : $json.cveID ? 1 : 0`)],
		likelihood: ['number', expr('Number($json.epss ?? -1)')],
	},
	{ keep: true },
);
const sorted = sortDescending('Most urgent first', ['exploited', 'likelihood', 'cvss']);

const top = filter(`Exploited, or in the top ${SHOWN}`, `$json.exploited > 0 || $itemIndex < ${SHOWN}`);

const row = set('Report row', {
	CVE: expr('$json.cve'),
	Exploited: expr(`['Not in KEV', 'Yes', 'Yes, by ransomware'][$json.exploited]`),
	'KEV due date': expr(`$json.dueDate?.match(/^\\d{4}-\\d\\d-\\d\\d/)?.[0] ?? ''`),
	EPSS: expr(`$json.likelihood < 0 ? 'No score' : ($json.likelihood * 100).toFixed(1) + '%'`),
	CVSS: expr(`$json.cvss || 'No score'`),
	Finding: expr('$json.title'),
});

const table = htmlTable('Make table');

const RANKED = `$('${sorted.name}').all()`;

const send = mailReport(
	`=CVEs on {{ $today.toISODate() }}: {{ ${RANKED}.filter(item => item.json.exploited).length }} of {{ ${RANKED}.length }} known to be exploited`,
	`=${block(`
		<p>Those in CISA's catalogue of {{ ${jsonOf(kev)}.vulnerabilities.length }} Known Exploited Vulnerabilities come first. EPSS is the chance of exploitation within 30 days.</p>
		{{ $json.table }}
		<p>Not shown: {{ ${RANKED}.length - $('${top.name}').all().length }} that rank lower. EPSS scores are from FIRST, first.org/epss.</p>`)}`,
);

export const cveRanking: Blueprint = {
	file: '11-cves-by-kev-and-epss.json',
	name: 'CVEs ranked by KEV and EPSS',
	setup: `## CVEs ranked by KEV and EPSS
Mails the CVEs of your watched assets: first those that CISA knows to be exploited, then by their chance of being exploited.

**Fill in**
1. The Threat Intel credential, in **Get CVEs**.
2. An SMTP credential, the sender and the recipients, in **Send report**.

Neither source needs a key. **Get EPSS** tells FIRST which CVEs you ask about. A test run sends real mail.`,
	rows: [
		[daily, found, named, cves, distinct, _, _, withKev],
		[_, _, _, _, _, kev, exploited],
		[_, _, _, _, _, batches, eachBatch, epss, scores, withEpss],
		[_, _, _, _, rank, sorted, top, row, table, send],
	],
	chains: [
		[daily, found, named, cves, distinct, withKev, withEpss, rank, sorted, top, row, table, send],
		[distinct, kev, exploited, input(withKev, 1)],
		[distinct, batches, eachBatch, epss, scores, input(withEpss, 1)],
	],
};
