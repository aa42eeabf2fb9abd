import { inRealTime } from '../virtual';
import { Bench } from './in-n8n';
import { CARDS, CREDENTIALS, fill, LARGE, SERVICE, SMALL, VULNERABILITIES, type List } from './lists';
import { count, duration, expectCount, median, versus, type Row } from './report';
import { strainOf } from './strain';
import { readWorkflow, stockReadWorkflow } from './workflows';

async function againstStock(list: List): Promise<Row> {
	return await Bench.with(list, SMALL, async (bench) => {
		const [firstMs = NaN, ...later] = await bench.timeRuns(readWorkflow(bench.source), 6);
		const ms = median(later);
		const requests = bench.sandbox.requests.length;
		const stockMs = Math.min(...(await bench.timeRuns(stockReadWorkflow(bench.source), 2)));
		const stockRequests = bench.sandbox.requests.length;
		return {
			measure: `Reading ${count(SMALL)} ${list.plural}, masked, against the stock read`,
			measured: `${versus(ms, stockMs)}, with ${requests} requests against ${stockRequests}. The first read: ${duration(firstMs)}`,
		};
	});
}

async function underLimit(bench: Bench): Promise<Row> {
	const { settings, requests } = bench.sandbox;
	settings.requestsPerSecond = 10;
	const ms = median(await bench.timeRuns(readWorkflow(bench.source), 1));
	const refused = requests.filter(({ status }) => status === 429).length;
	return {
		measure: `Reading ${count(SMALL)} credentials against a limit of 10 requests a second`,
		measured: `complete in ${duration(ms)}, ${refused} of ${requests.length} requests refused`,
	};
}

async function atLargeSize(bench: Bench): Promise<Row> {
	const ms = median(await bench.timeRuns(readWorkflow(bench.source), 1));
	return {
		measure: `Reading ${count(LARGE)} credentials, masked`,
		measured: `${duration(ms)}, with ${count(bench.sandbox.requests.length)} requests`,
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
	const [stalls, rows]: [number[], Row[]] = [[], []];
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
