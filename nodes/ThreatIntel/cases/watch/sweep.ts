import { isLeak } from '../../core/kinds';
import { DAY_MS } from '../../core/time';
import { partition } from '../../findings/group';
import { casesOf, type Case } from '../case';
import { entriesOf, type Log } from '../log';
import { ask, type Task } from '../task';
import { SWEPT, WATCH } from './entries';

/** Each deletion is a query of its own. The rest go on the next days. */
const MAX_CASES_A_DAY = 1000;
/** The other columns of a row, with n8n's own. */
const ROW_OVERHEAD_BYTES = 220;

function isPastKeeping({ kind, entries, findings, tickets, exception }: Case, before: number): boolean {
	const hasOpenFlaw = !isLeak(kind) && findings.some(({ state }) => state !== 'resolved');
	const isLive = hasOpenFlaw || exception !== undefined || tickets.some(({ closed }) => !closed);
	return (
		!isLive && entries.every(({ at }) => at < before) && findings.every(({ changedAt }) => changedAt < before)
	);
}

/** Deletes the cases that have been over for `keepDays`, and what was noted of the watch before then. */
export function* sweep(log: Log, keepDays: number): Task {
	const before = Date.now() - keepDays * DAY_MS;
	const rows = yield* log.read();
	const over = casesOf(entriesOf(rows), Date.now()).filter((one) => isPastKeeping(one, before));
	const ids = new Set(over.slice(0, MAX_CASES_A_DAY).map(({ id }) => id));
	const old = rows.filter(
		({ entry }) => entry && entry.at < before && (ids.has(entry.caseId) || entry.caseId === WATCH),
	);

	const table = yield* log.tableId('log');
	const spans = partition(old, ({ entry }) => entry?.caseId ?? '').map((own) => ({
		table,
		caseId: own[0].entry?.caseId ?? '',
		first: own[0].id,
		last: own.at(-1)?.id ?? 0,
	}));
	yield* ask('Delete case', spans);

	const sizeOf = (some: typeof rows) => some.reduce((sum, { bytes }) => sum + bytes + ROW_OVERHEAD_BYTES, 0);
	const size = { rows: rows.length - old.length, bytes: sizeOf(rows) - sizeOf(old) };
	yield* log.append([SWEPT.make(WATCH, WATCH, { deletedCases: ids.size, ...size })]);
}
