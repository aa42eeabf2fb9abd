import type { INodeProperties } from 'n8n-workflow';
import type { JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import { toIso } from '../../../nodes/ThreatIntel/core/time';
import { readFigures } from '../report/figures';
import { periodOf } from '../report/period';
import { passTime } from '../store/clock';
import type { Operation } from './operation';

/** Get Many gives more. */
const LIST_LENGTH = 100;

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

const TIMES = new Set(['now', 'from', 'to', 'since', 'until', 'openSince', 'closedAt', 'dueAt', 'parkedAt']);

const asIso = (name: string, value: unknown) =>
	TIMES.has(name) && typeof value === 'number' ? toIso(value) : value;

export const report: Operation = {
	choice: {
		name: 'Report',
		action: 'Report on the cases',
		description:
			"Get the figures of the dashboard's overview as one item: what is open, overdue or needs a person, trends and response times",
	},
	fields: [FROM, TO],
	async run({ parameters, openStore, timeZone }) {
		const from = parameters.unlessUnset(FROM, parameters.parsers.date);
		const to = parameters.unlessUnset(TO, parameters.parsers.date);
		const store = await openStore();
		await passTime(store);
		const now = Date.now();
		const figures = await readFigures(store.db, periodOf({ from, to }, timeZone, now), now, LIST_LENGTH);
		return [JSON.parse(JSON.stringify(figures, asIso)) as JsonRecord];
	},
};
