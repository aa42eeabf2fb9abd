import type { Ending } from '../../api/ending';
import { Fault } from '../../core/fault';
import { LIMITS } from '../../core/limits';
import type { PageRange, Scan } from '../state/schema';
import { isRound, type TargetReader } from './reader';

/** In an order that changes with every request a pass sees two thirds of a list, so one calm pass proves little. */
const CALM_PASSES = 6;
const MAX_PASSES = 40;
/**
 * How many scans in a row must look just alike to count as complete. A row that comes twice may have pushed another
 * out of sight, and a list that says nothing of its pages seems to end wherever one is repeated.
 */
const ALIKE_SCANS = { withRepeatedRow: 8, withoutPaging: 2 };

export type WalkEnding = Ending | Fault;

const runsOut = (ending: WalkEnding) =>
	!(ending instanceof Fault) && ending.type !== 'stopped' && !ending.wasRefused;
const wasRefused = (ending: WalkEnding) => !(ending instanceof Fault) && ending.wasRefused;

/** The pages that a scan has not read: those it stepped over, and those that the list claims and does not send. */
function unreadPages({ skipped = [], last, nextPage }: Scan, ending: WalkEnding): PageRange[] {
	const lastSkip = skipped.at(-1);
	if (wasRefused(ending) && lastSkip?.[1] === nextPage - 1)
		return [...skipped.slice(0, -1), [lastSkip[0], Math.max(lastSkip[1], last?.lastPage ?? LIMITS.pages)]];
	const promised = (runsOut(ending) && !(ending instanceof Fault) && ending.promisedPage) || 0;
	return nextPage <= promised ? [...skipped, [nextPage, promised]] : skipped;
}

/** Starts a baseline again where it may have missed records, since those would later pass for new. */
function beginsAnotherPass(reader: TargetReader, scan: Scan): boolean {
	const { isUnsure, trail, passes } = scan;
	const holdsStill = !passes || trail === passes.lastTrail;
	const calm = isUnsure ? 0 : (passes?.calm ?? 0) + 1;
	const count = (passes?.count ?? 0) + 1;
	if (!reader.isInBaseline || (!isUnsure && holdsStill) || calm >= CALM_PASSES || count >= MAX_PASSES)
		return false;
	for (const field of [
		'last',
		'pageSize',
		'skipped',
		'isDisturbed',
		'hasRepeatedRow',
		'isUnsure',
		'trail',
	] as const)
		delete scan[field];
	[scan.nextPage, scan.passes] = [1, { count, calm, lastTrail: trail }];
	reader.classifier.beginScan();
	return true;
}

function likenessOf({ progress, classifier }: TargetReader, { hasRepeatedRow, last, trail }: Scan) {
	const lacksPaging =
		classifier.hasInventory && last && last.hasMore === undefined && last.total === undefined;
	if (!hasRepeatedRow && !lacksPaging) return { alike: undefined, isProven: true };
	const needed = hasRepeatedRow ? ALIKE_SCANS.withRepeatedRow : ALIKE_SCANS.withoutPaging;
	const scans = 1 + (progress.alike && progress.alike.trail === trail ? progress.alike.scans : 0);
	return { alike: { trail, scans: Math.min(scans, needed) }, isProven: scans >= needed };
}

/** Says how a scan has ended, and leaves the target's progress as the next check needs it. */
export function endScan(reader: TargetReader, scan: Scan, ending: WalkEnding): 'again' | 'done' {
	const { progress } = reader;
	const { last, pageSize = 0 } = scan;
	reader.hasAdvancedScan = true;
	if (scan.missing !== undefined) {
		delete progress.scan;
		return 'done';
	}

	const unread = unreadPages(scan, ending);
	// Some services promise more after every full page, so only a list that ends somewhere new is in doubt.
	const endsEarly =
		runsOut(ending) && last?.hasMore && last.size === pageSize && last.number !== progress.lastPage;
	if (endsEarly && !scan.skipped) [scan.isDisturbed, scan.isUnsure] = [true, scan.isUnsure || !scan.passes];
	// Pages that have grown can put the scan's next page past the end.
	if (last && reader.latestPageSize > pageSize) [scan.isDisturbed, scan.isUnsure] = [true, true];
	if (beginsAnotherPass(reader, scan)) return 'again';

	const size = last ? (last.number - 1) * pageSize + last.size : 0;
	const isWholeNow = scan.startedAt === reader.around.now && reader.firstPage !== undefined;
	const mayHideMore = wasRefused(ending) && isRound(size) && unread.length === 0;
	const overlapsUnread = ([from, to]: PageRange) =>
		unread.some((range) => from <= range[1] + 1 && to >= range[0] - 1);
	const gaps = reader.isInBaseline ? unread : (progress.gaps ?? []).filter(overlapsUnread);
	const outrunsTotal = last?.total !== undefined && !scan.isDisturbed && size > last.total;
	const total = outrunsTotal ? size : (reader.firstPage?.total ?? size);
	const clampedAt = mayHideMore || (progress.clampedAt === size && !outrunsTotal) ? size : undefined;
	const isTruncated = unread.length > 0 || clampedAt !== undefined || ending instanceof Fault;
	const { alike, isProven } = likenessOf(reader, scan);
	const isDisturbed = scan.isDisturbed || !isProven;
	reader.scanEnding = isTruncated ? 'truncated' : isDisturbed ? 'disturbed' : 'complete';

	Object.assign(progress, {
		mode: reader.isInBaseline ? 'watching' : progress.mode,
		scannedAt: scan.startedAt,
		scan: undefined,
		lastPage: last?.number ?? 1,
		lastDigest: last?.digest,
		// After a scan of several polls, the checks know better what is accounted for.
		total: isWholeNow && !reader.isChecked && !scan.isDisturbed ? total : (progress.total ?? total),
		outrunsTotal: outrunsTotal || undefined,
		unreadablePage: unread[0]?.[0],
		clampedAt,
		gaps: gaps.length > 0 ? gaps : undefined,
		alike,
		disturbedSince: isDisturbed ? (progress.disturbedSince ?? scan.startedAt) : undefined,
		relearns: (progress.relearns && !(scan.relearns && reader.scanEnding === 'complete')) || undefined,
	});
	reader.isChecked ||= isWholeNow;
	return 'done';
}
