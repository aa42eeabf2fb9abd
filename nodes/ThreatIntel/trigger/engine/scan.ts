import type { Page } from '../../api/envelope';
import { attempt, Fault } from '../../core/fault';
import { LIMITS } from '../../core/limits';
import type { Progress, Scan } from '../state/schema';
import { tagOf } from '../state/seenSet';
import type { TargetReader } from './reader';
import { endScan } from './scanEnd';
import type { Policy } from './types';

/** A page is stepped over once it has failed in so many polls, and the rest of a list after so many such pages. */
const POLLS_BEFORE_SKIPPING = 3;
const SKIPS_THAT_END_A_LIST = 3;

/** What a target's scan needs in this poll. A routine one is paid for from the allowance. */
export function scanNeeded(
	progress: Progress,
	{ fullScanMs }: Policy,
	now: number,
): 'exempt' | 'routine' | undefined {
	const { scan, scannedAt, owesScan, mode } = progress;
	if (scan) return scan.isExempt || owesScan ? 'exempt' : 'routine';
	if (owesScan || scannedAt === undefined || mode === 'skipExisting' || mode === 'emitSince') return 'exempt';
	// The distance, since a clock that was set back must not put the next scan off.
	return Math.abs(now - scannedAt) >= fullScanMs ? 'routine' : undefined;
}

function begin(reader: TargetReader, isExempt: boolean): Scan {
	const { progress, around } = reader;
	const scan = {
		startedAt: around.now,
		nextPage: 1,
		isExempt: isExempt || !!progress.frontPage,
		relearns: progress.relearns,
	};
	delete progress.owesScan;
	delete progress.frontPage;
	reader.classifier.beginScan();
	return (progress.scan = scan);
}

/** Classifies a page and moves the scan on, or back: deletions pull unread records onto pages that it has passed. */
function take(reader: TargetReader, scan: Scan, page: Page): { fresh: number; isSetBack: boolean } {
	const { progress, classifier, isInBaseline } = reader;
	const { number, records, hasMore, total, lastPage } = page;
	const verdict = classifier.classify(page, progress, true);
	const growth = total === undefined ? undefined : total - (scan.last?.total ?? total);
	const size = page.pageSize ?? records.length;
	const hasHole = number > scan.nextPage || size > (scan.pageSize ?? size);
	const isResized = page.pageSize !== undefined && size !== (scan.pageSize ?? size);

	const digest = reader.digestOf(page);

	if (growth) scan.hasShifted = true;
	// Growth alone hides nothing. But it may cover a deletion, and that must not resolve a finding.
	if (hasHole || isResized || verdict.hasMovedRow || (growth && (growth < 0 || classifier.hasInventory)))
		scan.isDisturbed = true;
	if (isInBaseline) {
		const isReshuffled = verdict.isScattered || (verdict.repeated > 0 && !scan.hasShifted);
		if (hasHole || (scan.passes ? verdict.silenced > 0 : isReshuffled)) scan.isUnsure = true;
		scan.trail = tagOf(scan.trail ?? '', digest);
	}
	if (scan.missing !== undefined) scan.missing -= verdict.fresh;
	if (number >= (scan.failing?.page ?? 0)) delete scan.failing;

	const pagesBack = growth !== undefined && growth < 0 && number > 1 ? 1 + Math.ceil(-growth / size) : 0;
	scan.nextPage = Math.max(1, number + 1 - pagesBack);
	scan.pageSize = page.pageSize ?? Math.max(size, scan.pageSize ?? 0);
	scan.last = { number, size: records.length, digest, hasMore, total, lastPage };
	progress.total ??= total;
	progress.lastPage ??= lastPage || undefined;
	reader.hasAdvancedScan = true;
	return { fresh: verdict.fresh, isSetBack: pagesBack > 0 };
}

/** Gives up on a page that keeps failing while the list's first does not, so that it cannot hide the others. */
async function stepOver(reader: TargetReader, scan: Scan, fault: Fault): Promise<'wait' | 'on' | 'end'> {
	const page = scan.nextPage;
	const isOfPage = !fault.isAccountWide && !['stopped', 'rateLimited'].includes(fault.code);
	if (!isOfPage || page === 1) return 'wait';
	if (!reader.firstPage) await reader.read(1);

	const skipped = scan.skipped ?? [];
	const run = skipped.at(-1)?.[1] === page - 1 ? skipped.at(-1) : undefined;
	const polls = (scan.failing?.page === page ? scan.failing.polls : 0) + 1;
	scan.failing = { page, polls };
	if (!run && polls < POLLS_BEFORE_SKIPPING) return 'wait';

	const from = run?.[0] ?? page;
	const isEnd = page - from + 1 >= SKIPS_THAT_END_A_LIST;
	scan.skipped = [...skipped.filter((range) => range !== run), [from, isEnd ? LIMITS.pages : page]];
	[scan.nextPage, reader.hasAdvancedScan] = [page + 1, true];
	return isEnd ? 'end' : 'on';
}

/** Reads on from where the target's scan stands, or starts the one that is due. A routine one gets `routinePages`. */
export async function advanceScan(
	reader: TargetReader,
	routinePages: number,
	pagesAhead: () => number,
): Promise<void> {
	const { progress, around } = reader;
	const need = scanNeeded(progress, around.plan.policy, around.now);
	if (!need || (need === 'routine' && routinePages < 1) || reader.mustPause) return;
	// A full scan takes the place of a search, so that searches cannot put it off for ever.
	const isDue =
		scanNeeded({ ...progress, scan: undefined }, around.plan.policy, around.now) && routinePages > 0;
	const goesOn = progress.scan && (progress.scan.missing === undefined || !isDue);
	const scan = goesOn ? (progress.scan as Scan) : begin(reader, need === 'exempt');
	let pagesLeft = need === 'exempt' ? Infinity : routinePages;

	for (;;) {
		let next: 'wait' | 'on' | 'end' = 'end';
		const { nextPage: from, last } = scan;
		const ahead = () => Math.min(pagesAhead(), pagesLeft);
		const walk = {
			from,
			ahead,
			distrustsTotal: true,
			knownPages: reader.firstPage?.lastPage || undefined,
			expectedPages: progress.lastPage,
		};
		const ending = await attempt(
			async () =>
				await reader.walk(walk, (page) => {
					// Some services answer every page past the end with the last one.
					if (!page.hasMore && last?.number === page.number - 1 && last.digest === reader.digestOf(page))
						return 'stop';
					const { fresh, isSetBack } = take(reader, scan, page);
					if (scan.missing !== undefined && scan.missing <= 0 && fresh === 0) return 'stop';
					const mustWait = --pagesLeft < 1 || reader.mustPause;
					if (isSetBack) next = mustWait ? 'wait' : 'on';
					else if (mustWait && page.hasMore !== false) next = 'wait';
					return next === 'end' ? 'on' : 'stop';
				}),
		);

		if (ending instanceof Fault) {
			reader.note(ending);
			// A list that ignores `page` counts as ended, or its baseline would never be.
			if (ending.code !== 'pagingIgnored') next = await stepOver(reader, scan, ending);
		} else if (
			ending === 'refused' &&
			scan.last === last &&
			last?.hasMore &&
			from > 1 &&
			from <= last.number + 1
		) {
			// The page before tells whether the list has shrunk or refuses pages this deep.
			[scan.nextPage, scan.hasShifted, next] = [from - 1, true, 'on'];
		}
		if (next === 'end') next = endScan(reader, scan, ending) === 'again' ? 'on' : 'wait';
		if (next === 'wait') return;
	}
}
