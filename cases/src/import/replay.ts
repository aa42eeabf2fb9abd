import type { Priority } from '../../../nodes/ThreatIntel/findings/priority';
import type { ExceptionKind } from '../database/tables/cases';
import { listingKeyOf } from '../known-exploited/raise';
import { raise, settle } from '../store/changes';
import { OUTAGE_CHANGED, STATUS, type WatchStatus } from '../store/entries';
import { isCaseId, MUTES } from '../store/entry';
import { endException, makeException, makeMute } from '../store/exceptions';
import { readCase } from '../store/read';
import { cvesIn } from '../store/terms';
import type { Transaction } from '../store/transaction';
import { replayAsked, replayOutcome } from './containment';
import { IMPORTED } from './entries';
import { findingsNamed, renameEscalated } from './findings';
import { importedKeyOf, type LogEntry } from './format';
import { isOvertaken } from './ticketRows';
import {
	replayClosed,
	replayDropped,
	replayFiled,
	replayReopened,
	replayUpdated,
	replayWriting,
	SOME_TICKET,
	type Source,
} from './tickets';

/** The checksum has vouched for each entry's data, so each step says what it expects. */
type Step = (tx: Transaction, entry: LogEntry<never>, source: Source) => Promise<unknown>;

const keyOf = ({ caseId, key }: LogEntry) => importedKeyOf(caseId, key);

/** A step that keeps an entry as a line of history, with its note. */
const history =
	<Data>(describe: (data: Data) => string) =>
	async (tx: Transaction, entry: LogEntry<Data & { note?: string }>) => {
		const text = [describe(entry.data), entry.data.note].filter(Boolean).join('. ');
		await tx.append(IMPORTED.make(entry.caseId, { text }, { key: keyOf(entry) }));
	};

interface Terms {
	kind: ExceptionKind;
	reason: string;
	until: number;
	covers?: string[];
	priority?: Priority;
	subject?: string;
}

async function replayAccepted(tx: Transaction, entry: LogEntry<Terms>): Promise<unknown> {
	const { kind, reason, until, covers = [], priority, subject = '' } = entry.data;
	const terms = { reason, until, key: keyOf(entry) };
	if (kind === 'mute') return await makeMute(tx, subject, terms);
	const shown = await findingsNamed(tx.db, entry, covers);
	const ticket = entry.key.startsWith('ticket-') ? SOME_TICKET : undefined;
	// If that ticket had been closed as done before, the exception takes over what that closing had settled.
	if (ticket)
		await tx.db
			.updateTable('findings')
			.set({ settledOn: ticket })
			.where('state', '=', 'settled')
			.where(shown)
			.execute();
	return await makeException(tx, entry.caseId, { ...terms, kind, shown, shownPriority: priority, ticket });
}

async function replayRevoked(
	tx: Transaction,
	{ caseId, data }: LogEntry<{ exception: string; note?: string }>,
): Promise<void> {
	const key = importedKeyOf(caseId, data.exception);
	const exception = await tx.db
		.selectFrom('exceptions')
		.selectAll()
		.where('key', '=', key)
		.executeTakeFirst();
	if (exception) await endException(tx, exception, { cause: 'revoked', reason: data.note });
}

async function replayEscalated(
	tx: Transaction,
	entry: LogEntry<{ priority: Priority; note: string }>,
): Promise<void> {
	const { caseId, data } = entry;
	const [cve] = cvesIn(data.note);
	await raise(tx, caseId, {
		priority: data.priority,
		note: '',
		key: cve ? listingKeyOf(caseId, cve) : keyOf(entry),
	});
	await renameEscalated(tx.db, entry);
	await history(() => '')(tx, entry);
}

async function replaySettled(tx: Transaction, entry: LogEntry<{ settles: string[] }>): Promise<void> {
	const which = await findingsNamed(tx.db, entry, entry.data.settles);
	await settle(tx, entry.caseId, which, { reason: 'its logins are contained', key: keyOf(entry) });
}

async function replayStatus(tx: Transaction, entry: LogEntry<WatchStatus>): Promise<void> {
	const { healthy, from, to, polls, problems, incidents } = entry.data;
	const status = { name: entry.actor, healthy, from, to, polls, problems, incidents };
	await tx.append(STATUS.make(entry.caseId, status, { key: keyOf(entry) }));
}

async function replayOutage(
	tx: Transaction,
	entry: LogEntry<{ system: string; reason: string | null }>,
): Promise<void> {
	await tx.append(OUTAGE_CHANGED.make(entry.caseId, entry.data, { key: keyOf(entry) }));
}

/** By the type of an entry. `replayFindings` takes findings in batches. Other types only served the old workflows. */
const STEPS: Record<string, Step> = {
	accepted: replayAccepted,
	revoked: replayRevoked,
	escalated: replayEscalated,
	scored: history(() => ''),
	writing: replayWriting,
	dropped: replayDropped,
	filed: replayFiled,
	updated: replayUpdated,
	closed: replayClosed,
	reopened: replayReopened,
	refused: history<{ system: string; reason: string }>(
		({ system, reason }) => `A write to ${system} failed: ${reason}`,
	),
	told: history(() => 'Alert sent'),
	asked: replayAsked,
	answered: history<{ isApproved: boolean }>(({ isApproved }) =>
		isApproved ? 'Containment approved' : 'Containment declined',
	),
	lapsed: history<{ cause: string }>(({ cause }) => `The request has lapsed: ${cause}`),
	checked: replayOutcome,
	contained: replayOutcome,
	settled: replaySettled,
	status: replayStatus,
	outage: replayOutage,
};

/** Does to the database what one entry did to its case. It asks no ticket, channel or directory to do anything. */
export async function replayEntry(tx: Transaction, entry: LogEntry, source: Source): Promise<void> {
	const { caseId, type } = entry;
	const step = Object.hasOwn(STEPS, type) ? STEPS[type] : undefined;
	const hasPlace = isCaseId(caseId)
		? (await readCase(tx.db, caseId)) !== undefined
		: caseId === MUTES || type === STATUS.type || type === OUTAGE_CHANGED.type;
	if (!hasPlace || (await isOvertaken(tx.db, entry)) || (await tx.hasEntry(keyOf(entry)))) return;
	await step?.(tx, entry as LogEntry<never>, source);
}
