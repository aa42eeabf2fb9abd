import { markup, type Content, type Html } from '../../core/html';
import { byPriority } from '../../findings/priority';
import type { Case, CaseFinding } from '../case';
import { DECISIONS, shownOf } from '../decision';
import type { Entry } from '../entry';
import { EXCEPTION_LABELS, breaksMute, lastDayOf, type Exception } from '../exceptions';
import { historyOf } from '../report/events';
import { briefOf, needOf, type Brief } from '../report/figures';
import type { Period } from '../report/period';
import {
	badge,
	caseLink,
	counted,
	day,
	download,
	duration,
	formLink,
	frame,
	list,
	longDay,
	moment,
	navigation,
	section,
	table,
	ticketLink,
	type Site,
} from './parts';

const MOST_ROWS = 500;
/** Their subject is no account or host. */
const NEVER_MUTED = ['card', 'cve', 'document'];

const STATES = {
	open: 'Open',
	resolved: 'No longer listed',
	settled: 'Dealt with',
	accepted: 'Under an exception',
};

function stateOf({ open, exception, closedAt }: Case, site: Site): string {
	if (open.length > 0) return 'Open';
	return exception ? EXCEPTION_LABELS[exception.kind] : `Closed on ${day(Number(closedAt), site)}`;
}

function decisionLinks(one: Case, url: string): Content {
	const link = (decision: string) =>
		formLink(url, { subject: one.id, decision, shown: shownOf(one) }, decision);
	const isStanding = one.open.length > 0 || one.exception !== undefined;
	const [subject, other] = new Set(one.findings.map((finding) => finding.subject.name));
	const canMute = subject && !other && !NEVER_MUTED.includes(one.kind) && !one.open.some(breaksMute);
	return [
		isStanding && [DECISIONS.risk, DECISIONS.falsePositive].map(link),
		canMute &&
			formLink(
				url,
				{ subject, decision: DECISIONS.mute },
				`Mute this ${one.kind === 'credential' ? 'account' : 'host'}`,
			),
	];
}

export function exceptionSection(exceptions: Exception[], site: Site): Content {
	const live = exceptions.filter(({ end }) => !end);
	const cellsOf = ({ kind, subject, caseId, reason, author, until }: Exception) => [
		markup`<b>${EXCEPTION_LABELS[kind]}${subject && ` (${subject})`}:</b> ${reason}`,
		author,
		markup`<time>${longDay(lastDayOf(until, site.zone))}</time> ${
			site.exceptionUrl &&
			markup`<small>${formLink(site.exceptionUrl, { subject: subject ?? caseId, decision: DECISIONS.end }, 'End it now')}</small>`
		}`,
	];
	return (
		live.length > 0 &&
		section('Exceptions in force', list(live, MOST_ROWS, ['Why', 'By', 'Last day'], cellsOf, ''))
	);
}

function factsOf(one: Case, { dueAt, openSince }: Brief, site: Site): Html {
	const facts: Record<string, Content> = {
		State: stateOf(one, site),
		Needs: needOf(one),
		'First recorded': moment(one.openedAt, site),
		'Open for': openSince && duration(site.now - openSince),
		Due:
			dueAt &&
			markup`<span class="${dueAt < site.now && 'bad'}">${day(dueAt, site)}${dueAt < site.now && ', overdue'}</span>`,
		Ticket: one.tickets.length > 0 ? one.tickets.map((ticket) => markup`${ticketLink(ticket)} `) : 'None',
		Watched: one.findings[0]?.target,
	};
	const shown = Object.entries(facts).map(
		([name, value]) => value && markup`<div><dt>${name}</dt><dd>${value}</dd></div>`,
	);
	return markup`<section><dl>${shown}</dl></section>`;
}

export function casePage(one: Case, mutes: Entry[], site: Site): Html {
	const brief = briefOf(one);
	const findingCells = ({ priority, title, reason, state, foundAt }: CaseFinding) => [
		markup`<span class="case">${badge(priority)} ${title}</span>`,
		reason,
		STATES[state],
		markup`<time>${day(foundAt, site)}</time>`,
	];
	const events = historyOf(one, mutes, site.zone);
	const history = events
		.slice(-MOST_ROWS)
		.map(({ at, what, detail, actor }) => [
			markup`<time>${moment(at, site)}</time>`,
			markup`<b>${what}</b><small>${detail}</small>`,
			actor,
		]);
	return frame(site, {
		heading: markup`<span class="case">${badge(one.priority)} ${brief.title}</span>`,
		subheading: `Case ${one.id}`,
		links: [
			formLink(site.dashboardUrl, {}, 'Overview'),
			site.exceptionUrl && decisionLinks(one, site.exceptionUrl),
		],
		body: [
			factsOf(one, brief, site),
			exceptionSection(one.exceptions, site),
			section(
				'Findings',
				list(
					one.findings.toSorted(byPriority),
					MOST_ROWS,
					['Finding', 'Priority for', 'State', 'Recorded'],
					findingCells,
					'',
				),
			),
			section(
				'History',
				events.length > MOST_ROWS &&
					markup`<small class="legend">The last ${MOST_ROWS} events. The audit export has all.</small>`,
				table('history', ['When', 'What', 'Who'], history),
			),
		],
	});
}

export function listPage(heading: string, cases: Case[], site: Site, above?: Content): Html {
	const cellsOf = (one: Case) => {
		const brief = briefOf(one);
		const { openSince, dueAt, ticket } = brief;
		const state = openSince ? `Open for ${duration(site.now - openSince)}` : stateOf(one, site);
		const need = markup`${state}<small>${needOf(one)}</small>`;
		return [caseLink(brief, site), need, dueAt && day(dueAt, site), ticketLink(ticket)];
	};
	const rows = list(cases, MOST_ROWS, ['Case', 'State', 'Due', 'Ticket'], cellsOf, 'None.');
	return frame(site, {
		heading,
		links: navigation(site),
		body: [above, section(counted(cases.length, 'case'), rows)],
	});
}

export function auditPage(
	{ rows, csv }: { rows: number; csv: string },
	{ firstDay, lastDay }: Period,
	site: Site,
): Html {
	const link = download(
		`audit-${site.tenant}-${firstDay}-to-${lastDay}.csv`,
		'text/csv',
		csv,
		'Download the CSV',
	);
	const about = markup`<p>Each finding and all that was done about it, by whom and when. The file's times are in UTC.</p><nav>${link}</nav>`;
	return frame(site, {
		heading: 'Audit export',
		subheading: `${longDay(firstDay)} to ${longDay(lastDay)}`,
		links: navigation(site),
		body: section(counted(rows, 'event'), about),
	});
}
