import { Bench } from './in-n8n';
import { CONCURRENCY, CREDENTIALS, LARGE, LATENCY_MS, PAGE_SIZE, SMALL } from './lists';
import { besideRelease, timeBoth, type Both } from './release';
import { count, duration, median, times, type Row } from './report';
import { stockWatchWorkflow } from './workflows';

const FLOOR_MS = ((LARGE / PAGE_SIZE) * LATENCY_MS) / CONCURRENCY;

const timePolls = async (benches: Both<Bench>, scans: number) => ({
	quietMs: await timeBoth(benches, 1, async (bench) => await bench.timeQuietPoll()),
	scanMs: await timeBoth(benches, 1, async (bench) => await bench.timeFullScan(scans)),
});

/** Its first run fills the history, and the second finds nothing new. */
const timeStockPoll = async (bench: Bench) =>
	median((await bench.timeRuns(stockWatchWorkflow(bench.source, SMALL), 2)).slice(1));

export async function measurePolls(): Promise<Row[]> {
	const small = await Bench.with(CREDENTIALS, SMALL, async (benches) => ({
		stockMs: await timeStockPoll(benches.today),
		...(await timePolls(benches, 3)),
	}));
	const large = await Bench.with(CREDENTIALS, LARGE, async (benches) => await timePolls(benches, 1));
	return [
		{
			measure: `A poll with nothing new among ${count(SMALL)} credentials, against the stock workflow`,
			measured: `${besideRelease(small.quietMs)} against ${duration(small.stockMs)}: ${times(small.stockMs / small.quietMs.today)}`,
		},
		{ measure: `The same poll among ${count(LARGE)}`, measured: besideRelease(large.quietMs) },
		{ measure: `A full scan of ${count(SMALL)} credentials`, measured: besideRelease(small.scanMs) },
		{
			measure: `A full scan of ${count(LARGE)}, against the floor of ${duration(FLOOR_MS)}`,
			measured: `${besideRelease(large.scanMs)}: ${times(large.scanMs.today / FLOOR_MS)}`,
		},
	];
}
