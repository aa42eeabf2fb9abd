import type { INodeProperties } from 'n8n-workflow';
import { DECISIONS, type Decision } from '../../cases/decision';
import { LOG_STEPS, type Log } from '../../cases/log';
import { formLink, frame, PAGES, type Site } from '../../cases/pages/parts';
import { serve, type Request } from '../../cases/pages/serve';
import { addDays, periodOf } from '../../cases/report/period';
import type { Task } from '../../cases/task';
import { toFault } from '../../core/fault';
import type { Html } from '../../core/html';
import {
	isBlank,
	listOf,
	naming,
	numberIn,
	oneOf,
	parseEmail,
	parsePhrase,
	parseText,
	refuse,
	someOf,
	tryParse,
	type Parser,
} from '../../core/input';
import { isRecord, textOf, type JsonRecord } from '../../core/json';
import { oneLine } from '../../core/text';
import { localDay } from '../../core/zone';
import type { Parsers } from '../../n8n/reader';
import type { CaseOperation } from './operation';
import { calendarOf } from './report';

const MAX_REASON_LENGTH = 500;
const MAX_NAME_LENGTH = 200;

const VIEWERS: INodeProperties = {
	displayName: 'Viewers',
	name: 'viewers',
	type: 'string',
	default: '',
	placeholder: 'e.g. auditor@example.com',
	description: 'The email addresses of the n8n users who may see the cases, besides the deciders',
};

const DECIDERS: INodeProperties = {
	displayName: 'Deciders',
	name: 'deciders',
	type: 'string',
	required: true,
	default: '',
	placeholder: 'e.g. ciso@example.com, analyst@example.com',
	description: 'The email addresses of the n8n users who may see the cases, and make and end exceptions',
};

const MAX_DAYS: INodeProperties = {
	displayName: 'Longest Exception in Days',
	name: 'maxExceptionDays',
	type: 'number',
	typeOptions: { minValue: 1 },
	default: 365,
	description: "How far ahead an exception's last day may be",
};

const pathOf = (name: string, displayName: string): INodeProperties => ({
	displayName,
	name,
	type: 'hidden',
	default: '',
});
const DASHBOARD_PATH = pathOf('dashboardPath', "The Dashboard's Form Path");
const EXCEPTION_PATH = pathOf('exceptionPath', "The Exception's Form Path");

/** The names and labels of the two forms' fields. Saved files hold the names. */
export const FORM_FIELDS = {
	page: 'Page',
	from: 'From',
	to: 'To',
	case: 'Case, ticket, account or host',
	subject: 'Case, ticket, account or host',
	decision: 'Decision',
	reason: 'Reason',
	until: 'Last day',
};

type Field = keyof typeof FORM_FIELDS;

const required = <T>(form: JsonRecord, field: Field, parse: Parser<T>) =>
	naming(`'${FORM_FIELDS[field]}'`, () => parse(form[field]));
const optional = <T>(form: JsonRecord, field: Field, parse: Parser<T>) =>
	isBlank(form[field]) ? undefined : required(form, field, parse);

const keyIn =
	<Key extends string>(labels: Record<Key, string>): Parser<Key> =>
	(value) => {
		const label = oneOf(Object.values<string>(labels))(value);
		return (Object.keys(labels) as Key[]).find((key) => labels[key] === label) as Key;
	};

const parseName: Parser<string> = (value) =>
	oneLine(tryParse(parseEmail, value) ?? parsePhrase(value), MAX_NAME_LENGTH);

const parseReason: Parser<string> = (value) => {
	const text = parseText(value);
	return text.length <= MAX_REASON_LENGTH
		? oneLine(text, MAX_REASON_LENGTH)
		: refuse('is too long', `Keep it to ${MAX_REASON_LENGTH} characters.`);
};

/** Gives the end of that day. */
const lastDayWithin =
	(maxDays: number, { date, zone }: Parsers): Parser<number> =>
	(value) => {
		if (isBlank(value)) refuse('is empty', 'Every exception ends: choose a day.');
		const [day, today] = [localDay(date(value), zone), localDay(Date.now(), zone)];
		const latest = addDays(today, maxDays);
		if (day < today || day > latest) refuse('is out of range', `Choose a day from ${today} to ${latest}.`);
		return date(addDays(day, 1));
	};

