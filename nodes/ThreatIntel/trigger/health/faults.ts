import { Fault, type FaultCode } from '../../core/fault';
import { formatCount, LIMITS } from '../../core/limits';
import { DAY_MS } from '../../core/time';
import { isLeak, type KindName } from '../../core/kinds';
import type { Failure } from '../../n8n/scope';
import type { PollContext } from '../classify/classifier';
import type { Target } from '../plan';
import type { Read } from '../read';
import { hasCollapsed, outlineRoomOf } from '../resolve/inventory';
import type { Resolutions } from '../resolve/resolve';
import type { Scheduler } from '../schedule/scheduler';
import type { Policy } from '../settings';
import { ENTRIES } from '../state/entries';
import type { Inventory, Progress } from '../state/schema';
import type { Report } from './alarm';

const NARROW_IT =
	"If the service limits how deep a list can be read, narrow it or ask for larger pages under 'query' in the credential's Field Overrides.";

export const failureOf = ({ key, kind, name, isTyped }: Target, fault: Fault): Failure => ({
	key,
	isTyped,
	fault: fault.about(`Reading ${kind} records for ${name}`),
});

/** What a service may answer when it is asked about a value that it does not know. */
const REFUSALS: FaultCode[] = ['scope', 'notFound', 'rejected'];

const notReached = () =>
	new Fault(
		'stopped',
		"The poll's time, or the service's rate limit, ran out before its turn",
		"It goes first in the next poll. If this lasts, lower 'Requests Per Hour', raise 'Max Concurrency', or move some targets to another workflow.",
	);

export const namelessFailure = (target: Target): Failure =>
	failureOf(
		target,
		new Fault(
			'scope',
			'The service no longer says which domain has that ID, so it is not being read',
			'Check that the domain is still on a watchlist, and that its ID is the same. It then goes on where it stopped.',
		),
	);

interface Situation {
	kind: KindName;
	progress: Progress;
	inventory?: Inventory;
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
			"The service may have reloaded its history. They wait for as long as it lists them, and newly dated ones still come, as does any P1 for an account and site that were not known. To get the rest now, raise 'Flood Limit' or set it to 0. To skip those below P1, set 'Minimum Priority' to P1 until the list has been read again, which takes a poll or a few. Or wait, and they come day by day.",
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
			`${formatCount(Object.keys(inventory.absent).length)} of its ${formatCount(ENTRIES.count(inventory.open))} findings have vanished at once`,
			"That looks more like a fault of the service than a fix, so they stay open three times as long as 'Resolve After' says. Check the domain with the provider.",
		),
	({ kind, progress: { size } }) =>
		isLeak(kind) &&
		size?.collapsed &&
		new Fault(
			'collapsed',
			`${formatCount(size.usual - size.collapsed.to)} of its ${formatCount(size.usual)} records have vanished at once`,
			'A leak cannot be undone, so the service may be hiding new ones too. Ask the provider. The trigger keeps what it knows, and after 14 days takes the list as it is.',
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
		(inventory?.outlineCount ?? 0) < ENTRIES.count(inventory?.open ?? '') &&
		new Fault(
			'limit',
			`The trigger has more than ${formatCount(LIMITS.outlines)} open findings, so some will be resolved without an item`,
			'Move some events or domains to another workflow.',
		),
];

function faultOfRead({ reader: { fault, ranOutOfTime, pagesRead }, cursor }: Read): Fault | undefined {
	// A page that keeps failing is already reported, with a better cure, among the standing faults.
	if (fault && pagesRead > 0 && cursor.saved.unreadablePage !== undefined && !fault.isAccountWide)
		return undefined;
	return fault ?? (ranOutOfTime && pagesRead === 0 ? notReached() : undefined);
}

export function failuresOf(
	reads: Read[],
	{ inventories }: Resolutions,
	scheduler: Scheduler,
	{ state, plan, queue, now }: PollContext,
): Failure[] {
	const held = queue.heldByTarget();
	const targets = Object.fromEntries(
		reads.map(({ name, stored }) => [name, { ...stored, inventory: inventories.get(name) }]),
	);
	const isOutOfOutlines = outlineRoomOf({ ...state, targets }) <= 0;
	return reads.flatMap((read) => {
		const { target, name, cursor, classifier } = read;
		const situation: Situation = {
			kind: target.kind,
			progress: cursor.saved,
			inventory: inventories.get(name),
			policy: plan.policy,
			isOutOfOutlines,
			now,
			held: held.get(target.key) ?? 0,
			isTooLong: classifier.exposure?.isTooLong ?? false,
			isCatchingUp: scheduler.isCatchingUp(target.key, now),
		};
		const standing = STANDING_FAULTS.flatMap((faultOf) => faultOf(situation) || []).map((fault) => ({
			key: `${target.key}: ${fault.code}`,
			fault: fault.about(`Watching ${target.kind} records for ${target.name}`),
		}));
		const fault = faultOfRead(read);
		if (!fault) return standing;
		const isMistyped = target.isTyped && read.reader.pagesRead === 0 && REFUSALS.includes(fault.code);
		return [{ ...failureOf(target, fault), isMistyped }, ...standing];
	});
}

export function reportOf(reads: Read[], failures: Failure[]): Report {
	const isUntried = ({ reader, scanner }: Read) =>
		reader.requests === 0 || (reader.ranOutOfTime && !scanner.hasAdvanced);
	const untried = new Set(reads.filter(isUntried).map(({ target }) => target.key));
	return {
		failures,
		// A standing fault's key is its target's and then its code.
		hasFailed: failures.some(({ key, fault }) => !key.endsWith(`: ${fault.code}`)),
		hasReadAnything: reads.some(({ reader }) => reader.pagesRead > 0),
		isUntried: (key) => untried.has(key),
	};
}

/** Warnings about a total that disagrees with the list, which need not mean that records are hidden. */
export function warningsOf({ target, stored, cursor, scanner }: Read): string[] {
	const records = `${target.kind} records for ${target.name} than it lists`;
	if (cursor.saved.outrunsTotal && !stored.progress.outrunsTotal)
		return [`The service counts fewer ${records}. The trigger reads past that total.`];
	const ending = scanner.ended?.ending;
	return ending?.type === 'cutOff' && !ending.promisedPage ? [`The service counts more ${records}.`] : [];
}
