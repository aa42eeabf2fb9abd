import { Fault } from '../../core/fault';
import { inert } from '../../core/text';
import { HOUR_MS } from '../../core/time';
import type { Case, CaseFinding } from '../case';
import type { Entry } from '../entry';
import type { Task } from '../task';
import type { Casework, Request } from './casework';
import { fingerprintOf, isProtected } from './decide';
import type { Account, MeasureName } from './directories/directory';
import { ANSWERED, CHECKED, CONTAINED, CONTAINING, keyOf, LAPSED, latestByLeak, SETTLED } from './entries';
import type { Asked, Outcome, RESULTS } from './entries';
import { leakKey, loginsOf } from './leaks';
import { MAX_REASON_LENGTH, sequelOf, timeOf, unreadable } from './texts';

/** A directory may answer a read from a replica that has not seen the write yet. */
const WAITS_BEFORE_READ_BACK_MS = [0, 5000, 10_000, 15_000];
const MEASURE_LABELS = { password: 'Stopping the password', sessions: 'Revoking the sessions' };
const AT_RISK = 'Nothing was changed, and the account is still at risk.';

/** Its first case comes last, so that an append which is cut short is done again. */
function end(work: Casework, { asked }: Request, outcome: Outcome, words: string[]): Entry[] {
	const matter = sequelOf(asked.data, words);
	const note = words.length > 0 ? matter.note : undefined;
	return work.entriesOn(CHECKED, { ...matter, note, outcome }, keyOf('end', asked)).reverse();
}

function whoAnswered(answer: Entry): string {
	const { isApproved, isAutomatic } = ANSWERED.is(answer) ? answer.data : {};
	if (isAutomatic) return 'Nobody was asked, as the workflow is set to contain P1 accounts by itself.';
	return `${isApproved ? 'Approved' : 'Declined'} by ${answer.actor} at ${timeOf(answer.at)}.`;
}

/** Why an approval no longer holds. Hours may have passed, in which the owner changed the password or became an admin. */
function obstacleTo(work: Casework, request: Request, account: Account): string | undefined {
	const { settings } = work;
	const { asked, answer, intent } = request;
	if (settings.isDryRun) return 'The dry run was switched on.';
	if (isProtected(account, settings.protectedAccounts))
		return 'The account has become an admin or protected one.';
	// A run that was cut short has made this change itself.
	if (intent && account.isStopped) return undefined;
	if (work.leaksOf(request).length === 0) return 'Its case was closed, or an exception was made.';
	if (fingerprintOf(account) !== asked.data.fingerprint)
		return "The account's password, names or state have changed.";
	const isOld = Date.now() - (answer?.at ?? 0) > Math.max(1, settings.hoursToAnswer) * HOUR_MS;
	return isOld ? 'The approval could not be carried out in time.' : undefined;
}

function resultOf({ measures, isPasswordAtRisk }: Asked, held: MeasureName[]): keyof typeof RESULTS {
	if (held.length === 0) return 'failed';
	if (held.length < measures.length) return 'partly';
	if (held.includes('password')) return 'contained';
	return isPasswordAtRisk ? 'partly' : 'sessionsRevoked';
}

const isSuccess = (result: keyof typeof RESULTS) => result === 'contained' || result === 'sessionsRevoked';

/** Takes each measure, whatever became of the one before, and reads the account back. */
function* carryOut(
	work: Casework,
	{ asked, intent }: Request,
	account: Account,
	approval: string,
): Task<Entry[]> {
	const { measures } = asked.data;
	const { sessionsFrom } = CONTAINING.is(intent) ? intent.data : account;
	const key = keyOf('intent', asked);
	yield* work.append(
		intent ? [] : [CONTAINING.make(asked.caseId, work.directory.name, { sessionsFrom }, { key })],
	);

	const refusals: Partial<Record<MeasureName, string>> = {};
	for (const name of measures) {
		const measure = account.measures[name];
		const isTaken = name === 'password' && intent && account.isStopped;
		if (!isTaken) refusals[name] = measure ? yield* measure.take() : 'It is no longer possible';
	}

	let after = account;
	const holds = (name: MeasureName) => {
		if (name === 'password') return after.isStopped;
		return after.sessionsFrom ? after.sessionsFrom !== sessionsFrom : !refusals[name];
	};
	for (const waitMs of WAITS_BEFORE_READ_BACK_MS) {
		after = yield* work.directory.read(account, waitMs);
		if (measures.every((name) => holds(name) || refusals[name])) break;
	}

	const held = measures.filter(holds);
	const outcome = resultOf(asked.data, held);
	const fateOf = (name: MeasureName) => {
		const refusal = refusals[name];
		if (holds(name)) return 'worked.';
		return refusal
			? `was refused (${inert(refusal, MAX_REASON_LENGTH)}).`
			: 'was accepted, but does not show.';
	};
	const words = [
		approval,
		...measures.map((name) => `${MEASURE_LABELS[name]} ${fateOf(name)}`),
		`Read back at ${timeOf(Date.now())}: ${after.state}`,
		isSuccess(outcome) ? account.limits : `Do the rest by hand. ${account.limits}`,
	];
	const data = { ...sequelOf(asked.data, words), outcome, held };
	return work.entriesOn(CONTAINED, data, keyOf('end', asked)).reverse();
}

