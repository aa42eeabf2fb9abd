import { attempt, Fault } from '../../../nodes/ThreatIntel/core/fault';
import { MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { DatabaseFault } from '../database/faults';
import type { WorkRow } from '../database/tables/names';
import type { TicketPollRow } from '../database/tables/tickets';
import { noteOutage } from '../store/outages';
import { passTime } from '../store/clock';
import type { Store } from '../store/store';
import type { Cause } from '../store/transaction';
import { withLock, type Lock } from '../work/lock';
import { finishWork, hasDueWork, readDueWork } from '../work/queue';
import { loadTickets, routeSomeFindings } from './load';
import type { TicketResult } from './output';
import { pollTickets, readPoll, savePoll } from './poll';
import { reportBacklog } from './problems';
import { TicketReconciler } from './reconciler';
import { startTicketRun } from './start';
import type { TicketSystem } from './systems/system';
import type { TicketPolicy, TicketSetup } from './ticket';
import { ticketWriter } from './writer';

/** These are worked on at the same time. The queue is read anew for each round, so a new P1 overtakes the rest. */
const CASES_PER_ROUND = 16;
/** Then the steps after the node get its output, and the next execution goes on. */
const RUN_MS = 10_000;
/** While cases keep a Name busy, it asks for people's changes no more often than this. */
const POLL_EVERY_MS = 5 * MINUTE_MS;
const PAUSE_MS = { least: 1000, most: 60 * MINUTE_MS };

/** One execution of a built-in ticket operation. */
export interface TicketRun {
	store: Store;
	/** Of its Case Trigger. */
	name: string;
	cause: Cause;
	/** The system's label. */
	system: string;
	policy: TicketPolicy;
	searchLagMs: number;
	/** The system's own settings, of which only a change matters here. */
	settings: unknown;
	connect(): Promise<TicketSystem>;
}

const setupOf = (
	{ store, system, policy }: TicketRun,
	{ site, format, limits }: TicketSystem,
): TicketSetup => ({
	...policy,
	store,
	system,
	site,
	format,
	limits,
});

/** The most urgent cases that are due, all of one priority, so that no lesser one takes the room of another. */
export async function nextRound(store: Store, name: string): Promise<WorkRow[]> {
	const due = await readDueWork(store.db, name, CASES_PER_ROUND);
	return due.filter(
		({ priority, isBacklog }) => priority === due[0]?.priority && isBacklog === due[0].isBacklog,
	);
}

/** A batch of cards may have tens of thousands that need a route, so each transaction takes a part. */
export async function routeInParts(setup: TicketSetup, caseIds: string[]): Promise<void> {
	let isDone = false;
	while (!isDone)
		isDone = await setup.store.write(
			{ actor: setup.system },
			async ({ db }) => await routeSomeFindings(db, setup, caseIds),
		);
}

async function workRound(reconciler: TicketReconciler, setup: TicketSetup, round: WorkRow[]): Promise<void> {
	const { store, system } = setup;
	const caseIds = round.map(({ caseId }) => caseId);
	await routeInParts(setup, caseIds);
	const tickets = await loadTickets(store.db, setup, caseIds);
	// Each case runs to its end, even if another fails: no request may outlive the lock.
	const outcomes = await Promise.all(
		caseIds.map(
			async (id) => await attempt(() => reconciler.reconcile(tickets.filter(({ row }) => row.caseId === id))),
		),
	);
	await store.write({ actor: system }, async ({ db }) => {
		for (const [index, work] of round.entries()) {
			const comeBackAt = outcomes[index];
			if (comeBackAt instanceof Fault) throw comeBackAt;
			await finishWork(db, work, comeBackAt);
		}
	});
}

/** Works through the queue for a few seconds. It throws a fault that concerns the whole system. */
async function work(run: TicketRun, lock: Lock, poll: TicketPollRow, results: TicketResult[]): Promise<void> {
	const { store, name, searchLagMs } = run;
	const endsAt = performance.now() + RUN_MS;
	const sincePollMs = Math.abs(Date.now() - (poll.changesListedAt ?? 0));
	let needsPoll = sincePollMs >= POLL_EVERY_MS || !(await hasDueWork(store.db, name));

	const system = await run.connect();
	const setup = setupOf(run, system);
	await startTicketRun(setup, name, [run.policy, run.settings, system.site]);
	const write = ticketWriter(setup, { ...run.cause, actor: run.system, name }, lock);
	const reconciler = new TicketReconciler(system, write, searchLagMs);

	for (let hasWorked = false; performance.now() < endsAt || needsPoll; hasWorked = true) {
		const round = await nextRound(store, name);
		if (round.length > 0) await workRound(reconciler, setup, round);
		results.push(...reconciler.results.splice(0));

		const faults = reconciler.systemFaults.splice(0);
		const slowDown = faults.find(({ code }) => code === 'rateLimited');
		if (slowDown) throw slowDown;
		// If the system is down, connecting fails too, and the other cases need not each find that out.
		if (faults.length > 0) await run.connect();

		// The lists may take a while, so the most urgent cases have gone first.
		if (needsPoll) await pollTickets(system, setup, poll, searchLagMs);
		else if (round.length === 0) {
			if (hasWorked) await store.write({ actor: run.system }, async (tx) => await reportBacklog(tx, setup));
			return;
		}
		needsPoll = false;
	}
}

/** Puts off all that is due, so that no execution starts before the system wants to hear from us again. */
async function pauseWork(store: Store, name: string, until: number): Promise<void> {
	await store.write({ actor: name }, async ({ db }) => {
		await db
			.updateTable('work')
			.set({ dueAt: until })
			.where('name', '=', name)
			.where('dueAt', '<', until)
			.execute();
	});
}

async function runLocked(run: TicketRun, lock: Lock): Promise<TicketResult[]> {
	const { store, name, system } = run;
	const poll = await readPoll(store.db, name);
	const { pausedUntil } = poll;
	const leftMs = (pausedUntil ?? 0) - Date.now();
	// A wait that is longer than any can be was stored before the clock went back.
	if (pausedUntil !== null && leftMs > 0 && leftMs <= PAUSE_MS.most) {
		await pauseWork(store, name, pausedUntil);
		return [];
	}

	const results: TicketResult[] = [];
	const outcome = await attempt(async () => await work(run, lock, poll, results));
	const fault = outcome instanceof Fault ? outcome : undefined;
	if (fault instanceof DatabaseFault || fault?.code === 'stopped') throw fault;
	const isSlowedDown = fault?.code === 'rateLimited';
	const pauseMs = Math.min(Math.max(fault?.details.retryAfterMs ?? 0, PAUSE_MS.least), PAUSE_MS.most);
	poll.pausedUntil = isSlowedDown ? Date.now() + pauseMs : null;
	await store.write({ actor: system }, async ({ db }) => await savePoll(db, poll));
	if (poll.pausedUntil !== null) await pauseWork(store, name, poll.pausedUntil);

	// Being slowed down is an outage only once a whole run has got nothing through after its wait.
	const isDown = isSlowedDown ? pausedUntil !== null && results.length === 0 : fault !== undefined;
	await noteOutage(store, system, isDown ? fault?.withCure : undefined);
	// A failed execution has no output, and the steps after the node should hear of the tickets that were made.
	if (fault && !isSlowedDown && results.every(({ result }) => result === 'refused')) throw fault;
	return results;
}

/** Gives what was done, or undefined if another run is at work. It fails while the system is down. */
export async function runTickets(run: TicketRun): Promise<TicketResult[] | undefined> {
	await passTime(run.store);
	return await withLock(run.store, run.system, async (lock) => await runLocked(run, lock));
}
