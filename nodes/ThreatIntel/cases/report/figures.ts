import { DAY_MS } from '../../core/time';
import { byPriority } from '../../findings/priority';
import { PRIORITIES, type Priority } from '../../findings/priorityTable';
import { casesOf, type Case } from '../case';
import { CONTAINED, waitsForPerson } from '../containment/entries';
import type { Entry } from '../entry';
import { mutesOf, type Exception } from '../exceptions';
import { FILED } from '../tickets/entries';
import { titleOfAll } from '../tickets/text';
import { OUTAGE, WATCH } from '../watch/entries';
import { median, watchIn } from './blindness';
import { isIn, type Period, type Stretch } from './period';

/** The days up to which each column of ages reaches. */
export const AGES = { '0–2 days': 3, '3–13': 14, '14–59': 60, '60+': Infinity };
export const SOON_DAYS = 30;

/** A case, as a list shows it. */
export interface Brief {
	id: string;
	priority: Priority;
	title: string;
	ticket: { name: string; url: string } | null;
	openSince: number | null;
	dueAt: number | null;
}

/** A closed ticket's title no longer follows the case. */
function titleOf({ tickets, open, findings }: Case): string {
	const standing = findings.filter(({ state }) => state !== 'resolved');
	const shown = [open, standing].find(({ length }) => length > 0) ?? findings;
	const ticket = tickets.find(({ closed }) => !closed);
	return ticket?.title ?? (shown.length > 1 ? titleOfAll(shown) : (shown[0]?.title ?? ''));
}

const openSince = ({ open, spells }: Case) => (open.length > 0 ? spells.at(-1)?.from : undefined);

export function briefOf(one: Case): Brief {
	const ticket = one.tickets.find(({ closed }) => !closed) ?? one.tickets[0];
	return {
		id: one.id,
		priority: one.priority,
		title: titleOf(one),
		ticket: ticket ? { name: ticket.name, url: ticket.url } : null,
		openSince: openSince(one) ?? null,
		dueAt: (one.open.length > 0 && one.dueAt) || null,
	};
}

/** The most urgent first, and of equals the oldest. */
export const openAmong = (cases: Case[]): Case[] =>
	cases
		.filter(({ open }) => open.length > 0)
		.sort((a, b) => byPriority(a, b) || Number(openSince(a)) - Number(openSince(b)));

const isOverdue = ({ dueAt = Infinity }: Case, now: number) => dueAt < now;

/** What only a person can do about it, apart from working on its ticket. */
export function needOf(one: Case): string | undefined {
	if (one.open.length === 0) return undefined;
	const stuck = one.filings.find(({ refusal }) => refusal);
	if (stuck) return `${stuck.system} refuses its ticket: ${stuck.refusal?.reason}`;
	return waitsForPerson(one);
}

function countsOf(cases: Case[], now: number) {
	const limits = Object.values(AGES);
	const columns = cases.map((one) =>
		limits.findIndex((days) => now - Number(openSince(one)) < days * DAY_MS),
	);
	return {
		total: cases.length,
		overdue: cases.filter((one) => isOverdue(one, now)).length,
		byAge: limits.map((_, column) => columns.filter((own) => own === column).length),
	};
}

/** A case that comes back is new again, and an exception closes one, so that the figures add up. */
function flowIn(stretch: Stretch, spells: Case['spells']) {
	return {
		new: spells.filter(({ from }) => isIn(stretch, from)).length,
		closed: spells.filter(({ to }) => isIn(stretch, to)).length,
		openAtEnd: spells.filter(({ from, to = Infinity }) => from < stretch.to && to >= stretch.to).length,
	};
}

/** For each time that a case was open: from then until the first of `timesOf` it, if that fell in the period. */
function durations(cases: Case[], period: Period, timesOf: (one: Case) => number[]) {
	const all = cases.flatMap((one) => {
		const times = timesOf(one);
		return one.spells.flatMap(({ from }, index) => {
			const until = one.spells[index + 1]?.from ?? Infinity;
			const at = times.find((time) => time >= from && time <= until);
			return at !== undefined && isIn(period, at) ? [{ ms: at - from, id: one.id }] : [];
		});
	});
	const [worst] = all.sort((a, b) => b.ms - a.ms);
	const medianMs = median(all.map(({ ms }) => ms)) ?? null;
	return { count: all.length, medianMs, worstMs: worst?.ms ?? null, worstCaseId: worst?.id ?? null };
}

const ticketed = ({ entries }: Case) =>
	FILED.in(entries).flatMap(({ at, data }) => (data.isAdopted ? [] : at));

const contained = ({ entries }: Case) =>
	CONTAINED.in(entries).flatMap(({ at, data }) =>
		['contained', 'sessionsRevoked'].includes(data.outcome) ? at : [],
	);

const closed = ({ spells }: Case) =>
	spells.flatMap(({ to, endedAs }) => (to && endedAs !== 'accepted' ? to : []));

const termsOf = ({ kind, reason, author, until, subject }: Exception, one?: Case) => ({
	kind,
	reason,
	author,
	until,
	mutes: subject ?? null,
	case: one ? briefOf(one) : null,
});

/** Those that hold something back, and all mutes. The first to end comes first. */
function liveExceptions(cases: Case[], entries: Entry[], now: number) {
	const ofCases = cases.flatMap((one) => {
		const covering = new Set(one.findings.map(({ state, exception }) => state === 'accepted' && exception));
		return one.exceptions
			.filter((own) => covering.has(own) && own.kind !== 'mute')
			.map((own) => termsOf(own, one));
	});
	const mutes = mutesOf(entries, now).flatMap((mute) => (mute.end ? [] : termsOf(mute)));
	return [...ofCases, ...mutes].sort((a, b) => a.until - b.until);
}

function outagesOf(entries: Entry[]) {
	const latest = new Map(OUTAGE.in(entries).map((entry) => [entry.data.system, entry]));
	return [...latest.values()].flatMap(({ at, data: { system, reason } }) =>
		reason ? { system, reason, since: at } : [],
	);
}

/** `flow`, `weeks`, `times` and `watch` are of the period, and the rest is as things stand now. */
export function figuresOf(entries: Entry[], period: Period, now: number) {
	const cases = casesOf(entries, now);
	const open = openAmong(cases);
	const spells = cases.flatMap((one) => one.spells);
	const ofWatch = entries.filter(({ caseId }) => caseId === WATCH);
	const exceptions = liveExceptions(cases, entries, now);
	return {
		now,
		period: { firstDay: period.firstDay, lastDay: period.lastDay, from: period.from, to: period.to },
		needsPerson: open.flatMap((one) => {
			const need = needOf(one) ?? (one.priority === 'P1' && 'An open P1');
			return need ? { ...briefOf(one), need } : [];
		}),
		overdue: open.filter((one) => isOverdue(one, now)).map(briefOf),
		open: countsOf(open, now),
		openByPriority: PRIORITIES.map((priority) => ({
			priority,
			...countsOf(
				open.filter((one) => one.priority === priority),
				now,
			),
		})),
		flow: flowIn(period, spells),
		weeks: period.weeks.map((week) => ({ firstDay: week.firstDay, ...flowIn(week, spells) })),
		times: {
			toTicket: durations(cases, period, ticketed),
			toContain: durations(cases, period, contained),
			toClose: durations(cases, period, closed),
		},
		exceptions,
		exceptionsEndingSoon: exceptions.filter(({ until }) => until - now <= SOON_DAYS * DAY_MS).length,
		watch: watchIn(period, ofWatch, now) ?? null,
		outages: outagesOf(ofWatch),
	};
}

export type Figures = ReturnType<typeof figuresOf>;
