// What someone should hear of, worked out from the log alone.
import { formatCount } from '../../core/limits';
import { inert } from '../../core/text';
import { HOUR_MS, MINUTE_MS } from '../../core/time';
import { localDay, localTime } from '../../core/zone';
import { byPriority } from '../../findings/priority';
import type { TextFormat } from '../../findings/formats';
import type { Priority } from '../../findings/priorityTable';
import type { Case } from '../case';
import { digestOf, type Entry } from '../entry';
import type { Ticket } from '../tickets/entries';
import { textOf, titleOfAll } from '../tickets/text';
import { DAMAGED, FILLED, OUTAGE, STATUS, SWEPT, WATCH } from '../watch/entries';

export interface AlertPolicy {
	format: Extract<TextFormat, 'slack' | 'plain'>;
	lowestPriority: Priority;
	/** How long an urgent case's alert waits for a ticket to link to. */
	ticketWaitMs: number;
	silenceMs: number;
	tableLimitBytes: number;
	timeZone: string;
	dashboardUrl?: string;
}

export interface Alert {
	caseId: string;
	/** It is told unless all of these have been. */
	keys: string[];
	/** Not before. */
	at: number;
	headline: string;
	/** What happened, and what to do. */
	text: string;
	links: string[];
}

type CaseAlert = Pick<Alert, 'keys' | 'at' | 'headline' | 'text'> & { tickets: Ticket[] };

const MAX_REASON_LENGTH = 500;
/** One refusal, or a few minutes' outage, may be over before anyone could act. */
const TRIES_UNTIL_STUCK = 2;
const OUTAGE_MS = 5 * MINUTE_MS;
/** A gap is filled right after its Status, and a ticket workflow notes a run each hour. */
const UNFILLED_MS = 15 * MINUTE_MS;
const STOPPED_MS = 3 * HOUR_MS;
const NEARLY_FULL = 0.7;

function urgent(one: Case, policy: AlertPolicy): CaseAlert[] {
	const findings = one.open.filter((open) => byPriority(open, { priority: policy.lowestPriority }) <= 0);
	if (findings.length === 0) return [];
	// A person's or a BIN's next leak is another incident. A device's next login, or a flaw's next host, is not.
	const isEachNews = one.group.by === 'person' || one.group.by === 'bin';
	const keys = isEachNews
		? findings.map(({ revision }) => revision)
		: [digestOf('urgent', one.spells.at(-1)?.from, one.priority)];
	const tickets = one.tickets.filter(({ closed }) => !closed);
	const isWaiting = tickets.length === 0 && !one.filings.some(({ refusal }) => refusal);
	const since = findings.reduce((first, { changedAt }) => Math.min(first, changedAt), Infinity);
	const { title, description } = textOf(one.open, { ...policy, now: Date.now() });
	const at = isWaiting ? since + policy.ticketWaitMs : since;
	return [{ keys, at, headline: `${one.priority}: ${title}`, text: description, tickets }];
}

const titleOf = ({ priority, open }: Case) => `${priority}, ${titleOfAll(open)}`;

const stuck = (one: Case): CaseAlert[] =>
	one.filings.flatMap(({ system, route, ticket, refusal }) => {
		if (!refusal || refusal.tries < TRIES_UNTIL_STUCK) return [];
		return {
			keys: [digestOf('stuck', system, route, refusal.since)],
			at: refusal.since,
			headline: `Stuck: ${titleOf(one)}`,
			text: `${system} refuses it: ${inert(refusal.reason, MAX_REASON_LENGTH)}\nCorrect that in ${system}, or in the settings of its workflow. The case is tried again by itself, and at once if you run that workflow.`,
			tickets: ticket ? [ticket] : [],
		};
	});

const overdue = (one: Case, { timeZone }: AlertPolicy): CaseAlert[] =>
	one.tickets
		.filter(({ closed }) => !closed)
		.map((ticket) => ({
			keys: [digestOf('overdue', ticket.system, ticket.id, ticket.dueAt)],
			at: ticket.dueAt,
			headline: `Overdue: ${titleOf(one)}`,
			text: `It was due on ${localDay(ticket.dueAt, timeZone)}. Deal with it and close its ticket, or accept the risk.`,
			tickets: [ticket],
		}));

/** Present and coming. Only an open case has any. */
export function alertsOfCase(one: Case, policy: AlertPolicy): Alert[] {
	if (one.open.length === 0) return [];
	return [...urgent(one, policy), ...stuck(one), ...overdue(one, policy)].map(({ tickets, ...alert }) => ({
		...alert,
		caseId: one.id,
		text: tickets.length > 0 ? alert.text : `${alert.text}\n\nIt has no open ticket yet.`,
		links: [
			...tickets.map(({ url }) => url),
			...(policy.dashboardUrl ? [`${policy.dashboardUrl}?case=${one.id}`] : []),
		],
	}));
}

