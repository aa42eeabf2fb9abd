import { createGate } from '../core/gate';
import { isLeak } from '../core/kinds';
import type { Classifier, PollContext } from './classify/classifier';
import { Check } from './cursor/check';
import { ListReader } from './cursor/listReader';
import { Scanner } from './cursor/scan';
import { tagOf } from './state/seenSet';
import type { Watched } from './targets';

/** A check would read all of a list this short, so a scan that is due takes the check's place. */
const SHORT_LIST_PAGES = 2;
/** A check is charged this many requests at most. Any further ones read news, which is never rationed. */
export const CHECK_REQUESTS = 2;
/**
 * The most scans of one list in a poll: one that was under way, two to confirm an edit, and one to emit what is no
 * edit.
 */
const SCANS_IN_ONE_POLL = 4;

/** What to do about one target in this poll. */
export interface Job {
	watched: Watched;
	checks: boolean;
	/** Its last check ran out of time. */
	wasCutShort: boolean;
	/** How many pages a full scan may read if it is merely due. */
	routinePages: number;
}

/** What came of a job. */
export interface Read extends Watched {
	reader: ListReader;
	scanner: Scanner;
	classifier: Classifier;
	/** The requests that count against the allowance. */
	spent: { check: number; scan: number };
	/** Whether the list's ends were read, by a check or by a whole scan. */
	isChecked: boolean;
}

/** Carries out the jobs as far as the poll's time allows. Long scans cannot keep any list's ends from being read. */
export async function readAll(
	jobs: Job[],
	classifierOf: (watched: Watched) => Classifier,
	{ plan, state, now }: PollContext,
): Promise<Read[]> {
	const { concurrency, fullScanMs } = plan.policy;
	const checkGate = createGate(concurrency);
	const scanGate = createGate(concurrency);
	let scansUnderWay = 0;
	// Twice the concurrency, so that one slow page leaves no connection idle.
	const ahead = () => Math.ceil((2 * concurrency) / scansUnderWay);

	async function scan(read: Read, routinePages: number): Promise<void> {
		const { target, cursor, reader, scanner } = read;
		const isRoutine = cursor.scanNeeded(fullScanMs) === 'routine';
		let hasEnded = false;
		const advance = async () =>
			void (hasEnded = await scanner.advance({ fullScanMs, routinePages, ahead }, read.isChecked));
		scansUnderWay++;
		const requests = await reader.counting(advance);
		if (isRoutine) read.spent.scan = requests;
		for (
			let scans = 1;
			hasEnded && isLeak(target.kind) && cursor.saved.owesScan && scans < SCANS_IN_ONE_POLL;
			scans++
		) {
			hasEnded = false;
			await reader.counting(advance);
		}
		scansUnderWay--;
		read.isChecked ||= scanner.ended?.startedAt === now && reader.firstPage !== undefined;
	}

	async function check(read: Read, wasCutShort: boolean): Promise<void> {
		const { cursor, reader, classifier } = read;
		const check = new Check(
			cursor,
			reader,
			async (page) => await classifier.classify(page, false),
			concurrency,
		);
		read.spent.check = Math.min(await reader.counting(async () => await check.run()), CHECK_REQUESTS);
		read.isChecked = !reader.fault && !reader.ranOutOfTime;
		// A check starts over in each poll, while a scan resumes. So a list too slow for its check is given a scan.
		if (wasCutShort && reader.ranOutOfTime && reader.pagesRead > 0 && !cursor.scan) cursor.oweScan();
	}

	async function carryOut({ watched, checks, wasCutShort, routinePages }: Job): Promise<Read> {
		const { target, cursor } = watched;
		const reader = new ListReader(target.list, state.salt);
		const classifier = classifierOf(watched);
		const scanner = new Scanner(cursor, reader, classifier, tagOf(state.salt, target.query));
		const read = { ...watched, reader, classifier, scanner, spent: { check: 0, scan: 0 }, isChecked: false };
		const { lastPage, scan: underWay } = cursor.saved;
		const need = cursor.scanNeeded(fullScanMs);
		const startsScan =
			(underWay?.nextPage ?? 1) === 1 && (need === 'exempt' || (need && routinePages > (lastPage ?? 0)));

		if (startsScan && lastPage !== undefined && lastPage <= SHORT_LIST_PAGES) {
			await checkGate(async () => await scan(read, routinePages));
			return read;
		}
		if (checks && !(startsScan && lastPage === undefined)) {
			await checkGate(async () => await check(read, wasCutShort));
			if (reader.pagesRead === 0) return read;
		}
		if (cursor.scanNeeded(fullScanMs)) await scanGate(async () => await scan(read, routinePages));
		return read;
	}

	return await Promise.all(jobs.map(carryOut));
}
