import { createGate } from '../../core/gate';
import type { Surroundings } from './classify';
import { checkEnds } from './ends';
import { TargetReader } from './reader';
import { advanceScan, scanNeeded } from './scan';
import type { Job } from './schedule';

/** A list this short is nothing but its ends, so a scan of it is a check too. */
const SHORT_LIST_PAGES = 2;
/** What a check costs beyond this is known news. */
export const CHECK_REQUESTS = 2;

/** Carries out the jobs as far as the poll's time allows. Long scans cannot keep any list's ends from being read. */
export async function readAll(jobs: Job[], around: Surroundings): Promise<TargetReader[]> {
	const { policy } = around.plan;
	const [checkGate, scanGate] = [createGate(policy.concurrency), createGate(policy.concurrency)];
	let scansUnderWay = 0;
	// Twice the concurrency, so that one slow page leaves no connection idle.
	const pagesAhead = () => Math.ceil((2 * policy.concurrency) / scansUnderWay);

	async function scan(reader: TargetReader, routinePages: number): Promise<void> {
		const isRoutine = scanNeeded(reader.progress, policy, around.now) === 'routine';
		scansUnderWay++;
		const requests = await reader.try(async () => await advanceScan(reader, routinePages, pagesAhead));
		scansUnderWay--;
		if (isRoutine) reader.spent.scan = requests;
	}

	async function check(reader: TargetReader, wasCutShort: boolean): Promise<void> {
		const requests = await reader.try(async () => await checkEnds(reader));
		reader.spent.check = Math.min(requests, CHECK_REQUESTS);
		reader.isChecked = !reader.fault && !reader.ranOutOfTime;
		// A check starts afresh in each poll, and a scan does not. So only a scan gets through a very slow list.
		if (wasCutShort && reader.ranOutOfTime && reader.pagesRead > 0 && !reader.progress.scan)
			reader.progress.owesScan = true;
	}

	async function carryOut({ member, checks, wasCutShort, routinePages }: Job): Promise<TargetReader> {
		const reader = new TargetReader(member, around);
		const { progress } = reader;
		const undecided = around.outbox.undecidedOf(member.target.key);
		if (undecided.length > 0) await reader.classifier.reconsider(undecided, progress);
		const need = () => scanNeeded(progress, policy, around.now);
		const { lastPage } = progress;
		const startsScan =
			(progress.scan?.nextPage ?? 1) === 1 &&
			(need() === 'exempt' || (need() && routinePages > (lastPage ?? 0)));

		if (startsScan && lastPage !== undefined && lastPage <= SHORT_LIST_PAGES && !reader.mustPause) {
			await checkGate(async () => await scan(reader, routinePages));
			return reader;
		}
		const isUnread = startsScan && lastPage === undefined;
		if (checks && !isUnread) {
			await checkGate(async () => await check(reader, wasCutShort));
			if (reader.pagesRead === 0) return reader;
		}
		if (need()) await scanGate(async () => await scan(reader, routinePages));
		return reader;
	}

	return await Promise.all(jobs.map(carryOut));
}
