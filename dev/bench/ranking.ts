import type { Listed } from '../../nodes/ThreatIntel/actions/finding/collect';
import { atOnce } from '../../nodes/ThreatIntel/core/steps';
import type { JsonRecord } from '../../nodes/ThreatIntel/core/json';
import { PAGE_SIZE } from './lists';
import { besideRelease, released, timeBoth, TODAY, type Code } from './release';
import { count, expectCount, type Row } from './report';
import { collectGarbage, cpuMsOf } from './strain';
import { STYLE } from './style';

const LOGINS = 100_000;
const DOMAIN = 'example.com';

/** Of every 100 logins, 40 are one infected device's, 30 belong to ten people, and 30 to one person each. */
const GROUPS_PER_HUNDRED = 41;

function login(index: number): JsonRecord {
	const hundred = Math.floor(index / 100);
	const place = index % 100;
	const person = `${hundred}.${place >= 40 && place < 70 ? 40 + (place % 10) : place}`;
	return {
		id: index,
		email: `test.person${person}@${place % 2 === 0 ? DOMAIN : 'mail.example'}`,
		password: `pw-${index}-x7Qz`,
		url: `https://app-${place}.${DOMAIN}/login`,
		source: 'Combo list',
		created_at: '2026-03-01T10:00:00Z',
		...(place < 40 && { computer_name: `LT-${hundred}`, malware_family: 'Lumma' }),
	};
}

function listOf(records: JsonRecord[], { parseLogin }: Code): Listed {
	const read = async (number: number) => ({
		number,
		records: records.slice((number - 1) * PAGE_SIZE, number * PAGE_SIZE),
		hasMore: number * PAGE_SIZE < records.length,
	});
	return {
		kind: 'credential',
		name: DOMAIN,
		watchlists: [],
		list: { read, keyOf: ({ id }) => String(id) },
		parse: (fields) => parseLogin(fields, DOMAIN),
	};
}

/** All that Finding > Get Many does with the pages that it has read. */
async function timeToRankAndGroup(records: JsonRecord[], code: Code): Promise<number> {
	const organisation = {
		domains: new Set([DOMAIN]),
		executives: new Set<string>(),
		staffSites: new Set([`app-1.${DOMAIN}`]),
		customerSites: new Set<string>(),
		isComplete: true,
	};
	collectGarbage();
	return await cpuMsOf(async () => {
		const { finds } = await code.collect([listOf(records, code)], {
			organisation,
			concurrency: 1,
			matches: () => true,
		});
		const groups = atOnce(code.presentInSteps('group', finds, STYLE));
		expectCount('groups', groups.length, (records.length / 100) * GROUPS_PER_HUNDRED);
	});
}

export async function measureRanking(): Promise<Row[]> {
	// Through JSON, so that the strings lie in memory as those of a reply do.
	const records = JSON.parse(
		JSON.stringify(Array.from({ length: LOGINS }, (_, index) => login(index))),
	) as JsonRecord[];
	const ms = await timeBoth(
		{ today: TODAY, release: released() },
		3,
		async (code) => await timeToRankAndGroup(records, code),
	);
	return [
		{
			measure: `Ranking, masking and grouping ${count(LOGINS)} logins, in CPU time`,
			measured: besideRelease(ms),
		},
	];
}
