import { oneOf, parsePhrase, parseToken, tryParse } from '../../../nodes/ThreatIntel/core/input';
import { KIND_NAMES } from '../../../nodes/ThreatIntel/core/kinds';
import { PRIORITIES } from '../../../nodes/ThreatIntel/findings/priority';
import type { Database } from '../database/schema';
import type { CaseRow } from '../database/tables/cases';
import { MAX_SUBJECT_LENGTH, textUpTo } from '../store/limits';
import { findByTerm, findByText, isWork, selectCases } from '../store/search';
import { optional } from './query';

/** Counting on would make a page's cost grow with the years. */
export const MAX_COUNTED = 1000;

export const STATES = { open: 'Open', accepted: 'Under an exception', closed: 'Closed', all: 'Any' };

export const ROLES = { work: 'Leave out', all: 'Include', customer: 'Only these' };

export const SORTS = {
	urgent: 'Most urgent',
	changed: 'Latest change',
	newest: 'Newest',
	oldest: 'Oldest',
	due: 'Due first',
};

const keyOf = <Key extends string>(labels: Record<Key, string>) => oneOf(Object.keys(labels) as Key[]);

function parseSearch(value: unknown): string {
	const text = textUpTo(MAX_SUBJECT_LENGTH)(value);
	// Titles defang outside names, and people copy them from there.
	return (tryParse(parseToken, text) ?? parsePhrase(text)).replace(/\[([.:])\]/g, '$1');
}

export function readFilters(query: URLSearchParams) {
	return {
		search: optional(query, 'search', 'Search', parseSearch),
		state: optional(query, 'state', 'State', keyOf(STATES)) ?? 'open',
		priority: optional(query, 'priority', 'Priority', oneOf(PRIORITIES)),
		kind: optional(query, 'kind', 'Kind', oneOf(KIND_NAMES)),
		watchlist: optional(query, 'watchlist', 'Watchlist', textUpTo(MAX_SUBJECT_LENGTH)),
		role: optional(query, 'role', "Customers' logins", keyOf(ROLES)) ?? 'work',
		isOverdue: query.has('overdue'),
		sort: optional(query, 'sort', 'Sort by', keyOf(SORTS)),
	};
}

export type Filters = ReturnType<typeof readFilters>;

type Cases = ReturnType<typeof selectCases>;

const ORDERS: Record<keyof typeof SORTS, (cases: Cases) => Cases> = {
	urgent: (cases) => cases.orderBy('priority').orderBy('openedAt'),
	changed: (cases) => cases.orderBy('changedAt', 'desc'),
	newest: (cases) => cases.orderBy('openedAt', 'desc'),
	oldest: (cases) => cases.orderBy('openedAt'),
	due: (cases) => cases.orderBy('overdueAt', (order) => order.asc().nullsLast()).orderBy('priority'),
};

export const sortOf = ({ sort, state }: Filters) => sort ?? (state === 'open' ? 'urgent' : 'changed');

/** Some of the cases that pass the filters, and how many do, up to one more than `MAX_COUNTED`. */
export async function listCases(
	db: Database,
	filters: Filters,
	limit: number,
	offset: number,
): Promise<{ rows: CaseRow[]; count: number }> {
	const { search, state, priority, kind, watchlist, role, isOverdue } = filters;
	let cases = selectCases(db, {
		states: state === 'all' ? undefined : [state],
		priorities: priority && [priority],
		kinds: kind && [kind],
		isOverdue,
	});
	if (role === 'work') cases = cases.where(isWork);
	if (role === 'customer') cases = cases.where('role', '=', 'customer');
	if (search) cases = cases.where(await findByText(db, search));
	if (watchlist) cases = cases.where(await findByTerm(db, 'watchlist', watchlist));

	const firstIds = cases
		.clearSelect()
		.select('id')
		.limit(MAX_COUNTED + 1);
	const { count } = await db
		.selectFrom(firstIds.as('counted'))
		.select(({ fn }) => fn.countAll<number>().as('count'))
		.executeTakeFirstOrThrow();
	const rows = await ORDERS[sortOf(filters)](cases)
		.orderBy('name')
		.orderBy('id')
		.limit(limit)
		.offset(offset)
		.execute();
	return { rows, count };
}
