const DAY_MS = 86_400_000;
export const START = Date.UTC(2030, 0, 1);
export const SINCE = START - 10 * DAY_MS;

const orOff = (limit) => (limit === Infinity ? 0 : limit);

/** What a history's trigger is set to. */
export const parametersOf = (history) => ({
	events: [...new Set(history.kinds)],
	statuses: ['new', 'escalated', 'relisted', 'resolved', 'reopened'],
	firstRun: history.firstRun,
	since: new Date(SINCE).toISOString(),
	output: history.isGrouped ? 'group' : 'finding',
	options: {
		...history.filters,
		maxPerPoll: history.maxPerPoll,
		maxConcurrency: history.concurrency,
		requestsPerHour: orOff(history.requestsPerHour),
		floodLimit: orOff(history.floodLimit),
		fullScanMinutes: 60,
		resolveAfterHours: 1,
		// So that an item shows which row it was made from, and what that held.
		revealSecrets: true,
	},
});
