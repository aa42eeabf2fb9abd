import { Bench } from './in-n8n';
import { CONCURRENCY, CREDENTIALS, LARGE, LATENCY_MS, PAGE_SIZE, SMALL } from './lists';
import { count, duration, median, times, versus, type Row } from './report';
import { stockWatchWorkflow } from './workflows';

const FLOOR_MS = ((LARGE / PAGE_SIZE) * LATENCY_MS) / CONCURRENCY;

const timePolls = async (bench: Bench, scans: number) => ({
	quietMs: await bench.timeQuietPoll(),
	scanMs: await bench.timeFullScan(scans),
});

export async function measurePolls(): Promise<Row[]> {
	const small = await Bench.with(CREDENTIALS, SMALL, async (bench) => ({
		// Its first run fills the history, and the others find nothing new.
		stockMs: median((await bench.timeRuns(stockWatchWorkflow(bench.source, SMALL), 2)).slice(1)),
		...(await timePolls(bench, 3)),
	}));
	const large = await Bench.with(CREDENTIALS, LARGE, async (bench) => await timePolls(bench, 1));
	return [
		{
			measure: `A poll with nothing new among ${count(SMALL)} credentials, against the stock workflow`,
			measured: versus(small.quietMs, small.stockMs),
		},
		{ measure: `The same poll among ${count(LARGE)}`, measured: duration(large.quietMs) },
		{
			measure: `A full scan of ${count(LARGE)} credentials, against the floor of ${duration(FLOOR_MS)}`,
			measured: `${duration(large.scanMs)}: ${times(large.scanMs / FLOOR_MS)}`,
		},
		{
			measure: `The same, against a full scan of ${count(SMALL)} in ${duration(small.scanMs)}`,
			measured: times(large.scanMs / small.scanMs),
		},
	];
}
