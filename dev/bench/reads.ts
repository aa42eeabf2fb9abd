import { setTimeout } from 'node:timers/promises';
import { inRealTime } from '../virtual';
import { Bench } from './in-n8n';
import { CARDS, CREDENTIALS, fill, LARGE, SERVICE, SMALL, VULNERABILITIES, type List } from './lists';
import { besideRelease, timeBoth, type Both } from './release';
import { count, duration, expectCount, median, times, type Row } from './report';
import { strainOf } from './strain';
import { readWorkflow, stockReadWorkflow } from './workflows';

const timeRead = async (bench: Bench) => median(await bench.timeRuns(readWorkflow(bench.source), 1));

async function againstStock(list: List): Promise<Row> {
	return await Bench.with(list, SMALL, async (benches) => {
		const { today } = benches;
		const firstMs = await timeBoth(benches, 1, timeRead);
		const ms = await timeBoth(benches, 5, timeRead);
		await timeRead(today);
		const requests = today.sandbox.requests.length;
		const stockMs = Math.min(...(await today.timeRuns(stockReadWorkflow(today.source), 2)));
		const stock = `${duration(stockMs)}: ${times(stockMs / ms.today)}`;
		return {
			measure: `Reading ${count(SMALL)} ${list.plural}, masked, against the stock read`,
			measured: `${besideRelease(ms)} against ${stock}, with ${requests} requests against ${today.sandbox.requests.length}. The first read: ${besideRelease(firstMs)}`,
		};
	});
}

async function underLimit({ today, release }: Both<Bench>): Promise<Row> {
	const { settings, requests } = today.sandbox;
	settings.requestsPerSecond = 10;
	const releaseMs = await timeRead(release);
	// The service forgets the release's requests before ours begin.
	await setTimeout(2000);
	const ms = { release: releaseMs, today: await timeRead(today) };
	const refused = requests.filter(({ status }) => status === 429).length;
	return {
		measure: `Reading ${count(SMALL)} credentials against a limit of 10 requests a second`,
		measured: `complete in ${besideRelease(ms)}, ${refused} of ${requests.length} requests refused`,
	};
}

async function atLargeSize(benches: Both<Bench>): Promise<Row> {
	return {
		measure: `Reading ${count(LARGE)} credentials, masked`,
		measured: besideRelease(await timeBoth(benches, 1, timeRead)),
	};
}

async function stallOfRead(list: List): Promise<number> {
	return await inRealTime(SERVICE, async (world) => {
		fill(world.sandbox, list, SMALL);
		const read = async () => expectCount('records', (await world.run(list.parameters)).length, SMALL);
		return (await strainOf(read)).stallMs;
	});
}

export async function measureReads(): Promise<Row[]> {
	const stalls: number[] = [];
	const rows: Row[] = [];
	const lists = [CREDENTIALS, CARDS, VULNERABILITIES];
	for (const list of lists) stalls.push(await stallOfRead(list));
	for (const list of lists) rows.push(await againstStock(list));
	const stallMs = Math.max(...stalls);
	return [
		...rows,
		{
			measure: 'Longest stall of the event loop in those three reads',
			measured: duration(stallMs),
		},
		await Bench.with(CREDENTIALS, SMALL, underLimit),
		await Bench.with(CREDENTIALS, LARGE, atLargeSize),
	];
}
