import { inRealTime, type World } from '../virtual';
import { serveOnDemand } from './large';
import { fill, itemsOf, PAGE_SIZE, takeBaseline, VULNERABILITIES } from './lists';
import { duration, expectCount, median, repeat, type Row } from './report';
import { cpuMsOf, strainOf } from './strain';

const RECORDS = 1_000_000;
const PAGES = RECORDS / PAGE_SIZE;

function bodyOf(page: number) {
	const vulnerabilities = Array.from({ length: page <= PAGES ? PAGE_SIZE : 0 }, (_, index) => {
		const id = (page - 1) * PAGE_SIZE + index + 1;
		return {
			id,
			domainid: 101,
			host: `host-${id}.example.com`,
			name: 'TLS 1.0 is enabled',
			severity: 'medium',
			type: 'ssl',
		};
	});
	const pagination = { totalPages: PAGES, totalRecords: RECORDS, pageSize: PAGE_SIZE };
	return { vulnerabilities, pagination };
}

async function watchMillion(world: World): Promise<Row[]> {
	fill(world.sandbox, VULNERABILITIES, 0);
	const asked = new Set<number>();
	serveOnDemand(world.sandbox, (page) => {
		if (page <= PAGES) asked.add(page);
		return bodyOf(page);
	});
	const trigger = world.publish({ events: ['vulnerability'], options: { requestsPerHour: 0 } });
	const pollQuietly = async () => expectCount('findings', itemsOf([await trigger.poll()]).length, 0);

	const baseline = await strainOf(async () => await takeBaseline(async () => await trigger.poll()));
	expectCount('pages', asked.size, PAGES);
	const quietMs = await repeat(5, async () => await cpuMsOf(pollQuietly));

	asked.clear();
	trigger.republish({ options: { requestsPerHour: 0, fullScanMinutes: 0 } });
	const rescan = await strainOf(async () => {
		for (let polls = 0; polls < 20 && asked.size < PAGES; polls++) await pollQuietly();
	});
	expectCount('pages', asked.size, PAGES);

	const megabytes = Math.max(baseline.megabytes, rescan.megabytes);
	const stallMs = Math.max(baseline.stallMs, rescan.stallMs);
	return [
		{
			measure: 'A quiet poll with a million remembered',
			measured: `${duration(median(quietMs))} of CPU`,
		},
		{
			measure: 'A scan of a million',
			measured: `${megabytes.toFixed(0)} MB of extra memory, longest stall ${duration(stallMs)}`,
		},
	];
}

export const measureMillion = async (): Promise<Row[]> => await inRealTime({ empty: true }, watchMillion);
