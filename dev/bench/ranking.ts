import { collect, type Listed } from '../../nodes/ThreatIntel/actions/finding/collect';
import { atOnce } from '../../nodes/ThreatIntel/core/steps';
import type { JsonRecord } from '../../nodes/ThreatIntel/core/json';
import { presentInSteps } from '../../nodes/ThreatIntel/findings/output';
import { ParsedRecord } from '../../nodes/ThreatIntel/records/record';
import { VERSIONS } from '../../nodes/ThreatIntel/versions';
import { PAGE_SIZE } from './lists';
import { count, duration, expectCount, median, repeat, times, type Row } from './report';
import { cpuMsOf } from './strain';
import { STYLE } from './style';

const [SMALL, LARGE] = [10_000, 100_000];
const DOMAIN = 'example.com';

/** Of every 100 logins, 40 are one infected device's, 30 belong to ten people, and 30 to one person each. */
const GROUPS_PER_HUNDRED = 41;

function login(index: number): JsonRecord {
	const [hundred, place] = [Math.floor(index / 100), index % 100];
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

function listOf(records: JsonRecord[]): Listed {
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
		parse: (fields) => new ParsedRecord('credential', fields, { rules: VERSIONS[2], domain: DOMAIN }),
	};
}

/** All that Finding > Get Many does with the pages that it has read. */
async function timeToRankAndGroup(records: JsonRecord[]): Promise<number> {
	const organisation = {
		domains: new Set([DOMAIN]),
		executives: new Set<string>(),
		staffSites: new Set([`app-1.${DOMAIN}`]),
		isComplete: true,
	};
	return await cpuMsOf(async () => {
		const { finds } = await collect([listOf(records)], { organisation, concurrency: 1, matches: () => true });
		const groups = atOnce(presentInSteps('group', finds, STYLE));
		expectCount('groups', groups.length, (records.length / 100) * GROUPS_PER_HUNDRED);
	});
}

export async function measureRanking(): Promise<Row[]> {
	const records = Array.from({ length: LARGE }, (_, index) => login(index));
	// In turns, since the machine's speed drifts by more than the goal leaves room for.
	const rounds = await repeat(3, async () => {
		let smallMs = 0;
		for (let start = 0; start < LARGE; start += SMALL)
			smallMs += await timeToRankAndGroup(records.slice(start, start + SMALL));
		return { small: smallMs / (LARGE / SMALL), large: await timeToRankAndGroup(records) };
	});
	const [small, large] = [
		median(rounds.map((round) => round.small)),
		median(rounds.map((round) => round.large)),
	];
	return [
		{
			measure: `Ranking, masking and grouping ${count(LARGE)} logins, against ${count(SMALL)}`,
			measured: `${duration(large)} of CPU against ${duration(small)}: ${times(large / small)}`,
			goal: { text: '11× at most', isMet: large / small <= 11 },
		},
	];
}
