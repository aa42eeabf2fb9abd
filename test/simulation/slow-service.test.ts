import { inWorld } from './play';

const list = (shape) => ({
	order: 'oldestFirst',
	paging: 'unannounced',
	pastEnd: 'empty',
	pageSize: 2,
	isWatched: true,
	existing: [{ count: 9, identity: 'id', date: 'none' }],
	...shape,
});

async function playAtBudget(budget, concurrency, lists) {
	const history = {
		seed: 1,
		kinds: ['credential', 'credential'],
		filters: {},
		requestsPerHour: Infinity,
		floodLimit: Infinity,
		storage: 'default',
		firstRun: 'emitExisting',
		maxPerPoll: 200,
		concurrency,
		lists,
		steps: [],
	};
	return await inWorld(history, async (world) => {
		for (let polls = 0; polls < 50; polls++) await world.poll({ minutesLater: 1, budget, during: [] });
		const { state } = world.trigger.staticData.global.threatIntelTriggers.trigger;
		const unfinished = Object.values(state.targets).filter(({ progress }) => progress.scan);
		return { emitted: world.ledger.emissions.size, unfinished };
	});
}

test('at one request a poll, a scan ends though the service repeats its last page', async () => {
	expect(await playAtBudget(1, 1, [list({ pastEnd: 'lastPageAgain' })])).toEqual({
		emitted: 9,
		unfinished: [],
	});
});

test.each([1, 8])(
	'a scan is not starved by lists whose ends never fit into a poll, at %i requests at once',
	async (concurrency) => {
		const long = list({ paging: 'totals', existing: [{ count: 40, identity: 'id', date: 'none' }] });
		expect(await playAtBudget(6, concurrency, [list(), list(), long])).toEqual({
			emitted: 58,
			unfinished: [],
		});
	},
);
