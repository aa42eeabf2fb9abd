import { markup, type Content, type Html } from '../../../../nodes/ThreatIntel/core/html';
import { formatCount } from '../../../../nodes/ThreatIntel/core/limits';
import { counted } from '../../../../nodes/ThreatIntel/findings/kinds/kind';
import { PRIORITIES } from '../../../../nodes/ThreatIntel/findings/priority';
import { withNeeds, type NeedyCase } from '../../report/needs';
import { listWatchlists } from '../../store/search';
import { rowValueOf } from '../actions/decide';
import type { Call, Page } from '../call';
import {
	listCases,
	MAX_COUNTED,
	readFilters,
	ROLES,
	sortOf,
	SORTS,
	STATES,
	type Filters,
} from '../caseFilters';
import { readPaging } from '../query';
import { decisionSection } from './decision';
import { choice, field, Form, queryForm, select, submit } from './forms';
import { bad, caseLink, legend, link, pager, section, stateOf, table, ticketLink, time } from './parts';
import { KIND_LABELS, longDay } from './words';

const PAGE_SIZE = 50;

const ANY: [string, string] = ['', 'Any'];

async function filterForm(call: Call, filters: Filters): Promise<Html> {
	const { search, state, priority, kind, watchlist, role, isOverdue } = filters;
	const watchlists = (await listWatchlists(call.store.db)).map(({ id, name }): [string, string] => [
		id,
		name,
	]);
	const priorities = PRIORITIES.map((value): [string, string] => [value, value]);
	return queryForm(
		call,
		'cases',
		'filters',
		field(
			'Account, device, host, CVE, BIN or ticket',
			markup`<input type="search" name="search" value="${search}">`,
		),
		field('State', select('state', Object.entries(STATES), state)),
		field('Priority', select('priority', [ANY, ...priorities], priority)),
		field('Kind', select('kind', [ANY, ...Object.entries(KIND_LABELS)], kind)),
		field('Watchlist', select('watchlist', [ANY, ...watchlists], watchlist)),
		field("Customers' logins", select('role', Object.entries(ROLES), role)),
		field('Sort by', select('sort', Object.entries(SORTS), sortOf(filters))),
		markup`<div class="buttons">${choice('checkbox', 'overdue', 'yes', isOverdue, 'Overdue only')}${submit('Show')}</div>`,
	);
}

function caseTable(call: Call, cases: NeedyCase[], form?: Form): Html {
	const rows = cases.map((one) => {
		const due = one.dueOn && time(longDay(one.dueOn));
		return [
			form ? form.tickable(rowValueOf(one), one.title, caseLink(call, one)) : caseLink(call, one),
			markup`${stateOf(one, call)} <small>${one.need}</small>`,
			one.isOverdue ? bad(markup`${due}, overdue`) : due,
			ticketLink(one.ticket),
		];
	});
	return table('list', ['Case', 'State', 'Due', 'Ticket'], rows);
}

function nothingFound(call: Call, { search, state, role }: Filters): Content {
	const isNarrow = search && (state !== 'all' || role !== 'all');
	const wider =
		isNarrow && link(call, { page: 'cases', search, state: 'all', role: 'all' }, 'Search all cases');
	return markup`<p class="soft">None. ${wider}</p>`;
}

export async function casesPage(call: Call): Promise<Page> {
	const { db } = call.store;
	const filters = readFilters(call.query);
	const paging = readPaging(call.query, PAGE_SIZE);
	const { rows, count } = await listCases(db, filters, paging.size + 1, paging.offset);
	const cases = await withNeeds(db, rows.slice(0, paging.size));

	const form = call.may('decide') && cases.length > 0 ? new Form(call, 'decide') : undefined;
	const list = section(
		count > MAX_COUNTED ? `More than ${formatCount(MAX_COUNTED)} cases` : counted(count, 'case'),
		form && legend(form.tickAll(), markup`<a href="#decide">Decide on the ticked</a>`),
		cases.length > 0 ? caseTable(call, cases, form) : nothingFound(call, filters),
		pager(call, paging, rows.length > paging.size),
	);
	return {
		title: filters.search ? `Cases of ${filters.search}` : 'Cases',
		body: [
			markup`<section class="controls">${await filterForm(call, filters)}</section>`,
			form?.around([list, decisionSection(form, 'Decide on the ticked cases')]) ?? list,
		],
	};
}
