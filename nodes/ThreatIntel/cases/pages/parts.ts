import { markup, type Content, type Html } from '../../core/html';
import { formatCount } from '../../core/limits';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../core/time';
import { localDay, localTime } from '../../core/zone';
import type { Brief } from '../report/figures';
import { weeksBefore } from '../report/period';
import { STYLE } from './style';

/** What every page needs. */
export interface Site {
	tenant: string;
	zone: string;
	now: number;
	dashboardUrl: string;
	/** Undefined for someone who may only look. */
	exceptionUrl?: string;
	/** Shown under the heading. */
	notices: string[];
}

/** The choices of the dashboard's form. */
export const PAGES = { overview: 'Overview', open: 'Open cases', audit: 'Audit export' };

const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

/** Such as "2 Mar". */
export const shortDay = (day: string) => `${Number(day.slice(8))} ${MONTHS[Number(day.slice(5, 7)) - 1]}`;
export const longDay = (day: string) => `${shortDay(day)} ${day.slice(0, 4)}`;
export const day = (time: number, { zone }: Site) => longDay(localDay(time, zone));

export function moment(time: number, { zone }: Site): string {
	const local = localTime(time, zone);
	return `${longDay(local.slice(0, 10))}, ${local.slice(11)}`;
}

export const counted = (count: number, one: string, many = `${one}s`) =>
	`${formatCount(count)} ${count === 1 ? one : many}`;

export function duration(ms: number | null): string {
	if (ms === null) return '–';
	if (ms < MINUTE_MS) return '< 1 min';
	if (ms < 2 * HOUR_MS) return `${Math.round(ms / MINUTE_MS)} min`;
	return ms < 2 * DAY_MS ? `${Math.round(ms / HOUR_MS)} h` : `${Math.round(ms / DAY_MS)} days`;
}

/** To a form, with these fields filled in. */
export const formLink = (url: string, fields: Record<string, string>, text: Content) =>
	markup`<a href="${`${url}?${new URLSearchParams(fields)}`.replace(/\?$/, '')}">${text}</a>`;

export const download = (name: string, type: string, content: string, text: string) =>
	markup`<a download="${name}" href="data:${type};charset=utf-8;base64,${Buffer.from(content).toString('base64')}">${text}</a>`;

export const badge = (priority: string) => markup`<span class="badge ${priority}">${priority}</span>`;

export const caseLink = ({ id, priority, title }: Brief, site: Site) =>
	markup`<span class="case">${badge(priority)} ${formLink(site.dashboardUrl, { case: id }, title)}</span>`;

/** A ticket system wrote the address, so only the web's schemes become a link. */
export function ticketLink(ticket: Brief['ticket']): Content {
	if (!ticket || !/^https?:\/\//i.test(ticket.url)) return ticket?.name ?? 'None';
	return markup`<a class="key" href="${ticket.url}" target="_blank" rel="noreferrer">${ticket.name}</a>`;
}

/** A list or a history becomes a stack of cards on a phone. */
export const table = (kind: 'list' | 'history' | 'figures', headings: string[], rows: Content[][]) =>
	markup`<table class="${kind}"><thead><tr>${headings.map((heading) => markup`<th>${heading}</th>`)}</tr></thead><tbody>${rows.map(
		(cells) =>
			markup`<tr>${cells.map((cell, index) => markup`<td data-label="${headings[index]}">${cell}</td>`)}</tr>`,
	)}</tbody></table>`;

/** The first rows, and how many more there are. */
export function list<T>(
	all: T[],
	most: number,
	headings: string[],
	cellsOf: (one: T) => Content[],
	ifNone: string,
	linkToAll?: Html,
): Html {
	if (all.length === 0) return markup`<p class="soft">${ifNone}</p>`;
	const more =
		all.length > most && markup`<small>And ${formatCount(all.length - most)} more. ${linkToAll}</small>`;
	return markup`${table('list', headings, all.slice(0, most).map(cellsOf))}${more}`;
}

export const section = (heading: string, ...content: Content[]) =>
	markup`<section><h2>${heading}</h2>${content}</section>`;

export function navigation({ dashboardUrl, now, zone }: Site, period: Record<string, string> = {}): Content {
	const weeks = (count: number) =>
		formLink(dashboardUrl, { from: weeksBefore(localDay(now, zone), count) }, `${count} weeks`);
	return [
		[4, 13, 52].map(weeks),
		formLink(dashboardUrl, { page: PAGES.open }, PAGES.open),
		formLink(dashboardUrl, { page: PAGES.audit, ...period }, PAGES.audit),
	];
}

export interface Page {
	heading: Content;
	subheading?: Content;
	links?: Content;
	body?: Content;
}

/** It loads nothing, and runs no script. */
export const frame = (site: Site, { heading, subheading, links, body }: Page): Html =>
	markup`${STYLE}<main><p class="brand">Threat Intel${site.tenant !== 'main' && ` · ${site.tenant}`}</p>
<h1>${heading}</h1><p class="soft">${subheading}</p>${links && markup`<nav>${links}</nav>`}
${site.notices.map((notice) => markup`<p class="notice" role="status">${notice}</p>`)}${body}
<footer><small>From the case log as of ${moment(site.now, site)}. Times are in ${site.zone}.
${links && 'n8n shows a page once, so use its links rather than Back or Reload.'}</small></footer></main>`;
