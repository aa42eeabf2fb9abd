import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { createAccount } from '../../nodes/ThreatIntel/api/account';
import { Client } from '../../nodes/ThreatIntel/api/client';
import { Fault } from '../../nodes/ThreatIntel/core/fault';
import { parseJson, type JsonRecord } from '../../nodes/ThreatIntel/core/json';
import { openList } from '../../nodes/ThreatIntel/api/lists';
import type { Transport } from '../../nodes/ThreatIntel/api/call';
import { maskRecord } from '../../nodes/ThreatIntel/findings/mask';
import { ParsedRecord } from '../../nodes/ThreatIntel/findings/record';
import { VERSIONS } from '../../nodes/ThreatIntel/versions';
import { Poller } from '../../nodes/ThreatIntel/trigger/scan/poller';
import type { Plan } from '../../nodes/ThreatIntel/trigger/scan/types';
import { duration, expectCount, median, repeat, times, type Row } from './report';

const RECORDS = 1_000_000;
const PAGE_SIZE = 100;
const PAGES = RECORDS / PAGE_SIZE;
const HOUR_MS = 3_600_000;

/** Made on demand, so that the service's own copy of the records is not counted as the trigger's memory. */
function replyOf(page: number): string {
	const vulnerabilities = Array.from({ length: page > PAGES ? 0 : PAGE_SIZE }, (_, index) => {
		const id = (page - 1) * PAGE_SIZE + index;
		return {
			id,
			domainid: 1,
			host: `host-${id}.example.com`,
			name: 'Outdated TLS version',
			severity: 'medium',
			type: 'ssl',
		};
	});
	return JSON.stringify({
		vulnerabilities,
		pagination: { totalPages: PAGES, totalRecords: RECORDS, pageSize: PAGE_SIZE },
	});
}

/** A trigger with one target of a million records and no time limit. Its poll gives the number of requests. */
function createTrigger(): (now: number) => Promise<number> {
	const poller = new Poller();
	const read = (record: JsonRecord) => new ParsedRecord('vulnerability', record, { rules: VERSIONS[1] });
	let state: unknown;
	let requests = 0;
	const transport: Transport = async ({ query }) => {
		requests++;
		await nextTurn();
		return { status: 200, body: parseJson(replyOf(Number(query?.page))) };
	};
	const route = { path: '/', listKey: 'vulnerabilities' };
	const list = openList(
		new Client(
			{ transport, account: createAccount(async () => await nextTurn()), caller: '' },
			{ concurrency: 8 },
		),
		route,
		{},
		(record) => read(record).key,
	);
	const plan: Plan = {
		policy: {
			firstRun: 'skipExisting',
			emitsExistingForNewTargets: false,
			maxPerPoll: 200,
			fullScanMs: HOUR_MS,
			concurrency: 8,
		},
		targets: [
			{
				key: 'only',
				kind: 'vulnerability',
				source: 'domainId',
				name: 'example.com',
				isTyped: true,
				list,
				read,
			},
		],
		baseUrl: 'https://api.example.com',
		idFields: {},
		failures: [],
		unknownSources: [],
		isWanted: () => true,
		present: ({ reading }) => reading.raw.record,
	};
	return async (now) => {
		requests = 0;
		const outcome = await poller.poll({
			now,
			loadsAhead: false,
			load: () => state,
			save: (saved) => (state = saved),
			warn: console.warn,
			withPlan: async (task) => await task(plan),
		});
		if (outcome instanceof Fault) throw outcome;
		expectCount('items', outcome?.length ?? 0, 0);
		return requests;
	};
}

/** The digests live outside V8's heap, so buffers count too. Garbage that is not yet collected is included. */
async function strainOf(task: () => Promise<unknown>): Promise<{ megabytes: number; stallMs: number }> {
	setFlagsFromString('--expose-gc');
	(runInNewContext('gc') as () => void)();
	const inUse = () => process.memoryUsage().heapUsed + process.memoryUsage().external;
	const before = inUse();
	let peak = before;
	const sampler = setInterval(() => (peak = Math.max(peak, inUse())), 10);
	const delays = monitorEventLoopDelay({ resolution: 1 });
	delays.enable();
	// The monitor records a stall only between two of its ticks.
	await sleep(20);
	await task();
	await sleep(20);
	delays.disable();
	clearInterval(sampler);
	return { megabytes: (peak - before) / 1e6, stallMs: delays.max / 1e6 };
}

export async function measureMillion(): Promise<Row[]> {
	const poll = createTrigger();
	const start = Date.now();
	const baseline = await strainOf(async () => expectCount('requests', await poll(start), PAGES + 1));
	const quietMs = await repeat(5, async () => {
		const before = process.cpuUsage();
		expectCount('requests', await poll(start + 60_000), 2);
		const { user, system } = process.cpuUsage(before);
		return (user + system) / 1000;
	});
	const rescan = await strainOf(async () => expectCount('requests', await poll(start + HOUR_MS), PAGES + 3));
	const megabytes = Math.max(baseline.megabytes, rescan.megabytes);
	const stallMs = Math.max(baseline.stallMs, rescan.stallMs);
	return [
		{
			measure: 'A quiet poll with a million remembered',
			measured: `${duration(median(quietMs))} of CPU`,
			goal: { text: '100 ms at most', isMet: median(quietMs) <= 100 },
		},
		{
			measure: 'A scan of a million',
			measured: `${megabytes.toFixed(0)} MB of extra memory, longest stall ${duration(stallMs)}`,
			goal: { text: '150 MB and 100 ms at most', isMet: megabytes <= 150 && stallMs <= 100 },
		},
	];
}

/** Many secrets with one prefix, each repeated, and text that nearly matches every pattern. */
function hostileRecord(size: number): JsonRecord {
	const values = Array.from({ length: size }, (_, index) => `same-prefix-${index}`);
	const nearMisses = ['4111 ', '@a.', '://a', 'pass', 'a:'].map((unit) => unit.repeat(size));
	return { cookies: values, notes: values.map((value) => `seen ${value}`), line: nearMisses };
}

export async function measureMasking(): Promise<Row> {
	const timeOf = async (size: number) => {
		const record = hostileRecord(size);
		const runs = await repeat(5, async () => {
			const before = performance.now();
			maskRecord(record, { isLeak: true });
			return performance.now() - before;
		});
		return median(runs);
	};
	const [small, large] = [await timeOf(5000), await timeOf(50_000)];
	return {
		measure: 'Masking one record with 5,000 and 50,000 repeated secrets',
		measured: `${duration(small)} and ${duration(large)}: ${times(large / small)} for 10× the size`,
	};
}
