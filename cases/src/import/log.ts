import { Fault } from '../../../nodes/ThreatIntel/core/fault';
import type { JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import { upsert } from '../database/bulk';
import { expireExceptions } from '../store/exceptions';
import type { Store } from '../store/store';
import type { Cause, Transaction } from '../store/transaction';
import { withLock, type Lock } from '../work/lock';
import { IMPORT_LOCK } from '../work/queue';
import { replayFindings, type FoundEntry } from './findings';
import { toLogEntry, type LogEntry } from './format';
import { putNewsLast, recordWhatLogLacks } from './overlap';
import { replayEntry } from './replay';
import type { CaseLog } from './source';
import type { Source } from './tickets';

const CAUSE: Cause = { actor: 'the import', origin: 'import' };
const MAX_NAMED_ROWS = 20;
/** The entries of one poll were made a moment apart. */
const SAME_POLL_MS = 1000;

const isOfWatch = ({ actor }: LogEntry) => actor === 'watch';

/** Splits entries into steps: the findings that one poll brought to one case, or any other entry by itself. */
function toSteps(entries: LogEntry[]): LogEntry[][] {
	const steps: LogEntry[][] = [];
	for (const entry of entries) {
		const step = steps.at(-1);
		const first = step?.[0];
		const isSamePoll = first?.caseId === entry.caseId && Math.abs(entry.at - first.at) < SAME_POLL_MS;
		if (step && isSamePoll && first.type === 'found' && entry.type === 'found') step.push(entry);
		else steps.push([entry]);
	}
	return steps;
}

async function replayPage(tx: Transaction, entries: LogEntry[], source: Source): Promise<void> {
	for (const step of toSteps(entries)) {
		const [first] = step as [LogEntry];
		await tx.as({ actor: first.actor, at: first.at, origin: 'import' }, async () => {
			await expireExceptions(tx);
			if (first.type === 'found') await replayFindings(tx, step as FoundEntry[], source.timeZone);
			else await replayEntry(tx, first, source);
		});
	}
}

async function readToEnd(store: Store, log: CaseLog, source: Source, lock: Lock) {
	const { tableId } = log;
	const progress = await store.db
		.selectFrom('imports')
		.selectAll()
		.where('tableId', '=', tableId)
		.executeTakeFirst();
	const result = { rows: 0, damagedRows: 0, firstDamagedRowIds: [] as number[] };

	let lastRowId = progress?.lastRowId ?? 0;
	let watchedUntil = progress?.watchedUntil ?? 0;
	let rows = await log.rowsAfter(lastRowId);
	while (rows.length > 0) {
		const entries: LogEntry[] = [];
		for (const row of rows) {
			const entry = toLogEntry(row);
			if (entry) entries.push(entry);
			else if (result.damagedRows++ < MAX_NAMED_ROWS) result.firstDamagedRowIds.push(Number(row.id));
			lastRowId = Number(row.id);
		}
		result.rows += rows.length;
		watchedUntil = Math.max(watchedUntil, ...entries.filter(isOfWatch).map(({ at }) => at));
		// A page and its place are saved together, so a run that was cut off goes on where it stopped.
		await store.write(CAUSE, async (tx) => {
			await lock.renew(tx);
			await replayPage(tx, entries, source);
			await upsert(tx.db, 'imports', ['tableId'], [{ tableId, lastRowId, watchedUntil, isFinished: 0 }]);
		});
		rows = await log.rowsAfter(lastRowId);
	}

	if (result.rows > 0 || progress?.isFinished === 0) {
		await putNewsLast(store, lock, source.timeZone);
		await recordWhatLogLacks(store, lock, source.timeZone);
		await store.write(
			CAUSE,
			async ({ db }) =>
				await db.updateTable('imports').set({ isFinished: 1 }).where('tableId', '=', tableId).execute(),
		);
	}
	return result;
}

/** Reads a case log of release 0.2.0 into a tenant. A second run reads only the rows that have come since. */
export async function importLog(store: Store, log: CaseLog, source: Source): Promise<JsonRecord> {
	const result = await withLock(
		store,
		IMPORT_LOCK,
		async (lock) => await readToEnd(store, log, source, lock),
	);
	if (result) return result;
	throw new Fault(
		'stopped',
		'An import into this tenant is running already',
		'Wait for it to end. If n8n was stopped in mid-import, try again in a minute.',
	);
}
