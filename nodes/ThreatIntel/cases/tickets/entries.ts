import type { Priority } from '../../findings/priorityTable';
import { entryType, type Entry } from '../entry';

/** A case has one ticket at a time in each ticket system and route. */
export interface Place {
	system: string;
	route: string;
}

export interface TicketLink {
	id: string;
	/** As people call it, such as SEC-12. */
	name: string;
	url: string;
}

/** What was last written to a ticket. */
export interface Written {
	title: string;
	priority: Priority;
	dueAt: number;
}

export type Closing = 'done' | 'wontDo' | 'falsePositive' | 'deleted';

/** Stands before each write. The text that is written ends in `ref`, so that it is known again after a lost reply. */
export interface Intent {
	ref: string;
	/** The revisions of the findings, and the keys of the notes, that the text tells of. */
	tells: string[];
	/** Only for a new ticket. */
	makes?: Written;
}

export const WRITING = entryType<Place & Intent>('writing');
export const FILED = entryType<Place & TicketLink & Written & { ref: string; isAdopted?: boolean }>('filed');
export const UPDATED = entryType<Place & Partial<Written> & { ref: string }>('updated');
export const CLOSED = entryType<Place & { how: Closing; byPerson: boolean; settles?: string[] }>('closed');
export const REOPENED = entryType<Place & { byPerson: boolean }>('reopened');
export const REFUSED = entryType<Place & { reason: string; retryAt: number; isUncertain: boolean }>(
	'refused',
);

export interface Ticket extends TicketLink, Written, Place {
	filedAt: number;
	/** Whether the workflows of an earlier release made it. */
	isAdopted?: boolean;
	closed?: { at: number; how: Closing; byPerson: boolean };
}

/** What has passed between a case and one place. */
export interface Filing extends Place {
	ticket?: Ticket;
	/** The IDs of all its tickets, since one that cannot be reopened gets a successor. */
	ticketIds: string[];
	told: Set<string>;
	/** The writes that may or may not have happened. */
	unconfirmed: Array<Entry<Intent>>;
	/** Since the last write that worked. */
	refusal?: { reason: string; since: number; tries: number; retryAt: number };
}

export const emptyFiling = ({ system, route }: Place): Filing => ({
	system,
	route,
	ticketIds: [],
	told: new Set(),
	unconfirmed: [],
});

function confirm(filing: Filing, ref: string): void {
	const intent = filing.unconfirmed.find(({ data }) => data.ref === ref);
	for (const one of intent?.data.tells ?? []) filing.told.add(one);
	filing.unconfirmed = filing.unconfirmed.filter((other) => other !== intent);
	delete filing.refusal;
}

function apply(filing: Filing, entry: Entry): void {
	const { at } = entry;
	const { ticket, refusal, unconfirmed } = filing;
	if (WRITING.is(entry)) unconfirmed.push(entry);
	if (FILED.is(entry)) {
		const { ref, ...filed } = entry.data;
		confirm(filing, ref);
		filing.ticket = { ...filed, filedAt: at };
		filing.ticketIds.push(filed.id);
		filing.unconfirmed = [];
	}
	if (UPDATED.is(entry)) {
		const { ref, ...written } = entry.data;
		confirm(filing, ref);
		if (ticket) Object.assign(ticket, written);
	}
	if (CLOSED.is(entry) && ticket) ticket.closed = { at, how: entry.data.how, byPerson: entry.data.byPerson };
	if (REOPENED.is(entry)) delete ticket?.closed;
	if (REFUSED.is(entry)) {
		const { reason, retryAt, isUncertain } = entry.data;
		filing.refusal = { reason, retryAt, since: refusal?.since ?? at, tries: (refusal?.tries ?? 0) + 1 };
		if (!isUncertain) unconfirmed.pop();
	}
}

const TYPES = new Set([WRITING, FILED, UPDATED, CLOSED, REOPENED, REFUSED].map(({ type }) => type));

export function filingsOf(entries: Entry[]): Filing[] {
	const filings: Filing[] = [];
	for (const entry of entries.filter(({ type }) => TYPES.has(type))) {
		const place = entry.data as Place;
		const known = filings.find(({ system, route }) => system === place.system && route === place.route);
		const filing = known ?? emptyFiling(place);
		if (!known) filings.push(filing);
		apply(filing, entry);
	}
	return filings;
}
