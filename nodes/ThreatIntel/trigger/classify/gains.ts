import { headOf, unpackRow } from '../state/rows';
import type { ListedRow } from './listedRow';
import type { TargetMemory } from './memory';

/** For each gain, its mark under the row's former head and under today's. Another list may hold it under either. */
export function gainMarksOf(listed: ListedRow, former: string, memory: TargetMemory): bigint[][] {
	const heads = [...new Set([headOf(former), listed.head])];
	return listed
		.gainsOver(unpackRow(former))
		.map((gain) => heads.map((head) => memory.markOf(`${head} gained ${gain}`)));
}

/** Whether a row has gained over its former entry what no list has announced, by an escalation or with the row itself. */
export function isWorse(listed: ListedRow, former: string, memory: TargetMemory): boolean {
	const isAnnounced = (digest: bigint) => memory.shared.seen.rankOf(digest) >= 0;
	if (gainMarksOf(listed, former, memory).every((marks) => marks.some(isAnnounced))) return false;
	const elsewhere = isAnnounced(listed.digest) ? memory.rowsElsewhere(listed.head) : [];
	return elsewhere.every((entry) => listed.gainsOver(unpackRow(entry)).length > 0);
}
