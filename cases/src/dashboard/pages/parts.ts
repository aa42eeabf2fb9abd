import { markup, type Content, type Html } from '../../../../nodes/ThreatIntel/core/html';
import { formatCount } from '../../../../nodes/ThreatIntel/core/limits';
import type { Brief } from '../../report/briefs';
import type { Call, Site } from '../call';
import { pageOf, type Paging, type Query } from '../query';
import { dayAt, duration } from './words';

export const link = (site: Site, query: Query, text: Content) =>
	markup`<a href="${site.addressOf(query)}">${text}</a>`;

export const bad = (text: Content) => markup`<span class="bad">${text}</span>`;

export const soft = (text: Content) => markup`<p class="soft">${text}</p>`;

export const time = (text: Content) => markup`<time>${text}</time>`;

/** A line under a section's heading. */
export const legend = (...content: Content[]) => markup`<small class="legend">${content}</small>`;

export const badge = (priority: string) => markup`<span class="badge ${priority}">${priority}</span>`;

export const withBadge = (priority: string, text: Content) =>
	markup`<span class="case">${badge(priority)} <span>${text}</span></span>`;

export const caseLink = (site: Site, { id, priority, title, watchlists }: Brief) =>
	withBadge(priority, markup`${link(site, { case: id }, title)} <small>${watchlists.join(', ')}</small>`);

/** A ticket system wrote the address, so only the web's schemes become a link. */
export function ticketLink(ticket: Brief['ticket']): Content {
	if (!ticket?.url || !/^https?:\/\//i.test(ticket.url)) return ticket?.name ?? 'None';
	return markup`<a class="key" href="${ticket.url}" rel="noreferrer">${ticket.name}</a>`;
}

export function stateOf({ state, openSince, closedAt }: Brief, site: Site): string {
	if (openSince !== null) return `Open for ${duration(site.now - openSince)}`;
	return state === 'accepted' ? 'Under an exception' : `Closed on ${dayAt(closedAt ?? site.now, site)}`;
}

export const section = (heading: string, ...content: Content[]) =>
	markup`<section><h2>${heading}</h2>${content}</section>`;

/** A fact without a value is left out. */
export function factList(facts: Array<[label: string, value: Content]>): Html {
	const shown = facts.map(([label, value]) => value && markup`<div><dt>${label}</dt><dd>${value}</dd></div>`);
	return markup`<dl>${shown}</dl>`;
}

/** A list or a history becomes a stack of cards on a phone. */
export function table(kind: 'list' | 'history' | 'figures', headings: string[], rows: Content[][]): Html {
	const head = headings.map((heading) => markup`<th>${heading}</th>`);
	const cellOf = (cell: Content, index: number) => markup`<td data-label="${headings[index]}">${cell}</td>`;
	const body = rows.map((cells) => markup`<tr>${cells.map(cellOf)}</tr>`);
	return markup`<table class="${kind}"><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table>`;
}

/** Under the first rows of a list, of which another page has all. */
export const andMore = (site: Site, count: number, all: Query): Content =>
	count > 0 && markup`<small>And ${formatCount(count)} more. ${link(site, all, 'See all')}</small>`;

/** `anchor` is the ID of a list that does not stand at the top of its page. */
export function pager(call: Call, { name, number }: Paging, hasMore: boolean, anchor?: string): Content {
	if (number === 1 && !hasMore) return undefined;
	const to = (other: number, rel: string, text: string) => {
		const address = call.addressOf({ ...pageOf(call.query), [name]: other > 1 && other });
		return markup`<a rel="${rel}" href="${address}${anchor && `#${anchor}`}">${text}</a>`;
	};
	return markup`<nav class="buttons" aria-label="Pages">${number > 1 && to(number - 1, 'prev', 'Previous')}
		<span class="soft">Page ${formatCount(number)}</span>${hasMore && to(number + 1, 'next', 'Next')}</nav>`;
}
