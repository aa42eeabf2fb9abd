import type { Fault } from '../../core/fault';
import { markup } from '../../core/html';
import { inert } from '../../core/text';
import { toIso } from '../../core/time';
import { byPriority } from '../../findings/priority';
import type { Entry } from '../entry';
import type { Account } from './directories/directory';
import { CHECKED, CONTAINED, OUTCOMES, RESULTS, type Asked, type Matter } from './entries';
import { isInfected, type Leak } from './leaks';
import type { Settings } from './settings';

const MAX_LISTED = 10;
const MAX_FACT_LENGTH = 1000;
export const MAX_REASON_LENGTH = 300;
const STOLEN = {
	plaintext: 'password in clear',
	hashed: 'password hash',
	session: 'session cookie or token',
};

export interface Mail {
	subject: string;
	text: string;
}

export const timeOf = (time: number): string => `${toIso(time).slice(0, 16).replace('T', ' ')} UTC`;

/** A month stays a month, and a day a day. */
const dateOf = (date?: string | null) => date?.replace('T00:00:00.000Z', '').replace(/T(..:..).*/, ' $1 UTC');

function listed(values: Array<string | null | undefined>): string {
	const all = [...new Set(values.filter(Boolean))];
	const rest = all.length > MAX_LISTED ? ` and ${all.length - MAX_LISTED} more` : '';
	return all.slice(0, MAX_LISTED).join(', ') + rest;
}

function factsOf(leaks: Leak[], account?: Account): Matter['facts'] {
	// What is cut from a long list should be the least urgent.
	const ranked = leaks.toSorted(
		({ finding: a }, { finding: b }) => byPriority(a, b) || b.signals.length - a.signals.length,
	);
	const findings = ranked.map(({ finding }) => finding);
	const withSession = findings.filter(({ signals }) => signals.includes('session'));
	const stolen = Object.entries(STOLEN).filter(([signal]) =>
		findings.some((one) => one.signals.some((has) => has === signal)),
	);
	const facts: Array<[string, string | undefined]> = [
		['Priority', findings[0]?.priority],
		['Logins', listed(ranked.map((leak) => leak.account))],
		['Sites', listed(ranked.flatMap(({ sites }) => sites))],
		['Stolen', listed(stolen.map(([, words]) => words))],
		// Of a record with several logins it is not known whose the session is.
		['Sessions for', listed(withSession.map(({ details }) => (details.logins ? null : details.site)))],
		['Device', listed(findings.map(({ details }) => details.device))],
		['Malware', listed(findings.map(({ details }) => details.malware))],
		['Source', listed(findings.map(({ details }) => details.source))],
		['Leaked', listed(findings.map(({ details }) => dateOf(details.leakedAt) ?? 'unknown'))],
		['Found', listed(findings.map(({ observedAt }) => dateOf(observedAt)))],
		[
			'Last password change',
			account && (account.passwordChangedAt ? timeOf(account.passwordChangedAt) : 'unknown'),
		],
	];
	return facts.flatMap(([label, value]) => (value ? [[label, value] as [string, string]] : []));
}

function warningsOn(leaks: Leak[]): string[] {
	const warnings = [
		leaks.every(({ isBareName }) => isBareName) &&
			'Only the name matched: the leak has no address or domain, so it may be about someone else.',
		leaks.some(isInfected) &&
			'Do not set the new password on the infected device, or it will leak too. Isolate and reimage the device first.',
	];
	return warnings.filter((warning) => warning !== false);
}

export const matterOf = (directory: string, leaks: Leak[], words: string[], account?: Account): Matter => ({
	directory,
	name: account?.name ?? leaks[0]?.login ?? '',
	caseIds: [...new Set(leaks.map(({ finding }) => finding.group.id))],
	leaks: leaks.map(({ key }) => key),
	facts: factsOf(leaks, account),
	words,
	warnings: account ? warningsOn(leaks) : [],
});

/** The matter of a request, with new words that its tickets hear too. */
export function sequelOf(
	{ directory, name, caseIds, leaks, facts, warnings }: Matter,
	words: string[],
): Matter {
	const note = `${name} in ${directory}: ${words.join(' ')}`;
	return { directory, name, caseIds, leaks, facts, words, warnings, note };
}

/** An ordinary login stays as it is, so that it can be searched for and copied. */
export const accountIn = ({ name, directory }: Matter): string =>
	`${/^[\p{L}\p{N}._'+-]{1,64}(?:@[\p{L}\p{N}.-]{1,100})?$/u.test(name) ? name : inert(name, 120)} in ${directory}`;

const shownFacts = ({ facts }: Matter) =>
	facts.map(([label, value]) => [label, inert(value, MAX_FACT_LENGTH)]);

const textOf = (matter: Matter, ...more: string[]) =>
	[
		[['Account', accountIn(matter)], ...shownFacts(matter)].map((fact) => fact.join(': ')).join('\n'),
		...matter.warnings,
		...matter.words,
		...more,
	].join('\n\n');

/** A request's ID names the case that holds it, which is all that the form has to read. */
export const requestIdOf = ({ caseId, key }: Entry): string => `${caseId}-${key}`;

export const requestMail = (request: Entry<Asked>, { formUrl, hoursToAnswer }: Settings): Mail => ({
	subject: `Approve containment of ${accountIn(request.data)}`,
	text: textOf(
		request.data,
		`Approve or decline, after signing in to n8n. The first time, n8n asks you to allow access:\n${formUrl}?request=${requestIdOf(request)}`,
		`Without an answer in ${hoursToAnswer} hours, nothing is changed.`,
	),
});

/** Undefined for an entry that is no news to the approvers. */
export function reportMail(entry: Entry): Mail | undefined {
	if (!CHECKED.is(entry) && !CONTAINED.is(entry)) return undefined;
	const { outcome } = entry.data;
	if (outcome === 'replaced' || outcome === 'withdrawn' || outcome === 'declinedBefore') return undefined;
	const label = { ...OUTCOMES, ...RESULTS }[outcome];
	return { subject: `[${label}] Leaked login of ${accountIn(entry.data)}`, text: textOf(entry.data) };
}

export const digestMail = (reports: Mail[], directory: string): Mail => ({
	subject: `${reports.length} reports on leaked logins in ${directory}`,
	text: reports.map(({ subject, text }) => `${subject}\n\n${text}`).join(`\n\n${'-'.repeat(60)}\n\n`),
});

export const unreadable = ({ message }: Fault): string =>
	`The account could not be read, so look at it by hand. ${inert(message, MAX_REASON_LENGTH)}`;

export function requestPage(matter: Matter): string {
	const rows = shownFacts(matter).map(
		([label, value]) => markup`<tr><th>${label}</th><td>${value}</td></tr>`,
	);
	const warnings = matter.warnings.map((warning) => markup`<p><strong>${warning}</strong></p>`);
	return markup`<table>${rows}</table>${warnings}${matter.words.map((words) => markup`<p>${words}</p>`)}`
		.text;
}
