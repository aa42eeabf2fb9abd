import { Fault, toFault } from '../../core/fault';
import { textOf, type JsonRecord } from '../../core/json';
import { DAY_MS, MINUTE_MS } from '../../core/time';
import { byPriority } from '../../findings/priority';
import { earliest, type Case } from '../case';
import { entryType, type Entry } from '../entry';
import { DEFAULT_TENANT, LOG_STEPS, type Log } from '../log';
import { MEMORY_STEPS, MemoryRow } from '../memory';
import { Queue } from '../queue';
import { ask, type Task } from '../task';
import { WATCH } from '../watch/entries';
import { messageOf, messagesOf, type Message } from './messages';
import { alertsOfCase, alertsOfWatch, type Alert, type AlertPolicy, type Health } from './rules';

export const ALERT_STEPS = [...LOG_STEPS, ...MEMORY_STEPS, 'Send'];

/** Stands before the messages, so that none is sent that could not be recorded. */
const TELLING = entryType<{ alerts: number }>('telling');
/** A case's entries add up. The watch's latest holds all that is told and still so, so a relapse is told again. */
export const TOLD = entryType<{ keys: string[] }>('told');

/** Slack takes one message a second. */
const PAUSE_MS = 1100;
const RETRY_MS = 5 * MINUTE_MS;
/** This often even a quiet run looks at the ticket workflows, and writes: only a write shows that the tables are full. */
const CHECK_EVERY_MS = 15 * MINUTE_MS;
const TICKET_SYSTEMS = ['Jira', 'ServiceNow', 'TheHive'];

export interface AlertRun {
	log: Log;
	/** Each channel is told of everything, whatever another has been. */
	channel: string;
	policy: AlertPolicy;
	isTest: boolean;
	staticData: JsonRecord;
}

const untold = (alerts: Alert[], told: Set<string>) =>
	alerts.filter(({ keys }) => keys.some((key) => !told.has(key)));
const isDue = ({ at }: Alert) => at <= Date.now();

function toldIn(entries: Entry[], channel: string): Set<string> {
	return new Set(TOLD.in(entries).flatMap(({ actor, data }) => (actor === channel ? data.keys : [])));
}

/** Gives the reason if it was not sent. */
function* send({ subject, text }: Message, { log }: AlertRun, afterMs = 0): Task<string | undefined> {
	const tenant = log.tenant === DEFAULT_TENANT ? '' : `${log.tenant}: `;
	const item = { subject: `Threat Intel: ${tenant}${subject}`, text: tenant + text, unsent: true };
	const [reply] = yield* ask('Send', [item], afterMs);
	if (reply?.error) return textOf(reply.error) ?? 'it gave no reason';
	// A node that fails as a whole hands its input on.
	return reply?.unsent ? "the node 'Send' did not run" : undefined;
}

const notSent = (reason: string) =>
	new Fault(
		'unavailable',
		`An alert could not be sent: ${reason}`,
		"Check the credential and the recipient in 'Send'. There is no need to retry: a later run sends it.",
	);

/** A message is recorded after it is sent, since a repeat is better than a loss. */
function* tell(queue: Queue, alerts: Alert[], run: AlertRun, toldOfWatch: Set<string>): Task<JsonRecord[]> {
	const { channel, policy } = run;
	if (alerts[0]) yield* queue.append([TELLING.make(alerts[0].caseId, channel, { alerts: alerts.length })]);
	const sent: JsonRecord[] = [];
	let failure: string | undefined;
	for (const [index, message] of messagesOf(alerts, policy.format).entries()) {
		const reason = yield* send(message, run, index > 0 ? PAUSE_MS : 0);
		failure ??= reason;
		if (reason) continue;
		const entries = message.alerts.flatMap(({ caseId, keys }) => {
			if (caseId !== WATCH) return TOLD.make(caseId, channel, { keys });
			for (const key of keys) toldOfWatch.add(key);
			return TOLD.make(WATCH, channel, { keys: [...toldOfWatch] });
		});
		yield* queue.append(entries);
		sent.push({ sent: message.subject });
	}
	queue.notes.retryAt = failure ? Date.now() + RETRY_MS : 0;
	if (failure) throw notSent(failure);
	return sent;
}

/** A ticket workflow that has stopped leaves no entry, so its working memory is asked. */
function* lastTicketRuns(log: Log): Task<Health['lastRuns']> {
	const lastRuns: Health['lastRuns'] = {};
	for (const system of TICKET_SYSTEMS) {
		const { notes } = yield* new MemoryRow<{ notes: { checkedAt?: number } }>(log, system).read();
		if (notes?.checkedAt) lastRuns[system] = notes.checkedAt;
	}
	return lastRuns;
}

function* tellWhatIsDue(run: AlertRun): Task<JsonRecord[]> {
	const { log, channel, policy, isTest } = run;
	const queue = yield* Queue.open(log, `${channel} alerts`, policy);
	if (!queue || (!isTest && Number(queue.notes.retryAt) > Date.now())) return [];
	const { latest, notes } = queue;
	const isCheckDue = !(Number(notes.checkedAt) > Date.now() - CHECK_EVERY_MS);
	if (isCheckDue) Object.assign(notes, { checkedAt: Date.now(), lastRuns: yield* lastTicketRuns(log) });
	const listeningSince = Number((notes.since ??= Date.now()));
	const ofWatch = alertsOfWatch(
		{ latest, listeningSince, lastRuns: notes.lastRuns as Health['lastRuns'] },
		policy,
	);
	const toldBefore = toldIn(latest, channel);
	const stillTold = new Set(ofWatch.flatMap(({ keys }) => keys).filter((key) => toldBefore.has(key)));
	const dueOfWatch = untold(ofWatch, stillTold).filter(isDue);
	if (queue.isQuiet && !isCheckDue && dueOfWatch.length === 0) return [];

	const pending = (one: Case) => untold(alertsOfCase(one, policy), toldIn(one.entries, channel));
	const act = function* (cases: Case[]): Task<JsonRecord[]> {
		if (stillTold.size < toldBefore.size)
			yield* queue.append([TOLD.make(WATCH, channel, { keys: [...stillTold] })]);
		const dueOfCases = cases.sort(byPriority).flatMap(pending).filter(isDue);
		return yield* tell(queue, [...dueOfWatch, ...dueOfCases], run, stillTold);
	};
	const review = (one: Case) => ({ wakeAt: earliest(pending(one).map(({ at }) => at)) });
	return (yield* queue.work(act, review)) ?? [];
}

/** Once a day, and without a write to the tables. */
function* tellOfFullLog({ message, cure }: Fault, run: AlertRun): Task<JsonRecord[]> {
	const { staticData, policy } = run;
	if (Number(staticData.toldOfFullLogAt) > Date.now() - DAY_MS) return [];
	const headline = 'The case log is full';
	const text = `${message}. Until that is mended, there are no new tickets and no other alerts.\n${cure}`;
	const alert = { caseId: WATCH, keys: [], at: 0, headline, text, links: [] };
	const reason = yield* send(messageOf(alert, policy.format), run);
	if (reason) throw notSent(reason);
	staticData.toldOfFullLogAt = Date.now();
	return [{ sent: headline }];
}

export function* sendAlerts(run: AlertRun): Task<JsonRecord[]> {
	try {
		return yield* tellWhatIsDue(run);
	} catch (error) {
		const fault = toFault(error);
		if (fault.code !== 'logFull') throw fault;
		return yield* tellOfFullLog(fault, run);
	}
}
