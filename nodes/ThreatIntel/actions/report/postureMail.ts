import { markup } from '../../core/html';
import type { JsonRecord } from '../../core/json';

/** The mail's columns, under the names that the table keeps them by. */
const COLUMNS = [
	'Leak risk',
	'Leaked credentials',
	'People affected',
	'Leaked documents',
	'Critical vulnerabilities',
	'High vulnerabilities',
	'All vulnerabilities',
] as const;

export type Totals = Record<(typeof COLUMNS)[number], string | number>;

export interface Posture {
	domain: string;
	totals: Totals;
	last?: { totals: JsonRecord; day: string };
}

const MOST_EXPOSED_BY = ['Critical vulnerabilities', 'High vulnerabilities', 'Leaked credentials'] as const;

const mostExposedFirst = (a: Posture, b: Posture) =>
	MOST_EXPOSED_BY.map((column) => Number(b.totals[column]) - Number(a.totals[column])).find(Boolean) ??
	a.domain.localeCompare(b.domain, 'en');

function withChange(now: string | number, then: unknown = now): string {
	if (String(now) === String(then)) return String(now);
	const change = Math.round((Number(now) - Number(then)) * 100) / 100;
	return Number.isNaN(change) ? `${now} (was ${then})` : `${now} (${change > 0 ? '+' : ''}${change})`;
}

const cellsOf = ({ domain, totals, last }: Posture) => [
	domain,
	...COLUMNS.map((column) => withChange(totals[column], last?.totals[column])),
	last?.day ?? 'First report',
];

const WHAT_IS_COUNTED =
	"Critical, high and all vulnerabilities count what scans found on the domain's hosts, once for each flaw and host. " +
	'They leave out the CVEs that the service lists for the domain. Leak risk and the counts of leaks and people are ' +
	"the service's own figures.";

/** Mail programs drop style sheets. */
const CELL = 'padding:6px 10px;border-bottom:1px solid #d0d5dd;text-align:left';

export function postureMail(postures: Posture[], today: string) {
	const headings = ['Domain', ...COLUMNS, 'Change since'].map(
		(name) => markup`<th style="${CELL}">${name}</th>`,
	);
	const rows = postures
		.toSorted(mostExposedFirst)
		.map((posture) => cellsOf(posture).map((text) => markup`<td style="${CELL}">${text}</td>`));
	const body = markup`<p>Totals for each watched domain, with the change since the last report in brackets.</p>
<table style="border-collapse:collapse">${[headings, ...rows].map((cells) => markup`<tr>${cells}</tr>\n`)}</table>
<p>${WHAT_IS_COUNTED}</p>`;
	return { subject: `Threat posture on ${today}`, html: body.text };
}
