import { HOUR_MS, MINUTE_MS } from '../../../nodes/ThreatIntel/core/time';
import { localTime } from '../../../nodes/ThreatIntel/core/zone';
import type { Database } from '../database/schema';
import type { EntryRow, OutageRow } from '../database/tables/log';
import type { NameRow, On } from '../database/tables/names';
import { FAILURES_UNTIL_BACKOFF } from '../delivery/waits';
import { isN8nStarting } from '../names/holder';
import { STATUS } from '../store/entries';
import { WATCH } from '../store/entry';
import { quote, type Alert } from './alert';
import type { AlertSettings } from './settings';

/** A few minutes' trouble may be over before anyone could act. */
const OUTAGE_MS = 5 * MINUTE_MS;
/** A published Name is noted each hour, and a built-in operation runs at least as often. */
const STOPPED_MS = 3 * HOUR_MS;
/** An operation notes an outage and fails, or notes its end and succeeds, within this long. */
const SAME_RUN_MS = 2 * MINUTE_MS;
/** Enough to hold the latest of each watch. */
const STATUSES_TO_READ = 50;

const WHAT_STOPS: Partial<Record<On, string>> = {
	ticketWork: 'new cases get no ticket',
	ticketTasks: 'new cases get no ticket',
	containmentWork: 'no account is contained',
	knownExploitedWork: 'no exploited flaw is raised',
};

/** Something that is wrong now. It gives an alert when it is due and one of its keys is new. */
export interface Trouble {
	keys: string[];
	/** Tells one spell of it from the next. */
	since: number;
	isDue: boolean;
	alert: Alert;
	/** For when it is over. */
	allClear?: Alert;
}

const hasLasted = (ms: number, since: number) => Date.now() - since >= ms;

function unhealthy(status: EntryRow | undefined): Trouble[] {
	if (!status) return [];
	const { name, healthy, problems } = STATUS.dataOf(status);
	if (healthy) return [];
	// The counts and request IDs in a problem's words change while it lasts.
	const keys = problems.map(
		(problem) => `unhealthy ${name} ${problem.split('. ')[0]?.replace(/[\d,]+/g, '')}`,
	);
	const headline = `The watch '${quote(name)}' may be missing findings`;
	return [
		{ keys, since: status.at, isDue: true, alert: { type: 'watch', headline, text: problems.join('\n') } },
	];
}

function silent(
	name: string | undefined,
	lastAt: number | undefined,
	startedAt: number,
	settings: AlertSettings,
) {
	const since = Math.max(lastAt ?? 0, startedAt);
	if (!hasLasted(settings.silenceMs, since)) return [];
	const last = lastAt ? `since ${localTime(lastAt, settings.timeZone)}` : 'lately';
	const alert: Alert = {
		type: 'watch',
		headline: `The watch ${name ? `'${quote(name)}' ` : ''}has gone silent`,
		text: `No Status has been recorded ${last}, and one is expected within ${settings.silenceMs / HOUR_MS} hours. Check that the watch workflow is published with the same tenant, and look at its failed executions.`,
	};
	return [{ keys: [`silent ${name}`], since, isDue: true, alert }];
}

async function ofWatches(
	db: Database,
	names: NameRow[],
	own: NameRow,
	settings: AlertSettings,
): Promise<Trouble[]> {
	const watches = names.filter(({ on }) => on === 'watch');
	if (watches.length === 0) return silent(undefined, undefined, own.startedAt, settings);
	const statuses = await db
		.selectFrom('entries')
		.selectAll()
		.where('caseId', '=', WATCH)
		.where('type', '=', STATUS.type)
		.where('origin', '!=', 'import')
		.orderBy('revision', 'desc')
		.limit(STATUSES_TO_READ)
		.execute();
	return watches.flatMap(({ name, startedAt }) => {
		const status = statuses.find((entry) => STATUS.dataOf(entry).name.toLowerCase() === name.toLowerCase());
		return [...unhealthy(status), ...silent(name, status?.at, startedAt, settings)];
	});
}

function ofOutage({ system, reason, since, endedAt }: OutageRow, { timeZone }: AlertSettings): Trouble[] {
	if (endedAt !== null) return [];
	const name = quote(system);
	const text = `${quote(reason)}\nIf it is up, check the credential and settings in its workflow, which then catches up by itself.`;
	const allClear = `It had been failing since ${localTime(since, timeZone)}. Its workflow catches up by itself.`;
	return [
		{
			keys: [`outage ${system} ${since}`],
			since,
			isDue: hasLasted(OUTAGE_MS, since),
			alert: { type: 'outage', headline: `${name} is failing`, text },
			allClear: { type: 'outage', headline: `${name} works again`, text: allClear },
		},
	];
}

/** A built-in operation whose system is down fails as well, and one alert tells of both. */
function explains(outage: OutageRow, { on, error, failingSince }: NameRow): boolean {
	if (on !== 'ticketWork' && on !== 'containmentWork' && on !== 'knownExploitedWork') return false;
	if (outage.endedAt !== null && hasLasted(SAME_RUN_MS, outage.endedAt)) return false;
	return (
		Math.abs(outage.since - (failingSince ?? 0)) < SAME_RUN_MS || Boolean(error?.includes(outage.system))
	);
}

/** An undelivered alert raises no further one. */
function failing(row: NameRow, outages: OutageRow[], { timeZone }: AlertSettings): Trouble[] {
	const { name, on, failures, failingSince: since } = row;
	if (on === 'alerts' || since === null || failures < FAILURES_UNTIL_BACKOFF) return [];
	const alert: Alert = {
		type: 'failing',
		headline: `'${quote(name)}' is failing`,
		text: `All its executions have failed since ${localTime(since, timeZone)}. The last error: ${quote(row.error)}\nNothing is lost: it tries again at growing intervals. Once you have mended it, unpublish and publish its workflow to have it try at once.`,
	};
	const isDue = hasLasted(OUTAGE_MS, since) && !outages.some((outage) => explains(outage, row));
	return [{ keys: [`failing ${name} ${since}`], since, isDue, alert }];
}

function stopped(row: NameRow, { timeZone }: AlertSettings): Trouble[] {
	const { name, on, seenAt, lastRunAt, startedAt, failures } = row;
	// A trigger may be published and succeed, with no operation behind it.
	const needsRuns = (on === 'ticketWork' || on === 'containmentWork') && failures === 0;
	const since = needsRuns ? Math.min(seenAt, lastRunAt ?? startedAt) : seenAt;
	if (!WHAT_STOPS[on] || !hasLasted(STOPPED_MS, since)) return [];
	const alert: Alert = {
		type: 'stopped',
		headline: `The workflow for '${quote(name)}' has stopped`,
		text: `It has not run since ${localTime(since, timeZone)}, so ${WHAT_STOPS[on]}. Check that it is published, and that its Case Trigger leads to its Case node.`,
	};
	return [{ keys: [`stopped ${name}`], since, isDue: !isN8nStarting(), alert }];
}

/** What is wrong with the watch, the workflows and their systems. */
export async function readTroubles(db: Database, own: NameRow, settings: AlertSettings): Promise<Trouble[]> {
	const names = await db.selectFrom('names').selectAll().execute();
	const outages = await db.selectFrom('outages').selectAll().execute();
	const troubles = [
		...(await ofWatches(db, names, own, settings)),
		...outages.flatMap((outage) => ofOutage(outage, settings)),
		...names.flatMap((row) => [...failing(row, outages, settings), ...stopped(row, settings)]),
	];
	return troubles.filter(({ alert }) => settings.types.includes(alert.type));
}
