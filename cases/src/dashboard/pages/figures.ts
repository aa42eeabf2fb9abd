import { markup, type Content, type Html } from '../../../../nodes/ThreatIntel/core/html';
import { formatCount } from '../../../../nodes/ThreatIntel/core/limits';
import type { Figures } from '../../report/figures';
import { AGES } from '../../report/standing';
import type { Site } from '../call';
import { columnChart, lineChart } from './charts';
import { bad, badge, legend, link, section, table } from './parts';
import { duration, shortDay } from './words';

// The overview's tiles, charts and tables of numbers.

const count = (value: number) => (value > 0 ? formatCount(value) : markup`<span class="soft">–</span>`);

/** Rounded down, so that any blindness shows. */
const percent = (share: number) => `${Math.floor(share * 1000) / 10}%`;

const tile = (label: string, value: Content, note: Content) =>
	markup`<div><small>${label}</small> <b>${value}</b> <small>${note}</small></div>`;

/** The median knows only the cases that got a ticket, so it would mislead while others wait. */
function ticketNote({
	awaitingTicket: { count: waiting, since },
	times: { toTicket },
	now,
}: Figures): Content {
	if (since === null) return toTicket.count > 0 && `${duration(toTicket.medianMs)} to a ticket`;
	const verb = waiting === 1 ? 'waits' : 'wait';
	return bad(`${formatCount(waiting)} ${verb} for a ticket, for up to ${duration(now - since)}`);
}

function coverageNote({ watch, period }: Figures): string {
	if (!watch) return 'no Status yet';
	const notes = [
		watch.since > period.from &&
			`watched for ${duration(period.to - watch.since)} of ${duration(period.to - period.from)}`,
		watch.blindMs > 0 && `blind for ${duration(watch.blindMs)}`,
	];
	return notes.filter(Boolean).join(', ') || 'never blind';
}

export function tiles(site: Site, figures: Figures): Html {
	const { open, flow, times, watch } = figures;
	const overdue = `${formatCount(open.overdue)} overdue`;
	return markup`<div class="tiles">${[
		tile(
			'Open now',
			link(site, { page: 'cases' }, formatCount(open.total)),
			open.overdue > 0 ? bad(overdue) : overdue,
		),
		tile('Closed in the period', formatCount(flow.closed), `against ${formatCount(flow.new)} new`),
		tile('Median time to close', duration(times.toClose.medianMs), ticketNote(figures)),
		tile('Watch coverage', watch ? percent(watch.share) : '–', coverageNote(figures)),
	]}</div>`;
}

function trends({ weeks }: Figures): Content {
	const labels = weeks.map(({ firstDay }) => shortDay(firstDay));
	return [
		section(
			'New and closed by week',
			legend(
				markup`<span><b class="blue">■</b> New, or back</span><span><b class="green">■</b> Closed, or accepted</span>`,
			),
			columnChart(labels, [
				{ name: 'New', colour: 'blue', values: weeks.map((week) => week.new) },
				{ name: 'Closed', colour: 'green', values: weeks.map(({ closed }) => closed) },
			]),
		),
		section(
			'Open cases',
			legend('At the end of each week'),
			lineChart(labels, { name: 'Open', colour: 'blue', values: weeks.map(({ openAtEnd }) => openAtEnd) }),
		),
	];
}

function ages(site: Site, { openByPriority }: Figures): Html {
	const rows = openByPriority.map(({ priority, byAge, total, overdue }) => [
		badge(priority),
		...byAge.map(count),
		total > 0 ? link(site, { page: 'cases', priority }, markup`<b>${count(total)}</b>`) : count(0),
		overdue > 0 ? link(site, { page: 'cases', priority, overdue: 'yes' }, bad(count(overdue))) : count(0),
	]);
	return section(
		'Open now, by priority and age',
		table('figures', ['', ...Object.keys(AGES), 'All', 'Overdue'], rows),
	);
}

function responseTimes(site: Site, { times, awaitingTicket, now }: Figures): Html {
	const rows = Object.entries({
		'To a ticket': times.toTicket,
		'To contain': times.toContain,
		'To close': times.toClose,
	}).map(([label, { count: cases, medianMs, worstMs, worstCaseId }]): Content[] => [
		label,
		count(cases),
		markup`<b>${duration(medianMs)}</b>`,
		worstCaseId ? link(site, { case: worstCaseId }, duration(worstMs)) : '–',
	]);
	if (awaitingTicket.since !== null)
		rows.splice(1, 0, [
			bad('No ticket yet'),
			bad(count(awaitingTicket.count)),
			'–',
			bad(duration(now - awaitingTicket.since)),
		]);
	const note = markup`<small>From when a case opened, for those that got that far in the period. An exception is no closing here.</small>`;
	return section('Response times', table('figures', ['', 'Cases', 'Median', 'Worst'], rows), note);
}

export const figureSections = (site: Site, figures: Figures): Html =>
	markup`<div class="pair">${trends(figures)}${ages(site, figures)}${responseTimes(site, figures)}</div>`;
