import type { INodeProperties } from 'n8n-workflow';
import { fromRow } from '../../cases/entry';
import { entriesOf, LOG_STEPS, type Log } from '../../cases/log';
import { figuresOf } from '../../cases/report/figures';
import { periodOf, type Calendar, type Period } from '../../cases/report/period';
import type { Task } from '../../cases/task';
import type { JsonRecord } from '../../core/json';
import { toIso } from '../../core/time';
import type { Parsers } from '../../n8n/reader';
import type { CaseOperation } from './operation';

const FROM: INodeProperties = {
	displayName: 'From',
	name: 'from',
	type: 'dateTime',
	default: '',
	description: "The period's first day. Leave empty for 13 weeks.",
};

const TO: INodeProperties = {
	displayName: 'To',
	name: 'to',
	type: 'dateTime',
	default: '',
	description: "The period's last day. Leave empty for today.",
};

const INPUT_NOTICE: INodeProperties = {
	displayName: 'Give it the rows of the case log as input, and leave all outputs but Done unconnected.',
	name: 'reportNotice',
	type: 'notice',
	default: '',
};

const TIMES = new Set(['now', 'from', 'to', 'since', 'until', 'openSince', 'dueAt']);

const asIso = (name: string, value: unknown) =>
	TIMES.has(name) && typeof value === 'number' ? toIso(value) : value;

export const calendarOf = ({ zone, date }: Parsers): Calendar => ({ zone, startOf: date });

function* figuresIn(log: Log, input: JsonRecord[], period: Period): Task<JsonRecord[]> {
	const given = input.filter((item) => 'checksum' in item).sort((a, b) => Number(a.id) - Number(b.id));
	const entries =
		given.length > 0 ? given.flatMap((row) => fromRow(row) ?? []) : entriesOf(yield* log.read());
	const skippedRows = given.length > 0 ? given.length - entries.length : log.damaged.size;
	return [JSON.parse(JSON.stringify({ ...figuresOf(entries, period, Date.now()), skippedRows }, asIso))];
}

export const report: CaseOperation = {
	choice: {
		name: 'Report',
		action: 'Report on the cases',
		description: "Get the figures of the dashboard's overview as one item",
	},
	fields: [INPUT_NOTICE, FROM, TO],
	steps: LOG_STEPS,
	start(parameters, { log, input }) {
		const [from, to] = [FROM, TO].map((field) => parameters.unlessUnset(field, parameters.parsers.date));
		return figuresIn(log, input, periodOf({ from, to }, calendarOf(parameters.parsers), Date.now()));
	},
};
