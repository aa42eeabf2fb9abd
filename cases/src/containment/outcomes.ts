import { flag } from '../database/define';
import type { LeakCheckRow } from '../database/tables/containment';
import { randomKey } from '../digest';
import { CASE_EVENTS } from '../store/entries';
import type { Transaction } from '../store/transaction';
import { reviewCases } from '../work/review';
import { readLeaks, updateChecks, type CheckedLeak } from './checks';
import { isPasswordNewer } from './decide';
import type { Account } from './directories/directory';
import { CONTAINMENT_ENDED } from './entries';
import type { Leak } from './leaks';
import { appendToCases, moveRequest, type ApprovalRequest, type Summary } from './request';
import type { ContainmentRun } from './run';
import { settleFindings } from './settle';
import { DEPEND_ON_SETTINGS, JUDGED_AFRESH, NEED_A_PERSON, type Outcome, type RequestEnd } from './states';
import { noteOf, summaryOf } from './texts';

/** These are no news to the approvers or to a ticket. */
const QUIET: Outcome[] = ['replaced', 'withdrawn', 'declinedBefore'];

export const findingIdsOf = (leaks: Leak[]): string[] => leaks.map(({ finding }) => finding.id);

/** The approvers are mailed at once if this is later than their last mail. */
export const urgentRevisionOf = (leaks: Leak[]): number =>
	leaks
		.filter(({ priority, finding }) => priority === 'P1' && finding.origin === 'watch')
		.reduce((latest, { finding }) => Math.max(latest, finding.newsRevision), 0);

interface Announcement {
	isForTicket: boolean;
	urgentRevision?: number;
}

/** Puts an outcome into the history of its cases and the node's output, and has it mailed. */
export async function announce(
	tx: Transaction,
	run: ContainmentRun,
	outcome: Outcome,
	summary: Summary,
	{ isForTicket, urgentRevision = 0 }: Announcement,
): Promise<void> {
	const { account, priority, caseIds } = summary;
	const directory = run.directory.name;
	const isQuiet = QUIET.includes(outcome);
	const note = isForTicket && !isQuiet ? noteOf(summary, directory) : undefined;
	await appendToCases(tx, summary, (caseId) =>
		outcome === 'contained'
			? CASE_EVENTS.accountContained.make(caseId, { directory, account }, { note })
			: CONTAINMENT_ENDED.make(caseId, { directory, account, outcome }, { note }),
	);
	run.addOutput(outcome, summary);
	const [caseId] = caseIds;
	if (isQuiet || !caseId) return;
	await tx.db
		.insertInto('unsentReports')
		.values({
			id: randomKey(),
			caseId,
			directory,
			outcome,
			priority,
			urgentRevision,
			createdAt: tx.now,
			summary: JSON.stringify(summary),
		})
		.execute();
}

/** What a check keeps of the account that a new look has found, if any. */
export const lookedUp = (leak: Leak, now: number, account?: Account): Partial<LeakCheckRow> => ({
	accountId: account?.id ?? null,
	accountName: account?.name ?? leak.term,
	passwordSetAt: account ? (account.passwordChangedAt ?? now) : null,
	settings: null,
	isDryRun: 0,
	requestId: null,
	readAt: null,
	hasRevokedSessions: 0,
	passwordHeldBy: null,
});

/** Records an outcome that needs no request. Gives the leaks for which it is news, and not only found once more. */
export async function saveOutcome(
	tx: Transaction,
	run: ContainmentRun,
	leaks: CheckedLeak[],
	outcome: Outcome,
	account?: Account,
): Promise<CheckedLeak[]> {
	const { isDryRun } = run.settings;
	// A dry run has told the tickets nothing.
	const isForReal = ({ check }: CheckedLeak) => check.isDryRun === 1 && !isDryRun && outcome !== 'notFound';
	const news = leaks.filter((leak) => leak.check.outcome !== outcome || isForReal(leak));
	await updateChecks(tx, leaks, (leak) => {
		const isStopped = outcome === 'disabled' && account && !isPasswordNewer(account, leak);
		return {
			...lookedUp(leak, tx.now, account),
			outcome,
			settings: isDryRun || DEPEND_ON_SETTINGS.includes(outcome) ? run.lookupSettings : null,
			isDryRun: flag(isDryRun),
			needsApproval: flag(isDryRun || leak.check.needsApproval === 1),
			readAt: isStopped ? tx.now : null,
		};
	});
	return news;
}

export interface Report {
	outcome: Outcome;
	words: string[];
	account?: Account;
}

/** Ends some leaks without a request, and tells of it. */
export async function report(
	tx: Transaction,
	run: ContainmentRun,
	leaks: CheckedLeak[],
	{ outcome, words, account }: Report,
): Promise<void> {
	const news = await saveOutcome(tx, run, leaks, outcome, account);
	if (news.length > 0) {
		const isUrgent = outcome === 'dryRun' || NEED_A_PERSON.includes(outcome);
		await announce(tx, run, outcome, summaryOf(leaks, words, account), {
			// One stealer log may hold dozens of names that no account has.
			isForTicket: !run.settings.isDryRun && outcome !== 'notFound',
			urgentRevision: isUrgent ? urgentRevisionOf(news) : 0,
		});
	}
	await settleFindings(tx, findingIdsOf(leaks));
}

export const readLeaksOf = async (
	tx: Transaction,
	run: ContainmentRun,
	{ id }: ApprovalRequest,
): Promise<CheckedLeak[]> =>
	await readLeaks(tx.db, run, ({ and }) => and({ requestId: id, outcome: 'asked' }));

export async function endRequest(
	tx: Transaction,
	run: ContainmentRun,
	request: ApprovalRequest,
	ending: { outcome: RequestEnd; words: string[]; changesOf?: (leak: CheckedLeak) => Partial<LeakCheckRow> },
): Promise<void> {
	const { outcome, words, changesOf } = ending;
	if (!(await moveRequest(tx, request, outcome))) return;
	const isJudgedAfresh = JUDGED_AFRESH.includes(outcome);
	const leaks = await readLeaksOf(tx, run, request);
	await updateChecks(tx, leaks, (leak) => ({
		outcome: isJudgedAfresh ? 'new' : outcome,
		...changesOf?.(leak),
	}));

	const { account, priority, caseIds, facts, warnings } = request.details;
	await announce(
		tx,
		run,
		outcome,
		{ account, priority, caseIds, facts, warnings, words },
		{ isForTicket: true },
	);
	if (isJudgedAfresh) await reviewCases(tx.db, run.name, caseIds);
	else await settleFindings(tx, findingIdsOf(leaks));
}
