import type { LoggedRequest } from '../sandbox';
import { inVirtualTime, type World } from '../virtual';
import { addHistory, CARDS, fill, itemsOf, takeBaseline } from './lists';
import { count, duration, expectCount, percent, type Row } from './report';
import { strainOf } from './strain';

const MINUTE_MS = 60_000;
const SLOW_SERVICE = { empty: true, pageSize: 25, latencyMs: 300 };
const TWO_PAGES = SLOW_SERVICE.pageSize + 1;

const numbered = (length: number, nameOf: (index: number) => string) =>
	Array.from({ length }, (_, index) => nameOf(index));

function watchBins({ sandbox }: World, length: number): string[] {
	const bins = numbered(length, (index) => String(400_000 + index));
	for (const bin of bins) {
		sandbox.watchlists.watch('bin', bin);
		addHistory(sandbox, 'card', bin, TWO_PAGES);
	}
	return bins;
}

/** The longest that any page of a leak list went unread. With two pages at most, those are its ends. */
function longestUnreadMs(requests: LoggedRequest[], pages: number, from: number, to: number): number {
	const readAt = new Map<string, number>();
	let longest = 0;
	for (const { path, query, startedAt } of requests) {
		const isEnd = Number(query.page) <= (query.email ? 1 : 2);
		if (!path.includes('/dataleaks/') || !isEnd) continue;
		const page = path + JSON.stringify(query);
		longest = Math.max(longest, startedAt - (readAt.get(page) ?? from));
		readAt.set(page, startedAt);
	}
	expectCount('pages of leak lists', readAt.size, pages);
	return Math.max(longest, to - Math.min(...readAt.values()));
}

async function aDay(world: World, stalls: number[]): Promise<Row> {
	const { sandbox } = world;
	for (const domain of numbered(50, (index) => `company-${index}.example`)) {
		sandbox.watchlists.watch('domain', domain);
		for (const kind of ['credential', 'vulnerability'] as const) addHistory(sandbox, kind, domain, TWO_PAGES);
	}
	watchBins(world, 200);
	for (const email of numbered(100, (index) => `chief-${index}@example.net`)) {
		sandbox.watchlists.watch('executive', { fullName: 'Test Chief', email });
		addHistory(sandbox, 'credential', email, 2);
	}
	const trigger = world.publish();
	await takeBaseline(async () => await world.pollOnce(trigger));

	sandbox.requests.length = 0;
	const start = Date.now();
	const day = async () =>
		expectCount('findings', itemsOf(await world.poll(trigger, { polls: 24 * 60 })).length, 0);
	stalls.push((await strainOf(day)).stallMs);
	const minutes = longestUnreadMs(sandbox.requests, 2 * 50 + 2 * 200 + 100, start, Date.now()) / MINUTE_MS;
	return {
		measure: 'Requests a day for 50 domains, 200 BINs and 100 executives, polled each minute',
		measured: `${count(sandbox.requests.length)}; the ends of every leak list at least every ${minutes.toFixed(1)} minutes`,
	};
}

/** 80 BINs of two pages get one card each, just as the service begins to allow 60 requests a minute. */
async function cardsUnderLimit(world: World, stalls: number[], workflows: number): Promise<Row> {
	const { settings, records, requests } = world.sandbox;
	const bins = watchBins(world, 80);
	const triggers = Array.from({ length: workflows }, (_, share) => {
		const own = bins.filter((_bin, index) => index % workflows === share);
		return world.publish({ events: ['card'], scope: 'custom', bins: own.join() });
	});
	for (const trigger of triggers) await takeBaseline(async () => await world.pollOnce(trigger));

	settings.requestsPerMinute = 60;
	requests.length = 0;
	const start = Date.now();
	for (const bin of bins) records.add('card', bin);
	const arrivals: number[] = [];
	const pollAll = triggers.map((trigger, index) => async () => {
		await world.clock.sleep((index * MINUTE_MS) / workflows);
		for (const { items, endedAt } of await world.poll(trigger, { polls: 20 }))
			arrivals.push(...(items ?? []).map(() => endedAt - start));
	});
	stalls.push(
		(await strainOf(async () => await Promise.all(pollAll.map(async (poll) => await poll())))).stallMs,
	);

	const minutes = Math.max(...arrivals) / MINUTE_MS;
	const knownAt = (requests.find(({ status }) => status === 429)?.startedAt ?? start) + MINUTE_MS;
	const later = requests.filter(({ startedAt }) => startedAt >= knownAt);
	const refused = later.filter(({ status }) => status === 429).length / later.length;
	const how = `${settings.sendsRetryAfter ? 'with' : 'without'} \`Retry-After\``;
	return {
		measure: `80 new cards under a limit of 60 requests a minute, ${how}${workflows > 1 ? `, for ${workflows} workflows on one key` : ''}`,
		measured: `${arrivals.length} within ${minutes.toFixed(1)} minutes, ${percent(refused)} refused once the limit is known`,
	};
}

async function longBaseline(world: World, stalls: number[]): Promise<Row> {
	fill(world.sandbox, CARDS, 50_000);
	const trigger = world.publish({ events: ['card'] });
	let polls = 0;
	const baseline = async () => (polls = await takeBaseline(async () => await world.pollOnce(trigger)));
	stalls.push((await strainOf(baseline)).stallMs);
	const pages = new Set(
		world.sandbox.requests.map(({ query }) => Number(query.page)).filter((page) => page <= 2000),
	);
	expectCount('pages', pages.size, 2000);
	return {
		measure: 'Polls for the baseline of 50,000 cards, where one page after another takes 30',
		measured: String(polls),
	};
}

export async function measureCost(): Promise<Row[]> {
	const stalls: number[] = [];
	const limited = async (sendsRetryAfter: boolean, workflows: number) =>
		await inVirtualTime(
			{ ...SLOW_SERVICE, sendsRetryAfter },
			async (world) => await cardsUnderLimit(world, stalls, workflows),
		);
	const rows = [
		await inVirtualTime(SLOW_SERVICE, async (world) => await aDay(world, stalls)),
		await limited(true, 1),
		await limited(false, 1),
		await limited(false, 3),
		await inVirtualTime(SLOW_SERVICE, async (world) => await longBaseline(world, stalls)),
	];
	const stallMs = Math.max(...stalls);
	const measure = 'Longest stall of the event loop in the five rows above';
	return [...rows, { measure, measured: duration(stallMs) }];
}
