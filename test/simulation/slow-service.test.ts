import { World } from './world';

const list = (shape) => ({
	order: 'oldestFirst',
	paging: 'unannounced',
	pastEnd: 'empty',
	pageSize: 2,
	isWatched: true,
	existing: [{ count: 9, identity: 'id', date: 'none' }],
	...shape,
});

async function playAtBudget(budget, lists) {
	const world = new World({
		...{ seed: 1, version: 1, kinds: ['credential', 'credential'], filters: {} },
		...{ requestsPerHour: Infinity, floodLimit: Infinity },
		storage: 'default',
		firstRun: 'emitExisting',
		maxPerPoll: 200,
		concurrency: 8,
		lists,
	});
	for (let polls = 0; polls < 50; polls++) await world.poll({ minutesLater: 1, budget, during: [] });
	const unfinished = Object.values(world.n8n.liveState.targets).filter(({ progress }) => progress.scan);
	return { emitted: world.ledger.emissions.size, unfinished };
}

test('at one request a poll, a scan ends though the service repeats its last page', async () => {
	expect(await playAtBudget(1, [list({ pastEnd: 'lastPageAgain' })])).toEqual({ emitted: 9, unfinished: [] });
});

test('a scan is not starved by lists whose ends never fit into a poll', async () => {
	const long = list({ paging: 'totals', existing: [{ count: 40, identity: 'id', date: 'none' }] });
	expect(await playAtBudget(6, [list(), list(), long])).toEqual({ emitted: 58, unfinished: [] });
});
