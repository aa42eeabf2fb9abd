import { attempt, Fault } from '../../../nodes/ThreatIntel/core/fault';
import { HOUR_MS, MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import type { Priority } from '../../../nodes/ThreatIntel/findings/priority';
import type { Database } from '../database/schema';
import type { Transaction } from '../store/transaction';
import { MAX_NAMED, writeBareMail, writeMail, type MailContent } from './mailText';
import { toRequest, type Summary } from './request';
import type { ContainmentRun } from './run';
import type { Mailer } from './smtp';
import { NEED_A_PERSON } from './states';

// All that waits goes into one mail. It is marked as sent only afterwards, so it may come twice but is never lost.

/** While more is being worked out, a mail waits this long to take it in. */
const GATHERING_MS = 5 * MINUTE_MS;
const MAIL_LIMIT = { count: 5, withinMs: 15 * MINUTE_MS };

const selectUnmailedRequests = (db: Database, directory: string) =>
	db
		.selectFrom('approvalRequests')
		.where('state', '=', 'waiting')
		.where('directory', '=', directory)
		.where('expiresAt', 'is', null);

const selectUnsentReports = (db: Database, directory: string) =>
	db.selectFrom('unsentReports').where('directory', '=', directory);

interface MailCount {
	count: number;
	since: number | null;
	urgentRevision: number | null;
	priority: Priority | null;
}

async function tallyUnsent(
	db: Database,
	directory: string,
): Promise<[requests: MailCount, reports: MailCount]> {
	const requests = await selectUnmailedRequests(db, directory)
		.select(({ fn }) => [
			fn.countAll<number>().as('count'),
			fn.min('askedAt').as('since'),
			fn.max('urgentRevision').as('urgentRevision'),
			fn.min('priority').as('priority'),
		])
		.executeTakeFirstOrThrow();
	const reports = await selectUnsentReports(db, directory)
		.select(({ fn }) => [
			fn.countAll<number>().as('count'),
			fn.min('createdAt').as('since'),
			fn.max('urgentRevision').as('urgentRevision'),
			fn.min('priority').as('priority'),
		])
		.executeTakeFirstOrThrow();
	return [requests, reports];
}

const recentMailTimes = ({ state }: ContainmentRun, now: number) =>
	(JSON.parse(state.mailTimes) as number[]).filter((time) => time > now - MAIL_LIMIT.withinMs && time <= now);

/**
 * When the next mail is due, if anything waits for one. A P1 that was found since the last mail goes at once. The rest
 * of a dump was found before it, and so is gathered.
 */
export async function nextMailAt(run: ContainmentRun, hasMoreWork: boolean): Promise<number | undefined> {
	const now = Date.now();
	const tallies = (await tallyUnsent(run.store.db, run.directory.name)).filter(({ count }) => count > 0);
	if (tallies.length === 0) return undefined;
	if (tallies.some(({ urgentRevision }) => (urgentRevision ?? 0) > run.state.mailedRevision)) return 0;

	const since = Math.min(...tallies.map((tally) => tally.since ?? now));
	const gatheredAt = hasMoreWork && since <= now ? since + GATHERING_MS : 0;
	const oldestInLimit = recentMailTimes(run, now).at(-MAIL_LIMIT.count);
	return Math.max(gatheredAt, oldestInLimit === undefined ? 0 : oldestInLimit + MAIL_LIMIT.withinMs);
}

async function readContent({ store, directory: { name }, settings }: ContainmentRun): Promise<MailContent> {
	const [requestTally, reportTally] = await tallyUnsent(store.db, name);
	const requests = await selectUnmailedRequests(store.db, name)
		.selectAll()
		.orderBy('priority')
		.orderBy('urgentRevision', 'desc')
		.orderBy('accountName')
		.limit(MAX_NAMED)
		.execute();
	const reports = await selectUnsentReports(store.db, name)
		.select(['outcome', 'summary'])
		.orderBy((row) => row('outcome', 'in', NEED_A_PERSON), 'desc')
		.orderBy('priority')
		.orderBy('createdAt')
		.limit(MAX_NAMED)
		.execute();
	return {
		directory: name,
		priority: [requestTally.priority, reportTally.priority].filter(Boolean).sort()[0] ?? 'P4',
		requests: { count: requestTally.count, first: requests.map((row) => toRequest(row).details) },
		reports: {
			count: reportTally.count,
			first: reports.map(({ outcome, summary }) => ({ ...(JSON.parse(summary) as Summary), outcome })),
		},
		hoursToAnswer: settings.hoursToAnswer,
		dashboardUrl: store.dashboardUrl,
	};
}

async function markAsSent(tx: Transaction, run: ContainmentRun, mailedRevision: number): Promise<void> {
	const { db, now } = tx;
	const directory = run.directory.name;
	await db
		.updateTable('approvalRequests')
		.set({ expiresAt: now + Math.round(run.settings.hoursToAnswer * HOUR_MS) })
		.where('id', 'in', selectUnmailedRequests(db, directory).select('id'))
		.execute();
	await db.deleteFrom('unsentReports').where('directory', '=', directory).execute();
	await run.saveState(tx, { mailedRevision, mailTimes: JSON.stringify([...recentMailTimes(run, now), now]) });
}

/** Sends all that waits. `seenRevision` is the tenant's, as of the run's last look for work. */
export async function sendMail(run: ContainmentRun, mailer: Mailer, seenRevision: number): Promise<void> {
	const { sender: from, approvers: to } = run.settings;
	const directory = run.directory.name;
	const content = await readContent(run);
	const send = async (mail: { subject: string; text: string }) => ({
		subject: mail.subject,
		refused: await mailer.send({ from, to, ...mail }),
	});
	const first = await attempt(async () => await send(writeMail(content)));
	if (first instanceof Fault && first.code !== 'rejected') throw first;
	const { subject, refused } = first instanceof Fault ? await send(writeBareMail(content)) : first;

	await run.write(async (tx) => {
		await markAsSent(tx, run, seenRevision);
		if (refused.length > 0)
			await run.notify(
				tx,
				`An approver for ${directory} gets no mail`,
				`The mail server refuses ${refused.join(', ')}. Check 'Approvers'.`,
			);
		if (content.requests.count > 0 && !content.dashboardUrl)
			await run.notify(
				tx,
				'Requests to contain an account have no link',
				"They are answered on the dashboard. Publish it, and enter its address as 'Dashboard URL' in the cases credential.",
			);
	});
	run.output.push({
		action: 'mailed',
		directory,
		subject,
		to: to.filter((address) => !refused.includes(address)),
	});
}
