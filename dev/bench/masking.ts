import { setImmediate as nextTurn } from 'node:timers/promises';
import { parseJson, type JsonRecord } from '../../nodes/ThreatIntel/core/json';
import { atOnce } from '../../nodes/ThreatIntel/core/steps';
import { presentInSteps } from '../../nodes/ThreatIntel/findings/output';
import { ParsedRecord } from '../../nodes/ThreatIntel/records/record';
import { VERSIONS } from '../../nodes/ThreatIntel/versions';
import { generators } from '../sandbox/generators';
import { Random } from '../sandbox/random';
import { PAGE_SIZE } from './lists';
import { count, duration, expectCount, median, repeat, times, type Row } from './report';
import { cpuMsOf } from './strain';
import { STYLE } from './style';

type VersionNumber = keyof typeof VERSIONS;

const DOMAIN = 'example.com';
const LOGS = 20;
const COOKIES = 5000;
const FINDINGS = 100_000;
const BASE64 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';

/** What the first release took for as many, on the machine of docs/benchmark.md. */
const RELEASED_MS = 9000;

const context = {
	status: 'new' as const,
	target: DOMAIN,
	watchlists: [],
	organisation: {
		domains: new Set([DOMAIN]),
		executives: new Set<string>(),
		staffSites: new Set<string>(),
		isComplete: true,
	},
	now: Date.now(),
};

function toFindings(records: JsonRecord[], version: VersionNumber): JsonRecord[] {
	const finds = records.map((record) => ({
		record: new ParsedRecord('credential', record, { rules: VERSIONS[version], domain: DOMAIN }),
		context,
	}));
	return atOnce(presentInSteps('finding', finds, STYLE));
}

/** Through JSON, so that the strings lie in memory as those of a reply do. */
const asParsed = (records: unknown[]) => parseJson(JSON.stringify(records)) as JsonRecord[];

function stealerLogs(logs: number, cookies: number): JsonRecord[] {
	const random = new Random(1);
	const logOf = (_: unknown, serial: number) => ({
		email: `test.person${serial}@${DOMAIN}`,
		password: random.text(BASE64, 12),
		url: `https://sso.${DOMAIN}/login`,
		computer_name: `LT-${serial}`,
		// A field that both versions show, so that every cookie must be looked for in it.
		leak_description: random.text(`${BASE64}     `, 1000),
		cookies: Array.from({ length: cookies }, (_cookie, index) => ({
			name: `cookie_${random.below(500)}`,
			domain: `site-${index >> 3}.example`,
			value: random.text(BASE64, 30 + random.below(271)),
		})),
	});
	return asParsed(Array.from({ length: logs }, logOf));
}

function plainCredentials(length: number): JsonRecord[] {
	const draft = { target: DOMAIN, domainId: 1, createdAt: new Date().toISOString(), random: new Random(1) };
	return asParsed(Array.from({ length }, (_, serial) => generators.credential({ ...draft, serial })));
}

/** Many secrets with one prefix, each repeated, and text that nearly matches every pattern. */
function hostileRecords(size: number): JsonRecord[] {
	const values = Array.from({ length: size }, (_, index) => `same-prefix-${index}`);
	const nearMisses = ['4111 ', '@a.', '://a', 'pass', 'a:'].map((unit) => unit.repeat(size));
	return asParsed([
		{ cookies: values, browser_name: values.map((value) => `seen ${value}`), line: nearMisses },
	]);
}

async function medianCpuMsOf(task: () => unknown, runs = 5): Promise<number> {
	const results = await repeat(runs, async () => {
		await nextTurn();
		return await cpuMsOf(task);
	});
	return median(results);
}

const roundTripMsOf = async (records: JsonRecord[]): Promise<number> =>
	await medianCpuMsOf(() => JSON.parse(JSON.stringify(records)));

/** Page by page, as the nodes do it. */
function presentAll(records: JsonRecord[], version: VersionNumber): void {
	let findings = 0;
	for (let start = 0; start < records.length; start += PAGE_SIZE) {
		findings += toFindings(records.slice(start, start + PAGE_SIZE), version).length;
	}
	expectCount('findings', findings, records.length);
}

async function measureLogs(version: VersionNumber): Promise<Row> {
	const logs = stealerLogs(LOGS, COOKIES);
	const [ms, roundTripMs] = [
		await medianCpuMsOf(() => presentAll(logs, version), 3),
		await roundTripMsOf(logs),
	];
	// The nodes let the event loop run between records, so the slowest log is the longest stall.
	let stallMs = 0;
	for (const log of logs) {
		await nextTurn();
		const start = performance.now();
		toFindings([log], version);
		stallMs = Math.max(stallMs, performance.now() - start);
	}
	return {
		measure: `Version ${version}: ${LOGS} stealer logs of ${count(COOKIES)} cookies each, as findings`,
		measured: `${duration(ms)}, ${times(ms / roundTripMs)} a JSON round trip; ${duration(stallMs)} for the slowest log`,
		goal: { text: '15× and 100 ms at most', isMet: ms <= 15 * roundTripMs && stallMs <= 100 },
	};
}

interface Growth {
	what: string;
	size: number;
	runs: number;
	make(size: number): JsonRecord[];
}

const PLAIN: Growth = { what: 'plain credentials', size: FINDINGS / 10, runs: 3, make: plainCredentials };
const GROWING: Growth[] = [
	{ what: 'cookies in one log', size: COOKIES, runs: 7, make: (size) => stealerLogs(1, size) },
	{ what: 'repeated secrets in one hostile record', size: 2000, runs: 7, make: hostileRecords },
];

async function measureGrowth(
	version: VersionNumber,
	{ what, size, runs, make }: Growth,
): Promise<Row & { largeMs: number }> {
	const large = make(size * 10);
	// Ten small ones, so that both sides pay alike for memory.
	const small = Array.from({ length: 10 }, () => make(size));
	const smallMs =
		(await medianCpuMsOf(() => small.forEach((records) => presentAll(records, version)), runs)) / 10;
	const largeMs = await medianCpuMsOf(() => presentAll(large, version), runs);
	return {
		measure: `Version ${version}: ${count(size)} and ${count(size * 10)} ${what}`,
		measured: `${duration(smallMs)} and ${duration(largeMs)}: ${times(largeMs / smallMs)}`,
		goal: { text: '11× at most', isMet: largeMs <= 11 * smallMs },
		largeMs,
	};
}

export async function measureMasking(): Promise<Row[]> {
	const rows: Row[] = [];
	for (const version of [1, 2] as const) {
		rows.push(await measureLogs(version));
		const plain = await measureGrowth(version, PLAIN);
		rows.push(
			{
				measure: `Version ${version}: ${count(FINDINGS)} plain credentials, as findings`,
				measured: duration(plain.largeMs),
				goal: {
					text: `Half of the first release's ${duration(RELEASED_MS)}`,
					isMet: plain.largeMs <= RELEASED_MS / 2,
				},
			},
			plain,
		);
		for (const growing of GROWING) rows.push(await measureGrowth(version, growing));
	}
	return rows;
}
