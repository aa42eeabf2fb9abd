import { parseJson, type JsonRecord } from '../../nodes/ThreatIntel/core/json';
import { atOnce } from '../../nodes/ThreatIntel/core/steps';
import { Random } from '../sandbox/random';
import { besideRelease, released, timeBoth, TODAY, type Code } from './release';
import { count, expectCount, type Row } from './report';
import { collectGarbage, cpuMsOf } from './strain';
import { STYLE } from './style';

const DOMAIN = 'example.com';
const BASE64 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';

const context = {
	status: 'new' as const,
	target: DOMAIN,
	watchlists: [],
	organisation: {
		domains: new Set([DOMAIN]),
		executives: new Set<string>(),
		staffSites: new Set<string>(),
		customerSites: new Set<string>(),
		isComplete: true,
	},
	now: Date.now(),
};

/** Through JSON, so that the strings lie in memory as those of a reply do. */
const asParsed = (records: unknown[]) => parseJson(JSON.stringify(records)) as JsonRecord[];

function stealerLogs(logs: number, cookies: number): JsonRecord[] {
	const random = new Random(1);
	const logOf = (_: unknown, serial: number) => ({
		email: `test.person${serial}@${DOMAIN}`,
		password: random.text(BASE64, 12),
		url: `https://sso.${DOMAIN}/login`,
		computer_name: `LT-${serial}`,
		// A field that is shown, so that every cookie must be looked for in it.
		leak_description: random.text(`${BASE64}     `, 1000),
		cookies: Array.from({ length: cookies }, (_cookie, index) => ({
			name: `cookie_${random.below(500)}`,
			domain: `site-${index >> 3}.example`,
			value: random.text(BASE64, 30 + random.below(271)),
		})),
	});
	return asParsed(Array.from({ length: logs }, logOf));
}

/** Many secrets with one prefix, each repeated, and text that nearly matches every pattern. */
function hostileRecords(size: number): JsonRecord[] {
	const values = Array.from({ length: size }, (_, index) => `same-prefix-${index}`);
	const nearMisses = ['4111 ', '@a.', '://a', 'pass', 'a:'].map((unit) => unit.repeat(size));
	return asParsed([
		{ cookies: values, browser_name: values.map((value) => `seen ${value}`), line: nearMisses },
	]);
}

function wideRecords(fields: number): JsonRecord[] {
	const unknown = Array.from({ length: fields }, (_, index) => [`field_${index}`, `value ${index}`]);
	return asParsed([
		{ ...Object.fromEntries(unknown), email: `test.person@${DOMAIN}`, password: 'x7Qz-pass' },
	]);
}

async function cpuMsOfFindings(records: JsonRecord[], { parseLogin, presentInSteps }: Code): Promise<number> {
	collectGarbage();
	return await cpuMsOf(() => {
		const finds = records.map((record) => ({
			record: parseLogin(record, DOMAIN),
			context,
		}));
		expectCount('findings', atOnce(presentInSteps('finding', finds, STYLE)).length, records.length);
	});
}

const INPUTS: Record<string, () => JsonRecord[]> = {
	[`20 stealer logs of ${count(5000)} cookies each`]: () => stealerLogs(20, 5000),
	[`One hostile record of ${count(20_000)} repeated secrets`]: () => hostileRecords(20_000),
	[`One record of ${count(49_000)} fields, just within the limit`]: () => wideRecords(49_000),
	[`One record of ${count(290_000)} fields, which is shortened`]: () => wideRecords(290_000),
};

export async function measureMasking(): Promise<Row[]> {
	const rows: Row[] = [];
	for (const [input, make] of Object.entries(INPUTS)) {
		const ms = await timeBoth(
			{ today: TODAY, release: released() },
			5,
			async (code) => await cpuMsOfFindings(make(), code),
		);
		rows.push({ measure: `${input}, in CPU time`, measured: besideRelease(ms) });
	}
	return rows;
}
