import { Fault } from '../core/fault';
import { accept, keysToCover, mute, type Case } from './case';
import { digestOf, isCaseId, type Entry } from './entry';
import { judge, nameKey, REVOKED, toException, type Exception } from './exceptions';

/** The choices of the exception's form. */
export const DECISIONS = {
	risk: 'Accept the risk',
	falsePositive: 'Mark as a false positive',
	mute: 'Mute an account or host',
	end: 'End an exception',
};

export type Decision = { author: string; subject: string; reason: string } & (
	| { kind: 'end' }
	| { kind: 'mute'; until: number }
	| { kind: 'risk' | 'falsePositive'; until: number; shown?: string }
);

/** Goes with the link from a case's page to the form, so that a decision covers nothing that came since. */
export const shownOf = (one: Case): string => digestOf(keysToCover(one));

const isNamed = ({ id, tickets }: Case, text: string) =>
	id === text || tickets.some(({ name }) => name.toLowerCase() === text);

/** By its ID or its ticket, or else all cases of an account or host. */
export function findCases(cases: Case[], typed: string): Case[] {
	const text = typed.toLowerCase();
	const named = cases.filter((one) => isNamed(one, text));
	const isOfSubject = ({ kind, findings }: Case) =>
		findings.some(({ subject }) => nameKey(subject.name, kind) === nameKey(text, kind));
	return named.length > 0 ? named : cases.filter(isOfSubject);
}

function refuse(problem: string, cure: string): never {
	throw new Fault('input', problem, cure);
}

export const mutesFor = (subject: string, mutes: Exception[]): Exception[] =>
	mutes.filter((one) => !one.end && one.subject?.toLowerCase() === subject.toLowerCase());

const ending = (exceptions: Exception[], author: string, note: string) =>
	exceptions.map(({ caseId, key }) => REVOKED.make(caseId, author, { exception: key, note }));

/** The entries that record a decision about the cases that `findCases` gave. A new exception replaces the old. */
export function decide(decision: Decision, cases: Case[], mutes: Exception[]): Entry[] {
	const { author, subject, reason } = decision;
	const ownMutes = mutesFor(subject, mutes);
	const replacing = (old: Exception[]) =>
		ending(old, author, `${author} replaced the exception by a new one.`);
	const ended = `${author} ended the exception: ${reason}`;
	if (decision.kind === 'mute') {
		if (isCaseId(subject) || cases.some((one) => isNamed(one, subject.toLowerCase())))
			refuse(
				'A mute is for an account or a host, not for a case',
				'Enter its name, as its findings spell it.',
			);
		const entry = mute(subject, author, { reason, until: decision.until });
		// Its author may not have seen it, since an infection is in its device's case.
		if (cases.some(({ open }) => open.some((finding) => judge(toException(entry), finding) === 'breaks')))
			refuse('That account has an open infection or stolen session', 'Close or accept that case first.');
		return [entry, ...replacing(ownMutes)];
	}
	if (decision.kind === 'end' && ownMutes.length > 0) return ending(ownMutes, author, ended);

	const [one, other] = cases;
	if (!one) refuse('No case or mute goes by that name', "Copy the case's ID or its ticket's number.");
	if (other) refuse('Several cases go by that name', 'Open one of them, and decide there.');
	const live = one.exceptions.filter(({ end, kind }) => !end && kind !== 'mute');
	if (decision.kind === 'end') {
		if (live.length === 0)
			refuse('This case has no exception of its own', 'A mute is ended by its account or host.');
		return ending(live, author, ended);
	}
	if (keysToCover(one).length === 0) refuse('This case is closed', 'It needs no exception.');
	if (decision.shown && decision.shown !== shownOf(one))
		refuse('The case has changed since you opened it', 'Look at its findings below, and decide again.');
	return [accept(one, author, { kind: decision.kind, reason, until: decision.until }), ...replacing(live)];
}
