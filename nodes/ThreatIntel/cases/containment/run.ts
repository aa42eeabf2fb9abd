import { Fault } from '../../core/fault';
import { textOf, type JsonRecord } from '../../core/json';
import { DAY_MS } from '../../core/time';
import { earliest, type Case } from '../case';
import type { Entry } from '../entry';
import type { Log } from '../log';
import { Queue, type Snapshot } from '../queue';
import { ask, type Task } from '../task';
import { OUTAGE, WATCH } from '../watch/entries';
import { Casework } from './casework';
import { actOnApprovals, deadlineOf, endRequests, settle } from './conclude';
import { unless, type Directory } from './directories/directory';
import { ASKED, CHECKED, CONTAINED, following, isHomeOf, keyOf, MAILED, standingIn } from './entries';
import type { Matter } from './entries';
import { automaticIn, examine } from './examine';
import type { Settings } from './settings';
import { digestMail, reportMail, requestMail, type Mail } from './texts';

export const MAIL_STEP = 'Send mail';

/** Beyond this many in a run, reports go in one mail. */
const MAX_REPORTS = 10;
/** One mail that a filter refuses must not hold the others back, nor a dead server the run. */
const MAX_MAIL_FAILURES = 3;
const MAIL_CURE = "Check the SMTP credential and 'Sender'. The mails that wait go out by themselves.";

/** When the dry run ends, each login is looked up again. That it is still unknown is no news. */
function isStillNotFound(one: Case, entry: Entry<Matter>): boolean {
	const misses = CHECKED.in(one.entries).filter(({ data }) => data.outcome === 'notFound');
	const gistOf = ({ data: { directory, scope, leaks } }: (typeof misses)[number]) =>
		[directory, scope, leaks].join();
	const miss = misses.find((other) => other === entry);
	return miss !== undefined && misses.find((other) => gistOf(other) === gistOf(miss)) !== miss;
}

function unmailedReports(work: Casework, one: Case): Array<{ entries: Entry[]; mail: Mail }> {
	return [...CHECKED.in(one.entries), ...CONTAINED.in(one.entries)].flatMap((entry) => {
		const isUnmailed = work.isOurs(entry) && isHomeOf(one, entry) && !following(one, 'mail', entry);
		const mail = isUnmailed && !isStillNotFound(one, entry) && reportMail(entry);
		return mail ? [{ entries: [entry], mail }] : [];
	});
}

/** An entry comes first and its `mailed` last, so a mail may come twice but is never lost. */
function* sendMails(work: Casework): Task {
	const { settings, directory } = work;
	const unasked = work.requests.filter(({ answer, mailedAt }) => !answer && mailedAt === undefined);
	const reports = work.cases.flatMap((one) => unmailedReports(work, one));
	const digest = {
		entries: reports.flatMap(({ entries }) => entries),
		mail: digestMail(
			reports.map(({ mail }) => mail),
			directory.name,
		),
	};
	const requests = unasked.map(({ asked }) => ({ entries: [asked], mail: requestMail(asked, settings) }));
	const mailed = (entry: Entry) =>
		MAILED.make(entry.caseId, directory.name, {}, { key: keyOf('mail', entry) });
	const failures: string[] = [];
	for (const { entries, mail } of [...requests, ...(reports.length > MAX_REPORTS ? [digest] : reports)]) {
		const [reply] = yield* ask(MAIL_STEP, [
			{ from: settings.sender, to: settings.approvers.join(', '), ...mail },
		]);
		if (reply?.messageId) yield* work.append(entries.map(mailed));
		else if (failures.push(textOf(reply?.error) ?? 'The mail node failed') === MAX_MAIL_FAILURES) break;
	}
	if (failures[0]) throw new Fault('unavailable', failures[0], MAIL_CURE);
}

function* useDirectory(work: Casework, isInDoubt: boolean): Task {
	// A rarely used credential should not be found dead by a leak. Okta even ends a token that lies idle.
	if (isInDoubt || Date.now() - Number(work.queue.notes.probedAt ?? 0) > DAY_MS) {
		yield* work.probe();
		work.queue.notes.probedAt = Date.now();
	}
	yield* actOnApprovals(work, work.requests);
	const known = new Set(work.requests.map(({ asked }) => asked.key));
	yield* examine(work);
	const automatic = work.requests.filter(({ asked }) => !known.has(asked.key));
	yield* actOnApprovals(work, automatic);
	if (work.setback) throw work.setback;
}

/** Does what needs one outside system, and records for the alerts when that goes down or comes back. */
function* relyOn(work: Casework, system: string, use: (wasDown: boolean) => Task): Task<Fault | undefined> {
	const wasDown = OUTAGE.in(work.queue.latest).some(
		({ actor, data }) => actor === system && data.reason !== null,
	);
	const result = yield* unless('unavailable', use(wasDown));
	const fault = result instanceof Fault ? result : undefined;
	if (wasDown !== !!fault)
		yield* work.append([OUTAGE.make(WATCH, system, { system, reason: fault?.withCure ?? null })]);
	return fault?.about(system);
}

function* reconcile(work: Casework): Task<Fault | undefined> {
	const { name } = work.directory;
	yield* work.append(endRequests(work));
	const directoryFault = yield* relyOn(work, name, (wasDown) => useDirectory(work, wasDown));
	yield* work.append(work.cases.flatMap((one) => settle(work, one)));
	const mailFault = yield* relyOn(work, `The mail server for ${name}`, () => sendMails(work));
	return directoryFault ?? mailFault;
}

/** A case with a memo is read in every run that has work, since a new leak of its account may lie in another case. */
function review(work: Casework, one: Case): Snapshot {
	const requests = work.requestsIn(one);
	const hasWork = work.newLeaksIn(one).length > 0 || unmailedReports(work, one).length > 0;
	const times = requests.map(
		(request) => (request.answer ? undefined : deadlineOf(work, request)) ?? Date.now(),
	);
	const isShared = ASKED.in(standingIn(one)).some(work.isOurs) || automaticIn(one).length > 0;
	return { wakeAt: hasWork ? Date.now() : earliest(times), memo: isShared || undefined };
}

/** One scheduled run. It ends with a fault while the directory or the mail server is down, having done all else. */
export function* contain(log: Log, directory: Directory, settings: Settings): Task<JsonRecord[]> {
	const queue = yield* Queue.open(log, directory.name, settings);
	if (!queue || queue.isQuiet) return [];
	queue.notes.firstRunAt ??= Date.now();
	const snapshots = Object.entries(yield* queue.snapshots());
	const work = new Casework(queue, directory, settings);
	const fault = yield* queue.work(
		(cases) => reconcile(Object.assign(work, { cases })),
		(one) => review(work, one),
		snapshots.flatMap(([id, { memo }]) => (memo ? id : [])),
	);
	if (fault) throw fault;
	return work.requests.map(({ asked }) => ({ waitsForApproval: asked.data.name }));
}
