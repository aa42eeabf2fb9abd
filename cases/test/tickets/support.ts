import { MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { NOTICE } from '../../src/store/entries';
import { runTickets } from '../../src/tickets/run';
import { card, flawOn, found, password } from '../support/findings';
import { giveName } from '../support/names';
import { useClock, useTenant } from '../support/tenant';
import { connectTo, SYSTEMS } from '../support/ticket-systems';

export const DEFAULT_POLICY = {
	lowestPriority: 'P3',
	ticketsPerHour: 100,
	routes: [],
	dueDays: { P1: 1, P2: 3, P3: 14, P4: 60 },
	acceptDays: 90,
	verifyDays: 7,
	timeZone: 'UTC',
};

export const leak = (name, secret = undefined, context = {}) =>
	found('credential', password(name, secret), context);
export const flaw = (host, severity = 'High', context = {}) =>
	found('vulnerability', flawOn(host, severity), context);
export const cards = (from, count) =>
	Array.from({ length: count }, (_, index) => found('card', card(from + index)));
export const fixed = (host, open) => flaw(host, 'High', { status: 'resolved', open });

/** To match a ticket of a stand-in. */
export const ticket = (priority, isOpen, comments) => ({ priority, isOpen, comments: { length: comments } });

export const textsOf = ({ description, comments }) => [description, ...comments].join('\n');

/** One run of a built-in operation, which reaches its stand-in with no socket between. */
export async function runAgainst(store, standIn, { policy = {}, login = standIn.login() } = {}) {
	const { label } = SYSTEMS.find(({ StandIn }) => standIn instanceof StandIn);
	const whole = { ...DEFAULT_POLICY, ...policy };
	return await runTickets({
		store,
		name: label,
		cause: { actor: 'test' },
		system: label,
		policy: whole,
		searchLagMs: 10 * MINUTE_MS,
		settings: {},
		connect: async () => await connectTo(standIn, { timeZone: whole.timeZone }, login),
	});
}

/** Gives each test a tenant, a stopped clock and a ticket system. */
export function useTickets(label = 'Jira') {
	const tenant = useTenant();
	const clock = useClock();
	const { StandIn } = SYSTEMS.find((system) => system.label === label);
	const scene = {
		tenant,
		clock,
		system: undefined,
		policy: undefined,
		/** Is called with each request before it is sent. What it gives is the reply. */
		intercept: undefined,

		async run() {
			const login = scene.system.login();
			const send = async (request) => (await scene.intercept?.(request)) ?? (await login.send(request));
			return await runAgainst(tenant.store, scene.system, {
				policy: scene.policy,
				login: { ...login, send },
			});
		},

		/** Records these, and gives the tickets after a run that comes a minute later. */
		async after(...findings) {
			await tenant.record(findings.flat(), { timeZone: scene.policy.timeZone });
			clock.pass(MINUTE_MS);
			await scene.run();
			clock.pass(MINUTE_MS);
			return scene.system.tickets();
		},

		/** Makes a change to the first case in a person's name. */
		async decide(change, actor = 'ciso@example.com') {
			const { id } = await scene.theCase();
			await tenant.store.write({ actor }, async (tx) => await change(tx, id));
		},

		theCase: async () => (await tenant.cases())[0],
		theRow: async () => (await tenant.rows('tickets'))[0],
		states: async () => (await tenant.rows('findings')).map(({ state }) => state).sort(),
		entries: async (type) => (await tenant.rows('entries')).filter((entry) => entry.type === type),
		notices: async () => (await scene.entries(NOTICE.type)).map(NOTICE.dataOf),
	};

	beforeEach(async () => {
		scene.system = new StandIn();
		scene.policy = {};
		scene.intercept = undefined;
		await giveName(tenant, { name: label, on: 'ticketWork' });
	});
	return scene;
}
