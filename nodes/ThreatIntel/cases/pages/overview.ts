import { markup, type Content, type Html } from '../../core/html';
import { formatCount } from '../../core/limits';
import { EXCEPTION_LABELS, lastDayOf } from '../exceptions';
import { AGES, SOON_DAYS, type Figures } from '../report/figures';
import { columnChart, lineChart, strip } from './charts';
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
	PAGES,
	section,
	shortDay,
	table,
	ticketLink,
	type Site,
} from './parts';
import { DECISIONS } from '../decision';

const MOST_ROWS = 10;
/** No other page lists them. */
const MOST_EXCEPTIONS = 50;

const bad = (text: Content) => markup`<span class="bad">${text}</span>`;
const count = (value: number) => (value > 0 ? formatCount(value) : markup`<span class="soft">–</span>`);

function headline({ needsPerson: { length: needing }, open: { total, overdue } }: Figures): string {
	if (total === 0) return 'No case is open';
	const some = (number: number) => (number > 0 ? formatCount(number) : 'none');
	const needs = `${some(needing)} ${needing > 1 ? 'need' : 'needs'} a person now`;
	return `Of ${counted(total, 'open case')}, ${needs} and ${some(overdue)} ${overdue > 1 ? 'are' : 'is'} overdue`;
}

/** Rounded down, so that any blindness shows. */
const percent = (share: number) => `${Math.floor(share * 1000) / 10}%`;

function tiles({ open, flow, times, watch }: Figures): Html {
	const tile = (label: string, value: string, note: Content) =>
		markup`<div><small>${label}</small><b>${value}</b><small>${note}</small></div>`;
	const overdue = `${formatCount(open.overdue)} overdue`;
	return markup`<div class="tiles">${[
		tile('Open now', formatCount(open.total), open.overdue > 0 ? bad(overdue) : overdue),
		tile('Closed in the period', formatCount(flow.closed), `against ${formatCount(flow.new)} new`),
		tile(
			'Median time to close',
			duration(times.toClose.medianMs),
			times.toTicket.count > 0 && `${duration(times.toTicket.medianMs)} to a ticket`,
		),
		tile(
			'Watch coverage',
			watch ? percent(watch.share) : '–',
			watch?.blindMs ? `blind for ${duration(watch.blindMs)}` : watch ? 'never blind' : 'no Status yet',
		),
	]}</div>`;
}

function trends({ weeks }: Figures): Content {
	const labels = weeks.map(({ firstDay }) => shortDay(firstDay));
	return [
		section(
			'New and closed by week',
			markup`<small class="legend"><span><b class="blue">■</b> New, or back</span><span><b class="green">■</b> Closed, or accepted</span></small>`,
			columnChart(labels, [
				{ name: 'New', colour: 'blue', values: weeks.map((week) => week.new) },
				{ name: 'Closed', colour: 'green', values: weeks.map(({ closed }) => closed) },
			]),
		),
		section(
			'Open cases',
			markup`<small class="legend">At the end of each week</small>`,
			lineChart(labels, { name: 'Open', colour: 'blue', values: weeks.map(({ openAtEnd }) => openAtEnd) }),
		),
	];
}

function ages({ openByPriority }: Figures): Html {
	const rows = openByPriority.map(({ priority, byAge, total, overdue }) => [
		badge(priority),
		...byAge.map(count),
		markup`<b>${count(total)}</b>`,
		bad(count(overdue)),
	]);
	return section(
		'Open now, by priority and age',
		table('figures', ['', ...Object.keys(AGES), 'All', 'Overdue'], rows),
	);
}

function responseTimes({ times }: Figures, site: Site): Html {
	const rows = Object.entries({
		'To a ticket': times.toTicket,
		'To contain': times.toContain,
		'To close': times.toClose,
	}).map(([label, { count: cases, medianMs, worstMs, worstCaseId }]) => [
		label,
		count(cases),
		markup`<b>${duration(medianMs)}</b>`,
		worstCaseId ? formLink(site.dashboardUrl, { case: worstCaseId }, duration(worstMs)) : '–',
	]);
	const note = markup`<small>From when a case opened, for those that got that far in the period. An exception is no closing here.</small>`;
	return section('Response times', table('figures', ['', 'Cases', 'Median', 'Worst'], rows), note);
}

