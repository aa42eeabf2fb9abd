import { startSandbox } from '../../dev/sandbox';
import { PublishedTrigger, runAction } from './n8n';

/** A new sandbox for each test, with the nodes' credential pointed at it. */
export function useSandbox(options = {}) {
	const service = {
		sandbox: undefined,
		credential: undefined,
		run: async (parameters, runOptions = {}) =>
			await runAction({ ...service.credential, ...runOptions.credential }, parameters, runOptions),
		/** `settings` may hold `typeVersion` and `timezone`. */
		publish: (parameters = {}, settings = {}) =>
			new PublishedTrigger({ ...service.credential }, parameters, undefined, settings),
		sent: () =>
			service.sandbox.requests.map(({ method, path, query, body }) => ({ method, path, query, body })),
		pagesRead: (pathEnd) =>
			service.sandbox.requests
				.filter(({ path }) => path.endsWith(pathEnd))
				.map(({ query }) => Number(query.page)),
		forgetRequests: () => void (service.sandbox.requests.length = 0),
	};
	beforeEach(async () => {
		service.sandbox = await startSandbox(options);
		service.credential = { baseUrl: service.sandbox.url, apiKey: service.sandbox.apiKey };
	});
	afterEach(async () => {
		jest.restoreAllMocks();
		await service.sandbox.close();
	});
	return service;
}

/** Moves the wall clock on. Timers and the clock that measures requests run as usual. */
export function passMinutes(minutes) {
	const later = Date.now() + minutes * 60_000;
	jest.spyOn(Date, 'now').mockImplementation(() => later);
}

export const locator = (mode, value) => ({ __rl: true, mode, value });

export function mostAtOnce(requests) {
	const isUnderWayAt = (time) => (request) => request.startedAt <= time && time < request.endedAt;
	return Math.max(...requests.map(({ startedAt }) => requests.filter(isUnderWayAt(startedAt)).length));
}
