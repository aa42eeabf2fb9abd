import fc from 'fast-check';
import { Random } from '../../dev/sandbox/random';
import { installClock, REAL_CLOCK } from '../../dev/virtual/clock';
import { VirtualTrigger } from '../../dev/virtual/trigger';
import { onePage } from './exchange';
import { history } from './history';
import { START } from './settings';
import { World } from './world';

const YEAR_MS = 365 * 86_400_000;

/** The process keeps a trigger's memory until another one polls long after it. Thousands would fill the heap. */
const lastTrigger = new VirtualTrigger({
	parameters: { events: ['card'], scope: 'custom', bins: '411111' },
	credential: { baseUrl: 'https://last.invalid', apiKey: 'key-of-the-last-trigger' },
	settings: {},
	send: async () => await onePage([]),
});

/** Starts n8n for a history, in virtual time. The same history then always goes the same way. */
export async function inWorld(played, story) {
	const [clock, realRandom, random] = [installClock(START), Math.random, new Random(played.seed)];
	Math.random = () => random.below(2 ** 30) / 2 ** 30;
	const play = async () => {
		const world = new World(played);
		await world.play({ type: 'restart' });
		const outcome = await story(world);
		await REAL_CLOCK.sleep(YEAR_MS);
		await lastTrigger.poll();
		return outcome;
	};
	try {
		return await clock.settle(play());
	} finally {
		Math.random = realRandom;
		clock.uninstall();
	}
}

async function settleAndAudit(world) {
	await world.settle();
	const faults = Object.entries(world.ledger.audit(world.watchlists.watched));
	const broken = faults.filter(([, serials]) => serials.length > 0);
	if (broken.length > 0) throw new Error(JSON.stringify(Object.fromEntries(broken)));
}

/** Rejects if a promise is broken, and otherwise counts what the history came to. */
export async function playHistory(world) {
	const { history, ledger, watchlists } = world;
	for (const step of [...(history.opening ?? []), ...history.steps]) await world.play(step);
	await settleAndAudit(world);
	// Few histories last long enough for a finding to be resolved and then come back.
	if (ledger.counts.resolved > 0) {
		await world.play({ type: 'restart' });
		for (const target of watchlists.watched) await world.play({ type: 'bringBack', target, count: 3 });
		await settleAndAudit(world);
	}
	return ledger.counts;
}

/** Rejects with a history that breaks a promise, or adds up the histories' counts. */
export async function playHistories(numRuns, seed = Number(process.env.SIMULATION_SEED ?? 20_300_101)) {
	const totals = {};
	const keepsPromises = fc.asyncProperty(history, async (played) => {
		for (const [name, count] of Object.entries(await inWorld(played, playHistory)))
			totals[name] = (totals[name] ?? 0) + count;
	});
	// Shrinking takes minutes, which only someone who is watching has.
	await fc.assert(keepsPromises, { numRuns, seed, endOnFailure: process.env.CI !== undefined });
	return totals;
}