function exceptions({ exceptions: all, exceptionsEndingSoon }: Figures, site: Site): Html {
	const cellsOf = (one: Figures['exceptions'][number]) => [
		one.case ? caseLink(one.case, site) : formLink(site.dashboardUrl, { case: one.mutes ?? '' }, one.mutes),
		markup`${EXCEPTION_LABELS[one.kind]}: ${one.reason}<small>${one.author}</small>`,
		markup`<time>${longDay(lastDayOf(one.until, site.zone))}</time>`,
	];
	const note = `${formatCount(all.length)} in force, of which ${counted(exceptionsEndingSoon, 'ends', 'end')} within ${SOON_DAYS} days`;
	return section(
		'Exceptions, the next to end first',
		all.length > 0 && markup`<small class="legend">${note}</small>`,
		list(all, MOST_EXCEPTIONS, ['Covers', 'Why', 'Last day'], cellsOf, 'None is in force.'),
	);
}

function blindness({ watch, period }: Figures, site: Site): Html {
	const heading = 'When the watch was blind';
	if (!watch) return section(heading, markup`<p class="soft">Not known.</p>`);
	const share = (time: number) => Math.min(1, Math.max(0, (time - watch.since) / (period.to - watch.since)));
	const gaps = watch.blind.map(({ from, to }): [number, number] => [share(from), share(to)]);
	const cellsOf = ({ cause, from, to, lasts }: (typeof watch.blind)[number]) => [
		cause,
		moment(from, site),
		lasts ? bad(`${duration(to - from)} so far`) : duration(to - from),
	];
	return section(
		heading,
		strip(gaps, [day(watch.since, site), longDay(period.lastDay)]),
		list(watch.blind.toReversed(), MOST_ROWS, ['Cause', 'From', 'For'], cellsOf, 'Never in this period.'),
	);
}

function bodyOf(figures: Figures, site: Site): Content {
	const { needsPerson, overdue, now } = figures;
	const needing = (one: Figures['needsPerson'][number]) => [
		caseLink(one, site),
		one.need,
		markup`<time>${duration(now - Number(one.openSince))}</time>`,
		ticketLink(one.ticket),
	];
	const late = (one: Figures['overdue'][number]) => [
		caseLink(one, site),
		day(Number(one.dueAt), site),
		bad(duration(now - Number(one.dueAt))),
		ticketLink(one.ticket),
	];
	const toAll = formLink(site.dashboardUrl, { page: PAGES.open }, 'See all open cases');
	return [
		tiles(figures),
		section(
			'Needs a person now',
			list(needsPerson, MOST_ROWS, ['Case', 'Why', 'Open for', 'Ticket'], needing, 'Nothing.', toAll),
		),
		markup`<div class="pair">${trends(figures)}${ages(figures)}${responseTimes(figures, site)}</div>`,
		section(
			'Overdue',
			list(overdue, MOST_ROWS, ['Case', 'Was due', 'Late by', 'Ticket'], late, 'Nothing.', toAll),
		),
		exceptions(figures, site),
		blindness(figures, site),
	];
}

/** While one of these lasts, a calm page would mislead. */
const warningsOf = ({ watch, outages }: Figures, site: Site): string[] => [
	...(watch ? [] : ['The watch sent no Status in this period. Is the watch workflow published?']),
	...(watch?.lasting ?? []).map(
		({ cause, from }) => `Findings may be missing since ${moment(from, site)}: ${cause}`,
	),
	...outages.map(
		({ system, reason, since }) => `${system} has been failing since ${moment(since, site)}: ${reason}`,
	),
];

export function overviewPage(figures: Figures, given: Site): Html {
	const site = { ...given, notices: [...given.notices, ...warningsOf(figures, given)] };
	const { firstDay, lastDay } = figures.period;
	const subheading = `Leaks and exposure, ${longDay(firstDay)} to ${longDay(lastDay)}`;
	const page = { heading: headline(figures), subheading, body: bodyOf(figures, site) };
	const copy = markup`<!doctype html><html lang="en"><meta charset="utf-8"><title>${subheading}</title>
<meta name="viewport" content="width=device-width, initial-scale=1">${frame(site, page)}</html>`;
	const links = [
		navigation(site, { from: firstDay, to: lastDay }),
		site.exceptionUrl && formLink(site.exceptionUrl, { decision: DECISIONS.mute }, 'Mute an account'),
		download(`threat-intel-${site.tenant}-${lastDay}.html`, 'text/html', copy.text, 'Save a copy'),
	];
	return frame(site, { ...page, links });
}
