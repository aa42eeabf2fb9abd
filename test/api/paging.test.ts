import { inVirtualTime } from '../../dev/virtual';
import { Fault } from '../../nodes/ThreatIntel/core/fault';
import { readList } from '../../nodes/ThreatIntel/api/paging';

const LATENCY_MS = 300;

/** Reads all of a list of 10 records a page, and counts the time in round trips. */
async function readAll(records, settings = {}) {
	const service = { empty: true, pageSize: 10, order: 'oldestFirst', latencyMs: LATENCY_MS, ...settings };
	return await inVirtualTime(service, async (world) => {
		world.sandbox.watchlists.watch('bin', '411111');
		const cards = world.sandbox.records.addMany('card', '411111', records);
		if (settings.fault) world.sandbox.faults.inject(settings.fault);
		const start = Date.now();
		const output = await world.run({
			resource: 'dataLeak',
			operation: 'getCards',
			bin: '411111',
			returnAll: true,
		});
		expect(output.map(({ cardid }) => cardid)).toEqual(cards.map(({ cardid }) => cardid));
		return { requests: world.sandbox.requests.length, roundTrips: (Date.now() - start) / LATENCY_MS };
	});
}

test.each(['empty', 'lastPage', 400, 404])(
	'100 pages without totals take a sixth of the round trips and few more requests, where past the end comes %s',
	async (pastEnd) => {
		const { requests, roundTrips } = await readAll(1000, { pastEnd });
		expect(requests).toBeLessThanOrEqual(110);
		expect(roundTrips).toBeLessThan(100 / 6);
	},
);

test.each([
	['hasMore', 15, 2],
	['hasMore', 30, 3],
	['none', 15, 3],
	['none', 30, 4],
	['totals', 95, 10],
])('with paging by %s, %i records cost %i requests', async (paging, records, requests) => {
	expect((await readAll(records, { paging })).requests).toBe(requests);
});

test('a list that was read before is read at full width from the start, however it has changed', async () => {
	await inVirtualTime({ empty: true, pageSize: 10, latencyMs: LATENCY_MS }, async (world) => {
		const { watchlists, records, requests } = world.sandbox;
		watchlists.watch('bin', '411111');
		const read = async (parameters = { returnAll: true }) => {
			const start = Date.now();
			const sent = requests.length;
			const { length } = await world.run({
				resource: 'dataLeak',
				operation: 'getCards',
				bin: '411111',
				...parameters,
			});
			return {
				length,
				requests: requests.length - sent,
				roundTrips: Math.round((Date.now() - start) / LATENCY_MS),
			};
		};
		const cards = records.addMany('card', '411111', 1000);
		expect(await read()).toMatchObject({ length: 1000, roundTrips: 16 });
		expect(await read()).toEqual({ length: 1000, requests: 100, roundTrips: 13 });
		expect(await read({ limit: 5 })).toMatchObject({ length: 5, requests: 1 });
		records.addMany('card', '411111', 55);
		expect(await read()).toMatchObject({ length: 1055 });
		records.remove(cards);
		expect(await read()).toMatchObject({ length: 55 });
		expect(await read()).toMatchObject({ length: 55, requests: 6 });
	});
});

test('a page past the end may fail or hang', async () => {
	await readAll(200, { fault: { type: 'status', status: 500, page: 21 } });
	expect((await readAll(200, { fault: { type: 'hang', page: 21 } })).roundTrips).toBeLessThan(10);
});

test.each([100, 105])('a total that is clamped at %i cuts nothing off', async (clampTotalAt) => {
	await readAll(250, { paging: 'totals', clampTotalAt });
});

test('a list that refuses deep pages is an error, and not cut short', async () => {
	await expect(readAll(250, { deepestRecord: 100 })).rejects.toThrow('rejected the request');
});

describe('readList', () => {
	/** Gives the pages asked for before each page was handed over, and how the walk ended. */
	async function walk(length, options, { says = true, pastEnd = undefined } = {}) {
		const asked = [];
		const read = async (number) => {
			asked.push(number);
			if (number > length && pastEnd) throw new Fault('rejected', 'No', 'No', { status: pastEnd });
			return {
				number,
				records: number > length ? [] : [{ number }],
				hasMore: says ? number < length : undefined,
			};
		};
		const askedBy = [];
		const { type } = await readList({ read, keyOf: JSON.stringify }, { ahead: () => 16, ...options }, () => {
			askedBy.push(asked.length);
			return 'on';
		});
		return { askedBy, ending: type };
	}

	test('reads ahead to where the list ended last time, and no further until it has to', async () => {
		expect((await walk(5, { expectedPages: 5 })).askedBy).toEqual([5, 5, 5, 5, 5]);
		expect((await walk(7, { expectedPages: 5 })).askedBy).toEqual([5, 5, 5, 5, 5, 6, 7]);
	});

	test('does not guess unless it may read ahead', async () => {
		expect((await walk(6, { ahead: () => 1 })).askedBy).toEqual([1, 2, 3, 4, 5, 6]);
	});

	test('tells a refusal from an end', async () => {
		expect((await walk(6, {}, { pastEnd: 400 })).ending).toBe('complete');
		expect((await walk(6, {}, { says: false })).ending).toBe('complete');
		expect((await walk(6, {}, { says: false, pastEnd: 400 })).ending).toBe('doubtful');
	});

	test.each([
		['a full page', 10],
		['a short page', 25],
		['its only page', 100],
	])('a list that announces 55 records and ends after 30, on %s, is cut off', async (_, pageSize) => {
		const all = Array.from({ length: 30 }, (_, id) => ({ id }));
		const lastPage = Math.ceil(55 / pageSize);
		const read = async (number) => ({
			number,
			total: 55,
			lastPage,
			pageSize,
			hasMore: number < lastPage,
			records: all.slice((number - 1) * pageSize, number * pageSize),
		});
		expect(await readList({ read, keyOf: JSON.stringify }, {}, () => 'on')).toMatchObject({
			type: 'cutOff',
			fault: { message: 'The service announced 55 records, but the list ended after 30' },
		});
	});
});
