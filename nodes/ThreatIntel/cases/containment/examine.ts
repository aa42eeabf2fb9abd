import { Fault } from '../../core/fault';
import { addressKey } from '../../core/hosts';
import { HOUR_MS } from '../../core/time';
import { byPriority } from '../../findings/priority';
import { partition } from '../../findings/group';
import type { Case } from '../case';
import type { Entry } from '../entry';
import type { Task } from '../task';
import type { Casework } from './casework';
import { decide, fingerprintOf, isPasswordNewer, needsNoApproval } from './decide';
import type { Account, Directory, MeasureName } from './directories/directory';
import { ANSWERED, ASKED, CHECKED, following, keyOf, LAPSED, type Asked, type Outcome } from './entries';
import { infectionOf, isSearchable, type Leak } from './leaks';
import { matterOf, sequelOf, unreadable } from './texts';

/** A run takes no further case once it has this many logins to look up. */
const LOGINS_PER_RUN = 50;

const AUTOMATIC = 'automatic containment';

type Miss = { outcome: Outcome; why: string };

function* lookUp(directory: Directory, login: string): Task<Account | Miss> {
	// A directory knows a mailbox without its +tag or Windows prefix, and its domain as punycode.
	const spellings = [...new Set([login, addressKey(login) ?? login])].filter(isSearchable);
	if (spellings.length === 0) {
		const why = login.includes('\\')
			? "Its domain is not the one in 'Windows Domain'."
			: 'No login has such characters.';
		return { outcome: 'notFound', why: `It was not searched for. ${why}` };
	}
	for (const spelling of spellings) {
		const [found, second] = yield* directory.search(spelling);
		if (second)
			return { outcome: 'ambiguous', why: 'Several accounts have this login. Find the right one by hand.' };
		if (found) return yield* directory.read(found);
	}
	return { outcome: 'notFound', why: 'No account has this login.' };
}

export const automaticIn = ({ entries }: Case): Entry[] =>
	ANSWERED.in(entries).filter(({ at, data }) => data.isAutomatic && Date.now() - at < HOUR_MS);

/** The requests that were declined, in any directory. */
function declinedIn(one: Case): Asked[] {
	const isNo = (entry?: Entry) =>
		(ANSWERED.is(entry) && !entry.data.isApproved) ||
		(CHECKED.is(entry) && entry.data.outcome === 'declined');
	return ASKED.in(one.entries)
		.filter((asked) => isNo(following(one, 'answer', asked)) || isNo(following(one, 'end', asked)))
		.map(({ data }) => data);
}

function report(
	work: Casework,
	leaks: Leak[],
	outcome: Outcome,
	words: string[],
	account?: Account,
): Entry[] {
	const { isDryRun } = work.settings;
	const matter = matterOf(work.directory.name, leaks, words, account);
	// One stealer log may hold dozens of names that no account has.
	const isForTicket = !isDryRun && outcome !== 'declinedBefore' && outcome !== 'notFound';
	return work.entriesOn(CHECKED, {
		...(isForTicket ? sequelOf(matter, matter.words) : matter),
		outcome,
		isDryRun,
		scope: outcome === 'notFound' ? work.scope : undefined,
	});
}

function mayGoAhead(work: Casework, account: Account, leaks: Leak[], cases: Case[]): boolean {
	const dryRuns = cases.flatMap(({ entries }) => CHECKED.in(entries)).filter(({ data }) => data.isDryRun);
	const metDryRun = new Set(dryRuns.flatMap(({ data }) => data.leaks));
	const plain = leaks.filter((leak) => needsNoApproval(account, leak) && !metDryRun.has(leak.key));
	// An old infection must not lend its urgency to the reset that a lesser leak calls for.
	const atRisk = leaks.filter((leak) => !isPasswordNewer(account, leak));
	return (
		plain.some((leak) => atRisk.length === 0 || atRisk.includes(leak)) &&
		cases.every((one) => declinedIn(one).length === 0) &&
		work.cases.flatMap(automaticIn).length < work.settings.automaticPerHour
	);
}

