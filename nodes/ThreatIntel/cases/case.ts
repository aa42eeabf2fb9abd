import type { KindName } from '../core/kinds';
import { partition } from '../findings/group';
import { byPriority, type Group, type Priority } from '../findings/priority';
import { isCaseId, type Entry } from './entry';
import { ACCEPTED, isAbout, MUTES, type Exception, type Terms } from './exceptions';
import { FOUND } from './found';
import { History, type CaseFinding } from './history';
import { filingsOf, withoutOvertaken, type Filing, type Ticket } from './tickets/entries';

export type { CaseFinding };

/** A group over its whole life, as its entries show it at one time. */
export interface Case {
	id: string;
	kind: KindName;
	group: Group;
	/** In the order of the log, and each once. */
	entries: Entry[];
	findings: CaseFinding[];
	/** The findings that still need someone, the most urgent first. */
	open: CaseFinding[];
	/** Of its open findings, or else of all. */
	priority: Priority;
	openedAt: number;
	/** Undefined while a finding is open. */
	closedAt?: number;
	spells: History['spells'];
	/** Past and live, with the mutes of its subjects. */
	exceptions: Exception[];
	/** A live one that covers one of its findings. */
	exception?: Exception;
	filings: Filing[];
	/** The latest of each ticket system and route. */
	tickets: Ticket[];
	/** The earliest of its open tickets. */
	dueAt?: number;
	/** When it next changes without an entry, as an exception ends. */
	changesAt?: number;
}

export function earliest(times: Array<number | undefined>): number | undefined {
	const time = times.reduce<number>((least, one) => Math.min(least, one ?? Infinity), Infinity);
	return time === Infinity ? undefined : time;
}

function withoutRepeats(entries: Entry[]): Entry[] {
	const keys = new Set<string>();
	return entries.filter(({ key }) => !keys.has(key) && keys.add(key));
}

/** Puts the mutes of its subjects among a case's entries, by their time. */
function withMutes(entries: Entry[], mutes: Entry[]): Entry[] {
	const isOurs = ({ data }: Entry<Terms>) => FOUND.in(entries).some((found) => isAbout(data, found.data));
	const merged = [...entries];
	for (const mute of mutes.filter((entry) => !ACCEPTED.is(entry) || isOurs(entry))) {
		const index = merged.findIndex(({ at }) => at > mute.at);
		merged.splice(index < 0 ? merged.length : index, 0, mute);
	}
	return merged;
}

/** Undefined without a finding. */
export function caseOf(all: Entry[], mutes: Entry[], now: number): Case | undefined {
	const entries = withoutOvertaken(withoutRepeats(all));
	const history = new History();
	for (const entry of withMutes(entries, withoutRepeats(mutes))) history.play(entry);
	history.passTo(now);

	const findings = [...history.findings.values()];
	const open = findings.filter(({ state }) => state === 'open').sort(byPriority);
	const lead = open[0] ?? findings.toSorted(byPriority)[0];
	if (!lead) return undefined;
	const filings = filingsOf(entries);
	const tickets = filings.flatMap(({ ticket }) => ticket ?? []);
	const accepted = findings.filter(({ state }) => state === 'accepted');
	return {
		id: lead.group.id,
		kind: lead.kind,
		group: lead.group,
		entries,
		findings,
		open,
		priority: lead.priority,
		openedAt: earliest(findings.map(({ foundAt }) => foundAt)) ?? now,
		closedAt: history.closedAt,
		spells: history.spells,
		exceptions: history.exceptions,
		exception: accepted[0]?.exception,
		filings,
		tickets,
		dueAt: earliest(tickets.map(({ closed, dueAt }) => (closed ? undefined : dueAt))),
		changesAt: earliest(accepted.map(({ exception }) => exception?.until)),
	};
}

export function casesOf(entries: Entry[], now: number): Case[] {
	const mutes = entries.filter(({ caseId }) => caseId === MUTES);
	return partition(entries, ({ caseId }) => caseId).flatMap((own) =>
		isCaseId(own[0].caseId) ? (caseOf(own, mutes, now) ?? []) : [],
	);
}

/** The keys of the findings that an exception would cover now. */
export const keysToCover = ({ findings }: Case): string[] =>
	findings.flatMap(({ state, key }) => (state === 'open' || state === 'accepted' ? key : []));

export const accept = (one: Case, author: string, terms: Omit<Terms, 'subject'>): Entry<Terms> =>
	ACCEPTED.make(one.id, author, { covers: keysToCover(one), ...terms });

export const mute = (subject: string, author: string, terms: Pick<Terms, 'reason' | 'until'>): Entry<Terms> =>
	ACCEPTED.make(MUTES, author, { kind: 'mute', subject, ...terms });
