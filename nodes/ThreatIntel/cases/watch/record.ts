import { Fault } from '../../core/fault';
import type { JsonRecord } from '../../core/json';
import { dayOf } from '../../core/time';
import type { Priority } from '../../findings/priorityTable';
import type { Entry } from '../entry';
import { FOUND, foundIn, isFindingOrGroup, type Found } from '../found';
import { entriesOf, LOG_STEPS, type Log } from '../log';
import type { Task } from '../task';
import { FILLED, STATUS, SWEPT, WATCH, type Gap, type Status } from './entries';
import { ensureBaseline, fill, recordDayOne } from './listing';
import { sweep } from './sweep';

export const RECORD_STEPS = [...LOG_STEPS, 'Delete case', 'List findings'];

/** Far more than stand between two Status entries. */
const RECENT_ENTRIES = 200;

export interface RecordSettings {
	keepDays: number;
	dayOnePriority: Priority;
	isTest: boolean;
	recordsTests: boolean;
	/** Set if 'List findings' does not list what the trigger watches, which could be another client's findings. */
	mismatch?: Fault;
}

const isStatus = (item: JsonRecord): item is Status & JsonRecord =>
	typeof item.healthy === 'boolean' && typeof item.from === 'string';

/** Compares what the trigger has emitted with what has arrived since the Status before. An unfilled gap carries over. */
function gapBefore(status: Status, sinceLast: Entry[]): Gap | undefined {
	const [last] = sinceLast;
	if (!STATUS.is(last)) return undefined;
	const carried = FILLED.in(sinceLast).length === 0 ? last.data.gap : undefined;
	const since = carried?.since ?? Date.parse(last.data.to);
	if (last.data.to !== status.from || carried?.missing === null) return { since, missing: null };

	const arrived = FOUND.in(sinceLast).filter(({ data }) => data.origin === 'trigger');
	const lost = Math.max(0, status.findings.emitted - new Set(arrived.map(({ key }) => key)).size);
	const missing = lost + (carried?.missing ?? 0);
	return missing > 0 ? { since, missing } : undefined;
}

function* recordStatus(log: Log, status: Status, settings: RecordSettings): Task<Array<Entry<Found>>> {
	const recent = yield* log.readLatest(WATCH, RECENT_ENTRIES);
	const last = recent.findLast(({ entry }) => STATUS.is(entry));
	const gap = last && gapBefore(status, entriesOf(yield* log.read({ first: last.id })));
	let isSweepDue = true;
	try {
		yield* log.append([STATUS.make(WATCH, WATCH, { ...status, ...(gap && { gap }) })]);
		isSweepDue = !SWEPT.in(entriesOf(recent)).some(({ at }) => dayOf(at) === dayOf(Date.now()));
	} finally {
		// Deleting works even while the tables are full.
		if (isSweepDue) yield* sweep(log, settings.keepDays);
	}
	const gone = FILLED.in(entriesOf(recent)).at(-1)?.data.gone ?? [];
	const toFill = gap ?? (gone.length > 0 ? { since: Date.now(), missing: 0 } : undefined);
	if (toFill && settings.mismatch) throw settings.mismatch;
	const filled = toFill ? yield* fill(log, toFill, gone) : [];
	if (!settings.mismatch) yield* ensureBaseline(log, Date.parse(status.from));
	return filled;
}

const summaryOf = (found: Array<Entry<Found>>): JsonRecord => ({
	recorded: found.length,
	cases: new Set(found.map(({ caseId }) => caseId)).size,
});

/** Takes either output of the trigger. The blank item of a manual trigger starts day one. */
export function* record(log: Log, items: JsonRecord[], settings: RecordSettings): Task<JsonRecord[]> {
	const filled = items.filter((item) => Object.keys(item).length > 0);
	if (filled.length === 0) {
		if (!settings.isTest) return [];
		if (settings.mismatch) throw settings.mismatch;
		return [summaryOf(yield* recordDayOne(log, { priority: settings.dayOnePriority }))];
	}
	if (!filled.every((item) => isStatus(item) || isFindingOrGroup(item))) {
		throw new Fault(
			'input',
			'An input item is no finding, group or Status item',
			"Set the trigger's 'Output' to Group. A failed execution needs no retry: the next Status catches up on what it lost.",
		);
	}

	const found = filled.filter(isFindingOrGroup).flatMap((item) => foundIn(item, 'trigger'));
	if (settings.isTest && !settings.recordsTests)
		return found.map(({ caseId, data: { priority, title } }) => ({ wouldRecord: title, priority, caseId }));
	yield* log.append(found);
	const status = filled.find(isStatus);
	return [summaryOf(status ? found.concat(yield* recordStatus(log, status, settings)) : found)];
}
