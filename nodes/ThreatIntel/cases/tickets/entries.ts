import type { Priority } from '../../findings/priorityTable';
import { entryType, type Entry } from '../entry';

/** A case has one ticket at a time in each ticket system and route. */
export interface Place {
	system: string;
	route: string;
	/** When a run decided on this step, and in any case after every step that it knew of. */
	asOf?: number;
}

export interface TicketLink {
	id: string;
	/** As people call it, such as SEC-12. */
	name: string;
	url: string;
}

/** What was last written to a ticket, and what has been learned of it. */
export interface Written {
	title: string;
	priority: Priority;
	dueAt: number;
	/** A digest of the findings that its title and description show. Empty if that is not known. */
	shows: string;
	/** It was there already, as those of an earlier release's workflows are. */
	isAdopted?: boolean;
	/** It cannot be reopened. */
	isFinal?: boolean;
	/** A person has reopened it, or has to close it. That holds until its findings change. */
	isLeftOpen?: boolean;
	/** It was reopened for news, so its priority and due date start afresh. */
	isStale?: boolean;
}

/** What a write does to a filing, once it is known to have happened. */
export interface Effect {
	/** The revisions of the findings, and the keys of the notes, that need no telling again. */
	tells?: string[];
	writes?: Partial<Written>;
}

/** Stands before each write. Its text ends in `ref`, and is known by it after a lost reply. */
export interface Intent extends Effect {
	does: 'create' | 'comment' | 'edit' | 'reopen' | 'close';
	ref: string;
}

export type Closing = 'done' | 'wontDo' | 'falsePositive' | 'deleted';

export const WRITING = entryType<Place & Intent>('writing');
export const FILED = entryType<Place & TicketLink & Written & Pick<Effect, 'tells'>>('filed');
export const UPDATED = entryType<Place & Effect>('updated');
export const CLOSED = entryType<Place & { how: Closing; byPerson: boolean; settles?: string[] }>('closed');
export const REOPENED = entryType<Place & { byPerson: boolean }>('reopened');
/** `untold` is a digest of the news that was waiting. Other news need not wait for `retryAt`. */
export const REFUSED = entryType<Place & { reason: string; retryAt: number; untold?: string }>('refused');
/** The last intent is known not to have been carried out. */
export const DROPPED = entryType<Place>('dropped');

export interface Ticket extends TicketLink, Written, Place {
	filedAt: number;
	closed?: { at: number; how: Closing; byPerson: boolean };
}

/** What has passed between a case and one place. */
export interface Filing extends Place {
	ticket?: Ticket;
	/** The IDs of all its tickets, since one that cannot be reopened gets a successor. */
	ticketIds: string[];
	told: Set<string>;
	/** The last comment, until the ticket has been seen open after it. A person may have closed it just before. */
	lastComment?: { at: number; tells: string[] };
	/** A write that may or may not have happened. */
	unconfirmed?: Entry<Intent>;
	/** Since the last step that worked. */
	refusal?: { reason: string; since: number; tries: number; retryAt: number; untold?: string };
}

export const emptyFiling = ({ system, route }: Place): Filing => ({
	system,
	route,
	ticketIds: [],
	told: new Set(),
});

function applyOutcome(filing: Filing, entry: Entry<Effect>): void {
	const { at } = entry;
	const { ticket } = filing;
	for (const one of entry.data.tells ?? []) filing.told.add(one);
	if (ticket) Object.assign(ticket, entry.data.writes);
	filing.lastComment = entry.type === UPDATED.type ? { at, tells: entry.data.tells ?? [] } : undefined;
	if (FILED.is(entry)) {
		filing.ticket = { ...entry.data, filedAt: at };
		filing.ticketIds.push(entry.data.id);
	} else if (CLOSED.is(entry) && ticket) {
		ticket.closed = { at, how: entry.data.how, byPerson: entry.data.byPerson };
	} else if (REOPENED.is(entry) && ticket) {
		const { byPerson } = entry.data;
		Object.assign(ticket, { closed: undefined, isFinal: false, isLeftOpen: byPerson, isStale: !byPerson });
	}
}

function apply(filing: Filing, entry: Entry): void {
	const { refusal } = filing;
	if (REFUSED.is(entry)) {
		const { reason, retryAt, untold } = entry.data;
		filing.refusal = {
			reason,
			untold,
			retryAt,
			since: refusal?.since ?? entry.at,
			tries: (refusal?.tries ?? 0) + 1,
		};
		return;
	}
	filing.unconfirmed = WRITING.is(entry) ? entry : undefined;
	if (entry.type === WRITING.type || entry.type === DROPPED.type) return;
	delete filing.refusal;
	applyOutcome(filing, entry);
}

const TYPES = new Set([WRITING, FILED, UPDATED, CLOSED, REOPENED, REFUSED, DROPPED].map(({ type }) => type));

/** A run that stalled until another took over may still get one append through. What it says is out of date. */
export function withoutOvertaken(entries: Entry[]): Entry[] {
	const latest = new Map<string, number>();
	return entries.filter(({ type, data }) => {
		const { system, route, asOf } = data as Place;
		if (!TYPES.has(type) || asOf === undefined) return true;
		const place = `${system} ${route}`;
		latest.set(place, Math.max(asOf, latest.get(place) ?? 0));
		return asOf === latest.get(place);
	});
}

export function filingsOf(entries: Entry[]): Filing[] {
	const filings: Filing[] = [];
	for (const entry of entries.filter(({ type }) => TYPES.has(type))) {
		const place = entry.data as Place;
		const known = filings.find(({ system, route }) => system === place.system && route === place.route);
		const filing = known ?? emptyFiling(place);
		if (!known) filings.push(filing);
		filing.asOf = place.asOf;
		apply(filing, entry);
	}
	return filings;
}
