import { LIMITS } from '../../core/limits';
import { partition } from '../../findings/group';
import { byPriority } from '../../findings/priority';
import { SeenSet, splitEntry } from '../state/seenSet';
import type { Candidate } from './types';

export function byTarget(candidates: Candidate[]): (key: string) => Candidate[] {
	const groups = new Map(
		partition(candidates, ({ targetKey }) => targetKey).map((own) => [own[0].targetKey, own]),
	);
	return (key) => groups.get(key) ?? [];
}

function claimsMadeBy(waiting: Candidate[]): SeenSet {
	const made = new SeenSet();
	for (const { claims, awaits } of waiting)
		if (!awaits) for (const claim of claims) made.remember(...splitEntry(claim));
	return made;
}

/** The records that could be emitted: those that earlier polls left waiting, and those that this one finds. */
export class Outbox {
	private readonly byDigest = new Map<bigint, Candidate>();
	private readonly targetKeys = new Set<string>();
	private promised?: SeenSet;
	/** By target: those that stayed behind records which have since been emitted or dropped, to be judged again. */
	readonly undecidedOf: (targetKey: string) => Candidate[];

	constructor(private readonly waiting: Candidate[]) {
		const undecided: Candidate[] = [];
		for (const candidate of waiting) {
			if (!candidate.awaits || this.promises(candidate.awaits)) this.offer(candidate);
			else undecided.push(candidate);
		}
		this.undecidedOf = byTarget(undecided);
	}

	/** Whether the records that earlier polls left waiting make all of these claims. */
	promises(claims: bigint[]): boolean {
		const promised = (this.promised ??= claimsMadeBy(this.waiting));
		return claims.map(splitEntry).every(([digest, rank]) => promised.rankOf(digest) >= rank);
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
	const ready = ranked.filter(({ awaits }) => !awaits);
	const taken = isGrouped ? takeGroups(ready, maxPerPoll) : ready.slice(0, maxPerPoll);
	const chosen = new Set(taken);
	return { taken, left: ranked.filter((candidate) => !chosen.has(candidate)) };
}
