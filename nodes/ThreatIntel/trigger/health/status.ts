import type { FaultCode } from '../../core/fault';
import type { JsonRecord } from '../../core/json';
import { MINUTE_MS } from '../../core/time';
import type { Failure } from '../../n8n/scope';
import type { Incident, Tally } from '../state/schema';
import { byCause } from './alarm';

/** Polls fire a little early or late, and a daily item should not slip by a poll each day. */
const LEEWAY = 1 / 3000;
/** Past this many in one period, a cause that comes back prolongs its last incident. */
const MAX_INCIDENTS = 50;

/** The state holds no watched value, and a fault's message may, so an incident keeps only the code. */
const CAUSES: Partial<Record<FaultCode, string>> = {
	key: 'The service rejected the API key',
	billing: 'The service denied access for a billing reason',
	blocked: "A certificate, a proxy or n8n's own protection blocked the requests",
	input: 'A parameter, the credential or a watchlist entry was not valid',
	scope: 'The service refused a target as outside your watchlists',
	noTargets: 'There was nothing to watch',
	unavailable: 'The service was unavailable',
	rateLimited: 'The service limited the rate of requests',
	stopped: "The poll's time ran out before a target's turn",
	unreadable: "The service's reply could not be read",
	pagingIgnored: 'The service sent only the first page of a list',
	truncated: 'A list could not be read whole',
	collapsed: "Most of a list's records had vanished",
	overdue: 'A full scan was overdue',
	flood: 'Records that may be old were held back',
	limit: 'A limit of the trigger was reached',
};

/** What one poll did, and how things stand after it. */
export interface PollSummary extends Pick<Tally, 'requests' | 'emitted' | 'filtered'> {
	/** Whether a look-up or a read failed in it. */
	hasFailed: boolean;
	waiting: number;
	/** By key: when each was last read in this process, and how long it had waited. */
	targets: ReadonlyMap<string, { readAt?: number; waitedMs: number }>;
	/** All that is wrong now. */
	failures: Failure[];
	notices: string[];
}

export const isStatusDue = (tally: Tally | undefined, intervalMs: number, now: number): boolean =>
	intervalMs !== Infinity && (!tally || Math.abs(now - tally.since) >= intervalMs * (1 - LEEWAY));

export const emptyTally = (since: number, incidents: Incident[] = []): Tally => ({
	since,
	polls: 0,
	failedPolls: 0,
	requests: 0,
	emitted: 0,
	filtered: 0,
	longestWaitMs: 0,
	incidents: incidents.filter(({ to }) => to === undefined),
});

export function incidentsAfter(before: Incident[], failures: Failure[], now: number): Incident[] {
	const codes = new Set(failures.map(({ fault }) => fault.code));
	const incidents = before.map((incident) => ({
		...incident,
		to: incident.to ?? (codes.has(incident.code) ? undefined : now),
	}));
	for (const code of codes) {
		const last = incidents.findLast((incident) => incident.code === code);
		if (last && (last.to === undefined || incidents.length >= MAX_INCIDENTS)) last.to = undefined;
		else incidents.push({ code, from: now, to: undefined });
	}
	return incidents;
}

/** Changes when an incident begins or ends. Past the limit it holds still, so a flapping service causes no more saves. */
export const signatureOfIncidents = (incidents: Incident[] = []): string =>
	JSON.stringify(incidents.length < MAX_INCIDENTS ? incidents : incidents.length);

export const withPoll = (tally: Tally, poll: PollSummary, now: number): Tally => ({
	since: tally.since,
	polls: tally.polls + 1,
	failedPolls: (tally.failedPolls ?? 0) + Number(poll.hasFailed),
	requests: tally.requests + poll.requests,
	emitted: tally.emitted + poll.emitted,
	filtered: tally.filtered + poll.filtered,
	longestWaitMs: Math.max(tally.longestWaitMs, ...[...poll.targets.values()].map(({ waitedMs }) => waitedMs)),
	incidents: incidentsAfter(tally.incidents ?? [], poll.failures, now),
});

export function toStatusItem(
	tally: Tally,
	{ targets, waiting, failures, notices }: PollSummary,
	now: number,
): JsonRecord {
	const { since, polls, failedPolls = 0, requests, emitted, filtered, longestWaitMs, incidents = [] } = tally;
	const iso = (time: number) => new Date(time).toISOString();
	const failing = new Set(failures.map(({ key }) => key.split(': ')[0]));
	return {
		healthy: failures.length === 0,
		from: iso(since),
		to: iso(now),
		polls,
		failedPolls,
		requests,
		targets: {
			watched: targets.size,
			// The poll at the period's start belongs to the one before.
			read: [...targets.values()].filter(({ readAt = -Infinity }) => readAt > since || readAt === now).length,
			failing: [...targets.keys()].filter((key) => failing.has(key)).length,
		},
		longestWaitMinutes: Math.round(longestWaitMs / MINUTE_MS),
		findings: { emitted, filtered, waiting },
		problems: byCause(failures).map(({ withCure }) => withCure),
		incidents: incidents.map(({ code, from, to }) => ({
			code,
			cause: CAUSES[code] ?? 'A request failed',
			from: iso(from),
			to: to === undefined ? null : iso(to),
		})),
		notices,
	};
}
