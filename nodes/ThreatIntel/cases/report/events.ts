import { csvCell } from '../../core/csv';
import { toIso } from '../../core/time';
import { TOLD } from '../alerts/run';
import { casesOf, type Case } from '../case';
import { ANSWERED, ASKED, CHECKED, CONTAINED, OUTCOMES, RESULTS } from '../containment/entries';
import type { Entry, Remarks } from '../entry';
import {
	ACCEPTED,
	EXCEPTION_LABELS,
	lastDayOf,
	MUTES,
	mutesOf,
	REVOKED,
	type Exception,
} from '../exceptions';
import { ESCALATED, FOUND, type Found } from '../found';
import { CLOSED, FILED, REFUSED, REOPENED, UPDATED } from '../tickets/entries';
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

type Words = [what: string, detail?: string];

const wording =
	<Data>(
		{ is }: { is(entry?: Entry): entry is Entry & { data: Data } },
		words: (data: Data, zone: string) => Words,
	) =>
	(entry: Entry, zone: string) =>
		is(entry) ? words(entry.data, zone) : undefined;

const WORDINGS = [
	wording(FOUND, ({ status, origin, priority, title }) => [
		STATUSES[status] + ORIGINS[origin],
		`${priority}: ${title}`,
	]),
	wording(ESCALATED, ({ priority, note }) => [`Raised to ${priority}`, note]),
	wording(FILED, ({ isAdopted, name }) => [isAdopted ? 'Ticket adopted' : 'Ticket filed', name]),
	wording(UPDATED, () => ['Ticket updated']),
	wording(CLOSED, ({ how }) => ['Ticket closed', CLOSINGS[how]]),
	wording(REOPENED, () => ['Ticket reopened']),
	wording(REFUSED, ({ reason }) => ['Ticket refused', reason]),
	wording(ACCEPTED, ({ kind, subject, until, reason }, zone) => [
		EXCEPTION_LABELS[kind],
		`${subject ? `${subject}, until` : 'Until'} ${lastDayOf(until, zone)}: ${reason}`,
	]),
	wording(REVOKED, ({ note }) => ['Exception ended', note]),
	wording(ASKED, ({ name }) => ['Containment requested', name]),
	wording(ANSWERED, ({ isApproved }) => [isApproved ? 'Containment approved' : 'Containment declined']),
	wording(CHECKED, ({ outcome, note, name }) => [`Not contained: ${OUTCOMES[outcome]}`, note ?? name]),
	wording(CONTAINED, ({ outcome, note, name }) => [`Account: ${RESULTS[outcome]}`, note ?? name]),
	wording(TOLD, () => ['Alert sent']),
];

/** Any other entry counts only if it has a note. The rest is the workflows' bookkeeping. */
function eventsOf(entries: Array<Entry<Remarks>>, zone: string): Event[] {
	return entries.flatMap((entry) => {
		const { at, actor, data } = entry;
		const words = WORDINGS.map((wordsOf) => wordsOf(entry, zone)).find(Boolean);
		if (!words && !data.note) return [];
		const [what, detail = ''] = words ?? ['Note', data.note];
		return { at, actor, what, detail, finding: FOUND.in([entry])[0]?.data };
	});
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
	const events = eventsOf([...entries, ...ownMutes], zone);
	return [...events, ...exceptions.flatMap(endOf)].sort((a, b) => a.at - b.at);
}

const HEADER = 'time,case_id,case,kind,priority,ticket,finding_id,event,actor,detail';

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
	const ofMutes = [...eventsOf(mutes, zone), ...mutesOf(mutes, now).flatMap(endOf)];
	const rows = rowsOf(ofMutes).concat(
		casesOf(entries, now).flatMap((one) => rowsOf(historyOf(one, mutes, zone), one)),
	);
	const lines = rows.sort((a, b) => a.at - b.at).map(({ cells }) => cells.map(csvCell).join());
	// Without the byte-order mark, Excel reads UTF-8 as another encoding.
	return { rows: rows.length, csv: `\ufeff${[HEADER, ...lines].join('\r\n')}\r\n` };
}