function* honour(work: Casework, request: Request, approval: string): Task<Entry[]> {
	const { accountId: id, name } = request.asked.data;
	const account = yield* work.directory.read({ id, name });
	const obstacle = obstacleTo(work, request, account);
	if (!obstacle) return yield* carryOut(work, request, account, approval);
	return end(work, request, 'changed', [
		approval,
		`${obstacle} So this approval is not acted on, and what is still open is judged afresh.`,
	]);
}

export function* actOnApprovals(work: Casework, requests: Request[]): Task {
	for (const request of requests) {
		const { answer } = request;
		if (!ANSWERED.is(answer) || !answer.data.isApproved) continue;
		const approval = whoAnswered(answer);
		const result = yield* work.forOneAccount(honour(work, request, approval));
		if (!result) continue;
		yield* work.append(
			result instanceof Fault ? end(work, request, 'unreadable', [approval, unreadable(result)]) : result,
		);
	}
}

/** The time to answer runs from the mail, so that a mail server's outage takes none of it. */
export const deadlineOf = ({ settings }: Casework, { mailedAt }: Request): number | undefined =>
	mailedAt === undefined ? undefined : mailedAt + settings.hoursToAnswer * HOUR_MS;

/** Ends what was declined or has lapsed. A lapse ends its request only in the next run, which sees if an answer came first. */
export function endRequests(work: Casework): Entry[] {
	return work.requests.flatMap((request) => {
		const { asked, answer } = request;
		if (ANSWERED.is(answer))
			return answer.data.isApproved ? [] : end(work, request, 'declined', [whoAnswered(answer), AT_RISK]);
		if (LAPSED.is(answer)) {
			const { cause } = answer.data;
			return end(work, request, cause, cause === 'unanswered' ? ['Nobody answered in time.', AT_RISK] : []);
		}
		const isMoot = work.settings.isDryRun || work.leaksOf(request).length === 0;
		if (!isMoot && Date.now() < (deadlineOf(work, request) ?? Infinity)) return [];
		const cause = isMoot ? 'withdrawn' : 'unanswered';
		return [LAPSED.make(asked.caseId, work.directory.name, { cause }, { key: keyOf('answer', asked) })];
	});
}

/** Each login must be contained in some directory, and in no other be left open. An infected device is work for a person. */
function leavesNothing(one: Case, finding: CaseFinding): boolean {
	const isComplete = (entry: Entry) =>
		CONTAINED.is(entry) &&
		isSuccess(entry.data.outcome) &&
		(entry.data.held.includes('sessions') || !finding.signals.includes('session'));
	const isHarmless = (entry: Entry) =>
		CHECKED.is(entry) && (entry.data.isDryRun || ['notFound', 'disabled'].includes(entry.data.outcome));
	const latest = latestByLeak(one);
	return (
		!finding.signals.includes('malware') &&
		loginsOf(finding).every(({ account }) => {
			const entries = latest.get(leakKey(finding, account)) ?? [];
			return entries.some(isComplete) && entries.every((entry) => isComplete(entry) || isHarmless(entry));
		})
	);
}

export function settle({ directory }: Casework, one: Case): Entry[] {
	if (!one.entries.some(CONTAINED.is)) return [];
	const settles = one.open.filter((finding) => leavesNothing(one, finding)).map(({ key }) => key);
	return settles.length > 0 ? [SETTLED.make(one.id, directory.name, { settles })] : [];
}
