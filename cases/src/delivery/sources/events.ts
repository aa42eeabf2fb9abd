import type { INodeProperties } from 'n8n-workflow';
import { oneOf, parseBoolean } from '../../../../nodes/ThreatIntel/core/input';
import type { JsonRecord } from '../../../../nodes/ThreatIntel/core/json';
import { toIso } from '../../../../nodes/ThreatIntel/core/time';
import { TEXT_FORMATS } from '../../../../nodes/ThreatIntel/findings/formats';
import { TEXT_FORMAT } from '../../../../nodes/ThreatIntel/n8n/output';
import { selectFor } from '../../database/bulk';
import type { Database } from '../../database/schema';
import type { EntryRow } from '../../database/tables/log';
import { describeEntry } from '../../store/describe';
import { CASE_EVENTS, type CaseEventName } from '../../store/entries';
import { toCaseItem } from '../../store/item';
import { readCase, watchlistsOf } from '../../store/read';
import { passes, type CaseFilter } from '../../work/filter';
import { INCLUDE_OLD, picksOf } from '../fields';
import { SAMPLE_TICKET, sampleCase } from '../sample';
import type { NewDelivery, Source } from '../source';

const EVENT_NAMES = Object.keys(CASE_EVENTS) as CaseEventName[];

const EVENTS: INodeProperties = {
	displayName: 'Events',
	name: 'events',
	type: 'multiOptions',
	required: true,
	default: ['opened'],
	options: [
		{ name: 'Account Contained', value: 'accountContained' },
		{ name: 'Closed', value: 'closed', description: 'It was dealt with, accepted or is no longer found' },
		{ name: 'Escalated', value: 'escalated', description: 'Its priority has risen' },
		{ name: 'Opened', value: 'opened' },
		{ name: 'Overdue', value: 'overdue' },
		{ name: 'Reopened', value: 'reopened' },
		{ name: 'Ticket Filed', value: 'ticketFiled' },
		{ name: 'Updated', value: 'updated', description: 'Findings have come, changed or gone' },
	],
};

/** What an item has beside its case. */
type EventFacts = { event: CaseEventName; eventAt: string; actor: string; details: JsonRecord };

const SAMPLE_DETAILS: Partial<Record<CaseEventName, JsonRecord>> = {
	escalated: { from: 'P2' },
	closed: { as: 'closed' },
	overdue: { dueOn: '2026-01-31' },
	ticketFiled: SAMPLE_TICKET,
	accountContained: { directory: 'Okta', account: 'test.user@example.com' },
};

const factsOf = (entry: EntryRow): EventFacts => ({
	event: EVENT_NAMES.find((name) => CASE_EVENTS[name].type === entry.type) as CaseEventName,
	eventAt: toIso(entry.at),
	actor: entry.actor,
	details: JSON.parse(entry.data) as JsonRecord,
});

async function toDeliveries(db: Database, entries: EntryRow[], filter: CaseFilter): Promise<NewDelivery[]> {
	const rows = await selectFor(
		entries.map(({ caseId }) => caseId),
		(some) => db.selectFrom('cases').selectAll().where('id', 'in', some),
	);
	const cases = new Map(rows.map((row) => [row.id, row]));
	return entries.flatMap((entry) => {
		const row = cases.get(entry.caseId);
		if (!row) return [];
		const priority = entry.priority ?? row.priority;
		if (!passes(filter, { kind: row.kind, role: row.role, priority, watchlists: watchlistsOf(row) }))
			return [];
		const label = `${describeEntry(entry)} (${row.name})`;
		return { eventId: entry.key, caseId: row.id, priority, label, data: factsOf(entry) };
	});
}

export const events: Source = {
	choice: {
		name: 'Case Events',
		action: 'On case event',
		description: 'A case is opened, changes or closes, gets its ticket, or has an account contained',
	},
	fields: [EVENTS, TEXT_FORMAT, INCLUDE_OLD],
	keepsOrder: true,
	open({ parameters, filter, workflowId, timeZone }) {
		const chosen =
			parameters.required(EVENTS, picksOf(EVENT_NAMES)) ??
			parameters.refuse(EVENTS, 'is empty', 'Choose at least one.');
		const format = parameters.required(TEXT_FORMAT, oneOf(TEXT_FORMATS));
		const includesOld = parameters.required(INCLUDE_OLD, parseBoolean);
		const isWanted = (entry: EntryRow) =>
			entry.workflowId !== workflowId && (includesOld || entry.origin === 'watch');
		return {
			entries: {
				types: chosen.map((name) => CASE_EVENTS[name].type),
				toDeliveries: async (db, entries) => await toDeliveries(db, entries.filter(isWanted), filter),
			},
			async toItem(store, { caseId, data }) {
				const row = await readCase(store.db, caseId);
				const facts = JSON.parse(data) as EventFacts;
				return row && { ...facts, ...(await toCaseItem(store, row, { format, timeZone, now: Date.now() })) };
			},
			sample() {
				const [event = 'opened'] = chosen;
				const details = SAMPLE_DETAILS[event] ?? {};
				return { event, eventAt: toIso(Date.now()), actor: 'a test run', details, ...sampleCase() };
			},
		};
	},
};
