import { markup, type Content, type Html } from '../../../../nodes/ThreatIntel/core/html';
import { formatCount } from '../../../../nodes/ThreatIntel/core/limits';
import { localDay } from '../../../../nodes/ThreatIntel/core/zone';
import { counted } from '../../../../nodes/ThreatIntel/findings/kinds/kind';
import { SOON_DAYS } from '../../report/exceptions';
import { readFigures, type Figures } from '../../report/figures';
import { weeksBefore } from '../../report/period';
import type { Call, Download, Page, Site } from '../call';
import { readPeriod } from '../query';
import { COVERAGE_HEADING, coverageOf } from './coverage';
import { exceptionTable } from './exceptions';
import { figureSections, tiles } from './figures';
import { queryForm } from './forms';
import { savedDocument } from './layout';
import { approvalsLink, needyTable, parkedTable } from './needs';
import { andMore, bad, caseLink, legend, link, section, soft, table, ticketLink, time } from './parts';
import { daysOf, duration, longDay, moment } from './words';

const ROWS_PER_LIST = 10;

/** Such as "none is" and "3 are". */
const howMany = (count: number, one: string, many: string) =>
	`${count > 0 ? formatCount(count) : 'none'} ${count > 1 ? many : one}`;

function headline({ open, needsPersonCount, parkedCount }: Figures): string {
	const needs = `${howMany(needsPersonCount.open, 'needs', 'need')} a person now`;
	const ofOpen =
		open.total === 0
			? 'No case is open'
			: `Of ${counted(open.total, 'open case')}, ${needs} and ${howMany(open.overdue, 'is', 'are')} overdue`;
	const others = needsPersonCount.total - needsPersonCount.open + parkedCount;
	return others > 0
		? `${ofOpen}. ${howMany(others, 'other thing needs', 'other things need')} a person`
		: ofOpen;
}

/** While one of these lasts, a calm page would mislead. */
const warningsOf = (site: Site, { watch, blindNow, outages }: Figures): string[] => [
	...(watch ? [] : ['The watch sent no Status in this period. Is the watch workflow published?']),
	...blindNow.map(({ cause, from }) => `Findings may be missing since ${moment(from, site)}: ${cause}`),
	...outages.map(
		({ system, reason, since }) => `${system} has been failing since ${moment(since, site)}: ${reason}`,
	),
];

function needsSection(site: Site, figures: Figures): Html {
	const { needsPerson, needsPersonCount, parked, parkedCount, awaitingApproval } = figures;
	const toParked = link(site, { page: 'needs' }, 'Retry or skip');
	return section(
		'Needs a person now',
		awaitingApproval > 0 && legend(approvalsLink(site, awaitingApproval)),
		needsPerson.length > 0 ? needyTable(site, needsPerson) : parkedCount === 0 && soft('Nothing.'),
		andMore(site, needsPersonCount.total - needsPerson.length, { page: 'needs' }),
		parkedCount > 0 && [
			markup`<h3>${counted(parkedCount, 'item')} that a workflow keeps failing on</h3>`,
			parkedTable(site, parked),
			markup`<small>${toParked}</small>`,
		],
	);
}

function overdueSection(site: Site, { overdue, open }: Figures): Html {
	const rows = overdue.map((one) => [
		caseLink(site, one),
		one.dueOn && time(longDay(one.dueOn)),
		bad(duration(site.now - (one.dueAt ?? site.now))),
		ticketLink(one.ticket),
	]);
	return section(
		'Overdue',
		rows.length > 0 ? table('list', ['Case', 'Was due', 'Late by', 'Ticket'], rows) : soft('Nothing.'),
		andMore(site, open.overdue - rows.length, { page: 'cases', overdue: 'yes' }),
	);
}

function exceptionsSection(
	site: Site,
	{ exceptions, exceptionsInForce, exceptionsEndingSoon }: Figures,
): Html {
	const heading = 'Exceptions, the next to end first';
	if (exceptionsInForce === 0) return section(heading, soft('None is in force.'));
	const ending = `${howMany(exceptionsEndingSoon, 'ends', 'end')} within ${SOON_DAYS} days`;
	return section(
		heading,
		legend(`${formatCount(exceptionsInForce)} in force, of which ${ending}`),
		exceptionTable(site, exceptions),
		andMore(site, exceptionsInForce - exceptions.length, { page: 'exceptions' }),
	);
}

function coverageSection(site: Site, { watch, period }: Figures): Html {
	const all = { page: 'coverage', from: period.firstDay, to: period.lastDay };
	return section(
		COVERAGE_HEADING,
		coverageOf(site, watch, period, (blind) => blind.slice(0, ROWS_PER_LIST)),
		andMore(site, (watch?.blind.length ?? 0) - ROWS_PER_LIST, all),
	);
}

const pageWith = (site: Site, figures: Figures): Page => ({
	title: 'Overview',
	heading: headline(figures),
	subheading: `Leaks and exposure, ${daysOf(figures.period)}`,
	warnings: warningsOf(site, figures),
	body: [
		tiles(site, figures),
		needsSection(site, figures),
		figureSections(site, figures),
		overdueSection(site, figures),
		exceptionsSection(site, figures),
		coverageSection(site, figures),
	],
});

const figuresFor = async ({ store, query, zone, now }: Call) =>
	await readFigures(store.db, readPeriod(query, zone, now), now, ROWS_PER_LIST);

const dayField = (label: string, name: string, day: string) =>
	markup`<label>${label} <input type="date" name="${name}" value="${day}" required></label>`;

function periodLinks(call: Call, { firstDay, lastDay }: Figures['period']): Content {
	const today = localDay(call.now, call.zone);
	return [
		[4, 13, 52].map((weeks) => link(call, { from: weeksBefore(today, weeks) }, `${weeks} weeks`)),
		queryForm(
			call,
			'overview',
			'period',
			dayField('From', 'from', firstDay),
			dayField('To', 'to', lastDay),
			markup`<button>Show</button>`,
		),
		link(call, { page: 'overview.html', from: firstDay, to: lastDay }, 'Save a copy'),
	];
}

export async function overviewPage(call: Call): Promise<Page> {
	const figures = await figuresFor(call);
	return { ...pageWith(call, figures), links: periodLinks(call, figures.period) };
}

/** It is made to be forwarded, so its links hold no key and lead through the sign-in. */
export async function overviewCopy(call: Call): Promise<Download> {
	const { tenant, zone, now, publicAddressOf } = call;
	const site: Site = { tenant, zone, now, addressOf: publicAddressOf };
	const figures = await figuresFor(call);
	return {
		fileName: `threat-intel-${tenant}-${figures.period.lastDay}.html`,
		type: 'text/html',
		content: savedDocument(site, pageWith(site, figures)).text,
	};
}
