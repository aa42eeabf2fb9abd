import fc from 'fast-check';
import { history } from './history';
import { World } from './world';

/** Rejects with a history that breaks a promise, or counts what the histories came to. */
export async function playHistories(numRuns) {
	const counts = {
		new: 0,
		escalated: 0,
		relisted: 0,
		resolved: 0,
		reopened: 0,
		unstable: 0,
		floodedFromUnstable: 0,
	};
	const keepsPromises = fc.asyncProperty(history, async (played) => {
		const world = new World(played);
		for (const step of [...(played.opening ?? []), ...played.steps]) await world.play(step);
		const { ledger, watched } = world;
		const settleAndAudit = async () => {
			await world.settle();
			const broken = Object.entries(ledger.audit([...watched])).filter(([, serials]) => serials.length > 0);
			if (broken.length > 0) throw new Error(JSON.stringify(Object.fromEntries(broken)));
		};
		await settleAndAudit();
		// Few histories last long enough for a finding to be resolved and then come back.
		if ([...ledger.emissions.values()].flat().some(({ status }) => status === 'resolved')) {
			world.n8n.restart();
			for (const target of watched) await world.play({ type: 'bringBack', target, count: 3 });
			await settleAndAudit();
		}
		for (const { status } of [...ledger.emissions.values()].flat()) counts[status]++;
		counts.unstable += ledger.unstable.records;
		counts.floodedFromUnstable += ledger.unstable.flooded;
	});
	const seed = Number(process.env.SIMULATION_SEED ?? 20_300_101);
	// Shrinking takes minutes, which only someone who is watching has.
	await fc.assert(keepsPromises, { numRuns, seed, endOnFailure: process.env.CI !== undefined });
	return counts;
}
