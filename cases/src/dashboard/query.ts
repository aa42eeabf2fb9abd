import { DateTime } from 'luxon';
import { cutoffParser, isBlank, naming, numberIn, type Parser } from '../../../nodes/ThreatIntel/core/input';
import { textOf, type JsonRecord } from '../../../nodes/ThreatIntel/core/json';
import { periodOf, type Period } from '../report/period';

/** Names a page. Parameters without a value are left out of its address. */
export type Query = Record<string, string | number | false | undefined>;

type Field = [name: string, value: string];

export const MAX_QUERY_LENGTH = 4000;

/** These belong to one request, and must not follow into a link. */
const PASSING = ['visit', 'code', 'execution', 'failed', 'result', 'tick'];

/** PostgreSQL takes no NUL, and browsers send a line break as two characters. */
export function parseFields(text: string): URLSearchParams {
	const tidy = (value: string) => value.replaceAll('\0', '').replaceAll('\r\n', '\n');
	return new URLSearchParams(
		[...new URLSearchParams(text)].map(([name, value]): Field => [name, tidy(value)]),
	);
}

export const pageOf = (query: URLSearchParams): Query =>
	Object.fromEntries([...query].filter(([name]) => !PASSING.includes(name)));

export function toSearch(query: Query): string {
	const given = Object.entries(query).filter(([, value]) => value);
	return `?${new URLSearchParams(given.map(([name, value]): Field => [name, String(value)]))}`;
}

/**
 * The page that a link to the sign-in form asks for: by `next`, or as tickets and mails do, by `case` or `page`. Only
 * a query is taken from it, so it cannot lead away from the dashboard.
 */
export function wantedPage(linkParameters: unknown): Query {
	const { next, case: caseId, page } = Object(linkParameters) as JsonRecord;
	const search = textOf(next) ?? toSearch({ case: textOf(caseId), page: textOf(page) });
	if (!search.startsWith('?') || search.length > MAX_QUERY_LENGTH) return {};
	const query = parseFields(search);
	return { ...pageOf(query), result: query.get('result') ?? undefined };
}

/** Reads a field of an address or a form, so that a refusal names its label. */
export const required = <T>(fields: URLSearchParams, name: string, label: string, parse: Parser<T>): T =>
	naming(`'${label}'`, () => parse(fields.get(name)));

export const optional = <T>(fields: URLSearchParams, name: string, label: string, parse: Parser<T>) =>
	isBlank(fields.get(name)) ? undefined : required(fields, name, label, parse);

export function dateIn(zone: string): Parser<number> {
	const parse = cutoffParser((local) => DateTime.fromISO(local, { zone }).toMillis());
	return (value) => parse(value).time;
}

export function readPeriod(query: URLSearchParams, zone: string, now: number): Period {
	const from = optional(query, 'from', 'From', dateIn(zone));
	const to = optional(query, 'to', 'To', dateIn(zone));
	return periodOf({ from, to }, zone, now);
}

/** Which part of a list is shown. `name` is the parameter with its number, since a page may have two lists. */
export interface Paging {
	name: string;
	number: number;
	size: number;
	offset: number;
}

export function readPaging(query: URLSearchParams, size: number, name = 'part'): Paging {
	const number = optional(query, name, 'Page', numberIn(1, 1_000_000)) ?? 1;
	return { name, number, size, offset: (number - 1) * size };
}
