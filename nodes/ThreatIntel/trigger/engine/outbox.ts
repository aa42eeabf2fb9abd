import { LIMITS } from '../../core/limits';
import { partition } from '../../findings/group';
import { byPriority } from '../../findings/priority';
import type { Candidate } from './types';

/** The records that could be emitted: those that earlier polls left waiting, and those that this one finds. */
export class Outbox {
	private readonly byDigest = new Map<bigint, Candidate>();
	private readonly targetKeys = new Set<string>();

	constructor(waiting: Candidate[]) {
		for (const candidate of waiting) this.offer(candidate);
	}

	get candidates(): Candidate[] {
		return [...this.byDigest.values()];
	}

	/** The severity rank with which a record is waiting, or -1. */
	rankOf(digest: bigint): number {
		return this.byDigest.get(digest)?.rank ?? -1;
	}

	offer(candidate: Candidate): void {
		this.byDigest.set(candidate.digest, candidate);
		this.targetKeys.add(candidate.targetKey);
	}

	/** A target with nothing in it may always read on, so that one backlog cannot blind the others. */
	isFullFor(targetKey: string): boolean {
		return this.byDigest.size >= LIMITS.waitingRecords && this.targetKeys.has(targetKey);
	}
}

/** The most urgent first. Within a priority the targets take turns, the one that was served longest ago first. */
export function rank(candidates: Candidate[], servedAt: (targetKey: string) => number): Candidate[] {
	const turns = new Map<string, number>();
	return candidates
		.toSorted((a, b) => byPriority(a, b) || b.rank - a.rank)
		.map((candidate) => {
			const queue = candidate.priority + candidate.targetKey;
			const turn = turns.get(queue) ?? 0;
			turns.set(queue, turn + 1);
			return { candidate, turn, served: servedAt(candidate.targetKey) };
		})
		.sort((a, b) => byPriority(a.candidate, b.candidate) || a.turn - b.turn || a.served - b.served)
		.map(({ candidate }) => candidate);
}

/** Whole groups in the order of their most urgent finding. One that fits into no poll is split. */
function takeGroups(ranked: Candidate[], maxPerPoll: number): Candidate[] {
	const taken: Candidate[] = [];
	for (const group of partition(ranked, ({ groupId, status }) => groupId + status)) {
		const room = maxPerPoll - taken.length;
		if (group.length > room && group.length <= maxPerPoll) break;
		for (const candidate of group.slice(0, room)) taken.push(candidate);
	}
	return taken;
}

export function cap(
	ranked: Candidate[],
	maxPerPoll: number,
	isGrouped: boolean,
): { taken: Candidate[]; left: Candidate[] } {
	const taken = isGrouped ? takeGroups(ranked, maxPerPoll) : ranked.slice(0, maxPerPoll);
	const chosen = new Set(taken);
	return { taken, left: ranked.filter((candidate) => !chosen.has(candidate)) };
}
