import type { JsonRecord } from '../core/json';
import { formatCount } from '../core/limits';
import { describeAge } from '../core/time';
import { SHORTENED, type Described, type Finding, type Style } from './finding';
import { KINDS } from './kinds';
import { counted, OUR_WORDS, type GroupView } from './kinds/kind';
import { SIGNALS } from '../records/facts';
import { byUrgency } from './priority';
import { SEVERITIES } from '../records/severity';
import { highestRole } from './role';
import { descriptionOf, titleOf, type Frame } from './text';

/** One list for each key, in the order in which the keys first occur. */
export function partition<T>(items: T[], keyOf: (item: T) => string): Array<[T, ...T[]]> {
	const parts = new Map<string, [T, ...T[]]>();
	for (const item of items) {
		const key = keyOf(item);
		const part = parts.get(key);
		if (part) part.push(item);
		else parts.set(key, [item]);
	}
	return [...parts.values()];
}

function lastObserved(members: Described[], now: number, timeZone?: string): string | undefined {
	const latest = members.reduce(
		(max, { finding: { observedAt } }) => (observedAt && observedAt > max ? observedAt : max),
		'',
	);
	return latest ? describeAge(Date.parse(latest), now, timeZone) : undefined;
}

/** The findings of one group and status as one item. */
export function toGroup(members: [Described, ...Described[]], { textFormat, timeZone }: Style): JsonRecord {
	// The most urgent finding speaks for the group, and its lists name the urgent ones first.
	const ranked = members.length > 1 ? members.toSorted(byUrgency) : members;
	const { finding: worst, frame: worstFrame, view: lead } = ranked[0] ?? members[0];
	const { kind, status, priority, group, target } = worst;
	const findings = members.map(({ finding }) => finding);
	const { open, now } = (members.at(-1) ?? members[0]).context;
	const leftOut = members.reduce((most, { context }) => Math.max(most, context.leftOut ?? 0), 0);

	const severity =
		SEVERITIES.findLast((level) => findings.some((one) => one.severity === level)) ?? 'unknown';
	const signals = SIGNALS.filter((signal) => findings.some((one) => one.signals.includes(signal)));
	const role = highestRole(findings.map(({ subject }) => subject.role));
	const watchlists = new Map<string, Finding['watchlists'][number]>();
	for (const finding of findings) for (const list of finding.watchlists) watchlists.set(list.id, list);

	const view: GroupView = { group, lead, members: ranked.map((member) => member.view), role, signals };
	const text = KINDS[kind].describeGroup(view);
	const moreFacts: Frame['moreFacts'] = [
		['Still open', open === null ? 'unknown' : open === undefined ? undefined : formatCount(open)],
		['Left out', leftOut ? `${counted(leftOut, 'more login')}, by the filters` : undefined, OUR_WORDS],
		['Observed', lastObserved(members, now, timeZone)],
		['Watched', target],
		[
			'A record',
			findings.some(({ record }) => record?.shortened === true) ? SHORTENED : undefined,
			OUR_WORDS,
		],
	];
	const frame: Frame = { open, ...worstFrame, severity, moreFacts };
	return {
		id: group.id,
		by: group.by,
		name: group.name,
		kind,
		status,
		priority,
		severity,
		title: titleOf(text, frame),
		description: descriptionOf(text, frame, textFormat),
		count: findings.length,
		...(open !== undefined && { open }),
		...(role && { role }),
		signals,
		target,
		watchlists: [...watchlists.values()],
		findings,
	};
}