function readDecision(form: JsonRecord, author: string, parseUntil: Parser<number>): Decision {
	const kind = required(form, 'decision', keyIn(DECISIONS));
	const common = {
		author,
		subject: required(form, 'subject', parseName),
		reason: required(form, 'reason', parseReason),
	};
	if (kind === 'end') return { ...common, kind };
	return { ...common, kind, until: required(form, 'until', parseUntil), shown: textOf(form.shown) };
}

function readView(form: JsonRecord, parsers: Parsers): Request {
	const search = optional(form, 'case', parseName);
	if (search) return { search };
	const asked = { from: optional(form, 'from', parsers.date), to: optional(form, 'to', parsers.date) };
	return {
		page: optional(form, 'page', keyIn(PAGES)) ?? 'overview',
		period: periodOf(asked, calendarOf(parsers), Date.now()),
	};
}

/** Back to the form as it was filled in, since the browser cannot return to it. */
function linkBack(form: JsonRecord, { exceptionUrl, dashboardUrl }: Site): Html {
	const names = [...Object.keys(FORM_FIELDS), 'shown'].filter((name) => !isBlank(form[name]));
	const fields = names.map((name) => [name, String(form[name]).slice(0, 2 * MAX_REASON_LENGTH)] as const);
	const url = ('decision' in form && exceptionUrl) || dashboardUrl;
	return formLink(url, Object.fromEntries(fields), 'Back to the form');
}

/** What a visitor typed wrong is for the visitor to read, and fails no execution. */
function* answer(
	log: Log,
	site: Site,
	back: Html | undefined,
	readRequest: () => Request,
): Task<JsonRecord[]> {
	let request: Request;
	try {
		request = readRequest();
	} catch (error) {
		const { message, cure } = toFault(error);
		return [{ html: frame(site, { heading: message, subheading: cure, links: back }).text }];
	}
	return [{ html: (yield* serve(log, request, site)).text }];
}

export const dashboard: CaseOperation = {
	choice: {
		name: 'Serve Dashboard',
		action: 'Serve the dashboard',
		description:
			'Answer a signed-in form with the overview, a case or the audit export, or record an exception',
	},
	fields: [DECIDERS, VIEWERS, MAX_DAYS, DASHBOARD_PATH, EXCEPTION_PATH],
	steps: LOG_STEPS,
	start(parameters, { log, input: [form = {}], n8nUrl }) {
		const { parsers } = parameters;
		const deciders = parameters.required(DECIDERS, someOf(parseEmail));
		const viewers = parameters.required(VIEWERS, listOf(parseEmail));
		const parseUntil = lastDayWithin(parameters.required(MAX_DAYS, numberIn(1, 3650)), parsers);
		const urlOf = (field: INodeProperties) => `${n8nUrl}form/${parameters.required(field, parseText)}`;

		// n8n puts `user` over whatever the form sent. It is not tidied, which could make it another's address.
		const user = (isRecord(form.user) && textOf(form.user.email)?.toLowerCase()) || '';
		const isDecider = deciders.includes(user);
		const site: Site = {
			tenant: log.tenant,
			zone: parsers.zone,
			now: Date.now(),
			dashboardUrl: urlOf(DASHBOARD_PATH),
			exceptionUrl: isDecider ? urlOf(EXCEPTION_PATH) : undefined,
			notices: [],
		};
		const isDecision = 'decision' in form;
		const isAllowed = isDecider || (!isDecision && viewers.includes(user));
		return answer(log, site, isAllowed ? linkBack(form, site) : undefined, () => {
			if (!isAllowed) {
				const [what, setting] = isDecision ? ['decide on exceptions', DECIDERS] : ['see the cases', VIEWERS];
				refuse(
					`You may not ${what}`,
					`Ask the workflow's owner to add ${user || 'you'} to '${setting.displayName}'.`,
				);
			}
			return isDecision ? { decision: readDecision(form, user, parseUntil) } : readView(form, parsers);
		});
	},
};