/** What is known of the workflows themselves. */
export interface Health {
	/** The newest entry about the watch of each type and actor. */
	latest: Entry[];
	/** When the alerts first ran. */
	listeningSince: number;
	/** When the workflow of each ticket system in use last finished a run. */
	lastRuns: Record<string, number>;
}

function ofWatch(headline: string, text: string, keys: unknown[], at = 0): Alert {
	return { caseId: WATCH, keys: keys.map((key) => digestOf(headline, key)), at, headline, text, links: [] };
}

function unhealthy(latest: Entry[]): Alert[] {
	const [status] = STATUS.in(latest);
	if (!status || status.data.healthy) return [];
	const { problems } = status.data;
	// The counts and request IDs in a problem's words change while it lasts.
	const keys = problems.map((problem) => problem.split('. ')[0]?.replace(/[\d,]+/g, ''));
	return [ofWatch('The watch may be missing findings', problems.join('\n'), keys)];
}

function silent({ latest, listeningSince }: Health, { silenceMs, timeZone }: AlertPolicy): Alert {
	const [status] = STATUS.in(latest);
	const last = status ? `since ${localTime(status.at, timeZone)}` : 'yet';
	const text = `No Status has been recorded ${last}, and one is expected within ${silenceMs / HOUR_MS} hours. Check that the watch workflow is published with the same tenant, and look at its failed executions.`;
	return ofWatch(
		'The watch has gone silent',
		text,
		[status?.key],
		(status?.at ?? listeningSince) + silenceMs,
	);
}

const outages = (latest: Entry[]): Alert[] =>
	OUTAGE.in(latest).flatMap(({ key, at, data: { system, reason } }) => {
		if (reason === null) return [];
		const text = `${inert(reason, MAX_REASON_LENGTH)}\nIf it is up, check the credential and settings in its workflow, which then catches up by itself.`;
		return ofWatch(`${system} is failing`, text, [key], at + OUTAGE_MS);
	});

/** While its system is down, a workflow finishes no run either, and that is told as an outage. */
function stopped({ latest, lastRuns }: Health, { timeZone }: AlertPolicy): Alert[] {
	return Object.entries(lastRuns).flatMap(([system, at]) => {
		const outage = OUTAGE.in(latest).find(({ data }) => data.system === system);
		if (outage && outage.data.reason !== null) return [];
		const text = `It has finished no run since ${localTime(at, timeZone)}, so new cases get no ticket. Check that it is published, and look at its failed executions.`;
		return ofWatch(
			`The workflow for ${system} has stopped`,
			text,
			[at],
			Math.max(at, outage?.at ?? 0) + STOPPED_MS,
		);
	});
}

function unfilledGap(latest: Entry[]): Alert[] {
	const [status] = STATUS.in(latest);
	if (!status?.data.gap || FILLED.in(latest).some(({ at }) => at >= status.at)) return [];
	const text =
		"Some findings did not reach the case log, and catching up on them fails. The watch workflow's latest failed execution gives the cause. Check the credential of 'List findings', and that it lists what the trigger watches.";
	return [ofWatch('The case log has a gap', text, [status.data.gap.since], status.at + UNFILLED_MS)];
}

function troubleOfLog(latest: Entry[], { tableLimitBytes }: AlertPolicy): Alert[] {
	const lost = FILLED.in(latest)
		.filter(({ data }) => data.unfilled !== 0)
		.map(({ key, data }) => {
			const text = `${data.unfilled ? `${formatCount(data.unfilled)} could not be` : 'Some may not have been'} recovered. Run Day one in the watch workflow, which records all that is listed now.`;
			return ofWatch('Findings did not reach the case log', text, [key]);
		});
	// Each file reports the same rows.
	const damaged = DAMAGED.in(latest)
		.sort((a, b) => a.at - b.at)
		.slice(-1)
		.map(({ key, data }) => {
			const text = `They are skipped. Restore or delete the rows with these IDs, of ${formatCount(data.count)} in all: ${data.firstRowIds.join(', ')}.`;
			return ofWatch('The case log has damaged rows', text, [key]);
		});
	const nearlyFull = SWEPT.in(latest)
		.filter(({ data }) => data.bytes >= NEARLY_FULL * tableLimitBytes)
		.map(({ data }) => {
			const share = data.bytes / tableLimitBytes;
			const text = `It takes about ${Math.round(share * 100)}% of the room that all data tables share. Raise N8N_DATA_TABLES_MAX_SIZE_BYTES, or lower 'Keep Days' in the watch workflow.`;
			return ofWatch('The case log is nearly full', text, [Math.floor(share * 10)]);
		});
	return [...lost, ...damaged, ...nearlyFull];
}

export const alertsOfWatch = (health: Health, policy: AlertPolicy): Alert[] => [
	silent(health, policy),
	...unhealthy(health.latest),
	...unfilledGap(health.latest),
	...outages(health.latest),
	...stopped(health, policy),
	...troubleOfLog(health.latest, policy),
];
