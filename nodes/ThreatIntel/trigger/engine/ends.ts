import type { Page } from '../../api/envelope';
import { isRound, type TargetReader } from './reader';

/** Classifies a page, and counts its new records in. Those at the front push all others further back. */
async function take(
	{ classifier, progress }: TargetReader,
	page: Page,
	end: 'front' | 'tail',
): Promise<number> {
	const { fresh, deferred } = await classifier.classify(page, progress, false);
	if (progress.total !== undefined) progress.total += fresh;
	if (end === 'tail' || fresh + deferred === 0) return fresh;
	const drift = fresh / page.records.length;
	progress.gaps = progress.gaps?.map(([from, to]) => [from + drift, to + drift]);
	if (progress.scan) progress.scan.hasShifted = true;
	return fresh;
}

/** Most bursts end within two pages. A longer one is read ever further ahead. */
function growing({ around }: TargetReader): () => number {
	let pages = 0;
	return () => Math.min(Math.max(1, pages++ - 1), around.plan.policy.concurrency);
}

/** Reads on from the front while new records turn up, and gives the last page that it read. */
async function readFront(reader: TargetReader, from: Page | number, tailPage: number): Promise<number> {
	const { progress } = reader;
	let reached = typeof from === 'number' ? from - 1 : from.number;
	if (reached + 1 >= tailPage) return reached;
	// The bookmark goes ahead of each read, so that a failed page is not stepped over.
	progress.frontPage = reached + 1;
	if (reader.mustPause) return reached;
	let isPaused = false;
	await reader.walk({ from, ahead: growing(reader) }, async (page) => {
		[reached, progress.frontPage] = [page.number, page.number + 1];
		if ((await take(reader, page, 'front')) === 0 || reached + 1 >= tailPage) return 'stop';
		isPaused = reader.mustPause;
		return isPaused ? 'stop' : 'on';
	});
	if (!isPaused) delete progress.frontPage;
	return reached;
}

/** Reads from where the list last ended to where it ends now, and gives its size if it got there. */
async function readTail(
	reader: TargetReader,
	first: Page,
	tailPage: number,
	frontEnd: number,
): Promise<number | undefined> {
	const { progress } = reader;
	const pageSize = first.records.length;
	const isBeyondLast = tailPage > (progress.lastPage ?? tailPage);
	let last = tailPage === 1 ? first : undefined;
	let [beginsFresh, isPaused] = [false, false];
	const markEnd = (page: Page) =>
		([progress.lastPage, progress.lastDigest] = [page.number, reader.digestOf(page)]);
	if (last) markEnd(last);

	await reader.walk({ from: last ?? tailPage, ahead: growing(reader) }, async (page) => {
		// Some services answer every page past the end with the last one.
		if (isBeyondLast && reader.digestOf(page) === progress.lastDigest) return 'stop';
		const fresh = await take(reader, page, 'tail');
		beginsFresh ||= page.number === tailPage && fresh > 0;
		markEnd((last = page));
		isPaused = reader.mustPause;
		return isPaused || (page.hasMore === undefined && page.records.length < pageSize) ? 'stop' : 'on';
	});
	if (isPaused) return undefined;
	if (!last) {
		// Either nothing follows the last page, or the list has shrunk and only a full scan can find its end.
		if (!isBeyondLast) progress.owesScan = true;
		return undefined;
	}

	// Deletions pull appended records onto earlier pages.
	for (
		let number = tailPage - 1;
		beginsFresh && !progress.scan && number > frontEnd && !reader.mustPause;
		number--
	)
		beginsFresh = (await take(reader, await reader.read(number), 'tail')) > 0;
	return (last.number - 1) * pageSize + last.records.length;
}

/** Sets a search going for records that the total tells of and the ends did not show. */
function account({ progress, around }: TargetReader, total: number, first: Page, frontEnd: number): void {
	const { scan } = progress;
	const missing = total - (progress.total ?? total);
	progress.total = total;
	if (missing > 0 && !scan)
		progress.scan = { startedAt: around.now, nextPage: frontEnd + 1, missing, isExempt: true };
	// They may lie behind the scan that is under way, so another follows it.
	else if (missing > 0) progress.owesScan = true;
	else if (missing < 0 && scan && first.total === undefined && first.records.length > 0) {
		// Deletions move unread records onto pages that the scan has passed. With totals, the scan sees that itself.
		scan.nextPage = Math.max(1, scan.nextPage - Math.ceil(-missing / first.records.length));
		[scan.isDisturbed, scan.hasShifted] = [true, true];
	}
}

/** Where a look at the list's end begins. Infinity until a scan has found the end of a list without totals. */
function tailPageOf({ progress: { lastPage, total, outrunsTotal } }: TargetReader, first: Page): number {
	// Where nothing tells of more pages, anything that follows a full last page shows on the page after it.
	if (first.hasMore === undefined && lastPage && lastPage > 1 && total === lastPage * first.records.length)
		return lastPage + 1;
	const claimed = first.hasMore === false ? 1 : first.lastPage;
	return Math.max(1, Math.min(lastPage ?? Infinity, outrunsTotal ? Infinity : (claimed ?? Infinity)));
}

/** The cheap look at a list: its first page, and its last unless a total shows that nothing has changed. */
export async function checkEnds(reader: TargetReader): Promise<void> {
	const { progress } = reader;
	const first = await reader.read(1);
	const total = progress.outrunsTotal ? undefined : first.total;
	const tailPage = tailPageOf(reader, first);
	const hasSameTotal = total !== undefined && total === progress.total;
	const unfinishedAt = progress.frontPage;
	delete progress.frontPage;

	const fresh = await take(reader, first, 'front');
	if (total !== undefined && total !== progress.clampedAt) delete progress.clampedAt;
	// Some new records, and yet the same round total. If all are new, the list was rather renumbered.
	if (hasSameTotal && isRound(total) && fresh > 0 && fresh < first.records.length) progress.clampedAt = total;

	let frontEnd = 1;
	if (fresh > 0) frontEnd = await readFront(reader, first, tailPage);
	if (unfinishedAt && unfinishedAt > frontEnd && !progress.frontPage)
		await readFront(reader, Math.max(2, unfinishedAt), tailPage);
	if (reader.mustPause || tailPage === Infinity) return;

	const endsAsClaimed = progress.lastPage === Math.max(1, first.lastPage ?? 0);
	if (total !== undefined && total === progress.total && endsAsClaimed) return;
	const size = await readTail(reader, first, tailPage, frontEnd);
	if (size !== undefined) account(reader, total ?? size, first, frontEnd);
}
