import { csvCell } from '../../core/csv';
import { toIso } from '../../core/time';
import { localDay } from '../../core/zone';
import { casesOf, type Case } from '../case';
import type { Entry, Remarks } from '../entry';
import { ACCEPTED, EXCEPTION_LABELS, MUTES, mutesOf, REVOKED, type Exception } from '../exceptions';
import { ESCALATED, FOUND, type Found } from '../found';
import { CLOSED, DROPPED, FILED, REFUSED, REOPENED, UPDATED, WRITING } from '../tickets/entries';
import { briefOf, type Brief } from './figures';
import { isIn, type Period } from './period';

/** Something that happened to a case, in words. */
export interface Event {
	at: number;
	actor: string;
	what: string;
	detail: string;
	finding?: Found;
}

const STATUSES = {
	new: 'Found',
	escalated: 'Escalated',
	relisted: 'Relisted',
	resolved: 'Resolved',
	reopened: 'Found again',
};
const ORIGINS = { trigger: '', dayOne: ' on day one', backfill: ' while catching up' };
const CLOSINGS = {
	done: 'As done',
	wontDo: "As won't do",
	falsePositive: 'As a false positive',
	deleted: 'It was deleted',
};
const ENDS = { expired: 'Exception expired', broken: 'Exception broken by worse news' };

/** An end is the first instant at which it no longer holds. */
export const lastDayOf = (until: number, zone: string): string => localDay(until - 1, zone);

function wordsFor(entry: Entry<Remarks>, zone: string): [what: string, detail?: string] {
	const {
		type,
		data: { note },
	} = entry;
	const any: Entry = entry;
	if (FOUND.is(any))
		return [STATUSES[any.data.status] + ORIGINS[any.data.origin], `${any.data.priority}: ${any.data.title}`];
	if (ESCALATED.is(any)) return [`Raised to ${any.data.priority}`, note];
	if (FILED.is(any)) return [any.data.isAdopted ? 'Ticket adopted' : 'Ticket filed', any.data.name];
	if (UPDATED.is(any)) return ['Ticket updated'];
	if (CLOSED.is(any)) return ['Ticket closed', CLOSINGS[any.data.how]];
	if (REOPENED.is(any)) return ['Ticket reopened'];
	if (REFUSED.is(any)) return ['Ticket refused', any.data.reason];
	if (REVOKED.is(any)) return ['Exception ended', note];
	if (ACCEPTED.is(any)) {
		const { kind, subject, until, reason } = any.data;
		return [
			EXCEPTION_LABELS[kind],
			`${subject ? `${subject}, until` : 'Until'} ${lastDayOf(until, zone)}: ${reason}`,
		];
	}
	return [type.charAt(0).toUpperCase() + type.slice(1), note];
}

function eventOf(entry: Entry, zone: string): Event {
	const [what, detail = ''] = wordsFor(entry, zone);
	return { at: entry.at, actor: entry.actor, what, detail, ...(FOUND.is(entry) && { finding: entry.data }) };
}

/** An exception that runs out or is broken leaves no entry. */
const endOf = ({ end, author, reason }: Exception): Event[] =>
	end && end.cause !== 'revoked'
		? [{ at: end.at, actor: '', what: ENDS[end.cause], detail: `Made by ${author}: ${reason}` }]
		: [];

/** Oldest first. `mutes` are the log's entries about mutes, of which those that reached this case are shown. */
export function historyOf({ entries, exceptions }: Case, mutes: Entry[], zone: string): Event[] {
	const keys = new Set(exceptions.map(({ key }) => key));
	const ownMutes = mutes.filter((entry) => keys.has(REVOKED.is(entry) ? entry.data.exception : entry.key));
	const events = [...entries, ...ownMutes]
		.filter(({ type }) => type !== WRITING.type && type !== DROPPED.type)
		.map((entry) => eventOf(entry, zone));
	return [...events, ...exceptions.flatMap(endOf)].sort((a, b) => a.at - b.at);
}

const COLUMNS = [
	'time',
	'case_id',
	'case',
	'kind',
	'priority',
	'ticket',
	'finding_id',
	'event',
	'actor',
	'detail',
];

/** One row for each event of the period. A mute has rows of its own, besides those in each case that it reached. */
export function auditOf(
	entries: Entry[],
	period: Period,
	zone: string,
	now: number,
): { rows: number; csv: string } {
	const mutes = entries.filter(({ caseId }) => caseId === MUTES);
	const rowsOf = (events: Event[], one?: Case) => {
		const wanted = events.filter(({ at }) => isIn(period, at));
		const { id, title, ticket, priority }: Partial<Brief> = one && wanted.length > 0 ? briefOf(one) : {};
		return wanted.map(({ at, finding, what, actor, detail }) => ({
			at,
			cells: [
				toIso(at),
				id,
				title,
				one?.kind,
				finding?.priority ?? priority,
				ticket?.name,
				finding?.id,
				what,
				actor,
				detail,
			],
		}));
	};
	const ofMutes = [...mutes.map((entry) => eventOf(entry, zone)), ...mutesOf(mutes, now).flatMap(endOf)];
	const rows = rowsOf(ofMutes).concat(
		casesOf(entries, now).flatMap((one) => rowsOf(historyOf(one, mutes, zone), one)),
	);
	const lines = rows.sort((a, b) => a.at - b.at).map(({ cells }) => cells.map(csvCell).join());
	// Without the byte-order mark, Excel reads UTF-8 as another encoding.
	return { rows: rows.length, csv: `\ufeff${[COLUMNS.join(), ...lines].join('\r\n')}\r\n` };
}
