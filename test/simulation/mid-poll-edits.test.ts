import { inWorld, playHistory } from './play';

const poll = (during = []) => ({ type: 'poll', minutesLater: 70, budget: Infinity, during });
const edit = (name) => ({ type: 'edit', target: 0, at: 0, count: 50, edit: name });

const historyWithEditAt = (atRequest) => ({
	seed: 1,
	kinds: ['credential', 'credential'],
	filters: {},
	lateEdits: [],
	requestsPerHour: Infinity,
	floodLimit: Infinity,
	lastingBudget: Infinity,
	storage: 'default',
	firstRun: 'skipExisting',
	maxPerPoll: 200,
	concurrency: 1,
	lists: [
		{
			order: 'oldestFirst',
			paging: 'onePage',
			pastEnd: 'empty',
			pageSize: 1,
			isWatched: true,
			existing: [{ count: 3, identity: 'fields', origin: 'cookies', date: 'past' }],
		},
	],
	steps: [poll(), edit('promote'), edit('renumber'), poll([{ atRequest, mishap: edit('label') }])],
});

test.each([0, 1, 2, 3, 4, 5, 6, 7, 8])(
	'rows that have turned worse come once, though they are edited again at request %i of that poll',
	async (atRequest) => {
		const counts = await inWorld(historyWithEditAt(atRequest), playHistory);
		// A scan that meets a row both before and after the edit may take the second for news.
		expect(counts.new + counts.escalated).toBe(3);
	},
);
