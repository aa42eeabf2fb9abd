import type { Page } from '../../api/envelope';
import { attempt, Fault } from '../../core/fault';
import { LIMITS } from '../../core/limits';
import { isInBaseline, type Progress, type Scan } from '../state/schema';
import { tagOf } from '../state/seenSet';
import type { TargetReader } from './reader';
import { endScan, type WalkEnding } from './scanEnd';
import type { Policy } from './types';

/** A page is stepped over once it has failed in so many polls, and the rest of a list after so many such pages. */
const POLLS_BEFORE_SKIPPING = 3;
const SKIPS_THAT_END_A_LIST = 3;

/** A scan waits for the next poll, goes on from another page, or is at its end. */
type Next = 'wait' | 'on' | 'end';

/** How many pages a scan may still read in this poll, and how many at once. */
interface Pace {
	pagesLeft: number;
	ahead(): number;
}

/** What a target's scan needs in this poll. A routine one is paid for from the allowance. */
export function scanNeeded(
	progress: Progress,
	{ fullScanMs }: Policy,
	now: number,
): 'exempt' | 'routine' | undefined {
	const { scan, scannedAt, owesScan } = progress;
	if (scan) return scan.isExempt || owesScan ? 'exempt' : 'routine';
	if (owesScan || scannedAt === undefined || isInBaseline(progress)) return 'exempt';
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
async function take(
	reader: TargetReader,
	scan: Scan,
	page: Page,
): Promise<{ fresh: number; isSetBack: boolean }> {
	const { progress, classifier } = reader;
	const { number, records, hasMore, total, lastPage } = page;
	const verdict = await classifier.classify(page, progress, true);
	const growth = total === undefined ? undefined : total - (scan.last?.total ?? total);
	const size = page.pageSize ?? records.length;
	const hasHole = number > scan.nextPage || size > (scan.pageSize ?? size);
	const isResized = page.pageSize !== undefined && size !== (scan.pageSize ?? size);

	const digest = reader.digestOf(page);

	if (growth) scan.hasShifted = true;
	// Growth alone hides nothing. But it may cover a deletion, and that must not resolve a finding.
	if (hasHole || isResized || (growth && (growth < 0 || classifier.hasInventory))) scan.isDisturbed = true;
	if (reader.isInBaseline) {
		const isReshuffled = verdict.isScattered || (verdict.repeated > 0 && !scan.hasShifted);
		if (hasHole || (scan.passes ? verdict.silenced > 0 : isReshuffled)) scan.isUnsure = true;
	}
	if (verdict.hasRepeatedRow) scan.hasRepeatedRow = true;
	scan.trail = tagOf(scan.trail ?? '', digest);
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
async function stepOver(reader: TargetReader, scan: Scan, fault: Fault): Promise<Next> {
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

/** Reads on for as long as the pages follow one another. */
async function walkOn(
	reader: TargetReader,
	scan: Scan,
	pace: Pace,
): Promise<{ ending: WalkEnding; next: Next }> {
	const { nextPage: from, last } = scan;
	let next: Next = 'end';
	const onPage = async (page: Page) => {
		// Some services answer every page past the end with the last one.
		if (!page.hasMore && last?.number === page.number - 1 && last.digest === reader.digestOf(page))
			return 'stop';
		const { fresh, isSetBack } = await take(reader, scan, page);
		if (scan.missing !== undefined && scan.missing <= 0 && fresh === 0) return 'stop';
		const mustWait = --pace.pagesLeft < 1 || reader.mustPause;
		if (isSetBack) next = mustWait ? 'wait' : 'on';
		else if (mustWait && page.hasMore !== false) next = 'wait';
		return next === 'end' ? 'on' : 'stop';
	};
	const ahead = () => Math.min(pace.ahead(), pace.pagesLeft);
	const hints = {
		knownPages: reader.firstPage?.lastPage || undefined,
		expectedPages: reader.progress.lastPage,
	};
	const ending = await attempt(
		async () =>
			await reader.walk(
				{
					from,
					ahead,
					trustsTotal: false,
					after: last && { ...last, pageSize: scan.pageSize ?? 0 },
					...hints,
				},
				onPage,
			),
	);

	if (ending instanceof Fault) {
		reader.note(ending);
		// A list that ignores `page` counts as ended, or its baseline would never be.
		return { ending, next: ending.code === 'pagingIgnored' ? 'end' : await stepOver(reader, scan, ending) };
	}
	// A full page and then nothing may mean that pages have grown, which only the first can tell.
	const endsFull = scan.last?.hasMore === undefined && scan.last?.size === scan.pageSize && scan.nextPage > 2;
	if (reader.isInBaseline && next === 'end' && endsFull) await attempt(async () => await reader.read(1));

	const wasPromised = scan.last === last && last?.hasMore && from > 1 && from <= last.number + 1;
	if (!ending.wasRefused || !wasPromised) return { ending, next };
	// The page before tells whether the list has shrunk or refuses pages this deep.
	[scan.nextPage, scan.hasShifted] = [from - 1, true];
	return { ending, next: 'on' };
}

function scanToAdvance(reader: TargetReader, isExempt: boolean, routinePages: number): Scan {
	const { progress, around } = reader;
	const { scan } = progress;
	if (!scan) return begin(reader, isExempt);
	const isSearch = scan.missing !== undefined;
	// A full scan takes the place of a search, so that searches cannot put it off for ever.
	const isDue =
		routinePages > 0 && scanNeeded({ ...progress, scan: undefined }, around.plan.policy, around.now);
	return (isSearch ? isDue : !scan.last && !scan.passes && scan.nextPage === 1)
		? begin(reader, isExempt)
		: scan;
}

/** Reads on from where the target's scan stands, or starts the one that is due. A routine one gets `routinePages`. */
export async function advanceScan(
	reader: TargetReader,
	routinePages: number,
	ahead: () => number,
): Promise<void> {
	const need = scanNeeded(reader.progress, reader.around.plan.policy, reader.around.now);
	if (!need || (need === 'routine' && routinePages < 1) || reader.mustPause) return;
	const scan = scanToAdvance(reader, need === 'exempt', routinePages);
	const pace = { ahead, pagesLeft: need === 'exempt' ? Infinity : routinePages };
	for (;;) {
		const { ending, next } = await walkOn(reader, scan, pace);
		if (next === 'wait' || (next === 'end' && endScan(reader, scan, ending) === 'done')) return;
	}
}
