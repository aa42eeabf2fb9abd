import { startSandbox } from '../../dev/sandbox';
import { START, World } from '../../dev/virtual';
import { installClock } from '../../dev/virtual/clock';
import { PublishedTrigger, runAction } from './n8n';

/** Set during a test in virtual time. */
let clock;

/** `defaults` are settings of every node. */
function serviceWith(defaults) {
	const service = {
		sandbox: undefined,
		credential: undefined,
		send: undefined,
		run: async (parameters, { credential = {}, ...options } = {}) =>
			await runAction({ ...service.credential, ...credential }, parameters, {
				...defaults,
				...options,
				send: service.send,
			}),
		/** `settings` may hold `typeVersion` and `timezone`. */
		publish: (parameters = {}, settings = {}) =>
			new PublishedTrigger({ ...service.credential }, parameters, undefined, {
				...defaults,
				...settings,
				send: service.send,
			}),
		sent: () =>
			service.sandbox.requests.map(({ method, path, query, body }) => ({ method, path, query, body })),
		pagesRead: (pathEnd) =>
			service.sandbox.requests
				.filter(({ path }) => path.endsWith(pathEnd))
				.map(({ query }) => Number(query.page)),
		forgetRequests: () => void (service.sandbox.requests.length = 0),
	};
	return service;
}

/** A new sandbox for each test, with the nodes' credential pointed at it. */
export function useSandbox(options = {}, defaults = {}) {
	const service = serviceWith(defaults);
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

/** The same with no socket and in virtual time, where no wait costs anything. */
export function useVirtualSandbox(options = {}, defaults = {}) {
	const service = serviceWith(defaults);
	let endTest, ticking;
	beforeEach(() => {
		clock = installClock(START);
		ticking = clock.settle(new Promise((resolve) => (endTest = resolve)));
		const world = new World(clock, options);
		const { credential, send } = world.setup({});
		Object.assign(service, { sandbox: world.sandbox, credential, send });
	});
	afterEach(async () => {
		endTest();
		await ticking;
		clock.uninstall();
		clock = undefined;
	});
	return service;
}

/** Moves the wall clock on. Timers and the clock that measures requests run as usual. */
export function passMinutes(minutes) {
	const later = Date.now() + minutes * 60_000;
	if (clock) clock.setWallClock(later);
	else jest.spyOn(Date, 'now').mockImplementation(() => later);
}

export const locator = (mode, value) => ({ __rl: true, mode, value });

export function mostAtOnce(requests) {
	const isUnderWayAt = (time) => (request) => request.startedAt <= time && time < request.endedAt;
	return Math.max(...requests.map(({ startedAt }) => requests.filter(isUnderWayAt(startedAt)).length));
}
