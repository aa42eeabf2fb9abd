import { Fault } from '../../../nodes/ThreatIntel/core/fault';
import { inBatches } from '../../../nodes/ThreatIntel/core/steps';
import { MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { partition } from '../../../nodes/ThreatIntel/findings/group';
import type { Database } from '../database/schema';
import type { WorkRow } from '../database/tables/names';
import { addNote } from '../store/changes';
import { isCaseId, WATCH } from '../store/entry';
import { readCase } from '../store/read';
import type { Transaction } from '../store/transaction';
import { finishWork, readDueWork } from '../work/queue';
import { readDueLeaks, ROWS_PER_STEP, takeInFindings, type CheckedLeak } from './checks';
import { askOrReport } from './judge';
import { lookUp, reasonToSkip, type Match, type Miss } from './lookUp';
import { endRequest, findingIdsOf, report, saveOutcome } from './outcomes';
import { isUndone, recheckSoon } from './recheck';
import { hasOpenLeak, isOfOpenFinding, selectRequests, toRequest } from './request';
import { ACCOUNTS_AT_ONCE, together, type ContainmentRun } from './run';
import { settleFindings } from './settle';
import { skippedLoginsNote, summaryOf, unreadable } from './texts';

/** A step is short, so that a new P1 soon overtakes a backlog. */
const CASES_PER_STEP = 10;
const LOGINS_PER_STEP = 10;

const WAITS_MS = { forOtherRequest: 5000, afterFirstSetback: MINUTE_MS, afterLaterSetback: 15 * MINUTE_MS };

/** A case that a step works on. */
interface Examined {
	work: WorkRow;
	/** Those to look up now. */
	leaks: CheckedLeak[];
	/** False if it has more than one step takes. */
	isComplete: boolean;
	comeBackAt?: number;
}

interface Lookup {
	leaks: [CheckedLeak, ...CheckedLeak[]];
	result: Match | Miss | Fault;
}

const readDueCases = async (db: Database, name: string): Promise<WorkRow[]> =>
	(await readDueWork(db, name, CASES_PER_STEP + 1)).filter(({ caseId }) => isCaseId(caseId));

/** A case that is put off for longer than any can be was put off before the clock went back. */
export async function endOverlongWaits(run: ContainmentRun): Promise<void> {
	await run.write(async ({ db, now }) => {
		await db
			.updateTable('work')
			.set({ dueAt: 0 })
			.where('name', '=', run.name)
			.where('caseId', '!=', WATCH)
			.where('dueAt', '>', now + WAITS_MS.afterLaterSetback)
			.execute();
	});
}

async function withdrawMootRequests(tx: Transaction, run: ContainmentRun, caseId: string): Promise<void> {
	const asked = tx.db
		.selectFrom('leakChecks')
		.select('requestId')
		.where(({ and }) => and({ caseId, directory: run.directory.name, outcome: 'asked' }));
	for (const request of (await selectRequests(tx.db).where('id', 'in', asked).execute()).map(toRequest)) {
		const isMoot = run.settings.isDryRun || !(await hasOpenLeak(tx.db, request));
		if (request.state === 'waiting' && isMoot)
			await endRequest(tx, run, request, { outcome: 'withdrawn', words: [] });
	}
}

/** An exception may have covered a finding while its account was contained, and have ended since. */
async function settleContainedEarlier(tx: Transaction, run: ContainmentRun, caseId: string): Promise<void> {
	const contained = await tx.db
		.selectFrom('leakChecks')
		.select('findingId')
		.where(({ and }) => and({ caseId, directory: run.directory.name, outcome: 'contained' }))
		.where('settledRevision', 'is', null)
		.where(isOfOpenFinding)
		.limit(ROWS_PER_STEP)
		.execute();
	await settleFindings(
		tx,
		contained.map(({ findingId }) => findingId),
	);
}

async function skipLogins(
	tx: Transaction,
	run: ContainmentRun,
	caseId: string,
	due: CheckedLeak[],
): Promise<void> {
	const skippedAs = (reason: string) => due.filter((leak) => reasonToSkip(leak, run.settings) === reason);
	await saveOutcome(tx, run, skippedAs('lesser'), 'lesser');
	const unnamed = await saveOutcome(tx, run, skippedAs('notStaff'), 'notStaff');
	await settleFindings(tx, findingIdsOf([...skippedAs('lesser'), ...unnamed]));
	if (skippedAs('lesser').length > 0) await recheckSoon(tx, run, caseId);
	if (unnamed.length === 0) return;
	const note = skippedLoginsNote(unnamed, run.directory.name);
	if (!run.settings.isDryRun) await addNote(tx, caseId, note);
	run.addOutput('notStaff', summaryOf(unnamed, [note]));
}

/** Does all that a case needs short of the directory, and picks at most `room` logins to look up. */
async function prepare(tx: Transaction, run: ContainmentRun, work: WorkRow, room: number): Promise<Examined> {
	const { caseId } = work;
	const row = await readCase(tx.db, caseId);
	if (row?.kind !== 'credential' && row?.groupBy !== 'device') return { work, leaks: [], isComplete: true };

	await withdrawMootRequests(tx, run, caseId);
	const hasTakenAll = await takeInFindings(tx, run, caseId);
	await settleContainedEarlier(tx, run, caseId);
	const due = await readDueLeaks(tx.db, run, caseId);
	await skipLogins(tx, run, caseId, due);
	const byTerm = partition(
		due.filter((leak) => !reasonToSkip(leak, run.settings)),
		({ term }) => term,
	);
	const isComplete = hasTakenAll && due.length < ROWS_PER_STEP && byTerm.length <= room;
	return { work, leaks: byTerm.slice(0, room).flat(), isComplete };
}

async function prepareAll(tx: Transaction, run: ContainmentRun, due: WorkRow[]): Promise<Examined[]> {
	const cases: Examined[] = [];
	const terms = new Set<string>();
	for (const work of due) {
		if (terms.size >= LOGINS_PER_STEP) break;
		const examined = await prepare(tx, run, work, LOGINS_PER_STEP - terms.size);
		cases.push(examined);
		for (const { term } of examined.leaks) terms.add(term);
	}
	return cases;
}

async function conclude(
	tx: Transaction,
	run: ContainmentRun,
	cases: Examined[],
	lookups: Lookup[],
): Promise<void> {
	const casesOf = (leaks: CheckedLeak[]) =>
		cases.filter((one) => one.leaks.some((leak) => leaks.includes(leak)));
	const matches: Array<Match & { leaks: CheckedLeak[] }> = [];

	for (const { leaks, result } of lookups) {
		if (!(result instanceof Fault)) {
			if ('account' in result) matches.push({ ...result, leaks });
			else await report(tx, run, leaks, { outcome: result.outcome, words: [result.why] });
		} else if (result.code === 'rejected') {
			await report(tx, run, leaks, { outcome: 'unreadable', words: [unreadable(result)] });
		} else {
			const isRepeat = casesOf(leaks).some(({ work }) => work.dueAt > 0);
			const waitMs = isRepeat ? WAITS_MS.afterLaterSetback : WAITS_MS.afterFirstSetback;
			for (const one of casesOf(leaks)) one.comeBackAt = tx.now + waitMs;
			if (isRepeat) await run.notifyOfSetback(tx, leaks[0].term, result);
			run.addOutput('postponed', summaryOf(leaks, [result.message]));
		}
	}

	for (const ofAccount of partition(matches, ({ account }) => account.id)) {
		const leaks = ofAccount.flatMap((match) => match.leaks);
		const match = { account: ofAccount[0].account, isShared: ofAccount.every(({ isShared }) => isShared) };
		if (await askOrReport(tx, run, match, leaks)) continue;
		for (const one of casesOf(leaks)) one.comeBackAt ??= tx.now + WAITS_MS.forOtherRequest;
	}
}

/** Looks up the new logins of the most urgent cases, and asks or reports once for each account. False without any. */
export async function examineCases(run: ContainmentRun): Promise<boolean> {
	const due = await readDueCases(run.store.db, run.name);
	if (due.length === 0) return false;
	const cases = await run.write(async (tx) => await prepareAll(tx, run, due));

	const lookups: Lookup[] = [];
	const byTerm = partition(
		cases.flatMap(({ leaks }) => leaks),
		({ term }) => term,
	);
	try {
		for (const some of inBatches(byTerm, ACCOUNTS_AT_ONCE)) {
			await together(some, async (leaks) => {
				const knownId = leaks.find(isUndone)?.check.accountId;
				const result = await run.forOneAccount(
					async () => await lookUp(run.directory, leaks[0].term, knownId),
				);
				lookups.push({ leaks, result });
			});
		}
	} finally {
		// What was looked up before a rate limit is kept, or a tight limit would let no step ever end.
		lookups.sort((a, b) => byTerm.indexOf(a.leaks) - byTerm.indexOf(b.leaks));
		const lookedUp = new Set(lookups.flatMap(({ leaks }) => leaks));
		await run.write(async (tx) => {
			await conclude(tx, run, cases, lookups);
			for (const { work, leaks, isComplete, comeBackAt } of cases) {
				const isDone = isComplete && leaks.every((leak) => lookedUp.has(leak));
				if (isDone || comeBackAt) await finishWork(tx.db, work, comeBackAt);
			}
		});
	}
	return true;
}
