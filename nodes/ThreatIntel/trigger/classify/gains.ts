import { headOf, unpackRow } from '../state/rows';
import type { ListedRow } from './listedRow';
import type { TargetMemory } from './memory';

/**
 * For each way in which a row has turned worse, the digests that record its escalation. There are two, since another
 * list may hold the row as it was before the edit or after.
 */
export function gainMarksOf(listed: ListedRow, former: string, memory: TargetMemory): bigint[][] {
	const heads = [...new Set([headOf(former), listed.head])];
	return listed
		.gainsOver(unpackRow(former))
		.map((gain) => heads.map((head) => memory.markOf(`${head} gained ${gain}`)));
}

/** Whether a row has turned worse than its stored entry, in a way that no list has emitted yet. */
export function isWorse(listed: ListedRow, former: string, memory: TargetMemory): boolean {
	const isAnnounced = (digest: bigint) => memory.shared.seen.rankOf(digest) >= 0;
	if (gainMarksOf(listed, former, memory).every((marks) => marks.some(isAnnounced))) return false;
	const elsewhere = isAnnounced(listed.digest) ? memory.rowsElsewhere(listed.head) : [];
	return elsewhere.every((entry) => listed.gainsOver(unpackRow(entry)).length > 0);
}