function request(
	work: Casework,
	account: Account,
	leaks: Leak[],
	measures: MeasureName[],
	words: string[],
): Entry[] {
	const matter = matterOf(work.directory.name, leaks, words, account);
	const isAutomatic = mayGoAhead(
		work,
		account,
		leaks,
		work.cases.filter(({ id }) => matter.caseIds.includes(id)),
	);
	const asked = work.entriesOn(ASKED, {
		...matter,
		accountId: account.id,
		fingerprint: fingerprintOf(account),
		measures,
		isPasswordAtRisk: leaks.some((leak) => !isPasswordNewer(account, leak)),
		infections: [...new Set(leaks.flatMap((leak) => infectionOf(leak) ?? []))],
		note: isAutomatic
			? undefined
			: sequelOf(matter, ['Its containment waits for an approver, who is asked by mail.']).note,
	});
	const [home] = asked;
	if (!home || !isAutomatic) return asked;
	return [
		...asked,
		ANSWERED.make(home.caseId, AUTOMATIC, { isApproved: true, isAutomatic }, { key: keyOf('answer', home) }),
	];
}

/** A decline also stands for further logins of the infection that it was about, as they may come in a later poll. */
function wasDeclined(work: Casework, account: Account, leak: Leak): boolean {
	const declined = work.cases.filter(({ id }) => id === leak.finding.group.id).flatMap(declinedIn);
	return declined.some(
		({ fingerprint, infections }) =>
			fingerprint === fingerprintOf(account) && infections.includes(infectionOf(leak) ?? ''),
	);
}

/** A request that waits gives way to one that shows its facts and the new ones. */
function judge(work: Casework, account: Account, news: Leak[]): Entry[] {
	if (news.every((leak) => wasDeclined(work, account, leak)))
		return report(work, news, 'declinedBefore', ['A request about this infection was declined.'], account);

	const waiting = work.requests.filter(({ asked, answer }) => asked.data.accountId === account.id && !answer);
	const leaks = [...news, ...waiting.flatMap((one) => work.leaksOf(one)), ...work.leftAtRisk(account)];
	const replaced = waiting.map(({ asked }) =>
		LAPSED.make(asked.caseId, work.directory.name, { cause: 'replaced' }, { key: keyOf('answer', asked) }),
	);
	const verdict = decide(account, leaks, work.settings.protectedAccounts);
	if ('outcome' in verdict)
		return [...report(work, leaks, verdict.outcome, [verdict.why], account), ...replaced];

	const effects = verdict.measures.map((name) => `On approval: ${account.measures[name]?.effect}`);
	const words = [verdict.why, ...effects, account.limits];
	if (work.settings.isDryRun)
		return report(
			work,
			leaks,
			'dryRun',
			['This is a dry run: nobody is asked, and nothing is changed.', ...words],
			account,
		);
	return [...request(work, account, leaks, verdict.measures, words), ...replaced];
}

/** Looks up the logins of the new leaks, the most urgent case first, and asks or reports once for each account. */
export function* examine(work: Casework): Task {
	const news: Leak[] = [];
	for (const one of work.cases.toSorted(byPriority)) {
		if (new Set(news.map(({ login }) => login)).size < LOGINS_PER_RUN) news.push(...work.newLeaksIn(one));
	}

	const accounts = new Map<string, { account: Account; leaks: Leak[] }>();
	for (const leaks of partition(news, ({ login }) => login)) {
		const result = yield* work.forOneAccount(lookUp(work.directory, leaks[0].login));
		if (!result) continue;
		const found: Account | Miss =
			result instanceof Fault ? { outcome: 'unreadable', why: unreadable(result) } : result;
		const isMiss = 'outcome' in found;
		// Also without an entry, this keeps the lease.
		yield* work.append(isMiss ? report(work, leaks, found.outcome, [found.why]) : []);
		if (!isMiss)
			accounts.set(found.id, { account: found, leaks: [...(accounts.get(found.id)?.leaks ?? []), ...leaks] });
	}
	for (const { account, leaks } of accounts.values()) yield* work.append(judge(work, account, leaks));
}
