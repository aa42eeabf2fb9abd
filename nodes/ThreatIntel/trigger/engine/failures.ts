import { Fault } from '../../core/fault';
import { formatCount, LIMITS } from '../../core/limits';
import { DAY_MS } from '../../core/time';
import { countEntries } from '../state/entries';
import type { TargetState } from '../state/schema';
import { takesStock } from './classify';
import { hasCollapsed, outlineRoomOf } from './inventory';
import type { TargetReader } from './reader';
import type { Scheduler } from './schedule';
import type { Failure, Policy, Snapshot, Target } from './types';

const NARROW_IT =
	"If the service limits how deep a list can be read, narrow it or ask for larger pages under 'query' in the credential's Field Overrides.";

export const failureOf = ({ key, kind, name, isTyped }: Target, fault: Fault): Failure => ({
	key,
	isTyped,
	fault: fault.about(`Reading ${kind} records for ${name}`),
});

const notReached = () =>
	new Fault(
		'stopped',
		"The poll's time, or the service's rate limit, ran out before its turn",
		"It goes first in the next poll. If this lasts, lower 'Requests Per Hour', raise 'Max Concurrency', or move some targets to another workflow.",
	);

interface Situation extends TargetState {
	policy: Policy;
	held: number;
	isTooLong: boolean;
	isOutOfOutlines: boolean;
	isCatchingUp: boolean;
	now: number;
}

/** Faults that last from poll to poll, whether or not the target is read in it. */
const STANDING_FAULTS: Array<(situation: Situation) => Fault | false | undefined> = [
	({ progress: { unreadablePage } }) =>
		unreadablePage !== undefined &&
		new Fault(
			'truncated',
			`The service does not send page ${unreadablePage}, so the list is only partly watched`,
			`The other pages are still read, and nothing is resolved meanwhile. ${NARROW_IT} Otherwise report it to the provider.`,
		),
	({ progress: { clampedAt } }) =>
		clampedAt !== undefined &&
		new Fault(
			'truncated',
			`The list seems to be cut off at ${formatCount(clampedAt)} records, so it is only partly watched`,
			`Records beyond those cannot be seen, and nothing is resolved meanwhile. ${NARROW_IT}`,
		),
	({ held, policy }) =>
		held > 0 &&
		new Fault(
			'flood',
			`${formatCount(held)} records that may be old are held back, past the limit of ${formatCount(policy.floodLimit)} in 24 hours`,
			"The service may have reloaded its history. They wait for as long as it lists them, and P1 findings and newly dated ones still come. To get the rest now, raise 'Flood Limit' or set it to 0. To skip them, set 'Minimum Priority' to P1 until the list has been read again, which takes a poll or a few. Or wait, and they come day by day.",
		),
	({ progress: { scannedAt, scan }, policy, isCatchingUp, now }) =>
		!isCatchingUp &&
		now - (scannedAt ?? scan?.startedAt ?? now) - policy.fullScanMs > DAY_MS &&
		new Fault(
			'overdue',
			'Its full scan is more than a day overdue',
			"Changes in the middle of the list go unnoticed. Raise 'Requests Per Hour' or 'Full Scan Interval', poll more often, or watch less.",
		),
	({ inventory }) =>
		inventory &&
		hasCollapsed(inventory) &&
		new Fault(
			'collapsed',
			`${formatCount(Object.keys(inventory.absent).length)} of its ${formatCount(countEntries(inventory.open))} findings have vanished at once`,
			"That looks more like a fault of the service than a fix, so they stay open three times as long as 'Resolve After' says. Check the domain with the provider.",
		),
	({ inventory, progress: { disturbedSince, scannedAt = 0 }, policy }) =>
		inventory &&
		policy.statuses.includes('resolved') &&
		scannedAt - (disturbedSince ?? scannedAt) > DAY_MS &&
		new Fault(
			'truncated',
			'The list has moved under every full scan for a day, so nothing is being resolved',
			"New findings still come. Ask for a fixed order, such as by sortBy, under 'query' in the credential's Field Overrides.",
		),
	({ policy, isTooLong }) =>
		isTooLong &&
		policy.statuses.includes('resolved') &&
		new Fault(
			'limit',
			`It has more than ${formatCount(LIMITS.inventory)} findings, so none of them is resolved or reopened`,
			"New ones still come. Narrow the list under 'query' in the credential's Field Overrides, or take 'Resolved' out of 'Statuses'.",
		),
	({ inventory, isOutOfOutlines }) =>
		isOutOfOutlines &&
		(inventory?.outlineCount ?? 0) < countEntries(inventory?.open ?? '') &&
		new Fault(
			'limit',
			`The trigger has more than ${formatCount(LIMITS.outlines)} open findings, so some will be resolved without an item`,
			'Move some events or domains to another workflow.',
		),
];

function faultOfRead({ fault, ranOutOfTime, pagesRead, progress }: TargetReader): Fault | undefined {
	// The standing fault says it better.
	if (fault && pagesRead > 0 && progress.unreadablePage !== undefined && !fault.isAccountWide)
		return undefined;
	return fault ?? (ranOutOfTime && pagesRead === 0 ? notReached() : undefined);
}

export function failuresOf(
	readers: TargetReader[],
	{ state, carried }: Snapshot,
	policy: Policy,
	scheduler: Scheduler,
	now: number,
): Failure[] {
	const isOutOfOutlines = outlineRoomOf(state) <= 0;
	return readers.flatMap((reader) => {
		const { target, name, stored } = reader.member;
		const held = carried.held.get(target.key)?.size ?? 0;
		const isTooLong = takesStock(reader.member, policy) && !reader.classifier.hasInventory;
		const isCatchingUp = scheduler.isCatchingUp(target.key, now);
		const current = state.targets[name] ?? stored;
		const situation = { ...current, policy, held, isTooLong, isOutOfOutlines, isCatchingUp, now };
		const standing = STANDING_FAULTS.flatMap((faultOf) => faultOf(situation) || []).map((fault) => ({
			key: `${target.key}: ${fault.code}`,
			fault: fault.about(`Watching ${target.kind} records for ${target.name}`),
		}));
		const fault = faultOfRead(reader);
		return fault ? [failureOf(target, fault), ...standing] : standing;
	});
}

/** What is odd about a list but hides nothing. It is told when it is first noticed. */
export function warningsOf({ progress, member: { target, stored } }: TargetReader): string[] {
	if (!progress.outrunsTotal || stored.progress.outrunsTotal) return [];
	return [
		`The service counts fewer ${target.kind} records for ${target.name} than it lists. The trigger reads past that total.`,
	];
}
